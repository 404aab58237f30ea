"""Telling shared input from edges by how widespread it is.

An input to two nodes raises their curve on both sides, just as two opposite edges do. But it also makes each node
cluster with itself, and with any third node that it reaches. So the law of shared input is learned only from what
those other curves bear out. Conversely, an input that reaches each node at its own latency looks like an edge, but
then most pairs look so.
"""

import numpy as np

from hawkesbench.kernels import compiled
from hawkesbench_methods.bayes.pairs.correlograms import Correlograms

# Lags are judged in stretches that end this many times later than they begin.
_RUNG = 3.0
# Nodes take an input with unequal gains, so a pair may have this many times the energy that bears it out.
_LEEWAY = 3.0
# So little energy needs no witness, or a faint input would never be learned.
_FAINT = 5.0
# Third nodes are sought among this many of a node's closest partners.
_PARTNERS = 4
# Where one event multiplies another node's rate by more than this, that is triggering, whichever way it runs, unless
# most pairs do the same.
_MOST_MODULATION = 30.0
# "Most pairs" are this share of them. The strongest may have this many times the energy of the weakest of those.
_MOST, _WIDE_LEEWAY = 0.6, 10.0
# Among fewer nodes, a sparse graph joins most pairs.
_FEWEST_NODES = 8
# In z-scores. By chance, the best of the third nodes bears out a peak of the first height, and the own past one of the
# second. A peak is lone if it passes what is left, times the leeway for unequal gains, by the last.
_BY_CHANCE_THIRD, _BY_CHANCE_OWN, _PEAK_LEEWAY, _LONE = 1.2, 0.5, 1.5, 2.0
# What this share of the nodes do alone is no sign of an input: two opposite edges would often fall on such nodes.
_COMMON = 0.25
# Among those nodes, noise and unequal bursts put some this many times higher than the rest.
_UNEVEN_BURSTS = 1.25
# A peak is measured against the level over this many time constants, which costs it an eighth of its energy.
_SURROUNDINGS = 16


class Rungs:
    """Splits ``[target, source, bin]`` z-scores by time scale, so that a slow drift does not show at short lags."""

    def __init__(self, data: Correlograms, d: int) -> None:
        self.data, self.d = data, d
        borders, weights = data.lags.borders[1:], np.sqrt(data.exposure[1:])
        rung_of = np.floor(np.log(borders[1:] / borders[0]) / np.log(_RUNG))
        # Contrast c sets bin c + 1 against all before it.
        self.rungs = [np.flatnonzero(rung_of == rung) for rung in np.unique(rung_of)]
        bins = np.arange(len(weights))
        before, own = weights * (bins < bins[1:, None]), weights * (bins == bins[1:, None])
        contrasts = before / (before**2).sum(axis=1, keepdims=True) - own / weights[1:, None] ** 2
        self.basis = (contrasts / np.linalg.norm(contrasts, axis=1, keepdims=True)).astype(np.float32)
        self.between = (data.chance[:d, :d] > 0) & ~np.eye(d, dtype=bool)
        self.peaks = _peaks(data)
        levels = [np.isin(bins, 1 + rung) / np.sqrt(len(rung)) for rung in self.rungs]
        self._alone_in_rungs = [_share_alone(data, d, level) for level in levels]
        self._alone_in_peaks = [_share_alone(data, d, peak) for peak in self.peaks]

    def corroborated(self, z: np.ndarray) -> np.ndarray:
        """z, less each part that no other curve bears out."""
        parts = z @ self.basis.T
        for rung, alone in zip(self.rungs, self._alone_in_rungs, strict=True):
            one_side = np.square(parts[..., rung]).sum(axis=-1)
            energies = one_side + one_side.T
            beyond = _beyond_noise(energies, 2 * len(rung))
            # A burst at short lags shows in all later contrasts, but not in the later bins themselves.
            own_rise = _rise(np.diagonal(z)[1 + rung])
            own = np.sqrt(np.minimum(np.diag(beyond), 2 * own_rise))
            by_own_past = _beyond_bursts(own, alone) ** 2
            np.fill_diagonal(beyond, 0)
            support = np.maximum(_by_third_nodes(beyond), np.minimum.outer(by_own_past, by_own_past))
            support[self._huge(rung)] = self._quantile(beyond, _MOST)
            support += max(self._quantile(energies, 0.5) - 2 * len(rung), 0)
            kept = np.minimum((_LEEWAY * support + _FAINT) / (beyond + _FAINT), 1)
            parts[..., rung] *= 1 - np.sqrt(kept)[..., None]
        return self._without_lone_peaks(z - parts @ self.basis)

    def _without_lone_peaks(self, z: np.ndarray) -> np.ndarray:
        """An edge on the verge of being found stands out in no one rung, but it does under a filter of its shape."""
        surplus, scale = np.zeros(z.shape[:2], np.float32), np.zeros(z.shape[:2], int)
        for number, peak in enumerate(self.peaks):
            heights = z @ peak
            witnessed = _witnessed(heights, self._alone_in_peaks[number])
            is_lone = np.abs(heights) > _PEAK_LEEWAY * witnessed + _LONE
            beyond = is_lone * (heights - np.sign(heights) * witnessed)
            larger = np.abs(beyond) > np.abs(surplus)
            surplus[larger], scale[larger] = beyond[larger], number
        return z - surplus[..., None] * self.peaks[scale]

    def pervasive(self, z: np.ndarray, edges: np.ndarray) -> np.ndarray:
        """The part of the supposed ``edges`` in z that is no more one-sided than most pairs are."""
        if self.d < _FEWEST_NODES:
            return np.zeros_like(edges)
        lopsided = (z - z.swapaxes(0, 1)) @ self.basis.T
        parts = edges @ self.basis.T
        for rung in self.rungs:
            beyond = _beyond_noise(np.square(lopsided[..., rung]).sum(axis=-1) / 2, len(rung))
            usual = self._quantile(beyond, 1 - _MOST)
            parts[..., rung] *= np.sqrt(np.minimum(_WIDE_LEEWAY * usual / (beyond + 1e-9), 1))[..., None]
        return parts @ self.basis

    def only_together(self, z: np.ndarray) -> np.ndarray:
        """(d, d) the highest peak that a pair has on both sides, among those that no third node bears out."""
        highest = np.zeros(z.shape[:2], np.float32)
        for peak in self.peaks:
            heights = z @ peak
            both_sides = np.minimum(heights, heights.T) * self.between
            is_lone = both_sides > _PEAK_LEEWAY * _by_third_nodes(both_sides) + _LONE
            highest = np.maximum(highest, both_sides * is_lone)
        return highest

    def _quantile(self, values: np.ndarray, level: float) -> float:
        return float(np.quantile(values[self.between], level)) if self.between.any() else 0.0

    def _huge(self, rung: np.ndarray) -> np.ndarray:
        data, d, bins = self.data, self.d, 2 + rung
        chance = data.chance[:d, :d] * data.exposure[bins].sum()
        is_huge = data.counts[:d, :d, bins].sum(axis=-1) > _MOST_MODULATION * chance
        return is_huge | is_huge.T


