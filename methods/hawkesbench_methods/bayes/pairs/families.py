"""Priors that are learned from the recording: for an edge's shape, for its size, and for a row's in-degree.

Each is an unknown member of a family, so it is sharp only where the other edges or rows agree.
"""

from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np

from hawkesbench_methods.bayes.pairs.shapes import Shapes

# The sizes that an edge may have, in standard errors, about an eighth apart.
SIZES = np.geomspace(1, 3000, 70)
# Standard deviations, from "all edges alike" to "a tenfold range": of the log of the size; and of the log of the
# duration with that of the delay.
_SIZE_SPREADS = (0.06, 0.2, 0.45, 0.9)
_SHAPE_SPREADS = ((0.18, 0.15), (0.7, 0.15), (0.4, 0.5), (0.9, 1.0))
_DEGREE_SPREADS = (0.15, 0.45, 0.8, 1.4, 2.5, 5.0, 10.0)
# An item that no law makes this likely, beside its other explanation, says nothing of the family.
_TELLING = 0.3
# No one item lifts a member from this many nats behind.
_HOPELESS = 15.0


@dataclass(frozen=True, eq=False)
class Family:
    """``members`` is (members, cells), each row a law; ``base`` is the law of an outlier."""

    members: np.ndarray
    prior: np.ndarray
    base: np.ndarray

    def for_each(self, likelihoods: np.ndarray, otherwise: np.ndarray, cases: float) -> np.ndarray:
        """(items, cells): the law that the other items imply for each.

        An item's likelihood under a law p is ``otherwise + likelihoods @ p``. Among n ``cases``, about one may be an
        outlier.
        """
        outliers = 1 / (cases + 4)
        telling = likelihoods.max(axis=1) > _TELLING * otherwise
        plain = otherwise[telling] + outliers * (likelihoods[telling] @ self.base) + 1e-300
        gains = np.minimum(likelihoods[telling] * ((1 - outliers) / plain[:, None]), 1e30)
        fits = 1 + np.where(gains > 1e-6, gains, 0).astype(np.float32) @ self.members.T
        total = np.log(self.prior) + np.log(fits).sum(axis=0)
        alive = total > total.max() - _HOPELESS
        common = np.exp(total[alive] - total.max())
        posterior = np.vstack([common, common / fits[:, alive]])
        posterior /= posterior.sum(axis=1, keepdims=True)
        laws = outliers * self.base + (1 - outliers) * (posterior @ self.members[alive])
        return laws[np.cumsum(telling) * telling]


def _family(closeness: list[np.ndarray], base: np.ndarray) -> Family:
    """From (centres, cells) weights for each spread. Spreads are equally likely, and centres as the base says."""
    members = np.vstack(closeness) * base
    masses = [weights @ base + 1e-300 for weights in closeness]
    prior = np.concatenate([mass / mass.sum() for mass in masses])
    kept = prior > 1e-6
    members = members[kept] / members[kept].sum(axis=1, keepdims=True)
    return Family(np.where(members > 1e-9, members, 0).astype(np.float32), prior[kept], base)


def _near(values: np.ndarray, spread: float) -> np.ndarray:
    """(centres, cells) Gaussian weights, with centres a spread apart."""
    centres = np.arange(values.min(), values.max() + spread, spread)
    return np.exp(-(((values - centres[:, None]) / spread) ** 2) / 2)


@cache
def size_family_of() -> Family:
    return _family([_near(np.log(SIZES), spread) for spread in _SIZE_SPREADS], np.full(len(SIZES), 1 / len(SIZES)))


@lru_cache(maxsize=1)
def shape_family_of(shapes: Shapes) -> Family:
    delays = np.log1p(shapes.latencies / shapes.durations)
    closeness = [
        (_near(np.log(shapes.durations), duration)[:, None] * _near(delays, 2 * delay) ** 4).reshape(-1, len(delays))
        for duration, delay in _SHAPE_SPREADS
    ]
    return _family(closeness, shapes.prior)


@cache
def degree_family(most: int) -> Family:
    """In-degrees from 0 to ``most``, with a heavy tail, so that a hub pays little for being one."""
    degrees = np.arange(most + 1.0)
    base = 1 / ((degrees + 1) * (degrees + 2))
    family = _family([_near(degrees, spread) / base for spread in _DEGREE_SPREADS], base / base.sum())
    means = family.members @ degrees
    prior = family.prior / ((means + 1) * (means + 2))
    return Family(family.members, prior / prior.sum(), family.base)
