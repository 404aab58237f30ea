"""Which column is which, and what a row is."""

import numpy as np
import pandas as pd
import pytest

import hawkesbench as hb
from hawkesbench.reading import limits
from logs import NAMES, assert_reads, assert_refused, log, saved, trains

ROWS = log()


@pytest.mark.parametrize("delimiter", ",\t;")
@pytest.mark.parametrize("quoted", [{40: '"', 200: '"'}, {40: '"5 inch', 41: 'pipe"'}, {40: '"'}])
def test_a_stray_quote_swallows_no_row(tmp_path, delimiter, quoted):
    lines = [delimiter.join([str(time), quoted.get(row, "ok"), node]) for row, time, node in ROWS.itertuples()]
    (tmp_path / "log.txt").write_text("\n".join([delimiter.join(["time", "note", "node"]), *lines]))
    assert_refused(tmp_path / "log.txt", "row 42 has a quotation mark")


def test_a_quoted_note_may_have_lines_and_commas(tmp_path):
    assert_reads(saved(tmp_path, ROWS.assign(note='Dear all, first,\nit is 5" wide, alas')), ROWS)


@pytest.mark.parametrize("every", [1, 7])
def test_delimiters_at_the_ends_of_rows_are_harmless(tmp_path, every):
    lines = [f"{time},{node}" + "," * (row % every == every - 1) for row, time, node in ROWS.itertuples()]
    (tmp_path / "log.csv").write_text("\n".join(["time,node", *lines]))
    assert_reads(tmp_path / "log.csv", ROWS)


def test_a_large_file_is_read_like_a_small_one(tmp_path):
    rows = log(150_000)
    path = saved(tmp_path, rows.assign(note="x"))
    assert_reads(path, rows)
    with path.open("a") as file:
        file.write("\n  \n7,lamp\nsoon,lamp\n")
    assert_refused(path, "row 150005: the time value 'soon'")


@pytest.mark.parametrize(
    "ids", [ROWS.index, ROWS.index[::-1] * 3, [f"ev-{row:x}" for row in ROWS.index], ROWS.index % 256]
)
def test_an_identifier_of_rows_is_not_the_node(ids):
    assert_reads(ROWS.rename(columns={"node": "sensor"}).assign(id=ids), ROWS)
    assert_refused(ROWS.rename(columns={"node": "who"}).assign(id=ids), "--node")


@pytest.mark.parametrize("counter", [ROWS.index % 16, ROWS.index, ROWS.groupby("node").cumcount() % 64])
def test_a_counter_is_not_the_sequence(counter):
    assert "counts rows" in assert_reads(ROWS.assign(seq=counter), ROWS)


def test_real_sequences_are_used_in_any_order_of_rows():
    rows = pd.concat([log(30, seed=seed).assign(seq=seed) for seed in range(10)])
    assert hb.read_events(rows).sequences == hb.read_events(rows.sort_values("time")).sequences == 10


