"""Every event's possible causes: the events shortly before it."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import dijkstra

import hawkesbench as hb
from hawkesbench.kernels import spaced_times
from hawkesbench_methods.bayes.limits import most_precursors

# The same site, one link away, two links away, and anywhere else.
REACHES = 4
# Bins widen by half, from a thousandth of the window.
_BINS, _RANGE = 18, 1e3


@dataclass(frozen=True, eq=False)
class Precursors:
    """One entry for each event and each earlier one within the window.

    Attributes:
        effects: The later event's index.
        pairs: ``target * d + source``.
        bins, reaches: The lag's bin among ``borders``, and the distance between the two sites.
        audiences: (d, reaches) for each source, the sites at each distance, summed over its events.
        sites: Each event's site, numbered from 0 without holes.
    """

    effects: np.ndarray
    pairs: np.ndarray
    bins: np.ndarray
    reaches: np.ndarray
    borders: np.ndarray
    audiences: np.ndarray
    sites: np.ndarray


def precursors_of(events: hb.Events, window: float) -> Precursors:
    """The window is halved until its precursors fit."""
    times = spaced_times(events, 1 / window)[0]
    step = events.resolution
    stops = times.searchsorted(times - step / 2)
    while True:
        counts = np.maximum(stops - times.searchsorted(times - window), 0)
        if counts.sum() <= most_precursors(len(events)) or window < 4 * step:
            break
        window /= 2
    borders = np.append(0, np.geomspace(window / _RANGE, window, _BINS))
    if step:
        # Each bin then holds as many lags of the lattice as its width says.
        borders = (np.unique(np.append(np.floor(borders / step), 1)) + 0.5) * step
    counts = np.maximum(stops - times.searchsorted(times - borders[-1], side="right"), 0)
    effects = np.repeat(np.arange(len(events)), counts)
    causes = np.arange(len(effects)) + np.repeat(stops - np.cumsum(counts), counts)
    bins = np.clip(borders.searchsorted(times[effects] - times[causes]) - 1, 0, len(borders) - 2)

    sites, distances = _distances(events)
    around = np.stack([np.sum(distances == reach, axis=1) for reach in range(REACHES)])
    audiences = np.column_stack([np.bincount(events.nodes, own[sites], events.d) for own in around])
    pairs = events.nodes[effects] * events.d + events.nodes[causes]
    return Precursors(effects, pairs, bins, distances[sites[effects], sites[causes]], borders, audiences, sites)


def _distances(events: hb.Events) -> tuple[np.ndarray, np.ndarray]:
    """Each event's site, and the reach between any two sites that have events."""
    used, sites = np.unique(np.zeros(len(events), int) if events.sites is None else events.sites, return_inverse=True)
    if events.links is None:
        return sites, np.where(np.eye(len(used), dtype=bool), 0, REACHES - 1).astype(np.int8)
    hops = dijkstra(events.links, indices=used, unweighted=True, limit=REACHES - 1)[:, used]
    return sites, np.minimum(hops, REACHES - 1).astype(np.int8)
