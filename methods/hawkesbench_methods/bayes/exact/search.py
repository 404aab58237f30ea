"""A best-first search over one row's parent sets, each fitted by its exact likelihood."""

from typing import NamedTuple

import numpy as np

from hawkesbench.kernels import compiled, fit_nonnegative, free_covariance
from hawkesbench_methods.bayes.exact.moves import neighbours
from hawkesbench_methods.bayes.exact.sets import column_keys, columns_of, parent_count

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
    columns = len(features)
    keep_within = penalty + 3
    sets, weights, informations = [start][:0], [np.empty(0)][:0], [np.empty((0, 0))][:0]
    scores, explored, seen = [0.0][:0], [True][:0], {np.int64(0)}
    seen.clear()
    keys = column_keys(columns)

    def visit(members: np.ndarray, guess: np.ndarray) -> None:
        while True:
            chosen = columns_of(members)
            key, first_weights = np.int64(0), np.empty(len(chosen))
            for place, column in enumerate(chosen):
                key ^= keys[column]
                first_weights[place] = guess[column]
            if key in seen:
                return
            seen.add(key)
            fitted, value, information = fit_nonnegative(features, integrals, chosen, first_weights)
            guess, members = np.zeros(columns), members.copy()
            for place, column in enumerate(chosen):
                guess[column] = fitted[place]
                members[column] = column == 0 or fitted[place] > 0
            excess = len(chosen) - 1 - largest
            if parent_count(members) < len(chosen) - 1:
                continue  # A parent of weight 0 is none: this is the smaller set.
            sets.append(members)
            weights.append(guess)
            informations.append(information)
            scores.append(value - penalty * (len(chosen) - 1) - 1e9 * max(excess, 0))
            explored.append(False)
            return

    waiting = [(start, _first_guess(start, integrals, features.shape[1]))]
    budget = _EXPLORE_SETS
    while True:
        for members, guess in waiting:
            visit(members, guess)
        waiting.clear()
        best, base = max(scores), _highest(scores, explored)
        if base < 0 or scores[base] < best - _EXPLORE_WITHIN or (scores[base] < best and budget == 0):
            break
        leading = scores[base] == best
        budget -= 0 if leading else 1
        explored[base] = True
        size = parent_count(sets[base])
        for gain, removed, added, guess in neighbours(features, integrals, sets[base], weights[base]):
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
                waiting.append((members, guess))

    ranked = _ranked(scores, best - keep_within)
    shape = (len(ranked), columns)
    kept, peaks, errors, shapes = np.zeros(shape, np.bool_), np.zeros(shape), np.zeros(shape), np.zeros(shape)
    evidence, likelihood = np.empty(len(ranked)), np.empty(len(ranked))
    for place, s in enumerate(ranked):
        for column in range(columns):
            kept[place, column], peaks[place, column] = sets[s][column], weights[s][column]
        likelihood[place] = scores[s] + penalty * parent_count(sets[s])
        volume = _summarise(features, sets[s], weights[s], informations[s], errors[place], shapes[place])
        evidence[place] = likelihood[place] + volume
    return kept, peaks, errors, shapes, evidence, likelihood


@compiled(error_model="numpy")
def _first_guess(members: np.ndarray, integrals: np.ndarray, events: int) -> np.ndarray:
    """Weights that give the background most of the events, and each parent an equal part of the rest."""
    guess, parents = np.zeros(len(members)), parent_count(members)
    for column in columns_of(members):
        share = 0.4 / parents if column > 0 else 0.6 if parents else 1.0
        guess[column] = events / max(integrals[column], 1e-300) * share
    return guess


@compiled()
def _highest(scores: list[float], taken: list[bool]) -> int:
    """The place of the highest score that is not taken, or -1."""
    best = -1
    for s in range(len(scores)):
        if not taken[s] and (best < 0 or scores[s] > scores[best]):
            best = s
    return best


@compiled()
def _ranked(scores: list[float], least: float) -> np.ndarray:
    """The places of the scores above ``least``, highest first, by insertion."""
    ranked, count = np.empty(len(scores), np.int64), 0
    for s, score in enumerate(scores):
        if score > least:
            place = count
            while place > 0 and scores[ranked[place - 1]] < score:
                ranked[place] = ranked[place - 1]
                place -= 1
            ranked[place] = s
            count += 1
    return ranked[:count]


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
    chosen = columns_of(members)
    free = np.empty(len(chosen), np.bool_)
    for a, column in enumerate(chosen):
        free[a] = weights[column] > 0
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
