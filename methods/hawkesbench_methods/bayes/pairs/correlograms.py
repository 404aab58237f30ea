"""Every pair's coincidences in each bin of lag. Arrays are ``[target, source, bin]``."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

import hawkesbench as hb
from hawkesbench.kernels import compiled
from hawkesbench_methods.bayes.pairs.lags import Lags
from hawkesbench_methods.bayes.pairs.trains import Trains

# Taking out what is locked to the starts of n sequences adds 1 / (n - 1) to the noise: a seventh at this n.
_FEWEST_TO_FOLD = 8
# That response is followed for as long as four fifths of the sequences last.
_FOLDED_QUANTILE = 0.2
# A bin is too wide once the typical pair's curve departs from a straight line by this many events for each event.
_ROUGH = 0.03
_NODES_FOR_ROUGHNESS = 40
_FEWEST_RESOLVED = 8
_FLOATS_IN_A_VECTOR = 8


@dataclass(frozen=True, eq=False)
class Correlograms:
    """What the general model reads of a recording.

    Attributes:
        counts: How often the target fired at each lag after the source.
        covariance: The density, for each tick of time and of lag, of the counts beyond chance.
        exposure: (bins,) the pairs of ticks at each lag, which turn a density into a count.
        chance: (nodes, nodes) the density of counts if all nodes were independent and steady.
    """

    lags: Lags
    counts: np.ndarray
    covariance: np.ndarray
    exposure: np.ndarray
    chance: np.ndarray
    rates: np.ndarray
    folded: bool


def correlate(trains: Trains, d: int, lags: Lags, reach: sparse.csr_array | None) -> Correlograms:
    """``reach`` says which sites can act on each other. Coincidences between the rest are noise, and are left out."""
    counts, excess, chance = _centred_counts(trains, lags, reach)
    exposure = lag_exposure(trains.lengths, lags)
    length = int(np.quantile(trains.lengths, _FOLDED_QUANTILE))
    folded = int(np.sum(trains.lengths >= length)) >= _FEWEST_TO_FOLD
    if folded:
        excess -= _locked_to_starts(trains, length, lags, reach)
    excess /= exposure
    rates = trains.rates()
    # An input acts on all sites at once, but explains only those coincidences that were counted.
    counted = chance[:d, :d].sum() / rates[:d].sum() ** 2
    rates[d:] /= counted
    excess[d:, d:] /= counted
    chance[d:, d:] /= counted
    kept = _resolved_bins(excess, exposure, chance, rates[:d], lags)
    counts, excess = (np.ascontiguousarray(values[..., :kept]) for values in (counts, excess))
    return Correlograms(Lags(lags.edges[: kept + 1]), counts, excess, exposure[:kept], chance, rates, folded)


def _resolved_bins(
    covariance: np.ndarray, exposure: np.ndarray, chance: np.ndarray, rates: np.ndarray, lags: Lags
) -> int:
    """How many bins come before those that are too wide for a rhythm that the nodes share, such as a daily cycle."""
    busiest = np.argsort(-rates, kind="stable")[: min(np.count_nonzero(rates), _NODES_FOR_ROUGHNESS)]
    targets, sources = (busiest[side] for side in np.nonzero(~np.eye(len(busiest), dtype=bool)))
    if not len(targets) or len(lags) <= _FEWEST_RESOLVED:
        return len(lags)
    bends = np.abs(np.diff(covariance[targets, sources], 2))
    noise = np.sqrt(6 * np.outer(chance[targets, sources], 1 / exposure[1:-1]))
    in_events = (bends - 2 * noise) * lags.edges[2:-1] / np.sqrt(rates[targets] * rates[sources])[:, None]
    rough = np.quantile(in_events, 0.6, axis=0) > _ROUGH
    return max(int(np.append(rough, True).argmax()) + 2, _FEWEST_RESOLVED)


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


def _centred_counts(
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


def _locked_to_starts(trains: Trains, length: int, lags: Lags, reach: sparse.csr_array | None) -> np.ndarray:
    """The excess that a response to the start of each sequence explains: that between different sequences."""
    sequence = trains.sequence_of_each()
    place = trains.ticks - trains.starts[sequence]
    long_enough = trains.lengths >= length
    rows = np.flatnonzero(long_enough[sequence] & (place < length))
    n = np.count_nonzero(long_enough)

    def some(ticks: np.ndarray, order: np.ndarray, starts: np.ndarray) -> Trains:
        sites = None if trains.sites is None else trains.sites[order]
        return Trains(ticks[order], trains.nodes[order], trains.width, starts, np.full(len(starts), length), sites)

    apart = some(trains.ticks, rows, trains.starts[long_enough])
    overlaid = some(place, rows[np.argsort(place[rows], kind="stable")], np.zeros(1, np.int64))
    between = _centred_counts(overlaid, lags, reach)[1] - _centred_counts(apart, lags, reach)[1]
    return between * (np.minimum(trains.lengths, length).sum() / (length * n * (n - 1)))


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

    hb.kernels.thread_map(add, range(len(lags)))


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
