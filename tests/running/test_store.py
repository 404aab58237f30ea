import gzip
import json

import pytest

import hawkesbench as hb
from hawkesbench.running.store import Writer, read_records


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
