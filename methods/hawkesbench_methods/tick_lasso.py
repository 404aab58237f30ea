"""The l1-penalised maximum likelihood, on the model of tick (Bacry, Bompaire, Gaiffas and Poulsen, 2018)."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from pydantic import PositiveFloat, PositiveInt

import hawkesbench as hb
from hawkesbench_methods.selection import Cut, penalty_level, source_spread, to_graph
from hawkesbench_methods.tick_support import expand, realisations, tick_hawkes
from hawkesbench_methods.warm_up import warm_up


@dataclass(frozen=True)
class TickLasso(hb.Method):
    """Lasso on tick's likelihood, with background rates unpenalised, then a refit and a cut.

    tick's own solvers step to negative intensities. L-BFGS-B within bounds cannot, and there the penalty is linear.

    Attributes:
        strength: Scales the penalty, which for each pair is a z-score of order ``sqrt(log d)`` times the
            standard deviation of that pair's score.
        cut: "refit" (see `to_graph`), or "none" for the plain lasso whose nonzeros are the graph.
    """

    needs: ClassVar = ("beta",)

    strength: PositiveFloat = 1.0
    cut: Cut = "refit"
    max_iterations: PositiveInt = 500

    def recover(self, events: hb.Events, hints: hb.Hints) -> hb.Estimate:
        from scipy.optimize import Bounds, minimize

        beta = hints.need("beta")
        trains, lengths, active = realisations(events)
        d, n = len(active), len(events)
        if d == 0:
            return hb.Estimate(np.zeros((events.d, events.d)))
        model = tick_hawkes().ModelHawkesExpKernLogLik(beta, n_threads=hb.kernels.thread_count())
        model.fit(trains, lengths)
        # tick's coefficients are mu, then theta / beta by target; its loss is divided by the number of events.
        rates = events.counts[active] / events.T
        noise = beta * np.sqrt(np.outer(1 / rates, source_spread(events, beta)[active])).ravel()
        penalty = np.append(np.zeros(d), self.strength * penalty_level(events.d, self.cut) * noise)
        # In units of standard errors the problem is well conditioned.
        unit = np.append(
            np.sqrt(rates / events.T), 1 / np.sqrt(noise**2 + np.outer(events.T / rates, rates**2).ravel())
        )
        start = np.append(rates, np.zeros(d * d))
        offset = n * model.loss(start)

        def objective(x: np.ndarray) -> tuple[float, np.ndarray]:
            coefficients = x * unit
            loss, gradient = model.loss_and_grad(coefficients)
            return n * loss - offset + penalty @ coefficients, (n * gradient + penalty) * unit

        bounds = Bounds(np.append(1e-6 * rates, np.zeros(d * d)) / unit, np.inf)
        options = {"maxiter": self.max_iterations, "gtol": 0.02, "ftol": 1e-12}
        result = minimize(objective, start / unit, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
        fitted = result.x * unit
        theta, mu = expand(events.d, active, beta * fitted[d:].reshape(d, d), fitted[:d])
        return to_graph(events, hints, theta, mu, self.cut)

    def prepare(self) -> None:
        warm_up(self)

    def memory(self, d: int, events: float) -> float:
        return 17 * d * events + 400 * d * d

    def search_space(self, hints: hb.Hints) -> dict[str, list[Any]]:
        return {"strength": [0.5, 0.7, 0.85, 1.0, 1.2, 1.4, 1.7]}
