"""The l1-penalised maximum likelihood, on the model of tick (Bacry, Bompaire, Gaiffas and Poulsen, 2018)."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from pydantic import PositiveFloat, PositiveInt

import hawkesbench as hb
from hawkesbench_methods.evidence import clear_z, no_edges, weight_errors
from hawkesbench_methods.penalty_path import Path, climb, least_level
from hawkesbench_methods.tick_support import Realisations, tick_hawkes
from hawkesbench_methods.warm_up import warm_up


@dataclass(frozen=True)
class TickLasso(hb.Method):
    """Lasso on tick's likelihood, with each row's penalty chosen from the data and its support debiased.

    A pair's penalty is a z-score times the standard deviation of that pair's score. Background rates have none.

    Attributes:
        strength: Scales the lightest penalty that is tried, or with ``plain`` the only one.
        price: Scales what the information criterion charges for an edge.
        plain: Fit once, at a penalty that keeps out all d^2 false pairs, and do not debias.
        max_iterations: The limit for L-BFGS-B at each penalty.
    """

    version: ClassVar = 2
    needs: ClassVar = ("beta",)

    strength: PositiveFloat = 1.0
    price: PositiveFloat = 1.0
    plain: bool = False
    max_iterations: PositiveInt = 500

    def recover(self, events: hb.Events, hints: hb.Hints) -> hb.Estimate:
        beta = hints.need("beta")
        if not len(events):
            return no_edges(events.d)
        errors = weight_errors(events, beta)
        problem = _Problem(events, beta, errors, self.max_iterations)
        level = self.strength * (clear_z(events.d) if self.plain else least_level(events.d))
        theta = problem.solve(np.full(events.d, level), np.arange(events.d))
        scores = theta / errors + problem.slopes()
        if self.plain:
            return hb.Estimate(theta, scores=scores, weights=theta, mu=problem.mu())
        path = Path(events, hints, self.price)
        climb(path, problem.solve, theta, level, errors)
        return path.estimate(scores)

    def prepare(self) -> None:
        warm_up(self)

    def memory(self, d: int, events: float) -> float:
        return 17 * d * events + 400 * d * d

    def search_space(self, hints: hb.Hints) -> dict[str, list[Any]]:
        return {"strength": [0.7, 1.0, 1.3], "price": [0.5, 0.7, 0.85, 1.0, 1.2, 1.5]}


class _Problem:
    """tick's likelihood, whose coefficients are mu and then theta by target, both over beta.

    tick's own solvers step to negative intensities. L-BFGS-B within bounds cannot, and there the penalty is linear.
    Each solution starts from the last.
    """

    def __init__(self, events: hb.Events, beta: float, errors: np.ndarray, iterations: int) -> None:
        self.beta, self.iterations, self.n = beta, iterations, len(events)
        self.data = data = Realisations(events, beta)
        self.model = tick_hawkes().ModelHawkesExpKernLogLik(1.0, n_threads=hb.kernels.thread_count())
        self.model.fit(data.trains, data.lengths)
        self.size, T = len(data.active), beta * events.T
        self.errors = data.among_active(errors) / beta
        # In units of each coefficient's curvature the problem is well conditioned.
        curvature = self.errors**-2 + np.outer(T / data.rates, data.rates**2)
        self.unit = np.append(np.sqrt(data.rates / T), curvature**-0.5)
        self.lower = np.append(1e-6 * data.rates, np.zeros(self.size**2))
        self.coefficients = np.append(data.rates, np.zeros(self.size**2))
        self.null_loss = self.model.loss(self.coefficients)

    def solve(self, levels: np.ndarray, rows: np.ndarray) -> np.ndarray:
        from scipy.optimize import Bounds, minimize

        penalty = np.append(np.zeros(self.size), levels[self.data.active, None] / self.errors)

        def objective(x: np.ndarray) -> tuple[float, np.ndarray]:
            coefficients = x * self.unit
            # tick divides its loss by the number of events.
            loss, gradient = self.model.loss_and_grad(coefficients)
            return self.n * (loss - self.null_loss) + penalty @ coefficients, (self.n * gradient + penalty) * self.unit

        options = {"maxiter": self.iterations, "gtol": 0.02, "ftol": 1e-12}
        bounds = Bounds(self.lower / self.unit, np.inf)
        start = self.coefficients / self.unit
        result = minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
        self.coefficients = result.x * self.unit
        return self.beta * self.data.matrix(self._by_pair(self.coefficients))

    def slopes(self) -> np.ndarray:
        """The likelihood's slope in each weight, as a z-score: the penalty on the support, and less elsewhere."""
        return self.data.matrix(-self.n * self._by_pair(self.model.grad(self.coefficients)) * self.errors)

    def mu(self) -> np.ndarray:
        return self.beta * self.data.vector(self.coefficients[: self.size])

    def _by_pair(self, coefficients: np.ndarray) -> np.ndarray:
        return coefficients[self.size :].reshape(self.size, self.size)
