"""The least-squares lasso (Hansen, Reynaud-Bouret and Rivoirard, 2015), from one pass over the events."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from pydantic import PositiveFloat

import hawkesbench as hb
from hawkesbench_methods.evidence import clear_z
from hawkesbench_methods.penalty_path import Path, climb, least_level
from hawkesbench_methods.warm_up import warm_up


@dataclass(frozen=True)
class LassoLs(hb.Method):
    """Lasso on the least-squares contrast, with each row's penalty chosen from the data.

    Each row minimises ``integral of lambda^2 / 2 - sum over its events of lambda + sum_j penalty_j theta_j``
    over ``theta >= 0``.

    Attributes:
        strength, price, plain: As for `tick_lasso`.
        penalty: One absolute penalty for all pairs, in place of the standardised ones. It implies ``plain``.
        device: "cpu", or "cuda" for the pass over all pairs.
    """

    version: ClassVar = 2
    needs: ClassVar = ("beta",)

    strength: PositiveFloat = 1.0
    price: PositiveFloat = 1.0
    plain: bool = False
    penalty: PositiveFloat | None = None
    device: str = "cpu"

    def recover(self, events: hb.Events, hints: hb.Hints) -> hb.Estimate:
        contrast = _Contrast(events, hints.need("beta"), self.device)
        plain = self.plain or self.penalty is not None
        level = self.strength * (clear_z(events.d) if plain else least_level(events.d))
        levels = np.full(events.d, level)
        if self.penalty is not None:
            levels = self.penalty / np.outer(contrast.noise, contrast.spread)
        theta = contrast.solve(levels, np.flatnonzero(events.counts))
        scores = contrast.scores(theta)
        if plain:
            mu = (events.counts - theta @ contrast.integrals) / events.T
            return hb.Estimate(theta, scores=scores, weights=theta, mu=mu)
        path = Path(events, hints, self.price)
        climb(path, contrast.solve, theta, level, contrast.errors)
        return path.estimate(scores)

    def prepare(self) -> None:
        warm_up(self)

    def memory(self, d: int, events: float) -> float:
        return 90 * d * d + 48 * events

    def search_space(self, hints: hb.Hints) -> dict[str, list[Any]]:
        return {"strength": [0.7, 1.0, 1.3], "price": [0.5, 0.7, 0.85, 1.0, 1.2, 1.5]}


class _Contrast:
    """The least-squares problem of every row, in units of standard errors."""

    def __init__(self, events: hb.Events, beta: float, device: str) -> None:
        states, rates = hb.kernels.States(events, beta), events.counts / events.T
        moments = hb.kernels.cross_moments(events, beta, device=device)
        self.integrals = states.integrals
        self.gram = hb.kernels.state_covariance(states, moments).astype(float)
        self.spread = np.sqrt(np.maximum(np.diag(self.gram), 1e-100))
        self.noise = np.sqrt(np.maximum(rates, 1 / events.T))
        self.gram /= np.outer(self.spread, self.spread)
        self.errors = np.outer(self.noise, 1 / self.spread)
        self.response = (moments - np.outer(rates, self.integrals)) / np.outer(self.noise, self.spread)

    def solve(self, levels: np.ndarray, rows: np.ndarray) -> np.ndarray:
        theta = np.zeros(self.gram.shape)
        for target in rows:
            # On theta >= 0 the penalty is linear, so it moves the response.
            lowered = self.response[target] - levels[target]
            theta[target] = _nonnegative_minimum(self.gram, lowered) * self.errors[target]
        return theta

    def scores(self, theta: np.ndarray) -> np.ndarray:
        """Each weight plus its slope. That ranks the support by size, and the rest by how near they came to it."""
        from scipy import sparse

        sizes = theta / self.errors
        return sizes + self.response - sparse.csr_array(sizes) @ self.gram


def _nonnegative_minimum(gram: np.ndarray, response: np.ndarray) -> np.ndarray:
    """Minimise ``w' gram w / 2 - response' w`` over ``w >= 0``, on a working set that grows until none is left out."""
    from scipy.optimize import nnls

    weights, working = np.zeros(len(response)), np.empty(0, int)
    while True:
        slope = response - weights[working] @ gram[working]
        slope[working] = 0
        entering = np.flatnonzero(slope > 1e-6)
        if not len(entering):
            return weights
        working = np.append(working, entering)
        # The ridge covers the rounding of float32 moments where two sources are twins.
        root = np.linalg.cholesky(gram[np.ix_(working, working)] + 1e-5 * np.eye(len(working)))
        weights[working] = nnls(root.T, np.linalg.solve(root, response[working]))[0]
