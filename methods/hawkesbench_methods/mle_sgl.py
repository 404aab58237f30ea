"""MLE-SGL (Xu, Farajtabar and Zha, 2016), as tick implements it."""

from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

import hawkesbench as hb
from hawkesbench_methods.basis_kernels import Bases, basis_estimate
from hawkesbench_methods.evidence import no_edges
from hawkesbench_methods.tick_support import Realisations, tick_hawkes
from hawkesbench_methods.warm_up import warm_up

# tick sums over every earlier event of a sequence, at a cost that is quadratic. So sequences are cut into pieces of
# this many supports, or of this many events if that is longer. Few events then lose a parent to a cut.
_PIECE_SUPPORTS = 15
_PIECE_EVENTS = 500
# A group below this many standard errors is one that the penalty is taking to 0.
_ZERO = 0.3


@dataclass(frozen=True)
class MleSgl(hb.Method):
    """Each kernel is a sum of Gaussians, fitted under a sparse group lasso.

    An edge is a group that survives the penalty, and is clearly above 0 once the penalty's shrinkage is undone.

    Attributes:
        support: The span of the Gaussians' means, in units of ``1 / beta``.
        bases: Their number.
        penalty: In standard deviations of a typical amplitude's score.
        lasso_share: The share of the penalty that is l1; the rest is the group lasso.
        iterations: EM steps, each of which majorises both penalties.
        strength: Scales the z-score that an edge needs.
    """

    needs: ClassVar = ("beta",)

    support: PositiveFloat = 2.0
    bases: PositiveInt = 4
    penalty: PositiveFloat = 1.5
    lasso_share: Annotated[float, Field(gt=0, lt=1)] = 0.2
    iterations: PositiveInt = 150
    strength: PositiveFloat = 0.9

    def recover(self, events: hb.Events, hints: hb.Hints) -> hb.Estimate:
        from scipy.special import ndtr

        beta = hints.need("beta")
        if not len(events):
            return no_edges(events.d)
        longest = max(_PIECE_SUPPORTS * self.support, _PIECE_EVENTS * beta * events.T / len(events))
        data = Realisations(events, beta, longest)
        means, deviation = np.arange(self.bases) * self.support / self.bases, self.support / self.bases / np.pi
        # Each Gaussian's mass at positive lags, and the width of a step that would be measured as precisely.
        areas = ndtr(means / deviation)
        widths = 2 * np.sqrt(np.pi) * deviation * areas
        variances = np.outer(data.rates, 1 / data.counts)[:, :, None] * widths / areas**2
        penalty = self.penalty * float(np.median(variances**-0.5))
        learner = tick_hawkes().HawkesSumGaussians(
            self.support,
            self.bases,
            # Its proximal step can turn an amplitude negative, and EM then fails. So there is one, tiny and last.
            step_size=1e-6 * float(variances.min()),
            max_iter=1,
            C=1 / penalty,
            lasso_grouplasso_ratio=self.lasso_share,
            em_max_iter=self.iterations,
            n_threads=hb.kernels.thread_count(),
        )
        start = 0.5 * data.rates[:, None, None] / data.rates.sum() * np.full(variances.shape, 1 / self.bases)
        learner.fit(data.trains, data.lengths, baseline_start=data.rates / 2, amplitudes_start=start)
        amplitudes = np.maximum(learner.amplitudes, 0)
        alive = np.linalg.norm(amplitudes / np.sqrt(variances), axis=2) > _ZERO
        # The penalty's slope times the variance is what it took from each amplitude.
        direction = amplitudes / np.maximum(np.linalg.norm(amplitudes, axis=2, keepdims=True), 1e-300)
        slopes = penalty * (self.lasso_share + (1 - self.lasso_share) * direction)
        masses = (amplitudes + alive[:, :, None] * slopes * variances) * areas
        return basis_estimate(data, Bases(means, widths), masses, learner.baseline, hints, self.strength)

    def prepare(self) -> None:
        warm_up(self)

    def memory(self, d: int, events: float) -> float:
        pieces = events / _PIECE_EVENTS + 1
        return 8 * self.bases * d * events + (16 * pieces + 100) * self.bases * d * d + 60 * events

    def search_space(self, hints: hb.Hints) -> dict[str, list[Any]]:
        return {
            "support": [2.0, 3.0, 4.0],
            "bases": [4, 6, 9],
            "penalty": [0.7, 1.5, 2.5],
            "strength": [0.8, 0.9, 1.0, 1.1, 1.25],
        }
