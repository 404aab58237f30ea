"""The published set: a few files, keyed by declared versions."""

import pytest

import hawkesbench as hb
from hawkesbench.analysis.records import CEILING
from hawkesbench.running import published
from hawkesbench.running.cell import Choice
from hawkesbench.running.job import Job
from hawkesbench.running.protocol import Protocol
from hawkesbench.running.store import read_records
from helpers import ROOT


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    protocol = Protocol(str(tmp_path_factory.mktemp("fresh")), trials=2)
    return Job.checked(Choice("method", "no_edges"), Choice("scenario", "weak"), "blind", 4, [50.0], protocol).run()


def test_the_set_has_one_file_for_each_method_and_lies_where_the_docs_say():
    assert (ROOT / "docs/reference").resolve() == published.FOLDER.resolve()
    results = hb.load_results(published.FOLDER)
    assert {path.name for path in published.FOLDER.glob("records/*")} == set(results.method + ".jsonl.gz")
    assert results.published.all()


def test_a_published_key_ignores_code_but_not_versions(records, tmp_path):
    def keys(name, **changes):
        published.pack([{**record, **changes} for record in records], tmp_path / name)
        return {record["curve"] for record in read_records([tmp_path / name])}

    first = keys("first")
    assert len(first) == 2
    assert keys("tidied", code="other", method_code="other", curve="other") == first
    for version in ("method_version", "scenario_version", "scoring_version"):
        assert not keys(version, **{version: 99}) & first


def test_packing_one_method_leaves_the_others(records, tmp_path):
    published.pack(records, tmp_path)
    ceiling = (tmp_path / f"records/{CEILING}.jsonl.gz").read_bytes()
    published.pack(records[:1], tmp_path)
    assert hb.load_results(tmp_path).method.value_counts().to_dict() == {CEILING: 2, "no_edges": 1}
    assert (tmp_path / f"records/{CEILING}.jsonl.gz").read_bytes() == ceiling


def test_the_set_says_which_curves_are_of_an_older_version(records):
    assert published.outdated_curves(records) == {}
    version = records[0]["method_version"]
    older = [{**record, "method_version": 0} for record in records[:2]]
    assert published.outdated_curves(older) == {f"no_edges was at version 0 and is now at {version}": 1}
