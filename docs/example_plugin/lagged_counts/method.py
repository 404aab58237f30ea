"""Granger causality on binned counts (Granger, 1969)."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from pydantic import PositiveFloat
from scipy.signal import lfilter

import hawkesbench as hb


@dataclass(frozen=True)
class LaggedCounts(hb.Method):
    """Regress each node's counts on the decaying past of all nodes, and keep large z-scores."""

    needs: ClassVar = ("beta",)

    width: PositiveFloat = 0.25  # of a bin, in units of 1 / beta
    strength: PositiveFloat = 1.0

    def recover(self, events: hb.Events, hints: hb.Hints) -> hb.Estimate:
        bins = (events.times * hints.need("beta") / self.width).astype(int)
        counts = np.zeros((bins.max(initial=0) + 1, events.d))
        np.add.at(counts, (bins, events.nodes), 1)
        past = lfilter([0, 1], [1, -np.exp(-self.width)], counts, axis=0)
        past -= past.mean(axis=0)
        inverse = np.linalg.pinv(past.T @ past)
        slopes = counts.T @ past @ inverse  # [target, source]
        z = slopes / np.sqrt(np.outer(counts.var(axis=0), np.abs(np.diag(inverse))) + 1e-12)
        return hb.Estimate(z > self.strength * np.sqrt(4 * np.log(events.d) + 6), scores=z)

    def search_space(self, hints: hb.Hints) -> dict[str, list[Any]]:
        return {"strength": [0.8, 0.9, 1.0, 1.1], "width": [0.1, 0.25, 0.5]}
