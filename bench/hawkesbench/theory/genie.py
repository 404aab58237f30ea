"""The genie ceiling: a bound on every method's recovery rate.

A genie knows the background rates and the law of the rows. Its best decoder picks the support with the highest
prior times likelihood, so it errs whenever one swap, addition or removal scores above the true support. Only
promising moves are tried. A move that is overlooked raises the ceiling, which therefore stays a bound.
"""

from collections.abc import Iterator
from functools import cache
from math import comb, log

import numpy as np

from hawkesbench.kernels import (
    States,
    cross_moments,
    fit_row,
    free_covariance,
    log_likelihood,
    per_event,
    row_derivatives,
)
from hawkesbench.model.network import Network
from hawkesbench.plugins.scenario import Instance, Law

# A rival that is overlooked only raises the ceiling, which stays a bound.
_RIVALS = 6
# A parent whose squared z-score is above this is never displaced.
_SAFE_PARENT = 60.0
_EXACT_POINTS = 48


def genie_rows(instance: Instance, law: Law) -> np.ndarray:
    """(d,) for each row, whether no move beats its true support."""
    network, events = instance.network, instance.events
    assert network is not None
    states, right = States(events, network.beta), np.ones(events.d, bool)
    targets = range(events.d) if instance.target is None else [instance.target]
    inverse = {}
    for target in targets:
        parents, weights = _true_row(network, target)
        inverse[target] = (1 / (weights @ states.design(target, parents)[0])).astype(np.float32)
    score = cross_moments(events, network.beta, per_event(events, inverse)) - states.integrals
    score /= np.sqrt(np.maximum(events.counts, 1))
    for target in targets:
        parents, weights = _true_row(network, target)
        barred = parents if law.self_loops else np.append(parents, target)
        score[target, barred] = -np.inf
        rivals = np.argsort(-score[target])[: min(_RIVALS, events.d - len(barred))]
        row = _Row(*states.design(target, np.append(parents, rivals)), weights, law, events.d - (not law.self_loops))
        right[target] = not row.is_beaten()
    return right


def _true_row(network: Network, target: int) -> tuple[np.ndarray, np.ndarray]:
    span = slice(*network.theta.indptr[target : target + 2])
    return network.theta.indices[span], np.append(network.mu[target], network.theta.data[span])


class _Row:
    """Column 0 is the background, the true parents follow, and then their rivals."""

    def __init__(self, features: np.ndarray, integrals: np.ndarray, truth: np.ndarray, law: Law, sources: int) -> None:
        self.data, self.law, self.sources = (features, integrals), law, sources
        self.truth = np.arange(len(truth))
        self.start = np.append(truth, np.full(len(features) - len(truth), law.theta_min))

    def is_beaten(self) -> bool:
        bar = None
        for columns in self._moves():
            bar = self._score(self.truth, -np.inf) if bar is None else bar
            if self._score(columns, bar) > bar:
                return True
        return False

    def _moves(self) -> Iterator[np.ndarray]:
        k, rivals = len(self.truth) - 1, range(len(self.truth), len(self.start))
        information = row_derivatives(*self.data, self.truth, self.start[self.truth])[2]
        variances = np.diag(free_covariance(information, np.ones(k + 1, bool))[0])
        for parent in self.truth[1:][self.start[1 : k + 1] ** 2 < 2 * _SAFE_PARENT * variances[1:]]:
            rest = np.delete(self.truth, parent)
            if k > self.law.k_min:
                yield rest
            yield from (np.append(rest, rival) for rival in rivals)
        if k < self.law.k_max:
            yield from (np.append(self.truth, rival) for rival in rivals)

    def _score(self, columns: np.ndarray, bar: float) -> float:
        """The log of prior times likelihood, over the law of the weights; or any bound on it below ``bar``."""
        law, k = self.law, len(columns) - 1
        prior = -log(comb(self.sources, k))
        if k == 0 or law.theta_min == law.theta_max:
            return prior + log_likelihood(*self.data, columns, self.start[columns])
        lower, upper = (np.append(self.start[0], np.full(k, bound)) for bound in (law.theta_min, law.theta_max))
        peak, value, _ = fit_row(*self.data, columns, self.start[columns], lower, upper)
        if prior + value < bar:
            return prior + value
        # Integrate the quadratic model on many points, then correct it by the exact likelihood on a few.
        value, gradient, information = row_derivatives(*self.data, columns, peak)
        steps = lower[1:] + (upper - lower)[1:] * _unit_points(k) - peak[1:]
        model = steps @ gradient[1:] - np.einsum("na,na->n", steps @ information[1:, 1:], steps) / 2
        mass = np.cumsum(np.exp(model - model.max()))
        rough = prior + value + model.max() + log(mass[-1] / len(mass))
        if rough < bar - 3:
            return rough
        picks = np.searchsorted(mass, (np.arange(_EXACT_POINTS) + 0.5) / _EXACT_POINTS * mass[-1])
        exact = np.array(
            [log_likelihood(*self.data, columns, point) for point in peak + np.pad(steps[picks], ((0, 0), (1, 0)))]
        )
        return rough + log(np.exp(exact - value - model[picks]).mean())


@cache
def _unit_points(dimensions: int) -> np.ndarray:
    from scipy.stats import qmc

    return qmc.Sobol(dimensions, rng=0).random_base2(min(7 + dimensions, 13))
