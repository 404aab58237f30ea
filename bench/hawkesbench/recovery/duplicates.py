"""Pairs of nodes that report the same events, as when a spike sorter counts one spike for two cells.

Their events coincide within a lag far too short for an effect, and hardly at all just beyond it.
"""

import re
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from hawkesbench.compiling import compiled
from hawkesbench.kernels.flaws import Mended
from hawkesbench.plugins.estimate import Estimate
from hawkesbench.reading.clock import SECONDS
from hawkesbench.reading.recording import Recording

# No synapse acts within half a millisecond.
_SYNAPSE_SECONDS = 5e-4
# Cells fire at these rates a second, and act on each other within this many seconds.
_CELL_RATES, _CELL_LAG = (0.1, 200.0), 0.2
# Elsewhere, a lag is too short if it is this many times below a typical edge's; among cells of unknown unit, fewer.
_FASTER, _FASTER_IN_CELLS = 50.0, 8.0
# Coincidences must be this many times as dense as by chance, and as at the next lags.
_SHARP = 5.0
_LEAST_EVENTS, _LEAST_SHARE = 20, 0.02
# On a coarse clock a fast edge gives ties too, so only copies count.
_COPY_SHARE = 0.9
_LOOK_AHEAD = 64


@dataclass(frozen=True)
class Duplicate:
    """Two nodes, or one with itself, that have this many events within ``lag`` of each other."""

    nodes: tuple[int, int]
    events: int
    lag: float


def find_duplicates(recording: Recording, mended: Mended, lags: np.ndarray) -> list[Duplicate]:
    """``lags`` holds the time scale of each edge between two nodes."""
    events, step = mended.events, float(np.median(mended.resolutions))
    lag = _too_short(recording, mended, lags)
    exact = lag < 2 * step or not lag
    lag = 0.0 if exact else lag
    near, beyond = _coincidences(events.times, events.nodes, events.offsets, events.d, lag, 3 * lag)
    first, second = np.nonzero(near >= _LEAST_EVENTS)
    shared, counts = near[first, second], events.counts.astype(float)
    chance = counts[first] * counts[second] * (2 * lag + step) / events.T
    share = shared / np.minimum(counts[first], counts[second])
    found = (shared > _SHARP * chance) & (shared > _SHARP * beyond[first, second] / 2)
    found &= share >= (_COPY_SHARE if exact else _LEAST_SHARE)
    # Where most edges are that fast, it is simply a fast network.
    if not recording.of_cells and found.sum() > max(len(lags) / 2, 2) and not exact:
        return []
    return [Duplicate((int(first[k]), int(second[k])), int(shared[k]), lag) for k in np.flatnonzero(found)]


def without_duplicates(estimate: Estimate, duplicates: list[Duplicate], known: tuple[tuple[int, int], ...]) -> Estimate:
    """The edges go only after the fit, where they have kept the copies from being put down to other nodes."""
    pairs = {pair for own in duplicates if own.lag for pair in (own.nodes, own.nodes[::-1])} - set(known)
    if not pairs:
        return estimate
    dropped = sparse.csr_array((np.ones(len(pairs), bool), tuple(np.array(sorted(pairs)).T)), estimate.edges.shape)
    return replace(estimate, edges=estimate.edges > dropped)


def _too_short(recording: Recording, mended: Mended, lags: np.ndarray) -> float:
    """Plain numbers count as the seconds of spikes if their rates and lags are those of cells."""
    clock, events = recording.clock, mended.events
    typical = float(np.median(lags)) if len(lags) else 0.0
    second = 1 / SECONDS.get(clock.unit or "seconds", np.inf)
    rate = np.median(events.counts) / events.T * second
    like_cells = clock.kind == "number" and _CELL_RATES[0] < rate < _CELL_RATES[1] and typical < _CELL_LAG * second
    if like_cells or (recording.of_cells and second):
        return _SYNAPSE_SECONDS * second
    named = re.match("(?i)unit|neuron|cluster|cell[^s]", recording.columns.get("node") or events.labels[0])
    return typical / (_FASTER_IN_CELLS if recording.of_cells or (named and clock.kind == "number") else _FASTER)


@compiled()
def _coincidences(
    times: np.ndarray, nodes: np.ndarray, offsets: np.ndarray, d: int, lag: float, reach: float
) -> tuple[np.ndarray, np.ndarray]:
    """Upper triangles: the pairs of events within ``lag``, and from there to ``reach``. Repeated rows do not count."""
    near, beyond = np.zeros((d, d), np.int32), np.zeros((d, d), np.int32)
    for s in range(len(offsets) - 1):
        for e in range(offsets[s], offsets[s + 1]):
            for other in range(e + 1, min(e + _LOOK_AHEAD, offsets[s + 1])):
                gap = times[other] - times[e]
                if gap > reach:
                    break
                low, high = min(nodes[e], nodes[other]), max(nodes[e], nodes[other])
                if gap > lag:
                    beyond[low, high] += 1
                elif gap > 0 or low != high:
                    near[low, high] += 1
    return near, beyond
