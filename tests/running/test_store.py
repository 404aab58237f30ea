import gzip
import json
import tracemalloc
from collections import Counter

import pandas as pd
import pytest

import hawkesbench as hb
from hawkesbench.analysis.curves import curves_of
from hawkesbench.running.store import Writer, read_records, stream_curves, stream_records
from helpers import ROOT, call
from stored import records, store


def record(trial, status="ok", finished=0):
    return dict(curve="c", phase="main", seed=0, T_over_log_d=100.0, trial=trial, status=status, finished=finished)


def test_a_file_cut_at_any_byte_opens_with_its_whole_records(tmp_path):
    writer = Writer(tmp_path, "c")
    for trial in range(3):
        writer.append(record(trial))
    content = writer.path.read_bytes()
    for size in range(len(content) + 1):
        writer.path.write_bytes(content[:size])
        assert len(read_records([tmp_path])) == content[:size].count(b"\n")


def test_the_latest_record_stands_but_a_skip_replaces_no_result(tmp_path):
    for one in (record(0, "error", 1), record(0, "ok", 2), record(1, "ok", 1), record(1, "skipped", 2)):
        Writer(tmp_path, "c").append(one)
    assert hb.load_results(tmp_path).status.tolist() == ["ok", "ok"]


def test_a_newer_format_and_a_damaged_line_are_named(tmp_path):
    (tmp_path / "records").mkdir()
    path = tmp_path / "records" / "c.jsonl.gz"
    for line, message in ((json.dumps({"format": 2}), "format 2"), ("{oops", "line 1 of")):
        path.write_bytes(gzip.compress(f"{line}\n".encode()))
        with pytest.raises(hb.InputError, match=message):
            hb.load_results(tmp_path)


def test_a_broken_archive_is_named_wherever_it_breaks(tmp_path):
    whole = gzip.compress("".join(json.dumps(one) + "\n" for one in records(trials=2)).encode())
    (tmp_path / "records").mkdir()
    flipped = [whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :] for at in range(10, len(whole), 23)]
    for content in [b"plain text\n", *(whole[:size] for size in range(1, len(whole), 23)), *flipped]:
        (tmp_path / "records" / "c.jsonl.gz").write_bytes(content)
        with pytest.raises(hb.InputError, match=r"c\.jsonl\.gz"):
            hb.load_results(tmp_path)


@pytest.mark.parametrize("change", [{"seed": None}, {"status": "odd"}, {"f1": "high"}, {"T": None}, {"metrics": 3}])
def test_a_record_with_a_wrong_value_gets_a_short_error(tmp_path, change):
    assert len(call("report", store(tmp_path, records(**change)), status=2).splitlines()) == 1


def test_a_lone_surrogate_is_spelled_out_wherever_it_stands(tmp_path):
    odd = "a\ud800\U0001f600"
    Writer(tmp_path, "c").append(record(0) | {"reason": odd, "diagnostics": {odd: 1}, "method_options": {"x": [odd]}})
    (row,) = hb.load_results(tmp_path).to_dict("records")
    plain = "a\\ud800\U0001f600"
    assert (row["reason"], row[f"diagnostics.{plain}"], row["method_options"]) == (plain, 1, {"x": [plain]})


def test_resuming_and_mirroring_read_only_their_own_curves(tmp_path):
    store(tmp_path, records(curve="own"), records("genie_ceiling", curve="best"), records(curve="other"))
    with (tmp_path / "records" / "other-made.jsonl").open("a") as file:
        file.write("never read\n")
    assert len(read_records([tmp_path], "own")) == 100
    assert Counter(one["curve"] for one in stream_curves(tmp_path, {"own"})) == {"own": 100, "best": 100}


def test_a_report_holds_a_few_hundred_bytes_for_each_record(tmp_path):
    store(tmp_path, records(trials=2000, training={"loss": [[step, 0.5] for step in range(10)]}))
    tracemalloc.start()
    curves = curves_of(stream_records([tmp_path]))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(curves[0].trials) == 10_000
    assert peak / 10_000 < 800


def test_the_first_releases_results_open_whole_with_the_same_figures(tmp_path):
    stored = ROOT.parent / "shared" / "store-format-1"
    if not stored.is_dir():
        pytest.skip("the first release's results are not in ../shared/store-format-1")
    results = hb.load_results(stored)
    assert len(results) == 376
    assert set(results.query("cut != 'own'").method) == {"tick_lasso"}
    call("report", stored, "--out", tmp_path)
    for name in ("curves.csv", "thresholds.csv"):
        then, now = pd.read_csv(stored / name), pd.read_csv(tmp_path / name)
        figures = then.columns.drop("note", errors="ignore")
        pd.testing.assert_frame_equal(now[figures], then[figures], rtol=1e-9)
