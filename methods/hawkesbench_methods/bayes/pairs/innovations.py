"""Each node's regression on the past, and the correlograms of what that leaves unexplained.

With all parents in its row, a node's innovations are white and unrelated to any other's. A missing edge shows as its
kernel on one side of a pair's curve, and shared input on both.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg

from hawkesbench.kernels import thread_map
from hawkesbench_methods.bayes.pairs.correlograms import Correlograms
from hawkesbench_methods.bayes.pairs.lags import two_sided

# A kernel is a sum of tents of these half-widths, in bins, each as large as the last curve showed it to be.
_TENTS = (1, 3, 8)
# The prior variance of a tent that showed nothing, as a share of the noise: small, but enough to grow from.
_FAINT = 0.005
# A squared z-score up to this is taken for noise.
_NOISE = 6.0
Expected = dict[tuple[int, int], np.ndarray]


@dataclass(frozen=True, eq=False)
class Row:
    """``kernels[p]`` belongs to ``sources[p]``. ``without[p]`` is what all kernels lose if that source is dropped."""

    sources: np.ndarray
    kernels: np.ndarray
    without: np.ndarray


class Innovations:
    """The regressions of all nodes on the sources that ``used`` marks, ``[target, source]``.

    A kernel's prior is what the ``earlier`` round showed: its ``expected`` shape, and any clear departure from that.

    Attributes:
        curves: ``[target, source, bin]`` the covariance of the source's innovations with the target's later ones,
            always as if the pair's own kernel were not in the target's row.
        variances: Each node's innovations at lag 0. It is the rate, unless many events tie.
    """

    def __init__(
        self,
        data: Correlograms,
        used: np.ndarray,
        earlier: Innovations | None = None,
        expected: Expected | None = None,
    ) -> None:
        self._expected = expected or {}
        self.data, self.lags = data, data.lags
        self._middle = len(self.lags) - 1
        self._on_kernel = slice(1, self.lags.span + 1)
        self._tents = self._make_tents()
        self.rows = thread_map(lambda i: self._regress(i, np.flatnonzero(used[i]), earlier), range(len(used)))
        self.curves = np.empty_like(data.covariance)
        self._whiten()

    def areas(self) -> np.ndarray:
        """``[target, source]`` each kernel's area: its branching ratio."""
        areas = np.zeros((len(self.rows), len(self.rows)))
        for target, row in enumerate(self.rows):
            areas[target, row.sources] = row.kernels @ self.lags.widths[self._on_kernel]
        return areas

    def _make_tents(self) -> np.ndarray:
        """(tents, kernel bins), of unit length in z-scores."""
        bins = np.arange(self.lags.span)
        centres = [(half, bins[:: (half + 1) // 2]) for half in _TENTS]
        tents = np.vstack([np.maximum(1 - np.abs(bins - own[:, None]) / half, 0) for half, own in centres])
        return tents / np.sqrt(tents**2 @ self.data.exposure[self._on_kernel])[:, None]

    def _regress(self, target: int, sources: np.ndarray, earlier: Innovations | None) -> Row:
        data, span, count = self.data, self.lags.span, len(sources)
        if not count:
            return Row(sources, np.empty((0, span)), np.empty((0, 0, span)))
        exposure = data.exposure[self._on_kernel]
        among = data.covariance[np.ix_(sources, sources)]
        moved = self._gram_tensor @ two_sided(among, among.swapaxes(0, 1)).reshape(count**2, -1).T
        # moved[a, c, p, q] is source p's kernel bin a, as seen against source q at the lags of bin c.
        gram = moved.reshape(span, span, count, count).transpose(3, 1, 2, 0).reshape(count * span, -1)
        # The target's rate, counting only the sites within reach of a source.
        noise = np.maximum(data.chance[target, sources] / data.rates[sources], 1e-300)
        roots = self._prior_roots(target, sources, earlier)
        weighted = roots.T * (np.tile(exposure, count) / noise.mean())
        precision = weighted @ gram @ roots
        values, vectors = np.linalg.eigh((precision + precision.T) / 2)
        # Bins make the Gram matrix slightly inexact, so a direction of next to no variance may come out negative.
        posterior = (vectors / (1 + np.abs(values))) @ vectors.T
        solution = posterior @ (weighted @ data.covariance[target, sources, self._on_kernel].ravel())
        without = np.empty((count, count, span))
        for place, own in enumerate(np.split(np.arange(len(solution)), count)):
            change = posterior[:, own] @ np.linalg.solve(posterior[np.ix_(own, own)], solution[own])
            without[place] = (roots @ change).reshape(count, span)
        return Row(sources, (roots @ solution).reshape(count, span), without)

    @cached_property
    def _gram_tensor(self) -> np.ndarray:
        on_kernel = self.lags.convolution[:, self._middle + 1 : self._middle + 1 + self.lags.span]
        return on_kernel.reshape(self.lags.span**2, -1)

    def _prior_roots(self, target: int, sources: np.ndarray, earlier: Innovations | None) -> np.ndarray:
        """A square root of the kernels' prior covariance."""
        data, exposure = self.data, self.data.exposure[self._on_kernel]
        roots = []
        for source in sources:
            curve = (data.covariance if earlier is None else earlier.curves)[target, source, self._on_kernel]
            seen = curve / data.rates[source]
            if earlier is not None and source in earlier.rows[target].sources:
                row = earlier.rows[target]
                seen = np.stack([seen, row.kernels[row.sources == source][0]])
            noise = max(data.chance[target, source], 1e-300) / data.rates[source] ** 2
            expected = self._expected.get((target, source), np.zeros(self.lags.span))
            squares = np.atleast_2d((((seen - expected) * exposure) @ self._tents.T) ** 2).max(axis=0) / noise
            spread = np.sqrt(np.maximum(squares - _NOISE, _FAINT) * noise)[:, None] * self._tents
            roots.append(np.transpose(np.linalg.qr(np.vstack([spread, expected]), mode="r")))
        return linalg.block_diag(*roots)

    def _whiten(self) -> None:
        covariance, middle = self.data.covariance, self._middle
        # against[i, l] is the covariance of node i's innovations with node l's raw events, at lags of both signs.
        against = two_sided(covariance, covariance.swapaxes(0, 1))
        forward = self.lags.convolution[:, middle:]

        def filter_target(target: int) -> None:
            row = self.rows[target]
            raw = two_sided(covariance[row.sources], covariance[:, row.sources].swapaxes(0, 1))
            against[target] -= (raw @ self.lags.convolver(row.kernels).swapaxes(1, 2)).sum(axis=0)

        def filter_source(source: int) -> None:
            """A convolution in reversed time."""
            row = self.rows[source]
            mirrored = self.lags.convolver(row.kernels)[:, middle::-1, ::-1]
            explained = (against[:, row.sources].swapaxes(0, 1) @ mirrored.swapaxes(1, 2)).sum(axis=0)
            self.curves[:, source] = against[:, source, middle:] - explained

        def put_kernels_back(target: int) -> None:
            row = self.rows[target]
            for source, change in zip(row.sources, row.without, strict=True):
                mixed = change.T @ against[source, row.sources, ::-1]
                self.curves[target, source] += np.einsum("acb,ab->c", forward, mixed)

        nodes = range(len(self.rows))
        thread_map(filter_target, nodes)
        thread_map(filter_source, nodes)
        self.variances = np.diagonal(self.curves[..., 0]).copy()
        thread_map(put_kernels_back, nodes)
