"""The pairs that are worth a close look, and what their curves say of an edge of each shape."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

import hawkesbench as hb
from hawkesbench_methods.bayes.pairs.curves import Sheet, View, damping_for
from hawkesbench_methods.bayes.pairs.judge import Judge
from hawkesbench_methods.bayes.pairs.shapes import Shapes
from hawkesbench_methods.bayes.pairs.shared import LEVELS, SharedInput

# Pairs are judged in batches that stay in the cache.
_AT_ONCE = 128
# Among many nodes, a skim passes on this many times the pairs that a glance is to choose.
_SKIMMED = 3
# A repeated response is taken out at the typical pair's gain, from which another pair's may differ by this share.
_UNEVEN_RESPONSE = 0.3
# A view with its targets and sources; and the merits of those pairs, and of their reverses.
Batch = tuple[View, np.ndarray, np.ndarray]
Merits = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True, eq=False)
class Evidence:
    """Directed pairs, sorted by target. The other arrays are (pairs, shapes).

    Attributes:
        ratios, errors: The branching ratio that fits best, and its error, with room for shared input and misfit.
        nats: The log likelihood ratio of that edge against none.
        noise: The ratio's standard error from counting alone.
        shared: The ratio that a typical pair's shared input amounts to, at the shape's own time scale.
        damping: (pairs,) the factor by which the errors allow for a shape's misfit.
    """

    targets: np.ndarray
    sources: np.ndarray
    ratios: np.ndarray
    errors: np.ndarray
    nats: np.ndarray
    noise: np.ndarray
    shared: np.ndarray
    damping: np.ndarray


class Examiner:
    """``borne_out`` is the sheet with only what other curves corroborate."""

    def __init__(self, sheet: Sheet, borne_out: Sheet, shared: SharedInput, shapes: Shapes, usual: np.ndarray) -> None:
        self.sheet, self.borne_out = sheet, borne_out
        self._judge_of = {
            view.bins.tobytes(): Judge(view.bins, shared, shapes, usual)
            for view in sheet.views(*np.nonzero(sheet.active))
        }
        self._shapes = shapes
        d = len(sheet.z)
        self._level_priors = np.zeros((len(LEVELS), d, d), np.float32)
        self._clearness = np.zeros((d, d))

    def promising(self, settled: np.ndarray, counts: np.ndarray) -> np.ndarray:
        """(d, d): beside the ``settled`` pairs, so many more of each row. Only these may be asked for `evidence`."""
        near = np.ones_like(settled)
        if len(settled) > _SKIMMED * counts.max():
            near = settled | best_in_rows(self._merits(self._skim, near, settled), _SKIMMED * counts)
        return settled | best_in_rows(self._merits(self._glance, near | near.T, settled), counts)

    def _merits(self, look: Callable[[Batch], Merits], wanted: np.ndarray, settled: np.ndarray) -> np.ndarray:
        """(d, d) what a look makes of each wanted pair that is not settled."""
        merits = np.full(wanted.shape, -np.inf)
        batches = list(self._batches(*np.nonzero(np.triu(wanted & self.sheet.active))))
        for (_, targets, sources), (forward, backward) in zip(
            batches, hb.kernels.thread_map(look, batches), strict=True
        ):
            merits[sources, targets] = backward
            merits[targets, sources] = forward
        return np.where(settled, -np.inf, merits)

    def _batches(self, targets: np.ndarray, sources: np.ndarray) -> Iterator[Batch]:
        for view in self.sheet.views(targets, sources):
            for places in np.array_split(view.places, -(-len(view.places) // _AT_ONCE)):
                yield View(view.bins, view.is_self, places), targets[places], sources[places]

    def _skim(self, batch: Batch) -> Merits:
        return self._judge_of[batch[0].bins.tobytes()].skim(self.sheet.curves(*batch))

    def _glance(self, batch: Batch) -> Merits:
        """It also keeps each pair's prior and clearness for `evidence`."""
        view, targets, sources = batch
        judge = self._judge_of[view.bins.tobytes()]
        prior = judge.level_prior(None if view.is_self else self.borne_out.curves(*batch))
        forward, backward, clearness = judge.glance(self.sheet.curves(*batch), prior)
        self._level_priors[:, targets, sources] = self._level_priors[:, sources, targets] = prior
        self._clearness[targets, sources] = self._clearness[sources, targets] = clearness
        return forward, backward

    def evidence(self, wanted: np.ndarray) -> Evidence:
        """That of the pairs which the (d, d) mask marks."""
        targets, sources = np.nonzero(wanted & self.sheet.active)
        damping = damping_for(self._clearness[targets, sources])
        fields = np.empty((5, len(targets), len(self._shapes.prior)))

        def weigh(batch: Batch) -> None:
            view, own_targets, own_sources = batch
            judge, curves = self._judge_of[view.bins.tobytes()], self.sheet.curves(*batch)
            prior, factors = self._level_priors[:, own_targets, own_sources], damping[view.places]
            sizes, errors, nats = judge.weigh(curves.damped(factors), prior, reversible=not view.is_self)
            noise = np.outer(self.sheet.ratio_units(own_targets, own_sources), 1 / self._shapes.norms)
            unit = noise * factors[:, None]
            variances = np.outer(curves.gains, judge.shared_variances)
            variances += (_UNEVEN_RESPONSE * self.sheet.locked(own_targets, own_sources) @ self._shapes.ripples.T) ** 2
            if self.sheet.suspect is not None:
                variances += (self.sheet.suspect[own_targets, own_sources] @ self._shapes.templates.T) ** 2
            shared = noise * np.sqrt(variances)
            fields[:, view.places] = sizes * unit, errors * unit, nats, noise, shared

        hb.kernels.thread_map(weigh, self._batches(targets, sources))
        ratios, errors, nats, noise, shared = fields
        return Evidence(targets, sources, ratios, errors, nats, noise, shared, damping)


def best_in_rows(scores: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """A mask of the highest scores, with a number of them for each row."""
    best = np.zeros(scores.shape, bool)
    for count in np.unique(counts):
        best[counts == count] = hb.kernels.top_k(scores[counts == count], count)
    return best
