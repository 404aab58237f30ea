"""Noise levels and hints, as several methods use them in their own rules."""

import numpy as np

import hawkesbench as hb


def clear_z(d: int) -> float:
    """The z-score that none of d^2 pairs without an edge reaches, in all but a few recordings in a hundred."""
    return float(np.sqrt(4 * np.log(d) + 5))


def weight_errors(events: hb.Events, beta: float) -> np.ndarray:
    """(d, d) the standard error of a weight ``theta`` where there is no edge; infinite for a silent node."""
    spread = hb.kernels.States(events, beta).spread
    information = np.outer(events.T / np.maximum(events.counts, 1) * (events.counts > 0), spread)
    with np.errstate(divide="ignore"):
        return information**-0.5


def poisson_z(excess: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """The signed root of the deviance of a count that is ``excess`` above what was expected.

    Unlike ``excess / sqrt(expected)``, it does not take a few chance coincidences for strong evidence.
    """
    ratio = np.maximum(excess / expected, -1 + 1e-9)
    return np.sign(excess) * np.sqrt(2 * expected * np.maximum((1 + ratio) * np.log1p(ratio) - ratio, 0))


def excess_spread(z: np.ndarray, counts: np.ndarray, expected: float = 0.6745) -> float:
    """How many times wider than ``expected`` the median size of the z-scores is; at least 1.

    Most pairs are not edges, so they show noise that a formula misses. Among a few nodes, no pair is typical.
    """
    active = np.flatnonzero(counts)
    return max(float(np.median(np.abs(z[np.ix_(active, active)]))) / expected, 1.0) if len(active) > 4 else 1.0


def within_hints(edges: np.ndarray, scores: np.ndarray, weights: np.ndarray, hints: hb.Hints) -> np.ndarray:
    """The edges that weigh at least half of ``theta_min``, and of those the best ``k`` in each row, where told."""
    if hints.theta_min is not None:
        edges = edges & (np.abs(weights) >= hints.theta_min / 2)
    if hints.k is not None:
        edges = edges & hb.kernels.top_k(np.where(edges, scores, -np.inf), hints.k)
    return edges


def graph_by_z(z: np.ndarray, weights: np.ndarray, hints: hb.Hints, strength: float) -> np.ndarray:
    """The pairs whose z-score is clear, `within_hints`.

    With ``theta_min`` the weight itself keeps out most false edges, so a pair only has to stand out in its row.
    """
    d = len(z)
    bar = clear_z(d) if hints.theta_min is None else np.sqrt(2 * np.log(d) + 2)
    return within_hints(z > strength * bar, z, weights, hints)


def no_edges(d: int) -> hb.Estimate:
    """The answer where there are too few events to fit."""
    return hb.Estimate(np.zeros((d, d)), weights=np.zeros((d, d)))
