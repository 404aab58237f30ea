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
    kinds = {(record["method"], record["published"]) for record in published.records()}
    assert kinds == {(path.name.removesuffix(".jsonl.gz"), True) for path in published.FOLDER.glob("records/*")}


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


def test_a_record_says_whether_it_is_of_an_older_version(records):
    version = records[0]["method_version"]
    assert published.outdated(records[0]) == ""
    older = {**records[0], "method_version": 0}
    assert published.outdated(older) == f"no_edges was at version 0 and is now at {version}"


def test_an_update_replaces_its_own_cells_and_keeps_the_rest(records, tmp_path):
    own = [record for record in records if record["method"] == "no_edges"]
    published.update([{**record, "d": d, "method_version": 0} for record in own for d in (4, 8)], tmp_path)
    published.update(own[:1], tmp_path)
    stored = list(published.records(tmp_path))
    assert sorted((record["d"], record["method_version"] > 0) for record in stored) == [
        (4, True),
        (8, False),
        (8, False),
    ]
    assert published.curve_key(own[0]) in {record["curve"] for record in stored}
