"""Counting every pair's coincidences in each bin of lag. Arrays are ``[target, source, bin]``."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import sparse

import hawkesbench as hb
from hawkesbench.kernels import compiled
from hawkesbench_methods.bayes.pairs.lags import Lags
from hawkesbench_methods.bayes.pairs.trains import Trains

# Below a few events in the window for each vector of sources, they are quicker to add one by one.
_FLOATS_IN_A_VECTOR = 8
# With fewer events, as at one of many sites, a bin is counted in less time than threads take to change turns.
_WORTH_THREADS = 10_000


def raw_counts(trains: Trains, lags: Lags, reach: sparse.csr_array | None) -> np.ndarray:
    counts = np.zeros((len(lags), trains.width, trains.width))
    for targets, sources in _neighbourhoods(trains, reach):
        _add_counts(targets, sources, lags, counts)
    return np.moveaxis(counts, 0, -1)


def lag_exposure(lengths: np.ndarray, lags: Lags) -> np.ndarray:
    """For each bin, the pairs of ticks within one sequence that lie so far apart."""
    distinct, repeats = np.unique(lengths, return_counts=True)
    first = lags.edges[:-1]
    used = np.clip(distinct[:, None] - first, 0, lags.widths)
    return np.maximum(repeats @ (used * (distinct[:, None] - first - (used - 1) / 2)), 1)


def centred_counts(
    trains: Trains, lags: Lags, reach: sparse.csr_array | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The counts; the same with each node's mean rate at each site taken from its train; and the chance density."""
    counts = raw_counts(trains, lags, reach)
    excess, chance = counts.copy(), np.zeros(counts.shape[:2])
    exposure = lag_exposure(trains.lengths, lags)
    for targets, sources in _neighbourhoods(trains, reach):
        target_rates, source_rates = targets.rates(), sources.rates()
        behind = _room(targets, lags, ahead=False) - np.outer(target_rates, exposure)
        excess -= behind[:, None] * source_rates[:, None]
        excess -= _room(sources, lags, ahead=True) * target_rates[:, None, None]
        chance += np.outer(target_rates, source_rates)
    return counts, excess, chance


def _room(trains: Trains, lags: Lags, ahead: bool) -> np.ndarray:
    """(nodes, bins): summed over events, the lags of each bin that stay within the event's sequence."""
    sequence = trains.sequence_of_each()
    place = trains.ticks - trains.starts[sequence]
    room = trains.lengths[sequence] - place if ahead else place + 1
    near = room < lags.edges[-1]
    room, nodes = room[near], trains.nodes[near]
    last = lags.edges.searchsorted(room, side="right") - 1
    cells, shape = nodes * len(lags) + last, (trains.width, len(lags))
    ending = np.bincount(cells, minlength=np.prod(shape)).reshape(shape)
    partial = np.bincount(cells, room - lags.edges[last], np.prod(shape)).reshape(shape)
    whole = np.bincount(trains.nodes, minlength=trains.width)[:, None] - ending.cumsum(axis=1)
    return whole * lags.widths + partial


def _neighbourhoods(trains: Trains, reach: sparse.csr_array | None) -> Iterator[tuple[Trains, Trains]]:
    """Each site's events, with those that can act on them."""
    if reach is None or trains.sites is None:
        yield trains, trains
        return
    order = np.argsort(trains.sites, kind="stable")
    everywhere, *rows = np.split(order, trains.sites[order].searchsorted(np.arange(reach.shape[0])))
    if len(everywhere):
        yield trains.only(everywhere), replace(trains, sites=None)
    for site, own in enumerate(rows):
        if len(own):
            near = reach.indices[reach.indptr[site] : reach.indptr[site + 1]]
            yield trains.only(own), trains.only(np.sort(np.concatenate([everywhere, *(rows[one] for one in near)])))


def _add_counts(targets: Trains, sources: Trains, lags: Lags, counts: np.ndarray) -> None:
    def add(b: int) -> None:
        _count(targets.ticks, targets.nodes, sources.ticks, sources.nodes, lags.edges[b], lags.edges[b + 1], counts[b])

    if len(sources.ticks) > _WORTH_THREADS:
        hb.kernels.thread_map(add, range(len(lags)))
    else:
        for b in range(len(lags)):
            add(b)


@compiled(fastmath=True)
def _count(
    ticks: np.ndarray,
    targets: np.ndarray,
    source_ticks: np.ndarray,
    sources: np.ndarray,
    low: int,
    high: int,
    counts: np.ndarray,
) -> None:
    """Slide the window of lags from ``low`` up to ``high`` along the events, keeping each source's count in it."""
    width, n, one = len(counts), np.uint64(len(sources)), np.uint64(1)
    inside = np.zeros(width)
    oldest = newest = np.uint64(0)
    for e in range(len(ticks)):
        while newest < n and source_ticks[newest] <= ticks[e] - low:
            inside[np.uint32(sources[newest])] += 1
            newest += one
        while oldest < newest and source_ticks[oldest] <= ticks[e] - high:
            inside[np.uint32(sources[oldest])] -= 1
            oldest += one
        target = np.uint32(targets[e])
        if (newest - oldest) * _FLOATS_IN_A_VECTOR < width:
            for other in range(oldest, newest):
                counts[target, np.uint32(sources[other])] += 1
        else:
            for source in range(width):
                counts[target, source] += inside[source]
