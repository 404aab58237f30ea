"""Choosing a lasso's penalty from the data: for each row, by an information criterion along the path."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

import hawkesbench as hb

# The lasso at one penalty for each row, of which only the listed rows are wanted: (d, d) weights.
Solver = Callable[[np.ndarray, np.ndarray], np.ndarray]
MOST_PENALTIES = 40


def least_level(d: int) -> float:
    """The lightest penalty on a path, as a z-score. It lets in a few false sources, and nearly every parent."""
    return float(0.7 * np.sqrt(2 * np.log(d + 1)))


class _Choice(NamedTuple):
    criterion: float
    sources: np.ndarray
    weights: np.ndarray
    mu: float


class Path:
    """Is shown a lasso's solutions as the penalty rises, and keeps each row's best.

    The graph is always the lasso's own support. That is debiased by maximum likelihood, and judged by that
    likelihood less a price for each edge (an extended BIC). Supports that break the hints are passed over.

    Attributes:
        rows: The rows for which a heavier penalty could still be better.
    """

    def __init__(self, events: hb.Events, hints: hb.Hints, price: float) -> None:
        self.events, self.hints = events, hints
        self.states = hb.kernels.States(events, hints.need("beta"))
        self.rows = np.flatnonzero(events.counts)
        # Bonferroni's price for d^2 pairs, with a term that grows so that false edges die out as the data grow.
        # The offset leaves a false edge in some 3% of recordings of Poisson noise.
        # Told theta_min, the weight keeps those out, and an edge need only outweigh its prior odds.
        blind = 2 * np.log(events.d + 1) + np.log(np.maximum(events.counts, 1)) / 6 - 0.3
        self.prices = price * (blind if hints.theta_min is None else np.full(events.d, np.log(events.d + 1)))
        self._best = {target: self._debiased(target, np.empty(0, int)) for target in self.rows.tolist()}
        self._latest: dict[int, np.ndarray] = {}

    def show(self, theta: np.ndarray) -> None:
        self.rows = np.array([target for target in self.rows.tolist() if self._judge(target, theta[target])], int)

    def estimate(self, scores: np.ndarray) -> hb.Estimate:
        d = self.events.d
        weights, edges, mu = np.zeros((d, d)), np.zeros((d, d), bool), np.zeros(d)
        for target, best in self._best.items():
            edges[target, best.sources] = True
            weights[target, best.sources] = best.weights
            mu[target] = best.mu
        return hb.Estimate(edges, scores=scores, weights=weights, mu=mu)

    def _judge(self, target: int, theta: np.ndarray) -> bool:
        """Keep this support if it is the row's best so far, and say whether a smaller one could beat that."""
        sources = np.flatnonzero(theta)
        too_many = self.hints.k is not None and len(sources) > self.hints.k
        if too_many or np.array_equal(sources, self._latest.get(target, [-1])):
            return True
        self._latest[target] = sources
        choice = self._debiased(target, sources)
        heavy_enough = np.all(choice.weights > (self.hints.theta_min or 0) / 2)
        if heavy_enough and choice.criterion > self._best[target].criterion:
            self._best[target] = choice
        # A subset has no higher likelihood, and pays for one edge at least.
        best_subset = choice.criterion + self.prices[target] * (len(sources) - 1)
        return len(sources) > 1 and best_subset > self._best[target].criterion

    def _debiased(self, target: int, sources: np.ndarray) -> _Choice:
        features, integrals = self.states.design(target, sources)
        start = np.append(self.events.counts[target] / self.events.T, np.zeros(len(sources)))
        weights, likelihood, _ = hb.kernels.fit_nonnegative(features, integrals, np.arange(len(features)), start)
        return _Choice(likelihood - self.prices[target] * len(sources), sources, weights[1:], weights[0])


def climb(path: Path, solve: Solver, theta: np.ndarray, level: float, errors: np.ndarray) -> None:
    """From the solution ``theta`` at ``level``, raise each row's penalty so that its sources leave one by one."""
    levels = np.full(len(theta), level)
    for _ in range(MOST_PENALTIES):
        path.show(theta)
        if not len(path.rows):
            return
        for target in path.rows:
            levels[target] += _rise(np.sort((theta[target] / errors[target])[theta[target] > 0]))
        theta = solve(levels, path.rows)


def _rise(sizes: np.ndarray) -> float:
    """A weight falls by about one standard error for each unit of level. A crowded row loses a fifth at a time."""
    leaving = max(len(sizes) // 5, 1)
    return float(sizes[leaving - 1 : leaving + 1].mean()) + 0.01
