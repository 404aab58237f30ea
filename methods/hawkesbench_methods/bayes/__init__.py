"""Bayesian recovery of the graph, with priors that are learned from the recording."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from pydantic import PositiveInt
from scipy import sparse

import hawkesbench as hb
from hawkesbench_methods.bayes.limits import exact_memory, general_memory
from hawkesbench_methods.warm_up import warm_up


@dataclass(frozen=True)
class Bayes(hb.Method):
    """Edges of either sign and any lag, beside shared input; with probabilities.

    The paper's model is fitted by its exact likelihood. Where the recording speaks against it, or comes with sites,
    inputs or known edges, the general model is fitted instead. `docs/bayes.md` describes both.

    Attributes:
        spare: How many sources in each row are examined beyond those that already look like parents.
        flexible: False keeps to the paper's model, whatever the recording says.
        device: "cpu", or "cuda" for the paper's model's pass over all pairs.
    """

    version: ClassVar = 6
    takes_ties: ClassVar = True
    at_the_limit: ClassVar = True

    spare: PositiveInt = 8
    flexible: bool = True
    device: str = "cpu"

    def recover(self, events: hb.Events, hints: hb.Hints) -> hb.Estimate:
        from hawkesbench_methods.bayes.exact.fitting import fit_exactly

        if len(events) == 0:
            empty = sparse.csr_array((events.d, events.d))
            return hb.Estimate(empty, weights=empty, errors=empty, probabilities=empty, mu=np.zeros(events.d))
        if not self.flexible:
            beta = hints.beta or hb.kernels.estimate_decay(events)
            estimate = fit_exactly(events, hints, beta, self.spare, self.device, checked=False)
            assert estimate is not None
            return estimate
        from hawkesbench_methods.bayes.choice import fit

        return fit(events, hints, self.spare, self.device, self.seed)

    def prepare(self) -> None:
        warm_up(self)
        if self.flexible:
            events = hb.simulate(hb.Network(0.2, 0.6 * np.eye(4, k=-1), 1.0), 300.0, seed=0)
            self.recover(events, hb.Hints())

    def memory(self, d: int, events: float) -> float:
        return exact_memory(d, events) + self.flexible * general_memory(d, events)

    def search_space(self, hints: hb.Hints) -> dict[str, list[Any]]:
        return {"spare": [4, 8, 16, 32]}