def binned():
    rows = ROWS.assign(time=ROWS.time // 7200 * 7200)
    counts = pd.crosstab(rows.time, rows.node).reindex(range(0, rows.time.max() + 5 * 7200, 7200), fill_value=0)
    return rows, counts


@pytest.mark.parametrize("name", ["count", "n", "Spike Count"])
def test_counts_are_honoured(tmp_path, name):
    rows, counts = binned()
    long = counts.stack().rename(name).reset_index()
    assert_reads(saved(tmp_path, long), rows)
    assert_reads(long[long[name] > 0], rows)
    assert len(counts) * 7200 == hb.read_events(long).T
    assert len(hb.read_events(long, count="")) == len(long)


def test_bins_with_an_unknown_column_of_counts_are_asked_about():
    rows, counts = binned()
    long = counts.stack().rename("value").reset_index()
    assert_refused(long, "--count")
    assert_reads(long, rows, count="value")
    assert_refused(long.assign(count=0.5), "not a number of events")


def test_a_column_of_counts_for_each_node(tmp_path):
    rows, counts = binned()
    assert_reads(saved(tmp_path, counts.reset_index()), rows)
    assert_reads(saved(tmp_path, counts), rows, wide="counts", scale=1 / 7200)


@pytest.mark.parametrize("filler", [np.nan, 0, -1])
@pytest.mark.parametrize("name", ["log.csv", "log.dat", "log"])
def test_a_column_of_times_for_each_node(tmp_path, filler, name):
    rows = ROWS.assign(time=ROWS.time + 5)
    wide = pd.DataFrame({node: pd.Series(times) for node, times in trains(rows).items()}).fillna(filler)
    wide.to_csv(tmp_path / name, index=name == "log", sep="\t" if name == "log.dat" else ",")
    assert_reads(tmp_path / name, rows)
    assert_reads(wide, rows)


def test_columns_of_attributes_are_not_taken_for_nodes():
    assert_refused(pd.DataFrame({"begins": ROWS.time, "stops": ROWS.time + 1}), "--wide")


def test_a_column_of_text_among_counts_is_named():
    bins = pd.DataFrame({"time": range(6), "state": ["rest"] * 3 + ["run"] * 3, "a": [0, 1, 2] * 2, "b": [1, 0] * 3})
    assert_refused(bins, "the column 'state' holds text", wide="counts")
    events = hb.read_events(bins, wide="counts", sequence="state")
    assert events.counts.tolist() == [6, 3]
    assert_refused(pd.DataFrame({"when": ROWS.time, "who": ROWS.index % 7}), "--time")
    assert_refused(pd.DataFrame({"time": ROWS.time, "who": ROWS.index % 7, "size": ROWS.index % 3}), "--node")


@pytest.mark.parametrize(
    "padding", [{"constant_values": 0}, {"constant_values": np.nan}, {"constant_values": 9e9}, {"mode": "edge"}]
)
def test_padding_is_left_out_and_named(padding):
    rows = ROWS.assign(time=ROWS.time + 5)
    padded = [np.pad(times, (0, 200 - len(times)), **padding) for times in trains(rows).values()]
    assert "Padding: 300 " in assert_reads(padded, rows, labels=("0", "1", "2"))


def test_sequences_with_no_events_count_as_time():
    assert hb.read_events([[[1.0], [2.0]], [[], []], [[3.0], []]], start=0, end=10).T == 30
    rows = pd.DataFrame({"time": [1, 2, 15, None], "node": ["a", "b", "a", None], "trial": [1, 1, 2, 3]})
    events = hb.read_events(rows, start=0, end=10)
    assert (events.sequences, events.T, len(events)) == (3, 30, 2)


def test_the_limit_on_events_applies_within_the_window(monkeypatch):
    monkeypatch.setattr(limits, "MAX_EVENTS", 100)
    assert_refused(ROWS, "--start and --end")
    assert len(hb.read_events(ROWS, end=ROWS.time[99])) == 100


def test_sites_and_links(tmp_path):
    rows = ROWS.assign(device=np.array([0, 2, 5])[ROWS.index % 3]).sample(frac=1, random_state=0)
    np.save(tmp_path / "links.npy", np.eye(6, k=2))
    events = hb.read_events(rows, site="device", links=tmp_path / "links.npy")
    assert events.sites.tolist() == [0, 2, 5] * 100
    assert events.links[2, 0] and not events.links[0, 5]
    for header in ("", "from,to\n", "source,target\n"):
        (tmp_path / "links.csv").write_text(header + "0,hub\n5,2\n")
        events = hb.read_events(rows, site="device", links=tmp_path / "links.csv")
        assert np.argwhere(np.triu(events.links.toarray())).tolist() == [[0, 3], [1, 2]]
    assert_refused(rows, "needs --site", links=tmp_path / "links.csv")
    assert_refused(rows, "the sites 0 to 2, but the recording has 5", site="device", links=np.eye(3))


def test_inputs_share_the_clock_and_the_windows(tmp_path):
    stimuli = pd.DataFrame({"time": [50, 1000.5, 9e9], "node": ["tone", "light", "tone"]})
    events = hb.read_events(ROWS.assign(time=ROWS.time + 100), inputs=saved(tmp_path, stimuli))
    assert (events.inputs.times.tolist(), events.inputs.labels, events.labels) == (
        [900.5],
        ("light", "tone"),
        tuple(NAMES),
    )
    trials = pd.DataFrame({"time": [1, 2, 3], "node": "a", "trial": [7, 8, 9]})
    every = pd.DataFrame({"time": [0.5], "node": "tone"})
    assert hb.read_events(trials, start=0, end=4, inputs=every).inputs.times.tolist() == [0.5, 4.5, 8.5]
    assert hb.read_events(trials, start=0, end=4, inputs=every.assign(trial=8)).inputs.times.tolist() == [4.5]
    assert_refused(ROWS, "--inputs: each time must be a number", inputs=every.assign(time="2024-01-01"))
