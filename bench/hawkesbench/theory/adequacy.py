"""How well a recording fits the model on a given graph, and how weak an edge it could hide."""

import numpy as np
from scipy import sparse
from scipy.special import lambertw

from hawkesbench.kernels import States, fit_nonnegative, spaced_times

_POWER_Z = 1.28  # Nine times in ten.


def rescaled_gaps(states: States, mu: np.ndarray, theta: sparse.csr_array) -> dict[int, np.ndarray]:
    """For each node, the integral of its intensity between its events: independent Exp(1) under the true model."""
    events = states.events
    starts = spaced_times(events, states.beta)[1][:, 0]
    ends = states.at_ends()
    # What was left at the end of earlier sequences was never integrated.
    cut_off = np.cumsum(ends, axis=1) - ends - events.start_state()[:, None]
    gaps = {}
    for target in np.flatnonzero(events.counts).tolist():
        times, row = states.times_of(target), theta[[target]]
        sequence = np.searchsorted(starts, times, side="right") - 1
        total = mu[target] * (times - starts[sequence] + events.bounds[sequence])
        for source, weight, state in zip(row.indices, row.data, states.at(times, row.indices, np.float64), strict=True):
            total += (
                weight
                / states.beta
                * (np.searchsorted(states.times_of(source), times) - state - cut_off[source, sequence])
            )
        gaps[target] = np.maximum(np.diff(total, prepend=0), 0)
    return gaps


def refit(states: States, edges: sparse.csr_array) -> tuple[np.ndarray, sparse.csr_array]:
    """The maximum-likelihood ``mu`` and ``theta`` of the paper's model on this graph."""
    events, theta = states.events, edges.astype(float)
    mu, theta.data[:] = events.counts / events.T, 0
    for target in np.flatnonzero(events.counts).tolist():
        span = slice(*theta.indptr[target : target + 2])
        start = np.append(mu[target], theta.data[span])
        features, integrals = states.design(target, theta.indices[span])
        fitted = fit_nonnegative(features, integrals, np.arange(len(start)), start)[0]
        mu[target], theta.data[span] = fitted[0], fitted[1:]
    return mu, theta


def detectable_branching(states: States, targets: np.ndarray, sources: np.ndarray) -> np.ndarray:
    """For each pair, the least branching ratio that would be found nine times in ten among d^2 pairs.

    An edge adds coincidences to a Poisson number that arise by chance. They must be worth ``2 log d + 2`` nats.
    """
    events = states.events
    counts = np.maximum(events.counts, 0.5)
    chance = 2 * counts[sources] * counts[targets] / (events.T * states.beta)
    # (c + n) log(1 + n / c) - n = nats, solved for c + n.
    nats = 2 * np.log(events.d) + 2
    needed = chance * np.exp(1 + lambertw((nats / chance - 1) / np.e).real)
    return (needed - chance + _POWER_Z * np.sqrt(needed)) / counts[sources]
