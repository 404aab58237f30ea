"""What the curve of a pair with no edge looks like: counting noise, plus shared input and misfit.

The second part is a Gaussian process on both sides of lag 0. Its parts' sizes are learned from all pairs, and each pair
may scale their sum.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, softmax

from hawkesbench_methods.bayes.pairs.correlograms import Correlograms
from hawkesbench_methods.bayes.pairs.curves import Curves, Sheet

# How many times the common variance a pair may have.
LEVELS = np.array([0, 1 / 30, 1 / 5, 1, 5, 30, 300])
_WIDTH_STEP = 2.5
# A wiggly part is a sum of bumps, whose sizes fade at this many widths from lag 0.
_ENVELOPES = (1.5, 6.0)
# Variances, relative to the noise of the busiest pair: where learning starts, and the least from which it can recover.
_START, _LEAST = 0.2, 1e-4
# Steps in each round of the fit, and the least and most by which one multiplies a variance.
_STEPS, _STEP_BOUNDS = 5, (0.1, 30)
# Learning reads this many of the largest curves, and as many of the rest.
_SAMPLED = 400
# In standard deviations of the noise's energy; among few pairs that would hide even a clear input.
_SIGNIFICANCE, _MOST_DISCOUNT = 2.0, 0.5


@dataclass(frozen=True, eq=False)
class Spectrum:
    """The common covariance on some bins, diagonalised."""

    variances: np.ndarray
    basis: np.ndarray

    def precisions(self, gains: np.ndarray, levels: np.ndarray = LEVELS) -> np.ndarray:
        """(levels, pairs, directions): one over the variance of a curve."""
        return 1 / (1 + np.multiply.outer(np.multiply.outer(levels, gains), self.variances).astype(np.float32))


def log_densities(rotated: np.ndarray, precisions: np.ndarray) -> np.ndarray:
    """(levels, pairs), up to a constant."""
    return (np.log(precisions) - rotated**2 * precisions).sum(axis=-1, dtype=float) / 2


class SharedInput:
    """The learned law. ``shares`` holds the share of pairs at each of `LEVELS`."""

    def __init__(self, data: Correlograms) -> None:
        exposure = np.concatenate([data.exposure[:0:-1], data.exposure[1:]])
        parts = [part * np.sqrt(exposure) for part in _parts(data.lags.borders)]
        parts = [part / np.linalg.norm(part, 2) for part in parts]
        self._features = np.vstack(parts)
        self._part_of = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
        self._unit = 1 / max(data.chance.max(), 1e-300)
        self.sizes = np.full(len(parts), _START * self._unit)
        self.shares = np.full(len(LEVELS), 1 / len(LEVELS))

    def spectrum(self, bins: np.ndarray) -> Spectrum:
        features = self._features[:, bins] * np.sqrt(self.sizes)[self._part_of, None]
        variances, basis = np.linalg.eigh(features.T @ features)
        return Spectrum(np.maximum(variances, 0), basis)

    def learn(self, sheet: Sheet, damping: np.ndarray) -> None:
        """Refine the law on the pairs of a sheet from which the edges have been taken."""
        targets, sources, weights = _sample(sheet)
        groups = []
        for view in sheet.views(targets, sources):
            pairs = targets[view.places], sources[view.places]
            groups.append((sheet.curves(view, *pairs).damped(damping[pairs]), weights[view.places]))
        for _ in range(_STEPS if groups else 0):
            self._step(groups)

    def _step(self, groups: list[tuple[Curves, np.ndarray]]) -> None:
        """Raise the marginal likelihood by MacKay's fixed point: each part's fitted energy over its expected one."""
        fitted, expected = np.zeros((2, len(self._features)))
        members = np.full(len(LEVELS), 1 / len(LEVELS))
        for curves, weights in groups:
            spectrum = self.spectrum(curves.bins)
            rotated, precisions = (curves.z @ spectrum.basis).astype(np.float32), spectrum.precisions(curves.gains)
            posterior = weights * softmax(log_densities(rotated, precisions) + np.log(self.shares)[:, None], axis=0)
            members += posterior.sum(axis=1)
            loads = (posterior * np.outer(LEVELS, curves.gains * self._unit)).astype(np.float32)[..., None]
            pulls = (np.sqrt(loads) * precisions * rotated).reshape(-1, rotated.shape[1])
            features = self._features[:, curves.bins] @ spectrum.basis
            fitted += np.einsum("fb,fb->f", features @ (pulls.T @ pulls), features)
            expected += features**2 @ (loads * precisions).sum(axis=(0, 1))
        ratios = np.bincount(self._part_of, fitted) / np.maximum(np.bincount(self._part_of, expected), 1e-300)
        # A part grows only on more energy than noise would give it, or each would take a little from faint edges.
        ratios /= 1 + min(_SIGNIFICANCE * np.sqrt(2 / members.sum()), _MOST_DISCOUNT)
        self.sizes = np.maximum(self.sizes * np.clip(ratios, *_STEP_BOUNDS), _LEAST * self._unit)
        self.shares = members / members.sum()


def _sample(sheet: Sheet) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Pairs, and how many each stands for: those with the largest curves, and an even spread of the rest."""
    targets, sources = np.nonzero(np.triu(sheet.active, 1))
    energies = np.einsum("ijb,ijb->ij", sheet.z, sheet.z)
    order = np.argsort(-(energies + energies.T)[targets, sources], kind="stable")
    largest, rest = order[:_SAMPLED], order[_SAMPLED:]
    stride = max(-(-len(rest) // _SAMPLED), 1)
    others = rest[stride // 2 :: stride]
    chosen = np.append(largest, others)
    return targets[chosen], sources[chosen], np.repeat([1.0, stride], [len(largest), len(others)])


def _parts(borders: np.ndarray) -> Iterator[np.ndarray]:
    """Each part's (features, two-sided bins); its covariance is the sum of the features' outer products."""
    widths = np.diff(borders)

    def averaged(integral: np.ndarray, mirrored: np.ndarray) -> np.ndarray:
        """From the integrals of a function and of its mirror image, up to each border."""
        return np.atleast_2d(np.concatenate([(np.diff(mirrored) / widths)[..., ::-1], np.diff(integral) / widths], -1))

    def bumps(centres: np.ndarray, width: float) -> np.ndarray:
        return averaged(ndtr((borders - centres[:, None]) / width), ndtr((borders + centres[:, None]) / width))

    yield np.ones((1, 2 * len(widths)))
    width = borders[1] / 2
    while width < borders[-1]:
        yield bumps(np.zeros(1), width)
        yield averaged(-np.exp(-borders / width), -np.exp(-borders / width))
        for envelope in _ENVELOPES:
            places = np.arange(-2 * envelope, 2 * envelope + 1, 1.5)
            yield bumps(places * width, width) * np.exp(-((places / envelope) ** 2) / 4)[:, None]
        # Bins that are too wide for what they hold err each in its own way.
        rough = np.flatnonzero((borders[1:] > width) & (borders[1:] <= _WIDTH_STEP * width))
        if len(rough):
            yield np.eye(2 * len(widths))[np.append(len(widths) - 1 - rough, len(widths) + rough)]
        width *= _WIDTH_STEP
