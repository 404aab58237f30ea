"""Faults of the recorder rather than of the network: found from the events alone, and taken out.

Any model explains such a fault by edges, and is the surer of them the longer the recording.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from hawkesbench.kernels.flaws_clocks import clock_resolutions
from hawkesbench.kernels.flaws_search import burst_rows, recorded_windows
from hawkesbench.model.events import Events


@dataclass(frozen=True, eq=False)
class Flaw:
    """All faults of one kind. Times and indices are those of the original events.

    Attributes:
        kind: A "burst" is a mass of events at one instant, an "outlier" a stamp far from all others, and a "gap"
            a silence of every node that the activity around it cannot explain.
        spans: (faults, 2) where each begins and ends.
        rows: The indices of the events that were left out.
    """

    kind: Literal["burst", "outlier", "gap"]
    spans: np.ndarray
    rows: np.ndarray


@dataclass(frozen=True, eq=False)
class Mended:
    """Events without their flaws.

    Attributes:
        events: Gaps have become boundaries between sequences. With no flaw, this is the very object that was given.
        resolutions: (d,) the step of each node's clock; 0 where it is continuous.
        findings: What was taken out.
        starts: Where each sequence of ``events`` begins on the original axis.
    """

    events: Events
    resolutions: np.ndarray
    findings: tuple[Flaw, ...]
    starts: np.ndarray

    def from_original(self, times: np.ndarray) -> np.ndarray:
        """Times on the original axis, on the mended one. A time within a gap goes to the boundary that replaced it."""
        bounds = self.events.bounds
        sequence = np.maximum(np.searchsorted(self.starts, times, side="right") - 1, 0)
        return np.clip(times - self.starts[sequence] + bounds[sequence], bounds[sequence], bounds[sequence + 1])


def mend(events: Events) -> Mended:
    """Leave out bursts of ties, outlying stamps and gaps in the recording, and find each node's clock.

    It takes linear time, and mending twice changes nothing.

    >>> times = np.append(0, 1.7e9 + np.arange(100.0) ** 1.1)
    >>> mended = mend(Events(times, np.zeros(101, int), d=1, T=times[-1]))
    >>> len(mended.events), [flaw.kind for flaw in mended.findings]
    (100, ['outlier'])
    """
    now, starts = events, events.bounds[:-1]
    # The original index of each event that is left; not made for a clean recording.
    index: np.ndarray | None = None
    bursts, outliers = [], []
    # One flaw can hide another, so the search runs until it finds nothing.
    while True:
        if len(rows := burst_rows(now)):
            index = np.arange(len(events)) if index is None else index
            bursts.append(index[rows])
            index = np.delete(index, rows)
            now = now.without(rows)
        elif (windows := recorded_windows(now)) is not None:
            index = np.arange(len(events)) if index is None else index
            kept = now.rows_within(*windows)[0]
            outliers.append(np.delete(index, kept))
            index = index[kept]
            starts = _shifted(windows[0], now.bounds[:-1], starts)
            now = now.within(*windows)
        else:
            break
    findings = () if now is events else _findings(events, now, starts, _merged(bursts), _merged(outliers))
    return Mended(now, clock_resolutions(now), findings, starts)


def _shifted(times: np.ndarray, old_starts: np.ndarray, new_starts: np.ndarray) -> np.ndarray:
    sequence = np.maximum(np.searchsorted(old_starts, times, side="right") - 1, 0)
    return times - old_starts[sequence] + new_starts[sequence]


def _merged(parts: list[np.ndarray]) -> np.ndarray:
    return np.sort(np.concatenate([np.empty(0, np.int64), *parts]))


def _findings(
    events: Events, mended: Events, starts: np.ndarray, bursts: np.ndarray, outliers: np.ndarray
) -> tuple[Flaw, ...]:
    gap_starts = np.append(0, starts + np.diff(mended.bounds))
    gap_ends = np.append(starts, events.T)
    is_gap = gap_ends - gap_starts > 1e-9 * mended.T + 16 * np.spacing(events.T)
    # The silence between the recording and a stray stamp beyond its edge belongs to that stamp.
    strays = np.sort(events.times[np.append(bursts, outliers)])
    at_an_edge = np.searchsorted(events.bounds, gap_ends, side="right") > np.searchsorted(events.bounds, gap_starts)
    holds_a_stray = np.searchsorted(strays, gap_ends, side="right") > np.searchsorted(strays, gap_starts)
    is_gap &= ~(holds_a_stray & at_an_edge)
    flaws = [
        Flaw("burst", _runs(events.times, bursts), bursts),
        Flaw("outlier", np.column_stack([events.times[outliers]] * 2), outliers),
        Flaw("gap", np.column_stack([gap_starts, gap_ends])[is_gap], np.empty(0, np.int64)),
    ]
    return tuple(flaw for flaw in flaws if len(flaw.spans))


def _runs(times: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The first and last time of each run of consecutive rows."""
    if not len(rows):
        return np.empty((0, 2))
    apart = np.diff(rows) > 1
    return np.column_stack([times[rows[np.append(True, apart)]], times[rows[np.append(apart, True)]]])
