"""Finding the branching matrix whose cumulants match the measured ones."""

from collections.abc import Callable

import numpy as np
import torch
from scipy import optimize

import hawkesbench as hb
from hawkesbench_methods.nphc.cumulants import Cumulants


def implied(G: torch.Tensor, L: torch.Tensor, C: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """The covariance and the sliced third cumulant of a Hawkes process with branching matrix ``G``."""
    R = torch.linalg.inv(torch.eye(len(G), dtype=G.dtype, device=G.device) - G)
    return (R * L) @ R.T, C @ R.square().T + 2 * R @ (R * (C - R * L)).T


def noise(measured: Cumulants, H: float, T: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The standard errors of ``C``, ``K`` and ``G``, for streams that are independent but as bursty as these."""
    variances = np.maximum(np.diag(measured.C), measured.L)
    of_C = np.sqrt(2 * H * np.outer(variances, variances) / T)
    of_K = of_C * np.sqrt(3 * H * variances + (variances / measured.L) ** 4)
    return of_C, of_K, of_C / variances


@hb.kernels.deterministic()
def match(
    measured: Cumulants, H: float, T: float, level: float, steps: int, device: torch.device, log: Callable[..., None]
) -> np.ndarray:
    """Minimise the squared misfit in standard errors, plus ``level`` times the l1 norm of G in its own.

    Without the penalty G is hardly identified: opposite errors in a pair and its reverse cancel to first order.
    """
    errors = noise(measured, H, T)
    L, C, K, of_C, of_K, of_G = (torch.tensor(array, device=device) for array in (*measured, *errors))
    d = len(L)

    def objective(parts: np.ndarray) -> tuple[float, np.ndarray]:
        """The positive and the negative part of G are apart, so that the penalty is linear."""
        sizes = torch.tensor((parts[: d * d] - parts[d * d :]).reshape(d, d), device=device, requires_grad=True)
        covariance, skewness = implied(sizes * of_G, L, C)
        # Each covariance stands twice in its matrix.
        loss = ((covariance - C) / of_C).square().sum() / 4 + ((skewness - K) / of_K).square().sum() / 2
        slope = torch.autograd.grad(loss, sizes)[0].cpu().numpy().ravel()
        return loss.item() + level * parts.sum(), np.append(slope, -slope) + level

    def progress(intermediate_result: optimize.OptimizeResult) -> None:
        log(loss=intermediate_result.fun)

    # A child is rarely worth a whole event. The bound keeps the first steps from crossing the pole of the inverse.
    bounds = optimize.Bounds(0, np.tile((np.sqrt(np.outer(measured.L, 1 / measured.L)) / errors[2]).ravel(), 2) * 0.95)
    options = {"maxiter": steps, "maxfun": 3 * steps, "gtol": 1e-3, "ftol": 1e-13, "maxcor": 20}
    parts = optimize.minimize(
        objective, np.zeros(2 * d * d), jac=True, method="L-BFGS-B", bounds=bounds, options=options, callback=progress
    ).x
    return (parts[: d * d] - parts[d * d :]).reshape(d, d) * errors[2]
