"""A best-first search over one row's parent sets, each fitted by its exact likelihood."""

from typing import NamedTuple

import numpy as np

from hawkesbench.kernels import LEAST_BACKGROUND, compiled, fit_nonnegative, free_covariance, row_derivatives

# Neighbours are explored of sets within this many nats of the best, and of this many such sets at most.
_EXPLORE_WITHIN = 4.0
_EXPLORE_SETS = 6


class Subsets(NamedTuple):
    """The plausible parent sets of a row, best first. Arrays are (sets,) or (sets, columns).

    ``evidence`` is the log of the likelihood integrated over the weights under a flat prior. The likelihood
    of one weight is summarised by its peak, its standard error, and the shape of a gamma curve with its skew.
    """

    members: np.ndarray
    weights: np.ndarray
    errors: np.ndarray
    shapes: np.ndarray
    evidence: np.ndarray
    likelihood: np.ndarray


@compiled(error_model="numpy")
def search(
    features: np.ndarray, integrals: np.ndarray, start: np.ndarray, penalty: float, largest: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Climb by additions, removals and swaps from the set ``start``; returns the fields of `Subsets`.

    The first column is the background, and is in every set. ``penalty``, in nats for each
    parent, only steers the search; it keeps all sets that a learned prior might later prefer.
    """
    columns, n = features.shape
    keep_within = penalty + 3
    sets, weights, informations = [start[:0]][:0], [np.empty(0)][:0], [np.empty((0, 0))][:0]
    scores, explored, seen = [0.0][:0], [True][:0], {np.int64(0)}
    seen.clear()
    keys = _keys(columns)

    def visit(members: np.ndarray, guess: np.ndarray) -> None:
        while True:
            chosen = np.flatnonzero(members)
            key = np.int64(0)
            for column in chosen:
                key ^= keys[column]
            if key in seen:
                return
            seen.add(key)
            fitted, value, information = fit_nonnegative(features, integrals, chosen, guess[chosen])
            guess, members = np.zeros(columns), members.copy()
            for place, column in enumerate(chosen):
                guess[column] = fitted[place]
                members[column] = column == 0 or fitted[place] > 0
            excess = len(chosen) - 1 - largest
            if members.sum() < len(chosen):
                continue  # A parent of weight 0 is none: this is the smaller set.
            sets.append(members)
            weights.append(guess)
            informations.append(information)
            scores.append(value - penalty * (len(chosen) - 1) - 1e9 * max(excess, 0))
            explored.append(False)
            return

    guess = np.zeros(columns)
    for column in np.flatnonzero(start):
        guess[column] = n / max(integrals[column], 1e-300) * (0.6 if column == 0 else 0.4 / (start.sum() - 1))
    visit(start, guess if start.sum() > 1 else guess / 0.6)
    budget = _EXPLORE_SETS
    while True:
        best, base = max(scores), -1
        for s in range(len(sets)):
            if not explored[s] and (base < 0 or scores[s] > scores[base]):
                base = s
        if base < 0 or scores[base] < best - _EXPLORE_WITHIN or (scores[base] < best and budget == 0):
            break
        leading = scores[base] == best
        budget -= 0 if leading else 1
        explored[base] = True
        size = sets[base].sum() - 1
        moves = _moves(features, integrals, sets[base], weights[base])
        for gain, removed, added, guess in moves:
            grown = int(added >= 0) - int(removed >= 0)
            hope = scores[base] + gain - penalty * grown
            if size > largest:
                worth = grown < 0
            else:
                worth = size + grown <= largest and hope > best - (keep_within if leading else penalty)
            if worth:
                members = sets[base].copy()
                if removed >= 0:
                    members[removed] = False
                if added >= 0:
                    members[added] = True
                visit(members, guess)

    ranked = np.argsort(-np.array(scores))
    ranked = ranked[: (np.array(scores) > max(scores) - keep_within).sum()]
    shape = (len(ranked), columns)
    members, peaks, errors, shapes = np.zeros(shape, np.bool_), np.zeros(shape), np.zeros(shape), np.zeros(shape)
    evidence, likelihood = np.empty(len(ranked)), np.empty(len(ranked))
    for place, s in enumerate(ranked):
        members[place], peaks[place] = sets[s], weights[s]
        likelihood[place] = scores[s] + penalty * (sets[s].sum() - 1)
        volume = _summarise(features, sets[s], weights[s], informations[s], errors[place], shapes[place])
        evidence[place] = likelihood[place] + volume
    return members, peaks, errors, shapes, evidence, likelihood


@compiled()
def _keys(columns: int) -> np.ndarray:
    """Well-mixed numbers whose exclusive or names a set."""
    keys = np.arange(1, columns + 1) * -7046029254386353131
    keys = (keys ^ (keys >> 30)) * -4658895280553007687
    return (keys ^ (keys >> 27)) * -7723592293110705685


@compiled(error_model="numpy")
def _moves(
    features: np.ndarray, integrals: np.ndarray, members: np.ndarray, weights: np.ndarray
) -> list[tuple[float, int, int, np.ndarray]]:
    """Each neighbour as (optimistic gain, column removed or -1, column added or -1, starting weights)."""
    columns = len(members)
    _, gradient, information = row_derivatives(features, integrals, np.arange(columns), weights)
    covariance = free_covariance(information, _free(weights, features, integrals))[0]
    moves = [(0.0, 0, 0, weights)][:0]
    parents = np.flatnonzero(members)[1:]
    for r in parents:
        shift = -weights[r] / covariance[r, r]
        moves.append((shift * weights[r] / 2, r, -1, _step(weights, shift * covariance[r])))
    for j in range(1, columns):
        if members[j] or information[j, j] <= 0:
            continue
        tilt = (covariance * information[j]).sum(axis=1)
        curvature = max(information[j, j] - (tilt * information[j]).sum(), 1e-6 * information[j, j])
        tilt[j] = -1
        if gradient[j] > 0:
            step = gradient[j] / curvature
            # At weight 0 the curvature is at its greatest, so the quadratic model understates a gain.
            moves.append((gradient[j] * step + 1, -1, j, _step(weights, -step * tilt)))
        for r in parents:
            shift = -weights[r] / covariance[r, r]
            slope = gradient[j] - tilt[r] * shift
            if slope > 0:
                step = slope / (curvature + tilt[r] ** 2 / covariance[r, r])
                change = (shift + step * tilt[r] / covariance[r, r]) * covariance[r] - step * tilt
                moves.append((shift * weights[r] / 2 + 0.7 * slope * step, r, j, _step(weights, change)))
    return moves


@compiled()
def _step(weights: np.ndarray, change: np.ndarray) -> np.ndarray:
    """A step that keeps every intensity well above 0."""
    return np.maximum(weights + change, 0.3 * weights)


@compiled()
def _free(weights: np.ndarray, features: np.ndarray, integrals: np.ndarray) -> np.ndarray:
    """Which weights are off their lower bound."""
    free = weights > 0
    free[0] = weights[0] > 2 * LEAST_BACKGROUND * features.shape[1] / integrals[0]
    return free


@compiled(fastmath=True, error_model="numpy")
def _summarise(
    features: np.ndarray,
    members: np.ndarray,
    weights: np.ndarray,
    information: np.ndarray,
    errors: np.ndarray,
    shapes: np.ndarray,
) -> float:
    """Fill in each parent's error and shape, with the other weights profiled out; return Laplace's log volume."""
    chosen = np.flatnonzero(members)
    free = weights[chosen] > 0
    free[0] = weights[0] ** 2 * information[0, 0] > 1e-6
    covariance, pivots = free_covariance(information, free)
    # A rough skew is enough, so a long train gives it from an evenly spread share of its events.
    n, block = features.shape[1], 512
    stride = block * max(1, n // 4096)
    inverse, direction, used = np.empty(block, np.float32), np.empty(block, np.float32), 0
    scale = weights.max()
    for start in range(0, n, stride):
        size = min(block, n - start)
        used += size
        inverse[:] = 1e-20
        for column in chosen:
            values, weight = features[column, start : start + size], np.float32(weights[column] / scale)
            for e in range(size):
                inverse[e] += weight * values[e]
        for e in range(size):
            inverse[e] = np.float32(1) / inverse[e]
        for a in range(1, len(chosen)):
            direction[:] = 0
            for b, column in enumerate(chosen):
                values = features[column, start : start + size]
                weight = np.float32(covariance[a, b] / np.sqrt(covariance[a, a]) / scale)
                for e in range(size):
                    direction[e] += weight * values[e]
            cubes = np.float32(0)
            for e in range(size):
                ratio = direction[e] * inverse[e]
                cubes += ratio * ratio * ratio
            shapes[chosen[a]] += cubes
    volume = 0.0
    for a in range(1, len(chosen)):
        errors[chosen[a]] = np.sqrt(covariance[a, a])
        shapes[chosen[a]] = min(max(shapes[chosen[a]] * n / used, 1e-3), 1.0) ** -2
        volume += np.log(2 * np.pi / pivots[a]) / 2
    return volume
