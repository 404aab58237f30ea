"""ADM4 (Zhou, Zha and Song, 2013), as tick implements it."""

from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

import hawkesbench as hb
from hawkesbench_methods.evidence import no_edges, weight_errors
from hawkesbench_methods.penalty_path import MOST_PENALTIES, Path, least_level
from hawkesbench_methods.tick_support import Realisations, tick_hawkes
from hawkesbench_methods.warm_up import warm_up

# Each penalty on the path is this much heavier than the last. Near the transition a row's best range is no wider.
_RISE = 1.2
# tick returns the iterate that has no exact zeros. Below this many standard errors a weight is on its way to 0.
_ZERO = 1.0
# EM steps within each ADMM step. Ten gave the same graphs in more time.
_EM_STEPS = 3


@dataclass(frozen=True)
class Adm4(hb.Method):
    """Likelihood with l1 and nuclear-norm penalties, with each row's penalty chosen from the data as for the lassos.

    Attributes:
        strength: Scales the lightest penalty that is tried.
        price: Scales what the information criterion charges for an edge.
        lasso_share: The share of the penalty that is l1; the rest is the nuclear norm.
        iterations: ADMM steps at each penalty.
    """

    version: ClassVar = 2
    needs: ClassVar = ("beta",)

    strength: PositiveFloat = 1.0
    price: PositiveFloat = 1.0
    lasso_share: Annotated[float, Field(ge=0, le=1)] = 0.9
    iterations: PositiveInt = 30

    def recover(self, events: hb.Events, hints: hb.Hints) -> hb.Estimate:
        beta = hints.need("beta")
        if not len(events):
            return no_edges(events.d)
        data, errors = Realisations(events, beta), weight_errors(events, beta)
        # The standard deviation of a pair's score. One penalty serves all, so the path starts at the quietest row's.
        noise = beta / data.among_active(errors)
        penalty = self.strength * max(least_level(events.d) - _ZERO / 2, _ZERO / 2) * np.median(noise, axis=1).min()
        learner = tick_hawkes().HawkesADM4(
            1.0,
            C=float(1 / penalty),
            lasso_nuclear_ratio=self.lasso_share,
            max_iter=self.iterations,
            em_max_iter=_EM_STEPS,
            # ADMM moves only if rho matches the likelihood's curvature. At tick's 0.1 the penalty does nothing.
            rho=float(np.median(noise) ** 2),
            record_every=self.iterations,
            n_threads=hb.kernels.thread_count(),
        )
        start = 0.5 * np.outer(data.rates, np.ones(len(noise))) / data.rates.sum()
        learner.fit(data.trains, data.lengths, data.rates / 2, start)
        path, scores = Path(events, hints, self.price), beta * data.matrix(learner.adjacency) / errors
        for _ in range(MOST_PENALTIES):
            theta = beta * data.matrix(learner.adjacency)
            path.show(theta * (theta > _ZERO * errors))
            if not len(path.rows):
                break
            learner.C /= _RISE
            # EM multiplies, so a weight must stay above 0 to come back.
            learner.solve(learner.baseline, np.maximum(learner.adjacency, 0.01 / noise))
        return path.estimate(scores)

    def prepare(self) -> None:
        warm_up(self)

    def memory(self, d: int, events: float) -> float:
        return 26 * d * events + 200 * d * d

    def search_space(self, hints: hb.Hints) -> dict[str, list[Any]]:
        return {
            "strength": [0.7, 1.0, 1.3],
            "price": [0.7, 1.0, 1.3],
            "lasso_share": [0.5, 0.9, 1.0],
            "iterations": [15, 30, 60],
        }
