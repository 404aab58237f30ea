"""What the general model reads of a recording. Arrays are ``[target, source, bin]``."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from hawkesbench_methods.bayes.pairs.counting import centred_counts, lag_exposure
from hawkesbench_methods.bayes.pairs.lags import Lags
from hawkesbench_methods.bayes.pairs.locking import locked_excess
from hawkesbench_methods.bayes.pairs.trains import Trains

# A bin is too wide once the typical pair's curve departs from a straight line by this many events for each event.
_ROUGH = 0.03
# The busiest nodes show it best; and a fit needs a few bins, however rough they are.
_NODES_FOR_ROUGHNESS = 40
_FEWEST_RESOLVED = 8


@dataclass(frozen=True, eq=False)
class Correlograms:
    """Every pair's coincidences in each bin of lag.

    Attributes:
        counts: How often the target fired at each lag after the source.
        covariance: The density, for each tick of time and of lag, of the counts beyond chance.
        exposure: (bins,) the pairs of ticks at each lag, which turn a density into a count.
        chance: (nodes, nodes) the density of counts if all nodes were independent and steady.
        locked: The counts beyond chance that a repeated response explains, and that ``covariance`` leaves out.
    """

    lags: Lags
    counts: np.ndarray
    covariance: np.ndarray
    exposure: np.ndarray
    chance: np.ndarray
    rates: np.ndarray
    locked: np.ndarray | None


def correlate(trains: Trains, d: int, lags: Lags, reach: sparse.csr_array | None) -> Correlograms:
    """``reach`` says which sites can act on each other. Coincidences between the rest are noise, and are left out."""
    counts, excess, chance = centred_counts(trains, lags, reach)
    exposure = lag_exposure(trains.lengths, lags)
    locked = locked_excess(trains, lags, reach, excess)
    if locked is not None:
        excess -= locked
    excess /= exposure
    rates = trains.rates()
    # An input acts on all sites at once, but explains only those coincidences that were counted.
    counted = chance[:d, :d].sum() / rates[:d].sum() ** 2
    # Two nodes that were never seen within reach of each other might have been.
    chance = np.maximum(chance, 0.01 * counted * np.outer(rates, rates))
    rates[d:] /= counted
    excess[d:, d:] /= counted
    chance[d:, d:] /= counted
    kept = _resolved_bins(excess, exposure, chance, rates[:d], lags)
    counts = np.ascontiguousarray(counts[..., :kept], np.float32)
    excess = np.ascontiguousarray(excess[..., :kept])
    locked = None if locked is None else locked[..., :kept].astype(np.float32)
    return Correlograms(Lags(lags.edges[: kept + 1]), counts, excess, exposure[:kept], chance, rates, locked)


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
    roughness = np.quantile(in_events, 0.6, axis=0)
    # A strong kernel bends the curves too, but it only ever decays, whereas a rhythm swings below chance.
    swings = np.quantile(covariance[targets, sources, 1:-1] + noise, 0.25, axis=0) < 0
    rough = roughness > _ROUGH
    if not np.any(swings & rough):
        return len(lags)
    # The rhythm's roughness begins after the last smooth bin before it swings.
    smooth = np.flatnonzero(~rough[: np.argmax(swings & rough)])
    return max(int(smooth.max(initial=0)) + 3, _FEWEST_RESOLVED)
