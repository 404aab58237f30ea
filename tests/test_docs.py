"""The manual's commands, code and links."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from hawkesbench.running import published
from hawkesbench.running.store import read_records
from helpers import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def test_the_plugin_guide_runs(tmp_path):
    shutil.copytree(ROOT / "docs/example_plugin", tmp_path / "docs/example_plugin")
    # One published cell stands for all, to save the time of drawing them.
    cell = {"method": "two_stage", "scenario": "weak", "d": 16, "hints": "informed"}.items()
    published.pack(
        [record for record in read_records([published.FOLDER]) if cell <= record.items()], tmp_path / "docs/reference"
    )
    site = str(tmp_path / "site")
    env = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}", "PYTHONPATH": site}
    env |= {"PIP_TARGET": site, "PIP_NO_INDEX": "1", "PIP_NO_BUILD_ISOLATION": "0"}  # To pip, 0 means no isolation.
    subprocess.run(["sh", "-ec", "".join(blocks(ROOT / "docs/plugins.md", "sh"))], cwd=tmp_path, env=env, check=True)
    assert set(pd.read_csv(tmp_path / "leaderboard/thresholds.csv").method) == {"mine", "two_stage"}
    pairs = pd.read_csv(tmp_path / "leaderboard/comparisons.csv").query("against == 'two_stage'")
    assert pairs.shared_trials.max() > 0
    assert pd.read_csv(tmp_path / "packaged/report/curves.csv").exact_rate[0] > 0.5


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_python_examples_run_and_links_lead_somewhere(page):
    names = {"__name__": __name__}
    for code in blocks(page, "python"):
        exec(code, names)
    for link, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / link if link else page
        assert target.exists()
        headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8")) if anchor else [""]
        assert anchor in [heading.lower().replace(" ", "-") for heading in headings]


def test_the_theory_page_names_real_functions_and_tests():
    for path, name in re.findall(r"`([\w/]+\.py):(\w+)`", (ROOT / "docs/theory.md").read_text("utf-8")):
        (file,) = [
            home / path
            for home in (ROOT / "bench/hawkesbench", ROOT / "methods/hawkesbench_methods", *ROOT.glob("tests/*/"))
            if (home / path).exists()
        ]
        assert re.search(rf"(def|class) {name}", file.read_text("utf-8"))
