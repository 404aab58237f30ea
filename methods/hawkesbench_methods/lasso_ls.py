"""The least-squares lasso (Hansen, Reynaud-Bouret and Rivoirard, 2015), from one pass over the events."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from pydantic import PositiveFloat

import hawkesbench as hb
from hawkesbench_methods.selection import Cut, penalty_level, to_graph
from hawkesbench_methods.warm_up import warm_up


@dataclass(frozen=True)
class LassoLs(hb.Method):
    """Lasso on the least-squares contrast, by the Gram identity and scikit-learn's coordinate descent.

    Each row minimises ``integral of lambda^2 / 2 - sum over its events of lambda + sum_j penalty_j theta_j``
    over ``theta >= 0``.

    Attributes:
        strength, cut: As for `tick_lasso`.
        penalty: One absolute penalty for all pairs, in place of the standardised ones.
        device: "cpu", or "cuda" for the pass over all pairs.
    """

    needs: ClassVar = ("beta",)

    strength: PositiveFloat = 1.0
    cut: Cut = "refit"
    penalty: PositiveFloat | None = None
    device: str = "cpu"

    def recover(self, events: hb.Events, hints: hb.Hints) -> hb.Estimate:
        states, rates = hb.kernels.States(events, hints.need("beta")), events.counts / events.T
        moments = hb.kernels.cross_moments(events, states.beta, device=self.device)
        gram = hb.kernels.state_covariance(states, moments).astype(float)
        spread = np.sqrt(np.maximum(np.diag(gram), 1e-300))
        gram /= np.outer(spread, spread)
        theta, level = np.zeros_like(gram), self.strength * penalty_level(events.d, self.cut)
        for target in np.flatnonzero(rates):
            # On theta >= 0 the penalty is linear, so it moves the response. Units are standard errors.
            noise = np.sqrt(rates[target])
            penalty = level * noise * spread if self.penalty is None else self.penalty
            response = (moments[target] - rates[target] * states.integrals - penalty) / (spread * noise)
            theta[target] = _nonnegative_minimum(gram, response) * noise / spread
        return to_graph(events, hints, theta, rates - theta @ states.integrals / events.T, self.cut)

    def prepare(self) -> None:
        warm_up(self)

    def memory(self, d: int, events: float) -> float:
        return 36 * d * d + 24 * events

    def search_space(self, hints: hb.Hints) -> dict[str, list[Any]]:
        return {"strength": [0.5, 0.7, 0.85, 1.0, 1.2, 1.4, 1.7]}


def _nonnegative_minimum(gram: np.ndarray, response: np.ndarray) -> np.ndarray:
    """Minimise ``w' gram w / 2 - response' w`` over ``w >= 0``, on a working set that grows until none is left out."""
    import sklearn
    from sklearn.linear_model import lasso_path

    weights, working = np.zeros(len(response)), np.empty(0, int)
    while len(entering := np.setdiff1d(np.flatnonzero(response > weights[working] @ gram[working] + 1e-6), working)):
        working = np.append(working, entering)
        size = len(working)
        root = np.linalg.cholesky(gram[np.ix_(working, working)] + 1e-6 * np.eye(size))
        # scikit-learn wants a penalty above 0, so it is handed one that the response cancels.
        observed = np.linalg.solve(root, response[working] + 1)
        with sklearn.config_context(skip_parameter_validation=True):
            path = lasso_path(
                root.T, observed, alphas=[1 / size], positive=True, precompute=False, tol=1e-9, check_input=False
            )
        weights[working] = path[1][:, 0]
    return weights
