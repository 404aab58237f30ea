"""The pages that must keep up with the code."""

import re

import hawkesbench as hb
from hawkesbench.analysis.tables import NAMES
from hawkesbench.plugins.registry import find, installed
from hawkesbench.scenarios import public
from helpers import ROOT


def test_every_built_in_method_and_recording_has_its_source():
    page = (ROOT / "docs/sources.md").read_text("utf-8")
    methods = [name for name, points in installed("method").items() if points[0].dist.name == "hawkesbench"]
    recordings = [name for name in installed("scenario") if find("scenario", name).__module__ == public.__name__]
    assert recordings
    assert [name for name in methods + recordings if f"`{name}`" not in page] == []
    keys = re.findall(r"(?m)\| `(\w+)`[^|]*\|$", page)
    assert set(keys) == set(re.findall(r"(?m)^@\w+\{(\w+),", page))


def test_the_reports_page_names_every_table_and_public_figure():
    page = (ROOT / "docs/report.md").read_text("utf-8")
    assert [name for name in NAMES if f"`{name}.csv`" not in page] == []
    assert [name for name in hb.figures.__all__ if not re.search(rf"[`.]{name}[`(]", page)] == []
