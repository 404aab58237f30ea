"""Nonparametric EM (Lewis and Mohler, 2011), as tick implements it."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from pydantic import PositiveFloat, PositiveInt

import hawkesbench as hb
from hawkesbench_methods.basis_kernels import Bases, basis_estimate
from hawkesbench_methods.evidence import no_edges
from hawkesbench_methods.tick_support import Realisations, tick_hawkes
from hawkesbench_methods.warm_up import warm_up


@dataclass(frozen=True)
class HawkesEm(hb.Method):
    """Each kernel is a step function, fitted by EM with no penalty. An edge is a kernel that is clearly above 0.

    Attributes:
        support: The longest lag, in units of ``1 / beta``.
        bins: The steps of each kernel. They widen with the lag.
        iterations: EM steps. A kernel that should be 0 falls as one over their number, while its noise falls as the
            root of the events, so by default they grow as that root.
        strength: Scales the z-score that an edge needs.
    """

    needs: ClassVar = ("beta",)

    support: PositiveFloat = 4.0
    bins: PositiveInt = 3
    iterations: PositiveInt | None = None
    strength: PositiveFloat = 0.9

    def recover(self, events: hb.Events, hints: hb.Hints) -> hb.Estimate:
        beta = hints.need("beta")
        if not len(events):
            return no_edges(events.d)
        data = Realisations(events, beta)
        edges = self.support * np.linspace(0, 1, self.bins + 1) ** 2
        widths, size = np.diff(edges), len(data.active)
        learner = tick_hawkes().HawkesEM(
            kernel_discretization=edges,
            max_iter=self.iterations or int(30 + np.sqrt(data.counts.mean())),
            tol=0.0,
            n_threads=hb.kernels.thread_count(),
        )
        # Half of each node's events start as children. Without a start, tick draws one from NumPy's global generator.
        height = 0.5 * data.rates / data.rates.sum() / self.support
        start = height[:, None, None] * np.ones((size, size, self.bins))
        learner.fit(data.trains, data.lengths, baseline_start=data.rates / 2, kernel_start=start)
        steps = Bases(peaks=(edges[:-1] + edges[1:]) / 2, widths=widths)
        return basis_estimate(data, steps, learner.kernel * widths, learner.baseline, hints, self.strength)

    def prepare(self) -> None:
        warm_up(self)

    def memory(self, d: int, events: float) -> float:
        return 60 * events + 120 * self.bins * d * d

    def search_space(self, hints: hb.Hints) -> dict[str, list[Any]]:
        return {"support": [2.0, 3.0, 4.0, 6.0], "bins": [2, 3, 4, 6], "strength": [0.8, 0.9, 1.0, 1.1, 1.25]}
