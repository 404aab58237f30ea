"""ADM4 (Zhou, Zha and Song, 2013), as tick implements it."""

from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

import hawkesbench as hb
from hawkesbench_methods.selection import to_graph
from hawkesbench_methods.tick_support import expand, realisations, tick_hawkes
from hawkesbench_methods.warm_up import warm_up


@dataclass(frozen=True)
class Adm4(hb.Method):
    """Likelihood with l1 and nuclear-norm penalties. It returns no exact zeros, so it gets the lassos' refit and cut.

    Attributes:
        strength: The penalty, in standard deviations of a typical pair's score.
        lasso_share: The share of the penalty that is l1; the rest is the nuclear norm.
        shortlist: How many of each row's largest weights go to the refit.
    """

    needs: ClassVar = ("beta",)

    strength: PositiveFloat = 1.0
    lasso_share: Annotated[float, Field(ge=0, le=1)] = 0.9
    iterations: PositiveInt = 10
    shortlist: PositiveInt = 12

    def recover(self, events: hb.Events, hints: hb.Hints) -> hb.Estimate:
        beta = hints.need("beta")
        trains, lengths, active = realisations(events)
        d = len(active)
        if d == 0:
            return hb.Estimate(np.zeros((events.d, events.d)))
        learner = tick_hawkes().HawkesADM4(
            beta,
            C=float(1 / (self.strength * np.sqrt(beta * events.T / 2))),
            lasso_nuclear_ratio=self.lasso_share,
            max_iter=self.iterations,
            n_threads=hb.kernels.thread_count(),
        )
        # Without a start, tick draws one from NumPy's global generator.
        rates = events.counts[active] / events.T
        learner.fit(trains, lengths, baseline_start=rates / 2, adjacency_start=np.full((d, d), 0.5 / d))
        theta, mu = expand(events.d, active, beta * learner.adjacency, learner.baseline)
        merit = theta * np.sqrt(events.counts)
        theta[merit < np.sort(merit)[:, -min(max(self.shortlist, hints.k or 0), events.d), None]] = 0
        return to_graph(events, hints, theta, mu, "refit")

    def prepare(self) -> None:
        warm_up(self)

    def memory(self, d: int, events: float) -> float:
        return 26 * d * events + 200 * d * d

    def search_space(self, hints: hb.Hints) -> dict[str, list[Any]]:
        return {"strength": [0.3, 1.0, 3.0], "lasso_share": [0.5, 0.9, 1.0], "iterations": [3, 10, 30]}
