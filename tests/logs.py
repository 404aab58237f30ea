"""A log of events from which the tests of reading and recovery write their files."""

import numpy as np
import pandas as pd
import pytest

import hawkesbench as hb
from hawkesbench.reading.layout import Layout
from hawkesbench.reading.recording import read_recording

NAMES = np.array(["boiler", "lamp", "siren"])


def log(events=300, mean_gap=4000, seed=0):
    """Whole seconds from 0, over about two weeks by default."""
    rng = np.random.default_rng(seed)
    times = np.cumsum(1 + rng.exponential(mean_gap, events).astype(int))
    return pd.DataFrame({"time": times - times[0], "node": NAMES[rng.integers(0, 3, events)]})


def dates(rows, first="2023-11-05 21:07:41"):
    return pd.Timestamp(first) + pd.to_timedelta(rows.time, "s")


def trains(rows):
    return {name: rows.time[rows.node == name].to_numpy(float) for name in NAMES}


def saved(folder, rows, name="log.csv", **options):
    rows.to_csv(folder / name, index=False, **options)
    return folder / name


def assert_reads(source, rows, labels=tuple(NAMES), scale=1, **layout):
    """The source gives these rows; returns the reader's notes."""
    recording = read_recording(source, Layout(**layout))
    events, expected = recording.events, rows.sort_values(["time", "node"])
    assert events.labels == labels
    assert events.times == pytest.approx(scale * (expected.time - expected.time.min()).to_numpy(), rel=1e-12, abs=1e-6)
    assert NAMES[events.nodes].tolist() == expected.node.tolist()
    return " ".join(recording.notes)


def assert_refused(source, message, **layout):
    with pytest.raises(hb.InputError, match=message):
        hb.read_events(source, **layout)
