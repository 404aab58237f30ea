"""The estimator of "On Observation Time for Recovering Latent Hawkes Networks", equations (1) to (4)."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import PositiveFloat, PositiveInt
from scipy import sparse

import hawkesbench as hb

_MAX_CELLS = 1e13
_ROWS_AT_ONCE = 256


@dataclass(frozen=True)
class TwoStage(hb.Method):
    """The paper's estimator: screen by binned covariance, then threshold a local least-squares fit.

    A row whose Gram matrix is singular takes the least-norm solution, so a silent source gets 0.

    Attributes:
        h: The bin width.
        R: The level at which states are clipped.
        m: The number of candidates in a row; at most d are used.
        scaling: Where ``h`` and ``R`` come from if None: the observed rates, or the orders in Theorem 3.1,
            ``h = alpha^2 / beta`` and ``R = 2 / alpha`` with ``alpha = theta_min / beta``.
        device: "cpu", or "cuda" for the two passes over the bins.
    """

    needs: ClassVar = ("beta", "k", "theta_min")

    h: PositiveFloat | None = None
    R: PositiveFloat | None = None
    m: PositiveInt | None = None
    scaling: Literal["data", "paper"] = "data"
    device: str = "cpu"

    def recover(self, events: hb.Events, hints: hb.Hints) -> hb.Estimate:
        beta, theta_min, d = hints.need("beta"), hints.need("theta_min"), events.d
        h, R = self._resolution(events, beta, theta_min)
        if events.T / h * d > _MAX_CELLS:
            raise hb.Skip(f"{events.T / h:.2g} bins of {d} nodes are above the limit of {_MAX_CELLS:.0e} cells: raise h")
        bins = hb.kernels.Bins(events, beta, h, R, self.device)
        if bins.n == 0:
            raise hb.Skip(f"the window is shorter than one bin of h = {h:.3g}")
        sums, z_sums = bins.cross_sums()
        z_means = z_sums / bins.n
        m = min(self.m or _default_size(events, hints.need("k")), d)
        candidates, g = _screen(sums, z_means, bins.y_sums, m)
        del sums

        pairs = np.minimum(candidates[:, :, None], candidates[:, None]) * d
        pairs += np.maximum(candidates[:, :, None], candidates[:, None])
        distinct, place = np.unique(pairs, return_inverse=True)
        gram = bins.pair_sums(distinct // d, distinct % d, z_means)[place].reshape(d, m, m)  # (2), times n
        y = _least_squares(gram, g)  # (3)

        def matrix(values: np.ndarray) -> sparse.csr_array:
            return sparse.csr_array((values.ravel(), candidates.ravel(), m * np.arange(d + 1)), shape=(d, d), copy=True)

        kept = y >= theta_min * h / 2  # (4)
        return hb.Estimate(
            matrix(kept),
            scores=matrix(y / h),
            weights=matrix(kept * y / h),
            diagnostics={"candidates": matrix(np.ones((d, m), bool)), "coefficients": matrix(y), "h": h, "R": R, "m": m},
        )

    def _resolution(self, events: hb.Events, beta: float, theta_min: float) -> tuple[float, float]:
        if self.scaling == "paper":
            alpha = theta_min / beta
            return self.h or alpha**2 / beta, self.R or 2 / alpha
        # Binning shrinks a coefficient by about h (rate + beta / 2) while the threshold stays put.
        rate = events.counts.max() / events.T
        return self.h or 0.06 / (rate + beta / 2), self.R or 20 + 10 * rate / beta

    def prepare(self) -> None:
        hb.kernels.thread_count()

    def memory(self, d: int, events: float) -> float:
        return 4 * d * d + 13 * events + 40 * d * min(self.m or 16, d) ** 2

    def search_space(self, hints: hb.Hints) -> dict[str, list[Any]]:
        beta, k = hints.need("beta"), max(hints.need("k"), 1)
        return {
            "h": [width / beta for width in (0.01, 0.02, 0.04, 0.08, 0.16)],
            "R": [2.0, 4.0, 8.0, 32.0],
            "m": sorted({k, k + 1, k + 2, 2 * k, 3 * k, 4 * k, 6 * k}),
        }


def _default_size(events: hb.Events, k: int) -> int:
    return max(1, 2 * k)


def _screen(sums: np.ndarray, z_means: np.ndarray, y_sums: np.ndarray, m: int) -> tuple[np.ndarray, np.ndarray]:
    """The m sources with the largest score (1) in each row, and n times those scores."""
    candidates, scores = [], []
    for first in range(0, len(sums), _ROWS_AT_ONCE):
        rows = slice(first, first + _ROWS_AT_ONCE)
        F = sums[rows] - np.outer(y_sums[rows], z_means)
        candidates.append(np.sort(np.argpartition(-F, m - 1)[:, :m]))
        scores.append(np.take_along_axis(F, candidates[-1], axis=1))
    return np.vstack(candidates), np.vstack(scores)


def _least_squares(gram: np.ndarray, g: np.ndarray) -> np.ndarray:
    # At unit diagonal, one tolerance tells a singular matrix from sources of very different rates.
    spread = np.sqrt(np.einsum("ijj->ij", gram))
    scale = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 0)
    inverse = np.linalg.pinv(gram * scale[:, :, None] * scale[:, None], rcond=1e-5, hermitian=True)
    return scale * np.einsum("ijl,il->ij", inverse, scale * g)
