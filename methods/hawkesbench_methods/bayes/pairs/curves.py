"""Each pair's curve in units of its noise, and the part of it that can be read."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import gammaln, xlogy

from hawkesbench.kernels import thread_map
from hawkesbench_methods.bayes.pairs.correlograms import Correlograms
from hawkesbench_methods.bayes.pairs.innovations import Innovations

# However much the regression explains away, this share of the chance coincidences still counts as noise.
_LEAST_EXPECTED = 0.25
# No shape fits a real kernel better than to one part in this many, so noise is added until no z-score is higher.
_CLEAREST = 14.0


@dataclass(frozen=True, eq=False)
class Curves:
    """Pairs that show the same bins. The later half of a curve holds the edge from its source to its target.

    Attributes:
        bins: Which of the two-sided bins, ties left out.
        z: (pairs, bins).
        gains: A z-score's variance is the gain times that of the relative change in the pair's coincidences.
    """

    bins: np.ndarray
    z: np.ndarray
    gains: np.ndarray

    def damped(self, factors: np.ndarray) -> Curves:
        """The same curves, had each pair's noise been this many times larger."""
        return Curves(self.bins, self.z / factors[:, None], self.gains / factors**2)


def damping_for(clearness: np.ndarray) -> np.ndarray:
    """The factor on the noise of a pair whose edge has this z-score."""
    return (1 + (clearness / _CLEAREST) ** 4) ** 0.25


@dataclass(frozen=True, eq=False)
class View:
    """The bins that some pairs show, and the places of those pairs in a list."""

    bins: np.ndarray
    is_self: bool
    places: np.ndarray


@dataclass(frozen=True, eq=False)
class Sheet:
    """The curves of all pairs of the first d nodes.

    Attributes:
        z: ``[target, source, bin after the ties]``.
        hidden: (d,) how many of the first bins lie within each node's clock, where they tell no direction.
        suspect: The part of z that looks like an edge, but as most pairs do.
    """

    data: Correlograms
    z: np.ndarray
    gains: np.ndarray
    hidden: np.ndarray
    suspect: np.ndarray | None = None

    @classmethod
    def of(cls, innovations: Innovations, blur: np.ndarray) -> Sheet:
        data, d = innovations.data, len(blur)
        # Ties within a node multiply its noise.
        dispersion = np.maximum(innovations.variances[:d] / np.maximum(data.rates[:d], 1e-300), 1)
        dispersion = np.outer(dispersion, dispersion)
        chance = np.maximum(data.chance[:d, :d], 1e-300)
        z = np.empty((d, d, len(data.lags) - 1), np.float32)

        def fill(target: int) -> None:
            excess = innovations.curves[target, :d, 1:] * data.exposure[1:]
            least = _LEAST_EXPECTED * np.outer(chance[target], data.exposure[1:])
            # The noise follows the local count, which matters where coincidences are few or mostly indirect.
            expected = np.maximum(data.counts[target, :d, 1:] - excess, least)
            z[target] = _poisson_z(np.maximum(expected + excess, 0), expected) / np.sqrt(dispersion[target, :, None])

        thread_map(fill, range(d))
        hidden = np.minimum(data.lags.borders.searchsorted(blur), len(data.lags) - 2)
        return cls(data, z, (chance + chance.T) / 2 / dispersion, hidden)

    @cached_property
    def active(self) -> np.ndarray:
        """(d, d) the pairs of nodes that both have events."""
        fires = self.data.rates[: len(self.z)] > 0
        return np.outer(fires, fires)

    def ratio_units(self, targets: np.ndarray, sources: np.ndarray) -> np.ndarray:
        """The branching ratio that gives a z-score of 1, for a shape whose template has unit length."""
        return self.data.chance[targets, sources] / np.sqrt(self.gains[targets, sources]) / self.data.rates[sources]

    def locked(self, targets: np.ndarray, sources: np.ndarray) -> np.ndarray:
        """(pairs, bins after the ties) the z-scores of the repeated response that was taken out."""
        if self.data.locked is None:
            return np.zeros((len(targets), self.z.shape[-1]))
        noise = np.sqrt(np.outer(self.data.chance[targets, sources], self.data.exposure[1:]))
        return self.data.locked[targets, sources, 1:] / np.maximum(noise, 1e-30)

    def views(self, targets: np.ndarray, sources: np.ndarray) -> Iterator[View]:
        """A node's curve with itself is its own mirror image, so only one side of it is evidence."""
        keys = 2 * np.maximum(self.hidden[targets], self.hidden[sources]) + (targets == sources)
        for key in np.unique(keys):
            hidden, is_self = divmod(int(key), 2)
            shown = np.arange(self.z.shape[-1]) >= hidden
            bins = np.flatnonzero(np.append(shown[::-1] & (not is_self), shown))
            yield View(bins, bool(is_self), np.flatnonzero(keys == key))

    def curves(self, view: View, targets: np.ndarray, sources: np.ndarray) -> Curves:
        both = np.hstack([self.z[sources, targets, ::-1], self.z[targets, sources]])
        return Curves(view.bins, both[:, view.bins], self.gains[targets, sources])


def _root_deviance(counts: np.ndarray, expected: np.ndarray) -> np.ndarray:
    deviance = 2 * (xlogy(counts, counts / expected) - counts + expected)
    return np.sign(counts - expected) * np.sqrt(np.maximum(deviance, 0))


# The root deviance of a Poisson count has a mean below 0, which many bins would add up to inhibition.
_MEANS = np.geomspace(1e-4, 300, 60)
_COUNTS = np.arange(500.0)[:, None]
_BIASES = (np.exp(xlogy(_COUNTS, _MEANS) - _MEANS - gammaln(_COUNTS + 1)) * _root_deviance(_COUNTS, _MEANS)).sum(axis=0)


def _poisson_z(counts: np.ndarray, expected: np.ndarray) -> np.ndarray:
    return _root_deviance(counts, expected) - np.interp(expected, _MEANS, _BIASES, right=0)
