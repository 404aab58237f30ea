"""Scoring one estimate against the truth. Graphs may have cycles and self-loops. `docs/store.md` defines each metric.

A pair is the number ``target * d + source``, so that time is linear in the stored entries, up to a sort.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from hawkesbench.analysis.records import Record
from hawkesbench.plugins.estimate import Estimate
from hawkesbench.plugins.scenario import Instance

CALIBRATION_BINS = 10
# More would only make the records larger.
_DIGITS = 6


class _Entries(NamedTuple):
    """The stored pairs of a matrix, in rising order, and their values."""

    pairs: np.ndarray
    values: np.ndarray

    @property
    def support(self) -> np.ndarray:
        return self.pairs[self.values != 0]

    def at(self, pairs: np.ndarray) -> np.ndarray:
        """The value at each of these pairs; 0 where none is stored."""
        values = np.zeros(len(pairs))
        stored = _among(pairs, self.pairs)
        values[stored] = self.values[self.pairs.searchsorted(pairs[stored])]
        return values


def score_trial(estimate: Estimate, instance: Instance, beta: float | None = None) -> Record:
    """The metrics of a trial record. ``beta`` is the decay that the method was told or lent."""
    if beta is None and instance.network is not None:
        beta = instance.network.beta
    return score(
        estimate,
        instance.edges,
        instance.unscored,
        instance.target,
        signs=instance.signs,
        ratios=instance.ratios,
        beta=beta,
    )


def score(
    estimate: Estimate,
    edges: Any,
    unscored: Any = None,
    target: int | None = None,
    *,
    signs: Any = None,
    ratios: Any = None,
    beta: float | None = None,
) -> Record:
    """The metrics against a truth given as in `Instance`. One that is not defined here is None."""
    d = estimate.edges.shape[0]
    left_out = np.empty(0, np.int64) if unscored is None else _entries(unscored).support

    def scored(matrix: Any) -> _Entries:
        pairs, values = _entries(matrix)
        keep = ~_among(pairs, left_out)
        return _Entries(pairs[keep], values[keep])

    truth = scored(edges).support
    found = scored(estimate.edges).support
    pair_count = d * d - len(left_out)
    record = _graph_metrics(truth, found, d, pair_count, target)
    record |= _ranking_metrics(scored(estimate.scores), truth, pair_count)
    record |= dict.fromkeys(("exact_signed", "sign_accuracy", "weight_correlation", "weight_error"))
    if signs is not None and estimate.signs is not None:
        record |= _sign_metrics(scored(estimate.signs), scored(signs), found[_among(found, truth)], record["exact"])
    if ratios is not None and estimate.weights is not None:
        record |= _weight_metrics(scored(estimate.weights), scored(ratios), truth, estimate.beta or beta)
    if sparse.issparse(candidates := estimate.diagnostics.get("candidates")):
        record["screened"] = bool(_among(truth, _entries(candidates).support).all())
    if estimate.graph_probability is not None:
        record["graph_probability"] = round(float(estimate.graph_probability), 4)
    if estimate.probabilities is not None:
        stated = scored(estimate.probabilities)
        record["calibration"] = calibration(stated.values, _among(stated.pairs, truth))
    return record


def calibration(chances: np.ndarray, outcomes: np.ndarray) -> list[list[float]]:
    """For each tenth of probability in use: its number, the count, the sum of probabilities, and the successes."""
    place = np.minimum((chances * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    counts = np.bincount(place).tolist()
    sums = np.bincount(place, chances).tolist()
    hits = np.bincount(place, outcomes).tolist()
    return [[tenth, count, round(sums[tenth], 2), int(hits[tenth])] for tenth, count in enumerate(counts) if count]


def _graph_metrics(truth: np.ndarray, found: np.ndarray, d: int, pair_count: int, target: int | None) -> Record:
    false = found[~_among(found, truth)]
    missed = truth[~_among(truth, found)]
    wrong_rows = set((np.append(false, missed) // d).tolist())
    hits = len(found) - len(false)
    turned_round = (false % d) * d + false // d
    record = {
        "exact": not wrong_rows,
        "rows_exact": 1 - len(wrong_rows) / d,
        "true_edges": len(truth),
        "false_edges": len(false),
        "missed_edges": len(missed),
        "shd": len(false) + len(missed),
        "reversed_edges": int(_among(turned_round, missed).sum()),
        "f1": 2 * hits / (len(found) + len(truth)) if wrong_rows else 1.0,
        "f1_all_edges": 2 * len(truth) / max(pair_count + len(truth), 1),
    }
    if target is not None:
        record["target_exact"] = target not in wrong_rows
    return record


def _ranking_metrics(scores: _Entries, truth: np.ndarray, pair_count: int) -> Record:
    """From the graphs that each cut of the scores would give. Pairs without a score tie for last place."""
    edge_count = len(truth)
    if edge_count == 0:
        return {"average_precision": None, "auroc": None, "best_f1": 1.0, "separable": True}
    order = np.argsort(-scores.values)
    last_of_tie = np.flatnonzero(np.diff(scores.values[order], append=-np.inf))
    is_edge = _among(scores.pairs, truth)[order]
    hits = np.append(np.cumsum(is_edge)[last_of_tie], edge_count)
    listed = np.append(last_of_tie + 1, pair_count)
    recall = np.append(0, hits) / edge_count
    auroc = None
    if pair_count > edge_count:
        false_rate = np.append(0, listed - hits) / (pair_count - edge_count)
        auroc = round(float(np.trapezoid(recall, false_rate)), _DIGITS)
    return {
        "average_precision": round(float((hits / listed) @ np.diff(recall)), _DIGITS),
        "auroc": auroc,
        "best_f1": float(np.max(2 * hits / (listed + edge_count))),
        "separable": bool(((hits == edge_count) & (listed == edge_count)).any()),
    }


def _sign_metrics(stated: _Entries, true: _Entries, hits: np.ndarray, exact: bool) -> Record:
    known = hits[true.at(hits) != 0]
    right = np.sign(stated.at(known)) == np.sign(true.at(known))
    return {
        "exact_signed": exact and bool(right.all()),
        "sign_accuracy": round(float(right.mean()), _DIGITS) if len(right) else None,
    }


def _weight_metrics(weights: _Entries, ratios: _Entries, truth: np.ndarray, beta: float | None) -> Record:
    record: Record = {"weight_correlation": _spearman(weights.at(truth), ratios.at(truth))}
    if beta is not None and ratios.values.any():
        either = np.union1d(weights.pairs, ratios.pairs)
        error = np.hypot.reduce(weights.at(either) / beta - ratios.at(either))
        record["weight_error"] = float(f"{abs(error) / np.linalg.norm(ratios.values):.{_DIGITS}g}")
    return record


def _spearman(estimated: np.ndarray, true: np.ndarray) -> float | None:
    """None if the true values have no order to find; 0 if the estimates give none."""
    # True weights that are equal but for rounding have no order.
    true = true.astype(np.float32)
    if len(true) < 2 or np.ptp(true) == 0:
        return None
    if np.ptp(estimated) == 0:
        return 0.0
    return round(float(np.corrcoef(_ranks(estimated), _ranks(true))[0, 1]), _DIGITS)


def _ranks(values: np.ndarray) -> np.ndarray:
    """Ties share their mean rank. `scipy.stats` has this too, but would add half a second to each worker's start."""
    _, place, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - (counts - 1) / 2)[place]


def _entries(matrix: Any) -> _Entries:
    rows = matrix.tocsr() if sparse.issparse(matrix) else sparse.csr_array(matrix)
    if not rows.has_canonical_format:
        rows = rows.copy()
        rows.sum_duplicates()
    d = rows.shape[0]
    return _Entries(np.repeat(np.arange(0, d * d, d), np.diff(rows.indptr)) + rows.indices, rows.data)


def _among(pairs: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    if not len(ordered):
        return np.zeros(len(pairs), bool)
    return ordered.take(ordered.searchsorted(pairs), mode="clip") == pairs
