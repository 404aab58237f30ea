"""Telling shared input from a pair of opposite edges, although both raise a curve on its two sides.

An input to two nodes also makes each cluster with itself, and with any third node that it reaches. So the law of
shared input is learned only from what those other curves bear out.
"""

import numpy as np

from hawkesbench.kernels import compiled
from hawkesbench_methods.bayes.pairs.correlograms import Correlograms

# Lags are judged in stretches that end this many times later than they begin.
_RUNG = 3.0
# Nodes take an input with unequal gains, so a pair may show this many times what bears it out.
_LEEWAY = 3.0
_NOISE_DEVIATIONS = 1.0
_FAINT = 5.0
# Where one event multiplies another node's rate by more than this, that is triggering, whichever way it runs, unless
# most pairs do the same.
_MOST_MODULATION = 30.0
# Third nodes are sought among this many of a node's closest partners.
_PARTNERS = 4


def corroborated(z: np.ndarray, data: Correlograms) -> np.ndarray:
    """``[target, source, bin]`` z-scores, less each symmetric part that no other curve bears out."""
    borders, weights = data.lags.borders[1:], np.sqrt(data.exposure[1:])
    rung_of = np.unique(np.floor(np.log(borders / borders[0]) / np.log(_RUNG)), return_inverse=True)[1]
    basis = _nested_contrasts(weights)
    d = len(z)
    between = (data.chance[:d, :d] > 0) & ~np.eye(d, dtype=bool)
    parts = z @ basis.T
    for rung in np.unique(rung_of[1:]):
        within = rung_of[1:] == rung
        one_side = np.square(parts[..., within]).sum(axis=-1)
        energies = one_side + one_side.T
        # Noise alone gives a chi-squared variable.
        noise = 2 * within.sum()
        beyond_noise = np.maximum(energies - noise - _NOISE_DEVIATIONS * np.sqrt(2 * noise), 0)
        # A burst at short lags shows in all later contrasts, but not in the later bins themselves.
        own_rise = np.maximum(np.diagonal(z)[1:][within].sum(axis=0), 0) ** 2 / within.sum()
        by_own_past = np.minimum(np.diag(beyond_noise), 2 * own_rise)
        np.fill_diagonal(beyond_noise, 0)
        partners = np.ascontiguousarray(np.argsort(-beyond_noise)[:, :_PARTNERS])
        support = np.maximum(_by_third_nodes(beyond_noise, partners), np.minimum.outer(by_own_past, by_own_past))
        bins = 1 + np.flatnonzero(rung_of == rung)
        coincidences = data.counts[:d, :d, bins].sum(axis=-1)
        is_huge = coincidences > _MOST_MODULATION * data.chance[:d, :d] * data.exposure[bins].sum()
        support[is_huge | is_huge.T] = np.quantile(beyond_noise[between], 0.6) if between.any() else 0
        support += max(np.median(energies[between]) - noise, 0) if between.any() else 0
        kept = np.minimum((_LEEWAY * support + _FAINT) / (beyond_noise + _FAINT), 1)
        np.fill_diagonal(kept, 1)
        parts[..., within] *= 1 - np.sqrt(kept)[..., None]
    return z - parts @ basis


def _nested_contrasts(weights: np.ndarray) -> np.ndarray:
    """Orthonormal rows, each of one bin against all before it, and so blind to whatever is level up to there."""
    bins = np.arange(len(weights))
    before, own = weights * (bins < bins[1:, None]), weights * (bins == bins[1:, None])
    contrasts = before / (before**2).sum(axis=1, keepdims=True) - own / weights[1:, None] ** 2
    return (contrasts / np.linalg.norm(contrasts, axis=1, keepdims=True)).astype(np.float32)


@compiled()
def _by_third_nodes(sizes: np.ndarray, partners: np.ndarray) -> np.ndarray:
    """For each pair, the most that both of its nodes share with one other."""
    support = np.zeros_like(sizes)
    for one in range(len(sizes)):
        for third in partners[one]:
            for other in range(len(sizes)):
                shared = min(sizes[one, third], sizes[third, other])
                if shared > support[one, other]:
                    support[one, other] = support[other, one] = shared
    return support
