"""Each row's likeliest sources, in memory that follows the events and not d squared."""

import numpy as np

from hawkesbench.kernels.coarse import BIN, coarse_blocks, has_bfloat16
from hawkesbench.kernels.cross import cross_tiles
from hawkesbench.kernels.devices import Block, beside
from hawkesbench.kernels.ranking import RunningBest
from hawkesbench.kernels.states import States, per_event

# For each source, an event in the exact pass takes as long as this many bins in a product: in float32, in bfloat16.
_BINS_FOR_AN_EVENT = (5, 20)
# The sources that look most like inhibition. The lowest on wide bins need not be the lowest exactly.
_LOWEST = 2


def shortlists(
    states: States, size: int, weights: dict[int, np.ndarray] | None = None, device: str = "cpu"
) -> dict[int, np.ndarray]:
    """For each target, the ``size`` sources whose states are highest at its events, and the few that are lowest.

    Busy nodes, and all on a GPU, are ranked on wide bins, and sparse ones by the exact pass.

    Args:
        weights: Only these targets, with a factor of mean 1 for each of their events. By default, all with events.
    """
    events = states.events
    factors: dict[int, np.ndarray | None] = dict.fromkeys(np.flatnonzero(events.counts).tolist())
    if weights is not None:
        factors = {**weights}
    targets = np.array(list(factors))
    highest, lowest = RunningBest(events.d, size), RunningBest(events.d, _LOWEST)
    # A pair's figures are products of one factor for the target and one for the source. A silent node ranks nowhere.
    by_target = (np.where(events.counts > 0, events.counts / events.T, np.nan) ** -0.5).astype(np.float32)
    by_source = (np.where(events.counts > 0, states.spread, np.nan) ** -0.5).astype(np.float32)
    skew_by_source = (np.maximum(states.integrals, 1e-30) ** -0.5 / 3).astype(np.float32)

    def rank(rows: np.ndarray, sources: slice, excess: Block) -> None:
        of_targets = beside(excess, by_target[rows, None])
        z = excess * beside(excess, by_source[sources])
        lowest.offer(-z, rows, sources.start)
        z *= of_targets
        # Bernstein's allowance for few coincidences, or nodes that seldom fire would fill every list by chance.
        size = abs(z)
        z *= size / (1 + size * (of_targets * beside(excess, skew_by_source[sources])))
        highest.offer(z, rows, sources.start)

    def rank_moments(sources: slice, moments: np.ndarray) -> None:
        chance = np.outer(events.counts[targets], states.integrals[sources] / events.T)
        rank(targets, sources, (moments[targets] - chance).astype(np.float32))

    bins = states.windows[-1, 1] * states.beta / BIN
    if device != "cpu" or bins < events.counts[targets].mean() * _BINS_FOR_AN_EVENT[has_bfloat16()]:
        coarse_blocks(states, factors, device, rank)
    else:
        cross_tiles(events, states.beta, None if weights is None else per_event(events, weights), rank_moments)
    listed = np.hstack([highest.columns, lowest.columns])
    return {target: np.unique(listed[target][listed[target] >= 0]) for target in factors}
