"""Choosing the sources whose likelihood is worth computing."""

import numpy as np

from hawkesbench.kernels import compiled


@compiled(error_model="numpy")
def screen(
    score: np.ndarray,
    noise: float,
    covariance: np.ndarray,
    overlaps: np.ndarray,
    parents: np.ndarray,
    spare: int,
    bar: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, int, float]:
    """Forward selection on the likelihood's score, standardised and conditional on the sources chosen so far.

    Args:
        score: (d,) the gradient in each source's weight, at the fit with ``parents``.
        noise: The time average of one over the intensity: the score's covariance is this times ``covariance``.
        overlaps: (d,) how many chance coincidences each source has with the target. Few make a score skewed.
        spare: How many runners-up to add.
        bar: The squared z-score at which a source is selected.

    Returns:
        New candidates; which of them were selected, as opposed to runners-up; their squared z-scores; and the source
        that looks most like inhibition, with its signed squared z-score.
    """
    d = len(score)
    residual, variance, floor = score.copy(), np.empty(d), np.empty(d)
    for j in range(d):
        variance[j] = covariance[j, j]
        floor[j] = 1e-4 * variance[j]
    basis = [np.empty(0)][:0]
    for j in parents:
        _condition(j, residual, variance, covariance, basis, floor, np.bool_(False))
    listed, selected, strength = np.zeros(d, np.bool_), np.zeros(d, np.bool_), np.zeros(d)
    merit = np.empty(d)
    while True:
        best = 0
        for j in range(d):
            merit[j] = -np.inf
            if variance[j] > floor[j] > 0:
                z = residual[j] / np.sqrt(noise * variance[j])
                merit[j] = z * abs(z) / (1 + max(z, 0.0) / (3 * np.sqrt(overlaps[j])))
            if merit[j] > merit[best]:
                best = j
        top = merit[best]
        if not top > bar:
            break
        listed[best], selected[best], strength[best], merit[best] = True, True, top, -np.inf
        rival = np.argmax(merit)
        if merit[rival] > 0.8 * top - 6:  # It may be the same evidence, and the true parent.
            listed[rival], strength[rival] = True, merit[rival]
        _condition(np.int64(best), residual, variance, covariance, basis, floor, np.bool_(True))
    lowest = 0
    for j in range(d):
        if merit[j] > -np.inf and (merit[j] < merit[lowest] or merit[lowest] == -np.inf):
            lowest = j
    depth = merit[lowest] if merit[lowest] > -np.inf else 0.0
    for _ in range(spare):
        best = int(np.argmax(merit))
        if merit[best] == -np.inf:
            break
        listed[best], strength[best], merit[best] = True, merit[best], -np.inf
    candidates = np.flatnonzero(listed)
    return candidates, selected[candidates], strength[candidates], lowest, depth


@compiled(error_model="numpy")
def _condition(
    j: np.integer,
    residual: np.ndarray,
    variance: np.ndarray,
    covariance: np.ndarray,
    basis: list[np.ndarray],
    floor: np.ndarray,
    explains: np.bool_,
) -> None:
    """One step of Cholesky: take source j out of every variance and, if it is new, out of the residual."""
    if not variance[j] > floor[j]:
        return
    column = covariance[j].astype(np.float64)
    for earlier in basis:
        for other in range(len(column)):
            column[other] -= earlier[j] * earlier[other]
    root = np.sqrt(variance[j])
    explained = residual[j] / root if explains else 0.0
    for other in range(len(column)):
        column[other] /= root
        residual[other] -= explained * column[other]
        variance[other] -= column[other] ** 2
    variance[j] = 0
    basis.append(column)
