"""Files as people really save them give the clean file's events, or a message that says why not."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies

import hawkesbench as hb
from hawkesbench.reading import limits
from hawkesbench.reading.truth import read_truth

CLEAN = "time,node\n1000.5,a\n1002.25,b\n1002.25,a\n1007,b\n"
TIMES, NODES = [0, 1.75, 1.75, 6.5], [0, 0, 1, 1]


def read(folder, text, name="events.csv", **layout):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return hb.read_events(folder / name, **layout)


def assert_clean(events, labels=("a", "b")):
    assert (events.times.tolist(), events.nodes.tolist()) == (pytest.approx(TIMES), NODES)
    assert (events.labels, events.T) == (labels, pytest.approx(6.5))


def dated(layout):
    stamps = pd.Timestamp("2021-03-14 23:59:57") + pd.to_timedelta(TIMES, "s")
    return "time;node\n" + "".join(f"{t.strftime(layout)};{node}\n" for t, node in zip(stamps, "abab", strict=True))


SPELLINGS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", "  "),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "thousands": 'time,node\n"1,000.5",a\n"1,002.25",b\n"1,002.25",a\n"1,007",b\n',
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "blank rows": CLEAN.replace("a\n", "a\n\n,\n"),
    "a title": "Alarms, week 3\n\n" + CLEAN,
    "padding and capitals": CLEAN.replace(",", " , ").replace("time", "Time").replace("node", "NODE"),
    "newest first": "time,node\n" + "\n".join(CLEAN.split()[:0:-1]),
    "negative times": "time,node\n-3.5,a\n-1.75,b\n-1.75,a\n3,b\n",
    "an epoch": CLEAN.replace("100", "160000100"),
    "ISO dates": dated("%Y-%m-%dT%H:%M:%S.%fZ"),
    "day first": dated("%d/%m/%Y %H:%M:%S.%f"),
    "month first": dated("%m/%d/%Y %I:%M:%S.%f %p"),
    "dotted dates": dated("%d.%m.%Y %H:%M:%S,%f"),
    "month names": dated("%d %b %Y %H:%M:%S.%f"),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_every_spelling_gives_the_clean_events(tmp_path, name):
    assert_clean(read(tmp_path, SPELLINGS[name]))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("when,who\n1,a\n", "The columns are: 'when', 'who'"),
        ("time,node\n1,a\nNaN,b\n3,a\n", "row 3: the time value 'NaN'"),
        ("time,node\n1,a\n2,a\ninf,b\n", "row 4: the time value 'inf'"),
        ("time,node\n1,a\n2,a\n,b\n", "row 4"),
        ("time,node\n1,a\n2,\n", "row 3: the node value is missing"),
        ("time,node\n1,a\n2,b,c\n", "line 3"),
        ("time,node\n01/02/2021 10:00,a\n03/02/2021 10:00,b\n", "--date-order"),
        ("time;node\n1,250;a\n2,500;b\n", "--decimal"),
        ("time,node\n", "no events"),
        ("", "is empty"),
        ("time,node\n1,Zürich\n".encode("cp1252"), "--encoding"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_named(tmp_path, text, message):
    with pytest.raises(hb.InputError, match=message):
        read(tmp_path, text)


def test_options_settle_ambiguous_files(tmp_path):
    assert read(tmp_path, "time;node\n1,250;a\n2,500;b\n", decimal=",").T == 1.25
    assert read(tmp_path, "time,node\n01/02/2021,a\n03/02/2021,b\n", date_order="dmy").T == 2 * 86400
    assert_clean(read(tmp_path, CLEAN.encode("utf-16"), encoding="utf-16"))
    assert_clean(read(tmp_path, CLEAN.removeprefix("time,node\n"), time="1", node="2"))


def test_both_encodings_of_an_accent_are_one_label(tmp_path):
    assert read(tmp_path, "time,node\n1,Z\u00fcrich\n2,Zu\u0308rich\n").labels == ("Zürich",)


def test_the_window_can_be_set(tmp_path):
    events = read(tmp_path, CLEAN, start=1001, end=1010)
    assert (events.times.tolist(), events.T) == ([1.25, 1.25, 6], 9)


@given(strategies.permutations([(t, node, s) for t in (1, 2, 2, 5) for node in "xy" for s in (7, 10)]))
def test_the_order_of_rows_plays_no_part(rows):
    shuffled, ordered = (hb.read_events(pd.DataFrame(r, columns=["t", "node", "trial"])) for r in (rows, sorted(rows)))
    assert (len(shuffled), shuffled.sequences) == (16, 2)
    assert np.array_equal(shuffled.times, ordered.times)
    assert np.array_equal(shuffled.nodes, ordered.nodes)


def test_parquet_numpy_dataframes_and_ticks_lists(tmp_path):
    table = pd.DataFrame({"time": TIMES, "node": NODES})
    table.to_parquet(tmp_path / "a.parquet")
    np.savez(tmp_path / "a.npz", times=TIMES, ids=NODES)
    for source in (table, tmp_path / "a.parquet", tmp_path / "a.npz", [np.array(TIMES[:2]), np.array(TIMES[2:])]):
        assert_clean(hb.read_events(source), ("0", "1"))


def test_a_folder_of_nodes_keeps_their_names_and_the_silent_ones(tmp_path):
    for name, text in {
        "cell10": "2.75\r\n7.5\r\n",
        "cell2": "\ufeff1\n\n2.75",
        "cell11": "",
        "README": "Notes",
    }.items():
        (tmp_path / f"{name}.txt").write_text(text)
    assert_clean(hb.read_events(tmp_path), ("cell2", "cell10", "cell11"))


def test_kilosort_samples_are_read_exactly(tmp_path):
    np.save(tmp_path / "spike_times.npy", np.uint64(2**63) + np.array([[0], [7], [7], [26]], np.uint64))
    np.save(tmp_path / "spike_clusters.npy", np.array([3, 3, 41, 41], np.int32))
    (tmp_path / "params.py").write_text("raise SystemExit\nsample_rate = 4.\n")
    assert_clean(hb.read_events(tmp_path), ("3", "41"))


def test_easytpp_gives_sequences(tmp_path):
    sequence = {"dim_process": 3, "time_since_start": TIMES, "type_event": NODES}
    events = read(tmp_path, json.dumps([sequence, sequence]), "a.json")
    assert (events.sequences, events.counts.tolist()) == (2, [4, 4, 0])


def test_a_catalogue_gets_a_grid(tmp_path):
    events = read(tmp_path, "time,lat,lon\n1,46.2,7.9\n2,46.4,7.6\n3,-0.1,-120.2\n", grid=0.5)
    assert dict(zip(events.labels, events.counts, strict=True)) == {"0.5S 120.5W": 1, "46N 7.5E": 2}


def test_nothing_is_unpickled(tmp_path):
    np.save(tmp_path / "a.npy", np.array([{"a": 1}]))
    (tmp_path / "a.pkl").write_bytes(pickle.dumps([1]))
    for name in ("a.npy", "a.pkl"):
        with pytest.raises(hb.InputError, match="pickle"):
            hb.read_events(tmp_path / name)


def test_limits_are_refusals(monkeypatch):
    table = pd.DataFrame({"time": range(5001), "node": range(5001)})
    with pytest.raises(hb.InputError, match="limit of 5,000 nodes"):
        hb.read_events(table)
    monkeypatch.setattr(limits, "MAX_EVENTS", 5000)
    with pytest.raises(hb.InputError, match="5,001 events, above the limit"):
        hb.read_events(table.assign(node=0))


def test_a_truth_is_oriented_in_words(tmp_path):
    (tmp_path / "t.csv").write_text("target;source\nb;a\n")
    np.save(tmp_path / "t.npy", [[0, 1], [0, 0]])
    for name in ("t.csv", "t.npy"):
        assert np.argwhere(read_truth(tmp_path / name, ["a", "b"], "source")[0].toarray()).tolist() == [[1, 0]]
    with pytest.raises(hb.InputError, match="--truth-rows"):
        read_truth(tmp_path / "t.npy", ["a", "b"])
