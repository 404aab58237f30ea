"""Exact-likelihood subset search, with a prior that is learned across rows."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from pydantic import PositiveInt
from scipy import sparse

import hawkesbench as hb
from hawkesbench_methods.warm_up import warm_up


@dataclass(frozen=True)
class Bayes(hb.Method):
    """Likelihood search over parent sets under a learned prior; gives calibrated probabilities.

    Told ``beta``, it fits the paper's model. Told nothing, it also learns the kernel and lets the background
    drift. ``k`` and ``theta_min`` restrict the prior when they are given; there is no other cap on in-degree.

    Attributes:
        spare: How many sources in each row are examined beyond those that screening selects.
        flexible: Check the paper's model, and depart from it if need be, even when told ``beta``.
        device: "cpu", or "cuda" for the pass over all pairs.
    """

    takes_ties: ClassVar = True
    at_the_limit: ClassVar = True
    recording_options: ClassVar = {"flexible": True}

    spare: PositiveInt = 8
    flexible: bool = False
    device: str = "cpu"

    def recover(self, events: hb.Events, hints: hb.Hints) -> hb.Estimate:
        from hawkesbench_methods.bayes.designs import Design
        from hawkesbench_methods.bayes.rows import search_rows
        from hawkesbench_methods.bayes.summary import summarise

        if len(events) == 0:
            empty = sparse.csr_array((events.d, events.d))
            return hb.Estimate(empty, weights=empty, errors=empty, probabilities=empty, mu=np.zeros(events.d))
        if self.flexible or hints.beta is None:
            from hawkesbench_methods.bayes.flexible import fit_flexibly

            return summarise(*fit_flexibly(events, hints, self.spare, self.device), hints)
        design = Design([hb.kernels.States(events, hints.beta, resolution=events.resolution)])
        return summarise(search_rows(design, hints.k, self.spare, self.device), design, hints)

    def prepare(self) -> None:
        warm_up(self)

    def memory(self, d: int, events: float) -> float:
        return (56 * d * d + 800 * events if self.flexible else 8 * d * d + 32 * events) + 6e4 * d

    def search_space(self, hints: hb.Hints) -> dict[str, list[Any]]:
        return {"spare": [4, 8, 16, 32]}
