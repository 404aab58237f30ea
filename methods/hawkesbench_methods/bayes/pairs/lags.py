"""Bins of lag, and the algebra of functions that are constant on them. All lags are in ticks."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

# A kernel ends well before the correlograms do, since its regression reads them at the sum of two lags.
_KERNEL_SHARE = 0.4


@dataclass(frozen=True, eq=False)
class Lags:
    """Bin b holds the whole lags from ``edges[b]`` up to ``edges[b + 1]``. Bin 0 holds ties alone.

    A one-sided array has an entry for each bin. A two-sided one has those of negative lags first, with ties in the
    middle. A kernel has an entry for each of the `span` bins after the ties.
    """

    edges: np.ndarray

    def __len__(self) -> int:
        return len(self.edges) - 1

    @cached_property
    def widths(self) -> np.ndarray:
        return np.diff(self.edges).astype(float)

    @cached_property
    def borders(self) -> np.ndarray:
        """The borders, on a continuous axis, of the bins after the ties."""
        return self.edges[1:] - 0.5

    @cached_property
    def span(self) -> int:
        return max(1, int(np.sum(self.edges[2:] <= _KERNEL_SHARE * self.edges[-1])))

    @cached_property
    def convolution(self) -> np.ndarray:
        """``W[a, c, b]``: a kernel h convolved with a two-sided f has the mean ``sum h[a] W[a, c, b] f[b]`` on bin c.

        Beyond its last bins, f keeps their values.
        """
        borders = np.concatenate([1 - self.edges[:0:-1], self.edges[1:]]).astype(float)
        widths = np.diff(borders)[None, :, None]
        kernel_widths = self.widths[1 : self.span + 1, None, None]
        kernel_ends = self.edges[2 : self.span + 2, None, None] - 1
        least_difference = borders[None, :-1, None] - kernel_ends
        borders[[0, -1]] = -np.inf, np.inf
        below = _pairs_below(borders - least_difference, widths, kernel_widths)
        return np.diff(below) / widths

    def convolver(self, kernels: np.ndarray) -> np.ndarray:
        """(kernels, two-sided, two-sided): the matrix that convolves with each kernel."""
        return np.tensordot(kernels, self.convolution, 1)


def _pairs_below(limit: np.ndarray, one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """How many pairs from ``range(one)`` and ``range(other)`` have a sum below the limit: a trapezoid's area."""
    short, long = np.minimum(one, other), np.maximum(one, other)
    limit = np.clip(limit, 0, short + long - 1)
    rising = np.minimum(limit, short)
    level = np.clip(limit, short, long) - short
    falling = np.maximum(limit - long, 0)
    return rising * (rising + 1) / 2 + short * level + falling * (short - (falling + 1) / 2)


def two_sided(forward: np.ndarray, backward: np.ndarray) -> np.ndarray:
    """Join the one-sided curves of a pair and of its reverse along the last axis."""
    return np.concatenate([backward[..., :0:-1], forward], axis=-1)
