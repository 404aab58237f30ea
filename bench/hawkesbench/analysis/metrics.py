"""Scoring one estimate against the truth. Graphs may have cycles and self-loops."""

from typing import Any

import numpy as np
from scipy import sparse

from hawkesbench.plugins.estimate import Estimate
from hawkesbench.plugins.scenario import Instance

CALIBRATION_BINS = 10


def score_trial(estimate: Estimate, instance: Instance) -> dict[str, Any]:
    """The metrics of a trial record."""
    return score(estimate, instance.edges, instance.unscored, instance.target)


def score(estimate: Estimate, edges: Any, unscored: Any = None, target: int | None = None) -> dict[str, Any]:
    """The metrics of a trial record, in time linear in the stored entries. `docs/sweeps.md` defines each."""
    d = estimate.edges.shape[0]
    left_out = np.empty(0, np.int64) if unscored is None else _support(unscored)

    def scored(matrix: Any) -> tuple[np.ndarray, np.ndarray]:
        pairs, values = _entries(matrix)
        keep = ~_among(pairs, left_out)
        return pairs[keep], values[keep]

    truth, found = _support(edges), scored(estimate.edges)[0]
    truth = truth[~_among(truth, left_out)]
    false, missed = found[~_among(found, truth)], truth[~_among(truth, found)]
    wrong_rows, hits, pairs = (
        set((np.append(false, missed) // d).tolist()),
        len(found) - len(false),
        d * d - len(left_out),
    )
    ranked, values = scored(estimate.scores)
    record = {
        "exact": not wrong_rows,
        "rows_exact": 1 - len(wrong_rows) / d,
        "true_edges": len(truth),
        "false_edges": len(false),
        "missed_edges": len(missed),
        "f1": 2 * hits / (len(found) + len(truth)) if wrong_rows else 1.0,
        "f1_all_edges": 2 * len(truth) / max(pairs + len(truth), 1),
        **_ranking(values, _among(ranked, truth), len(truth), pairs),
    }
    if target is not None:
        record["target_exact"] = target not in wrong_rows
    if sparse.issparse(candidates := estimate.diagnostics.get("candidates")):
        record["screened"] = bool(_among(truth, _support(candidates)).all())
    if estimate.graph_probability is not None:
        record["graph_probability"] = round(float(estimate.graph_probability), 4)
    if estimate.probabilities is not None:
        listed, chances = scored(estimate.probabilities)
        record["calibration"] = calibration(chances, _among(listed, truth))
    return record


def calibration(chances: np.ndarray, outcomes: np.ndarray) -> list[list[float]]:
    """For each tenth of probability in use: its number, the count, the sum of probabilities, and the successes."""
    place = np.minimum((chances * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    counts, sums, hits = (np.bincount(place, weights).tolist() for weights in (None, chances, outcomes))
    return [[tenth, count, round(sums[tenth], 2), int(hits[tenth])] for tenth, count in enumerate(counts) if count]


def _ranking(values: np.ndarray, is_edge: np.ndarray, edges: int, pairs: int) -> dict[str, Any]:
    """Pairs without a score tie for last place."""
    if edges == 0:
        return {"average_precision": None, "separable": True}
    order = np.argsort(-values)
    values, hits = values[order], np.cumsum(is_edge[order])
    ends = np.flatnonzero(np.append(values[1:] != values[:-1], True)[: len(values)])
    hits, listed = np.append(hits[ends], edges), np.append(ends + 1, pairs)
    precision = (hits / listed) @ (hits - np.append(0, hits[:-1])) / edges
    return {
        "average_precision": round(float(precision), 6),
        "separable": bool(((hits == edges) & (listed == edges)).any()),
    }


def _entries(matrix: Any) -> tuple[np.ndarray, np.ndarray]:
    """Stored entries as ``target * d + source``, and their values."""
    rows = matrix.tocsr() if sparse.issparse(matrix) else sparse.csr_array(matrix)
    d = rows.shape[0]
    return np.repeat(np.arange(0, d * d, d), rows.indptr[1:] - rows.indptr[:-1]) + rows.indices, rows.data


def _support(matrix: Any) -> np.ndarray:
    pairs, values = _entries(matrix)
    return np.sort(pairs[values != 0])


def _among(pairs: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    if not len(ordered):
        return np.zeros(len(pairs), bool)
    return ordered.take(ordered.searchsorted(pairs), mode="clip") == pairs
