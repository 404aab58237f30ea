"""Nonparametric Hawkes cumulants (Achab, Bacry, Gaiffas, Mastromatteo and Muzy, 2017)."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from pydantic import PositiveFloat, PositiveInt

import hawkesbench as hb
from hawkesbench_methods.evidence import graph_by_z, no_edges
from hawkesbench_methods.warm_up import warm_up


@dataclass(frozen=True)
class Nphc(hb.Method):
    """Matches the second and third integrated cumulants, which gives the kernels' masses whatever their shapes.

    An edge is a mass that survives the l1 penalty and is clearly not 0. Its direction rests on the third cumulant,
    which takes far more data to measure than the likelihood needs.

    Attributes:
        support: The lags, of either sign, over which cumulants are integrated, in units of ``1 / beta``.
        penalty: In standard errors.
        strength: Scales the z-score that an edge needs.
        steps: The limit for L-BFGS-B.
        device: "cpu" or "cuda".
    """

    needs: ClassVar = ("beta",)
    check_length: ClassVar = 100.0

    support: PositiveFloat = 4.0
    penalty: PositiveFloat = 1.5
    strength: PositiveFloat = 1.0
    steps: PositiveInt = 500
    device: str = "cpu"

    def recover(self, events: hb.Events, hints: hb.Hints) -> hb.Estimate:
        from hawkesbench_methods.nphc.cumulants import Cumulants, cumulants
        from hawkesbench_methods.nphc.matching import match, noise

        device, beta, d = hb.kernels.torch_device(self.device), hints.need("beta"), events.d
        if not len(events):
            return no_edges(d)
        # A centre needs three supports of its own window, and that should leave half of a typical one.
        lengths = np.diff(events.bounds)
        H = min(self.support / beta, float(lengths @ lengths) / events.T / 6)
        watched = float(np.maximum(lengths - 3 * H, 0).sum())
        active = np.flatnonzero(events.counts)
        pairs = np.ix_(active, active)
        L, C, K = cumulants(events, H)
        measured = Cumulants(L[active], C[pairs], K[pairs])
        G = match(measured, H, watched, self.penalty, self.steps, device, self.log_training)
        errors = noise(measured, H, watched)[2]
        z, weights = np.zeros((d, d)), np.zeros((d, d))
        # The penalty took its level, in standard errors, from each mass that it left.
        z[pairs] = np.abs(G) / errors + self.penalty * (G != 0)
        weights[pairs] = beta * np.sign(G) * z[pairs] * errors
        edges = graph_by_z(z, weights, hints, self.strength)
        return hb.Estimate(edges, scores=z, weights=weights * edges, signs=np.sign(weights))

    def prepare(self) -> None:
        warm_up(self)

    def memory(self, d: int, events: float) -> float:
        return 5e8 + 1300 * d * d

    def search_space(self, hints: hb.Hints) -> dict[str, list[Any]]:
        return {"support": [2.0, 3.0, 4.0, 6.0], "penalty": [0.5, 1.5, 3.0], "strength": [0.8, 1.0, 1.25]}
