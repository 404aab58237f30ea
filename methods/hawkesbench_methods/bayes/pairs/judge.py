"""The likelihood of an edge of each shape, beside shared input and the reverse edge."""

import numpy as np

from hawkesbench.kernels import compiled
from hawkesbench_methods.bayes.pairs.curves import Curves
from hawkesbench_methods.bayes.pairs.shapes import Shapes
from hawkesbench_methods.bayes.pairs.shared import LEVELS, SharedInput, log_densities

# Evidence is first summed under one wide prior for the size, of this many standard errors.
_REFERENCE = 8.0
# The chance that an edge has a reverse, before the pair's curve is seen.
_REVERSE_PRIOR = 0.15
# A glance tries every third shape, and charges an edge about what its prior will.
_GLANCE_STRIDE, _GLANCE_PRICE = 3, 6.0
# The nats for each level of shared input beyond what is borne out: more than one of two opposite edges costs.
_LEVEL_PRICE = 10.0


class Judge:
    """Weighs curves that show the same bins. ``shape_prior`` is that of a reverse edge.

    Attributes:
        shared_variances: For each shape, the variance of the mean pair's shared input at that time scale.
    """

    def __init__(self, bins: np.ndarray, shared: SharedInput, shapes: Shapes, shape_prior: np.ndarray) -> None:
        self.spectrum, self.shape_prior = shared.spectrum(bins), shape_prior
        self.log_shares = np.log(shared.shares)[:, None]
        self._typical_level = np.quantile(LEVELS, 0.75, weights=shared.shares, method="inverted_cdf")

        def rotated(templates: np.ndarray, side: int) -> np.ndarray:
            two_sided = np.hstack([np.zeros_like(templates), templates])[:, ::side]
            return (two_sided[:, bins] @ self.spectrum.basis).astype(np.float32)

        self.forward, self.backward = rotated(shapes.templates, 1), rotated(shapes.templates, -1)
        self.shared_variances = rotated(shapes.ripples, 1) ** 2 @ self.spectrum.variances * (shared.shares @ LEVELS)

    def level_prior(self, corroborated: Curves | None) -> np.ndarray:
        """(levels, pairs) logs of probabilities. A pair pays for more shared input than other curves bear out."""
        if corroborated is None:
            return np.zeros((len(LEVELS), 1))
        borne_out = self._levels(corroborated, self.log_shares)[2].argmax(axis=0)
        steps = np.arange(len(LEVELS))[:, None] - borne_out
        # No level is likelier than the one borne out.
        shares = np.minimum(self.log_shares, self.log_shares[borne_out, 0] - 1e-3 * np.abs(steps))
        return shares - _LEVEL_PRICE * np.maximum(steps, 0)

    def skim(self, curves: Curves) -> tuple[np.ndarray, np.ndarray]:
        """For each pair, the squared z-scores of the best edge and of its reverse, beside typical shared input."""
        precisions = self.spectrum.precisions(curves.gains, self._typical_level)
        rotated = curves.z @ self.spectrum.basis.astype(np.float32)
        ahead, behind = (
            _project(rotated, precisions, templates[::_GLANCE_STRIDE]) for templates in (self.forward, self.backward)
        )
        return _best_square(*ahead), _best_square(*behind)

    def glance(self, curves: Curves, prior: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each pair, roughly: the nats of an edge, those of its reverse, and the higher z-score of the two."""
        rotated, precisions, levels = self._levels(curves, prior)
        gains = []
        for templates in (self.forward[::_GLANCE_STRIDE], self.backward[::_GLANCE_STRIDE]):
            scores, information = _project(rotated, precisions, templates)
            gains.append(_best_square(scores, information) / 2)
        forward, backward = (np.maximum(gain - _GLANCE_PRICE, 0) for gain in gains)
        ahead = (levels + backward + gains[0]).max(axis=0) - (levels + backward).max(axis=0)
        behind = (levels + forward + gains[1]).max(axis=0) - (levels + forward).max(axis=0)
        expected = prior if np.ptp(prior) else levels + forward
        best = expected.argmax(axis=0), np.arange(len(rotated))
        return ahead, behind, np.sqrt(2 * np.maximum(gains[0][best], gains[1][best]))

    def weigh(self, curves: Curves, prior: np.ndarray, reversible: bool) -> np.ndarray:
        """(3, pairs, shapes): the best size in z-scores, its error, and its nats."""
        rotated, precisions, levels = self._levels(curves, prior)
        # The likeliest reverse edge, of unknown size, is one more state for each level.
        reverse_scores, reverse_information = _project(rotated, precisions, self.backward)
        reverse = _reference_evidence(reverse_scores, reverse_information) + np.log(self.shape_prior, dtype=np.float32)
        best = reverse.argmax(axis=-1)[..., None]
        peak = np.take_along_axis(reverse, best, -1)
        with_reverse = levels + np.log(_REVERSE_PRIOR * np.exp(reverse - peak).sum(axis=-1)) + peak[..., 0]
        states = np.stack([levels, with_reverse if reversible else np.full_like(levels, -1e30)])
        return _over_states(
            states - np.logaddexp.reduce(states, axis=(0, 1)),
            *_project(rotated, precisions, self.forward),
            (precisions * self.backward[best[..., 0]]) @ self.forward.T,
            np.take_along_axis(reverse_scores, best, -1)[..., 0],
            np.take_along_axis(reverse_information, best, -1)[..., 0],
        )

    def _levels(self, curves: Curves, prior: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The curves in the spectrum's basis; and for each level their precisions, and the log of their probability."""
        rotated = (curves.z @ self.spectrum.basis).astype(np.float32)
        precisions = self.spectrum.precisions(curves.gains)
        return rotated, precisions, log_densities(rotated, precisions) + prior


def _project(rotated: np.ndarray, precisions: np.ndarray, templates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(levels, pairs, shapes): the score and the information of each template's size."""
    shape, directions = (*precisions.shape[:-1], len(templates)), precisions.shape[-1]
    scores = (rotated * precisions).reshape(-1, directions) @ templates.T
    information = precisions.reshape(-1, directions) @ (templates**2).T
    return scores.reshape(shape), information.reshape(shape)


def _best_square(scores: np.ndarray, information: np.ndarray) -> np.ndarray:
    return (scores**2 / (information + _REFERENCE**-2)).max(axis=-1)


def _reference_evidence(scores: np.ndarray, information: np.ndarray) -> np.ndarray:
    return (scores**2 / (information + _REFERENCE**-2) - np.log(1 + information * _REFERENCE**2)) / 2


@compiled(fastmath=True, error_model="numpy")
def _over_states(
    states: np.ndarray,
    scores: np.ndarray,
    information: np.ndarray,
    overlaps: np.ndarray,
    reverse_scores: np.ndarray,
    reverse_information: np.ndarray,
) -> np.ndarray:
    """Each shape's likelihood is taken as that of its leading state, scaled to the evidence of all of them."""
    levels, pairs, shapes = scores.shape
    result = np.empty((3, pairs, shapes))
    score, curvature, fit, volume = np.empty((4, 2 * levels))
    for pair in range(pairs):
        for shape in range(shapes):
            leading = 0
            for state in range(2 * levels):
                reversed_too, level = state // levels, state % levels
                overlap = overlaps[level, pair, shape]
                pull = reversed_too * overlap / (reverse_information[level, pair] + _REFERENCE**-2)
                score[state] = scores[level, pair, shape] - pull * reverse_scores[level, pair]
                curvature[state] = max(information[level, pair, shape] - pull * overlap, 1e-12)
                volume[state] = 1 / (curvature[state] + _REFERENCE**-2)
                fit[state] = states[reversed_too, level, pair] + score[state] ** 2 * volume[state] / 2
                if fit[state] > fit[leading]:
                    leading = state
            total = 0.0
            for state in range(2 * levels):
                if fit[state] > fit[leading] - 5:
                    total += np.exp(fit[state] - fit[leading]) * np.sqrt(volume[state] / volume[leading])
            size = score[leading] / curvature[leading]
            result[0, pair, shape] = size
            result[1, pair, shape] = 1 / np.sqrt(curvature[leading])
            prior = states[leading // levels, leading % levels, pair]
            result[2, pair, shape] = prior + np.log(total) + size * score[leading] / 2
    return result
