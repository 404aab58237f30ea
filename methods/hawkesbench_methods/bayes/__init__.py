"""Exact-likelihood subset search, with a prior that is learned across rows."""

from dataclasses import dataclass
from typing import Any

from pydantic import PositiveInt

import hawkesbench as hb


@dataclass(frozen=True)
class Bayes(hb.Method):
    """Likelihood search over parent sets under a learned prior; gives calibrated probabilities.

    Told ``beta``, it fits the paper's model. Told nothing, it also learns the kernel and lets the background
    drift. ``k`` and ``theta_min`` restrict the prior when they are given; there is no other cap on in-degree.

    Attributes:
        spare: How many sources in each row are examined beyond those that screening selects.
        device: "cpu", or "cuda" for the pass over all pairs.
    """

    spare: PositiveInt = 8
    device: str = "cpu"

    def recover(self, events: hb.Events, hints: hb.Hints) -> hb.Estimate:
        from hawkesbench_methods.bayes.rows import search_rows
        from hawkesbench_methods.bayes.summary import summarise

        rows = search_rows(hb.kernels.States(events, hints.beta), hints.k, self.spare, self.device)
        return summarise(rows, events.d, hints, hints.beta)

    def prepare(self) -> None:
        import hawkesbench_methods.bayes.summary  # noqa: F401

    def memory(self, d: int, events: float) -> float:
        return 8 * d * d + 28 * events + 6e4 * d

    def search_space(self, hints: hb.Hints) -> dict[str, list[Any]]:
        return {"spare": [4, 8, 16, 32]}
