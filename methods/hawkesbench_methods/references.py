"""Two trivial references, which show what a score is worth."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from pydantic import PositiveFloat
from scipy import sparse

import hawkesbench as hb
from hawkesbench_methods.evidence import clear_z
from hawkesbench_methods.warm_up import warm_up


@dataclass(frozen=True)
class NoEdges(hb.Method):
    """Always the empty graph."""

    def recover(self, events: hb.Events, hints: hb.Hints) -> hb.Estimate:
        return hb.Estimate(sparse.csr_array((events.d, events.d)))


@dataclass(frozen=True)
class Correlation(hb.Method):
    """Pairwise correlation alone: an edge wherever a source's state is high at the target's events.

    It takes ``k`` and ``theta_min`` as bounds when they are given.

    Attributes:
        strength: Scales the z-score that an edge needs, where ``theta_min`` is not given.
    """

    needs: ClassVar = ("beta",)

    strength: PositiveFloat = 1.0

    def recover(self, events: hb.Events, hints: hb.Hints) -> hb.Estimate:
        beta, rates = hints.need("beta"), events.counts / events.T
        states = hb.kernels.States(events, beta)
        excess = hb.kernels.cross_moments(events, beta) - np.outer(rates, states.integrals)
        spread = np.maximum(states.spread, 1e-300)
        z = excess / np.sqrt(np.outer(np.maximum(rates, 1 / events.T), spread))
        edges = z > self.strength * clear_z(events.d)
        if hints.theta_min:
            edges = excess / spread >= hints.theta_min / 2
        if hints.k is not None:
            edges &= hb.kernels.top_k(z, hints.k)
        return hb.Estimate(edges, scores=z, weights=edges * excess / spread)

    def prepare(self) -> None:
        warm_up(self)

    def memory(self, d: int, events: float) -> float:
        return 60 * d * d + 24 * events

    def search_space(self, hints: hb.Hints) -> dict[str, list[Any]]:
        return {} if hints.theta_min else {"strength": [0.8, 0.9, 1.0, 1.1, 1.25, 1.5]}