def _peaks(data: Correlograms) -> np.ndarray:
    """(scales, bins) exponentials in z-scores, of unit length, each less its mean over many time constants."""
    borders, weights = data.lags.borders, np.sqrt(data.exposure[1:])
    scales = np.geomspace(borders[1], borders[-1], max(int(np.log2(borders[-1] / borders[1])), 1) + 1)[:, None]
    peaks = -np.diff(np.exp(-borders / scales)) / data.lags.widths[1:] * weights
    level = weights * (borders[:-1] < _SURROUNDINGS * scales)
    peaks -= level * (peaks * level).sum(axis=1, keepdims=True) / (level**2).sum(axis=1, keepdims=True)
    return (peaks / np.maximum(np.linalg.norm(peaks, axis=1, keepdims=True), 1e-300)).astype(np.float32)


def _witnessed(heights: np.ndarray, alone: np.ndarray) -> np.ndarray:
    """(d, d) how high a peak an input could give each pair, to judge by the peaks of other curves."""
    both_sides = np.abs(heights + heights.T) / 2
    np.fill_diagonal(both_sides, 0)
    own = _beyond_bursts(np.diag(heights), alone)
    by_own_past = np.sqrt(np.outer(own, own)) - _BY_CHANCE_OWN
    return np.maximum(_by_third_nodes(both_sides) - _BY_CHANCE_THIRD, by_own_past).clip(min=0)


def _rise(z: np.ndarray) -> np.ndarray:
    """The energy of (bins, nodes) z-scores above 0: as a level, or in single bins, as a strong input's noise has."""
    as_level = np.maximum(z.sum(axis=0), 0) ** 2 / len(z)
    return np.maximum(as_level, _beyond_noise(np.sum(np.maximum(z, 0) ** 2, axis=0), len(z)))


def _share_alone(data: Correlograms, d: int, shape: np.ndarray) -> np.ndarray:
    """(d,) the share of each node's clustering, under a filter of unit length, that no input with a partner can give.

    An input raises both sides of a pair's curve by the geometric mean of what it adds to the nodes' own. That holds of
    the raw curves, whatever the rows have since taken up.
    """
    heights = data.covariance[:d, :d, 1:] @ (shape * np.sqrt(data.exposure[1:]))
    heights /= np.sqrt(np.maximum(data.chance[:d, :d], 1e-300))
    own = np.maximum(np.diag(heights), 1)
    both_sides = np.minimum(heights, heights.T).clip(min=0)
    np.fill_diagonal(both_sides, 0)
    return np.maximum(1 - np.max(both_sides**2 / np.outer(own, own), axis=1), 0)


def _beyond_bursts(own: np.ndarray, alone: np.ndarray) -> np.ndarray:
    """The z-scores of the nodes' clustering, less what nodes commonly do ``alone``."""
    bursts = np.quantile(own * alone, 1 - _COMMON, method="lower")
    return np.maximum(own - _UNEVEN_BURSTS * bursts * (bursts > _LONE), 0)


def _beyond_noise(energies: np.ndarray, terms: int) -> np.ndarray:
    """Noise alone gives a chi-squared variable: take off its mean and one deviation."""
    return np.maximum(energies - terms - (2 * terms) ** 0.5, 0)


def _by_third_nodes(sizes: np.ndarray) -> np.ndarray:
    """For each pair, the most that both of its nodes share with one other."""
    most = min(_PARTNERS, len(sizes))
    support = _through_partners(sizes.astype(np.float32), np.argpartition(-sizes, most - 1)[:, :most].copy())
    return np.maximum(support, support.T)


@compiled()
def _through_partners(sizes: np.ndarray, partners: np.ndarray) -> np.ndarray:
    support = np.zeros_like(sizes)
    for one in range(len(sizes)):
        for third in partners[one]:
            for other in range(len(sizes)):
                support[one, other] = max(support[one, other], min(sizes[one, third], sizes[third, other]))
    return support
