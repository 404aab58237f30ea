"""The additions, removals and swaps that lead from one parent set, judged by the likelihood's quadratic model."""

import numpy as np

from hawkesbench.kernels import LEAST_BACKGROUND, compiled, free_covariance, row_derivatives
from hawkesbench_methods.bayes.exact.sets import columns_of


@compiled(error_model="numpy")
def neighbours(
    features: np.ndarray, integrals: np.ndarray, members: np.ndarray, weights: np.ndarray
) -> list[tuple[float, int, int, np.ndarray]]:
    """Each neighbour as (optimistic gain, column removed or -1, column added or -1, starting weights)."""
    columns = len(members)
    _, gradient, information = row_derivatives(features, integrals, np.arange(columns), weights)
    covariance = free_covariance(information, _free(weights, features, integrals))[0]
    moves = [(0.0, 0, 0, weights)][:0]
    parents, tilt = columns_of(members)[1:], np.zeros(columns)
    for r in parents:
        shift = -weights[r] / covariance[r, r]
        moves.append((shift * weights[r] / 2, r, -1, _step(weights, shift, covariance[r], 0.0, tilt)))
    for j in range(1, columns):
        if members[j] or information[j, j] <= 0:
            continue
        for a in range(columns):
            tilt[a] = _dot(covariance[a], information[j])
        curvature = max(information[j, j] - _dot(tilt, information[j]), 1e-6 * information[j, j])
        tilt[j] = -1
        if gradient[j] > 0:
            step = gradient[j] / curvature
            # At weight 0 the curvature is at its greatest, so the quadratic model understates a gain.
            moves.append((gradient[j] * step + 1, -1, j, _step(weights, 0.0, covariance[j], step, tilt)))
        for r in parents:
            shift = -weights[r] / covariance[r, r]
            slope = gradient[j] - tilt[r] * shift
            if slope > 0:
                step = slope / (curvature + tilt[r] ** 2 / covariance[r, r])
                guess = _step(weights, shift + step * tilt[r] / covariance[r, r], covariance[r], step, tilt)
                moves.append((shift * weights[r] / 2 + 0.7 * slope * step, r, j, guess))
    return moves


@compiled()
def _dot(one: np.ndarray, other: np.ndarray) -> float:
    total = 0.0
    for a in range(len(one)):
        total += one[a] * other[a]
    return total


@compiled()
def _step(weights: np.ndarray, shift: float, removal: np.ndarray, step: float, tilt: np.ndarray) -> np.ndarray:
    """Move by ``shift * removal - step * tilt``, but keep every intensity well above 0."""
    moved = np.empty(len(weights))
    for a in range(len(weights)):
        moved[a] = max(weights[a] + (shift * removal[a] - step * tilt[a]), 0.3 * weights[a])
    return moved


@compiled()
def _free(weights: np.ndarray, features: np.ndarray, integrals: np.ndarray) -> np.ndarray:
    """Which weights are off their lower bound."""
    free = weights > 0
    free[0] = weights[0] > 2 * LEAST_BACKGROUND * features.shape[1] / integrals[0]
    return free
