"""The estimator of "On Observation Time for Recovering Latent Hawkes Networks", equations (1) to (4)."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import PositiveFloat, PositiveInt
from scipy import sparse

import hawkesbench as hb
from hawkesbench_methods.warm_up import warm_up

# Bins times nodes: a hundred times what the default bins of `weak` come to at d = 32,768.
_MAX_CELLS = 1e12


@dataclass(frozen=True)
class TwoStage(hb.Method):
    """The paper's estimator: screen by binned covariance, then threshold a local least-squares fit.

    A row whose Gram matrix is singular takes the least-norm solution, so a silent source gets 0. The result is
    always that of (1) to (4) at the ``h``, ``R`` and ``m`` in its diagnostics.

    Attributes:
        h: The bin width.
        R: The level at which states are clipped.
        m: The number of candidates in a row; at most d are used.
        scaling: Where ``h`` and ``R`` come from if None: the data, or the orders in Theorem 3.1,
            ``h = alpha^2 / beta`` and ``R = 2 / alpha`` with ``alpha = theta_min / beta``.
        device: "cpu", or "cuda" for the two passes over the bins.
    """

    version: ClassVar = 2
    needs: ClassVar = ("beta", "k", "theta_min")

    h: PositiveFloat | None = None
    R: PositiveFloat | None = None
    m: PositiveInt | None = None
    scaling: Literal["data", "paper"] = "data"
    device: str = "cpu"

    def recover(self, events: hb.Events, hints: hb.Hints) -> hb.Estimate:
        beta, theta_min = hints.need("beta"), hints.need("theta_min")
        # Binning shrinks a coefficient by about h (rate + beta / 2), while the threshold stays put.
        # This h loses under 5% of it; narrower bins cost more time and gained little.
        load = events.counts.max() / events.T / beta
        h, R = min(0.05 / (beta * (load + 1)), events.T / events.sequences), 50 + 50 * load
        if self.scaling == "paper":
            h, R = theta_min**2 / beta**3, 2 * beta / theta_min
        k = max(hints.need("k"), 1)
        most = self.m or 3 * k + 2
        fit = _Fit(events, beta, self.h or h, self.R or R, most, self.device)
        return fit.estimate(self.m or fit.size_needed(k, theta_min), theta_min)

    def prepare(self) -> None:
        warm_up(self)

    def memory(self, d: int, events: float) -> float:
        # Bytes: for binning each event; for a node's share of the threads' tiles; and for each row's Gram matrix.
        return 13 * events + 4e3 * d * hb.kernels.thread_count() + 60 * d * min(self.m or 16, d) ** 2

    def search_space(self, hints: hb.Hints) -> dict[str, list[Any]]:
        beta, k = hints.need("beta"), max(hints.need("k"), 1)
        return {
            "m": sorted({k, k + 1, k + 2, 2 * k, 3 * k, 6 * k}),
            "R": [0.3, 0.6, 1.0, 2.0, 3.0, 10.0],
            "h": [width / beta for width in (0.01, 0.02, 0.04, 0.08, 0.16)],
        }


class _Fit:
    """The sums (1) and (2) for each row's ``most`` best candidates, best first, so that any m up to that is cheap."""

    def __init__(self, events: hb.Events, beta: float, h: float, R: float, most: int, device: str) -> None:
        d = events.d
        self.d, self.h, self.R = d, h, R
        if events.T / h * d > _MAX_CELLS:
            raise hb.Skip(f"{events.T / h:.2g} bins of {d} nodes are above the limit of {_MAX_CELLS:.0e} cells")
        bins = hb.kernels.Bins(events, beta, h, R, device)
        if bins.n == 0:
            raise hb.Skip(f"the window is shorter than one bin of h = {h:.3g}")
        self.y_means = bins.y_sums / bins.n
        self.candidates, self.g, z_means = bins.screen(min(most, d))
        self.coincidences = bins.y_sums[:, None] * z_means[self.candidates]
        left, right = self.candidates[:, :, None], self.candidates[:, None]
        pairs = np.minimum(left, right) * d + np.maximum(left, right)
        distinct, place = np.unique(pairs, return_inverse=True)
        self.gram = bins.pair_sums(distinct // d, distinct % d, z_means)[place].reshape(pairs.shape)

    def solve(self, m: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        """The coefficients (3) on the first m candidates, and their standard errors."""
        gram = self.gram[:, :m, :m]
        # At unit diagonal, one tolerance tells a singular matrix from sources of very different rates.
        spread = np.sqrt(np.einsum("ijj->ij", gram))
        scale = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 1e-5)
        scales = scale[:, :, None] * scale[:, None]
        inverse = np.linalg.pinv(gram * scales, rcond=1e-5, hermitian=True) * scales
        variances = self.y_means[:, None] * np.abs(np.einsum("ijj->ij", inverse))
        return np.einsum("ijl,il->ij", inverse, self.g[:, :m]), np.sqrt(variances) + 1e-300

    def size_needed(self, k: int, theta_min: float) -> int:
        """The least m, from k up, that keeps every clear parent. Each further candidate risks a false edge."""
        y, errors = self.solve()
        z = np.maximum(y / errors, 0)
        # Few chance coincidences make a coefficient skewed, and its z-score too large.
        nats = z**2 / 2 / (1 + z / (3 * np.sqrt(self.coincidences + 1e-9)))
        clear = (y >= theta_min * self.h / 2) & (nats > 2 * np.log(self.d)) & hb.kernels.top_k(z, k)
        return int(max(k, 1 + clear.nonzero()[1].max(initial=0)))

    def estimate(self, m: int, theta_min: float) -> hb.Estimate:
        d, h, y = self.d, self.h, self.solve(m)[0]
        m, kept = y.shape[1], y >= theta_min * h / 2  # (4)

        def matrix(values: np.ndarray) -> sparse.csr_array:
            return sparse.csr_array(
                (values.ravel(), self.candidates[:, :m].ravel(), m * np.arange(d + 1)), (d, d), copy=True
            )

        diagnostics = {
            "candidates": matrix(np.ones((d, m), bool)),
            "coefficients": matrix(y),
            "h": h,
            "R": self.R,
            "m": m,
        }
        return hb.Estimate(matrix(kept), scores=matrix(y / h), weights=matrix(kept * y / h), diagnostics=diagnostics)
