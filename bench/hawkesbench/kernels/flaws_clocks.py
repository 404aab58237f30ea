"""The step of each node's own clock."""

import numpy as np

from hawkesbench.compiling import compiled
from hawkesbench.model.events import Events

# Among this many gaps of a node, some two differ by at most `_DIVISIONS` steps, up to a mean gap of 10^5 steps.
_SAMPLE = 128
_DIVISIONS = 32
# In steps. It admits frames at 30 Hz that were printed to the millisecond. One continuous gap in ten passes.
_TOLERANCE = 0.05
_LEAST_GAPS = 12


def clock_resolutions(events: Events) -> np.ndarray:
    """(d,) the coarsest lattice on which each node's times lie; 0 for none. A sparse node gets the common one."""
    gaps = _sample_gaps(events.times, events.nodes, events.offsets, np.append(events.counts, len(events)))
    gaps.sort(axis=1)
    with np.errstate(invalid="ignore"):
        differences = np.sort(np.diff(gaps, axis=1, prepend=0), axis=1)
    steps = _steps(gaps, differences, 64 * np.spacing(events.T))
    return np.maximum(steps[:-1], steps[-1])


@compiled()
def _sample_gaps(times: np.ndarray, nodes: np.ndarray, offsets: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Gaps from all over the recording for each node, then for all together, padded with infinity. One tie is kept."""
    d = len(counts) - 1
    seen = np.zeros(d + 1, np.int64)
    gaps = np.full((d + 1, _SAMPLE), np.inf)
    filled, latest, has_tie = np.zeros(d + 1, np.int64), np.full(d + 1, -1), np.zeros(d + 1, np.bool_)
    for s in range(len(offsets) - 1):
        for e in range(offsets[s], offsets[s + 1]):
            for row in (np.int64(nodes[e]), d):
                if filled[row] * counts[row] <= seen[row] * _SAMPLE and latest[row] >= offsets[s]:
                    gap = times[e] - times[latest[row]]
                    if gap > 0 or not has_tie[row]:
                        has_tie[row] |= gap == 0
                        gaps[row, filled[row]] = gap
                        filled[row] += 1
                latest[row] = e
                seen[row] += 1
    return gaps


@compiled()
def _steps(gaps: np.ndarray, differences: np.ndarray, noise: float) -> np.ndarray:
    """On a lattice, differences of gaps are rounding errors or whole steps: a step is the first after a jump."""
    steps = np.zeros(len(gaps))
    for row in range(len(gaps)):
        for place in range(_SAMPLE - 1, -1, -1):
            candidate = differences[row, place]
            below = differences[row, place - 1] if place else 0.0
            if steps[row] or not noise < candidate < np.inf or candidate < 3 * below:
                continue
            for division in range(1, _DIVISIONS + 1):
                if not steps[row] and candidate / division > noise:
                    steps[row] = _fitted_step(gaps[row], differences[row], candidate / division, noise)
    return steps


@compiled()
def _fitted_step(gaps: np.ndarray, differences: np.ndarray, step: float, noise: float) -> float:
    """The step, refined on ever larger multiples; or 0 if the sorted gaps are not its multiples."""
    for difference in differences:
        multiple = np.rint(difference / step)
        if difference < np.inf and multiple >= 1 and abs(difference / step - multiple) < 2 * _TOLERANCE:
            step = difference / multiple
    hits, misses, distinct, previous = 0, 0, 0, -1.0
    length, multiples = 0.0, 0.0
    for gap in gaps:
        if gap == np.inf:
            break
        multiple = np.rint(gap / step)
        if abs(gap / step - multiple) > _TOLERANCE or (multiple == 0 and gap > noise):
            misses += 1
            if misses > 2:
                return 0.0
            continue
        hits += 1
        distinct += multiple != previous
        previous = multiple
        length += gap
        multiples += multiple
        if multiple:
            step = length / multiples
    # A metronome has equal gaps on a fine clock, while a coarse clock gives ties or gaps of several lengths.
    is_clock = distinct >= 3 or (distinct == 2 and gaps[0] <= noise)
    return step if is_clock and hits >= _LEAST_GAPS + 2 * misses else 0.0
