"""The page on which a user can judge each edge."""

import logging
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from hawkesbench.kernels.threads import thread_map
from hawkesbench.recovery.activity import activity
from hawkesbench.recovery.evidence import Evidence, weigh
from hawkesbench.recovery.findings import Findings, Pairs, time_scales, values_at
from hawkesbench.recovery.outputs import MARK
from hawkesbench.recovery.placing import place_nodes
from hawkesbench.recovery.progress import Stage
from hawkesbench.reporting.pages import write_page

# These keep the page quick to open. The file of edges has them all.
_EDGES_LISTED = 3000
_EDGES_WEIGHED = 1500
_MISSES = 25
# The model is evaluated around this many events in all, which are shared among the pairs.
_SAMPLE_IN_ALL = 50_000


def write_recovery_page(findings: Findings, sentences: dict[str, list[str]], path: Path) -> None:
    """``sentences`` are those of the summary, by section."""
    logging.getLogger("hawkesbench").info("Drawing the page", extra=Stage.PAGE)
    targets, sources = findings.ranked
    edges = _describe(findings, (targets[:_EDGES_LISTED], sources[:_EDGES_LISTED]))
    misses = _misses(findings)
    weighed = [*edges[:_EDGES_WEIGHED], *misses]
    sample = int(np.clip(_SAMPLE_IN_ALL / max(len(weighed), 1), 300, 4000))
    # This comes first, since it builds what the threads then share.
    fit = _goodness_of_fit(findings)
    evidence = thread_map(lambda pair: weigh(findings, pair["target"], pair["source"], sample), weighed)
    for pair, own in zip(weighed, evidence, strict=True):
        pair["evidence"] = _drawn(findings, own)
    lag_name, lag_scale = findings.recording.clock.unit_for(1 / findings.beta)
    data = {
        "lagUnit": {"name": lag_name if findings.recording.clock.unit else "", "scale": lag_scale},
        "names": findings.names,
        "counts": findings.events.counts,
        "places": place_nodes(findings.estimate.edges, findings.events.labels).round(4),
        "edges": edges,
        "misses": misses,
        "activity": activity(findings),
        "fit": fit,
    }
    own_model = findings.estimate.model is not None
    totals = {"total": len(targets), "listed": len(edges), "weighed": _EDGES_WEIGHED}
    write_page(
        path, "recovery.html", data, mark=MARK, method=findings.method, own_model=own_model, **totals, **sentences
    )


def _describe(findings: Findings, pairs: Pairs, why: str = "") -> list[dict[str, Any]]:
    estimate = findings.estimate
    columns = {
        "target": pairs[0],
        "source": pairs[1],
        "ratio": values_at(findings.weights, pairs) / findings.beta,
        "error": values_at(estimate.errors, pairs) / findings.beta,
        "probability": values_at(estimate.probabilities, pairs),
        "score": values_at(estimate.scores, pairs),
        "latency": values_at(estimate.latencies, pairs, 0.0),
        "duration": time_scales(estimate, findings.beta, pairs)[1],
    }
    rows = [
        dict(zip(columns, row, strict=True)) for row in zip(*(own.tolist() for own in columns.values()), strict=True)
    ]
    spoken = findings.recording.clock.duration
    return [{**row, "why": why, "lasts": spoken(row["duration"])} for row in rows]


def _misses(findings: Findings) -> list[dict[str, Any]]:
    """The pairs that came nearest to being edges, and those that were set aside for a reason."""
    estimate = findings.estimate
    # Each pair of duplicates is shown in the direction that the method preferred.
    directed = [max(own.nodes, own.nodes[::-1], key=lambda pair: estimate.scores[pair]) for own in findings.duplicates]
    copies = np.array(directed, int).reshape(-1, 2)
    duplicates = sparse.csr_array((np.ones(len(copies), bool), tuple(copies.T)), estimate.edges.shape)
    kinds = {"likely duplicate": duplicates, "cannot be told from shared input": estimate.ambiguous}
    kinds["too little evidence"] = estimate.scores.sign() != 0
    misses, taken = [], estimate.edges
    for why, matrix in kinds.items():
        if matrix is not None:
            targets, sources = findings.by_score(matrix.astype(bool) > taken)
            misses += _describe(findings, (targets[:_MISSES], sources[:_MISSES]), why)
            taken = taken + matrix.astype(bool) + (duplicates.T if matrix is duplicates else taken)
    return misses


def _drawn(findings: Findings, evidence: Evidence) -> dict[str, Any]:
    """Lags and rates in a unit that suits them."""
    name, scale = findings.recording.clock.unit_for(evidence.lags[-1])
    series = {
        "lags": evidence.lags * scale,
        "counts": evidence.counts,
        "exposure": evidence.exposure * scale,
        "without": evidence.without / scale,
        "fitted": evidence.fitted / scale,
        "kernel": evidence.kernel / scale,
        "z": evidence.z,
    }
    return {"unit": name, "halves": evidence.halves, **{key: _short(values) for key, values in series.items()}}


def _short(values: np.ndarray) -> list[Any]:
    """Five digits, which halves the size of the page."""
    return [_short(row) for row in values] if values.ndim > 1 else [float(f"{value:.5g}") for value in values.tolist()]


def _goodness_of_fit(findings: Findings) -> dict[str, Any]:
    levels = np.linspace(0.005, 0.995, 100)
    curves = [
        {"node": node, "events": len(own), "quantiles": np.quantile(own, levels).round(4)}
        for node, own in findings.rescaled.items()
    ]
    pooled = np.concatenate([np.empty(0), *findings.rescaled.values()])
    together = np.quantile(pooled, levels).round(4) if len(pooled) else []
    return {"levels": levels.round(4), "nodes": curves, "pooled": together, "events": len(pooled)}
