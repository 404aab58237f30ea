"""The graph of a method whose kernels are sums of bases that barely overlap, with no weight below 0."""

from typing import NamedTuple

import numpy as np

import hawkesbench as hb
from hawkesbench_methods.evidence import graph_by_z, poisson_z
from hawkesbench_methods.tick_support import Realisations


class Bases(NamedTuple):
    """The lag at which each basis peaks, and the span of lags that it covers, in units of ``1 / beta``."""

    peaks: np.ndarray
    widths: np.ndarray


def basis_estimate(
    data: Realisations, bases: Bases, masses: np.ndarray, baseline: np.ndarray, hints: hb.Hints, strength: float
) -> hb.Estimate:
    """The pairs whose kernel is clearly above 0. A weight is that of the exponential kernel with the same mass.

    Args:
        masses: (targets, sources, bases) children for each event of the source, among the active nodes.
    """
    beta = hints.need("beta")
    weights = beta * data.matrix(masses.sum(axis=2))
    chance = np.outer(data.rates, data.counts)[:, :, None] * bases.widths
    deviance = data.matrix((poisson_z(masses * data.counts[:, None], chance) ** 2).sum(axis=2))
    edges = graph_by_z(_as_z(deviance, len(bases.widths)), weights, hints, strength)
    latencies = data.matrix(bases.peaks[(masses / bases.widths).argmax(axis=2)]) / beta
    mu = beta * data.vector(baseline)
    return hb.Estimate(edges, scores=np.sqrt(deviance), weights=weights * edges, latencies=latencies * edges, mu=mu)


def _as_z(deviance: np.ndarray, bases: int) -> np.ndarray:
    """The z-score with the same tail probability."""
    from scipy import special, stats

    # With no edge each basis is at 0 half of the time, so the degrees of freedom are binomial.
    free = np.arange(1, bases + 1)
    # Beyond this the tail underflows, and the root of the deviance carries the order on.
    capped = np.minimum(deviance, 1000)
    tail = stats.chi2.sf(capped[:, :, None], free) @ stats.binom.pmf(free, bases, 0.5)
    return np.sqrt(deviance) - np.sqrt(capped) - special.ndtri(tail)
