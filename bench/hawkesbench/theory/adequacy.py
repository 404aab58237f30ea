"""How well a recording fits a model, and how weak an edge it could hide."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.special import lambertw

from hawkesbench.kernels.likelihood import fit_signed
from hawkesbench.kernels.states import States, spaced_times
from hawkesbench.model.events import Events
from hawkesbench.plugins.estimate import FittedModel

_POWER_Z = 1.28  # Nine times in ten.


@dataclass(frozen=True, eq=False)
class PaperModel:
    """The paper's intensity as a `FittedModel`. With no ``mu``, each background makes up its node's count."""

    states: States
    theta: sparse.csr_array
    mu: np.ndarray | None = None

    def kernel(self, target: int, source: int, lags: np.ndarray) -> np.ndarray:
        return self.theta[target, source] * np.exp(-self.states.beta * np.maximum(lags, 0)) * (lags > 0)

    def compensator(self, target: int, times: np.ndarray, without: int | None = None) -> np.ndarray:
        states, events = self.states, self.states.events
        row = self.theta[[target]]
        mean_effects = row.data * states.integrals[row.indices] / events.T
        background = events.counts[target] / events.T - mean_effects.sum() if self.mu is None else self.mu[target]
        total = (background + mean_effects[row.indices == without].sum()) * times
        windows = self.windows
        sequence = np.searchsorted(events.bounds[1:-1], times, side="right")
        spaced = times + (windows[sequence, 0] - events.bounds[sequence])
        for source, weight in zip(row.indices, row.data, strict=True):
            if source == without:
                continue
            # What was left at the end of earlier sequences was never integrated.
            at_ends = states.at(np.nextafter(windows[:, 1], np.inf), [source], np.float64)[0]
            cut_off = np.cumsum(at_ends) - at_ends - events.start_state()[source]
            begun = np.searchsorted(states.times_of(source), spaced)
            unspent = states.at(spaced, [source], np.float64)[0] + cut_off[sequence]
            total += weight * states.area(states.beta) * (begun - unspent)
        return total

    @cached_property
    def windows(self) -> np.ndarray:
        return spaced_times(self.states.events, self.states.beta)[1]


def signed_weights(states: States, edges: sparse.csr_array) -> sparse.csr_array:
    """The maximum-likelihood ``theta`` of the paper's model on this graph, of either sign."""
    theta = edges.astype(float)
    theta.data[:] = 0
    for target in np.flatnonzero(states.events.counts * np.diff(theta.indptr)).tolist():
        span = slice(*theta.indptr[target : target + 2])
        features, integrals = states.design(target, theta.indices[span])
        columns = np.arange(len(features))
        theta.data[span] = fit_signed(features, integrals, columns, columns > 0)[0][1:]
    return theta


def rescaled_gaps(model: FittedModel, target: int, times: np.ndarray, most: int = 5000) -> np.ndarray:
    """The integral of a node's intensity between its sorted ``times``: independent Exp(1) under the true model.

    At most ``most`` gaps are taken, from all over the recording.
    """
    firsts = np.arange(0, len(times) - 1, max(-(-len(times) // most), 1))
    integrals = model.compensator(target, times[np.column_stack([firsts, firsts + 1]).ravel()])
    return np.maximum(integrals[1::2] - integrals[::2], 0)


def detectable_branching(events: Events, beta: float, targets: np.ndarray, sources: np.ndarray) -> np.ndarray:
    """For each pair, the least branching ratio that would be found nine times in ten among d^2 pairs.

    An edge adds coincidences to a Poisson number that arise by chance. They must be worth ``2 log d + 2`` nats.
    """
    counts = np.maximum(events.counts, 0.5)
    chance = 2 * counts[sources] * counts[targets] / (events.T * beta)
    # (c + n) log(1 + n / c) - n = nats, solved for c + n.
    nats = 2 * np.log(events.d) + 2
    needed = chance * np.exp(1 + lambertw((nats / chance - 1) / np.e).real)
    return (needed - chance + _POWER_Z * np.sqrt(needed)) / counts[sources]
