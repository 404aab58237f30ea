"""The network behind a user's own recording."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

from scipy import sparse

from hawkesbench.analysis.metrics import score
from hawkesbench.errors import InputError, explain
from hawkesbench.kernels.decay import estimate_decay
from hawkesbench.kernels.flaws import mend
from hawkesbench.machine import usable_memory
from hawkesbench.model.events import Events
from hawkesbench.model.hints import Hints
from hawkesbench.plugins.calling import checked_recover
from hawkesbench.plugins.estimate import Estimate
from hawkesbench.plugins.method import Method
from hawkesbench.plugins.registry import DEFAULT_METHOD, build, load_method
from hawkesbench.reading.layout import Layout
from hawkesbench.reading.recording import read_recording
from hawkesbench.reading.truth import Rows, read_known, read_truth
from hawkesbench.recovery.duplicates import find_duplicates, without_duplicates
from hawkesbench.recovery.findings import time_scales
from hawkesbench.recovery.progress import Stage
from hawkesbench.recovery.result import Recovery

_log = logging.getLogger("hawkesbench")


def recover(
    source: Any,
    method: str = DEFAULT_METHOD,
    options: dict[str, Any] | None = None,
    beta: float | None = None,
    k: int | None = None,
    theta_min: float | None = None,
    truth: str | Path | None = None,
    truth_rows: Rows | None = None,
    known: Any = None,
    acyclic: bool = False,
    **layout: Any,
) -> Recovery:
    """Find who triggers whom in a file, a folder, a DataFrame, tick's list of arrays, or `Events`.

    Args:
        options: The method's options.
        beta: The decay, in the inverse of the data's unit (seconds, for dates). It is estimated if None.
        truth: A file with the true graph, used only to score the result.
        known: A file or DataFrame of ``source``, ``target`` and ``edge``, which is 1 or 0.
        acyclic: The graph has no cycle, apart from self-loops.
        layout: ``time``, ``node``, ``sequence``, ``site``, ``links``, ``inputs`` and the other fields of `Layout`.
    """
    hints, reading = Hints(beta, k, theta_min, acyclic=acyclic), build(Layout, layout, "recover")
    solver = load_method(method, **(options or {}))
    if lacking := [name for name in solver.needs if name != "beta" and getattr(hints, name) is None]:
        raise InputError(f"{method} must be told " + " and ".join(f"--{name.replace('_', '-')}" for name in lacking))
    _log.info("Reading", extra=Stage.READ)
    recording = read_recording(source, reading)
    labels = recording.events.labels
    true_graph = read_truth(Path(truth), labels, truth_rows, reading.encoding) if truth else None
    if known is not None:
        edges, others = read_known(known, labels, reading.encoding, acyclic)
        hints = replace(hints, known=edges, forbidden=others)
    mended = mend(recording.events if beta else recording.events.without_x0())
    name = Path(method).stem
    _log.info(f"Fitting {len(mended.events):,} events of {len(labels):,} nodes with {name}", extra=Stage.FIT)
    estimate = _run(name, solver, mended.events, hints)
    decay = estimate.beta or beta or estimate_decay(mended.events)
    _log.info("Checking the edges", extra=Stage.CHECK)
    targets, sources = estimate.edges.nonzero()
    latencies, durations = time_scales(estimate, decay, (targets, sources))
    duplicates = find_duplicates(recording, mended, (latencies + durations)[targets != sources])
    estimate = without_duplicates(estimate, duplicates, hints.known)
    scores = _against(estimate, *true_graph) if true_graph else None
    return Recovery(recording, mended, name, estimate, decay, beta is not None, duplicates, scores)


def _run(name: str, method: Method, events: Events, hints: Hints) -> Estimate:
    need, have = method.memory(events.d, len(events)), usable_memory()
    if need > have:
        raise InputError(f"{name} would need about {need / 1e9:.3g} GB here, and {have / 1e9:.3g} GB are available")
    try:
        return checked_recover(method, events, hints)[0]
    except Exception as error:
        raise InputError(f"{name} gave no result: {explain(error)}") from error


def _against(estimate: Estimate, edges: sparse.csr_array, unscored: sparse.csr_array) -> dict[str, Any]:
    """The truth may have more nodes than the recording."""
    padded = [sparse.csr_array(matrix, copy=True) for matrix in (estimate.edges, estimate.scores)]
    for matrix in padded:
        matrix.resize(edges.shape)
    return score(Estimate(padded[0], scores=padded[1]), edges, unscored)
