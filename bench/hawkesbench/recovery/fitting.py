"""The network behind a user's own recording."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

from scipy import sparse

from hawkesbench.analysis.metrics import score
from hawkesbench.errors import InputError, explain
from hawkesbench.model.events import Events
from hawkesbench.model.hints import Hints
from hawkesbench.plugins.calling import checked_recover
from hawkesbench.plugins.estimate import Estimate
from hawkesbench.plugins.method import Method
from hawkesbench.plugins.registry import build, find, load_method
from hawkesbench.reading.recording import Layout, read_recording
from hawkesbench.reading.truth import Rows, read_truth
from hawkesbench.recovery.findings import Findings
from hawkesbench.recovery.verdict import sentences
from hawkesbench.running.protocol import Protocol

_log = logging.getLogger("hawkesbench")


class Recovery(Findings):
    """What `recover` found."""

    @property
    def summary(self) -> list[str]:
        """Plain sentences: what was read, what was found, and whether the recording was long enough."""
        return sentences(self)


def recover(
    source: Any,
    method: str = "bayes",
    options: dict[str, Any] | None = None,
    beta: float | None = None,
    k: int | None = None,
    theta_min: float | None = None,
    truth: str | Path | None = None,
    truth_rows: Rows | None = None,
    **layout: Any,
) -> Recovery:
    """Find who triggers whom in a file, a folder, a DataFrame, tick's list of arrays, or `Events`.

    Args:
        options: The method's options.
        beta: The decay, in the inverse of the data's unit (seconds, for dates). It is estimated if None.
        truth: A file with the true graph, used only to score the result.
        layout: ``time``, ``node``, ``sequence``, ``start``, ``end`` and the other fields of `Layout`.
    """
    hints, solver, reading = Hints(beta, k, theta_min), _load(method, options), build(Layout, layout, "recover")
    if lacking := [name for name in solver.needs if name != "beta" and getattr(hints, name) is None]:
        raise InputError(f"{method} must be told " + " and ".join(f"--{name.replace('_', '-')}" for name in lacking))
    recording = read_recording(source, reading)
    events = recording.events if beta else recording.events.without_x0()
    known = read_truth(Path(truth), events.labels, truth_rows, reading.encoding) if truth else None
    _log.info("Read %d events of %d nodes", len(events), events.d)
    if beta is None and "beta" in solver.needs:
        hints = replace(hints, beta=_estimate_decay(events))
    estimate = _run(method, solver, events, hints)
    decay = estimate.beta or hints.beta or _estimate_decay(events)
    scores = None
    if known:
        padded = [sparse.csr_array(matrix, copy=True) for matrix in (estimate.edges, estimate.scores)]
        for matrix in padded:
            matrix.resize(known[0].shape)
        scores = score(Estimate(padded[0], scores=padded[1]), *known)
    return Recovery(replace(recording, events=events), Path(method).stem, estimate, decay, beta is not None, scores)


def _load(name: str, options: dict[str, Any] | None) -> Method:
    return load_method(name, **{**find("method", name).recording_options, **(options or {})})


def _estimate_decay(events: Events) -> float:
    return _run("bayes", _load("bayes", None), events, Hints()).beta or 1 / events.T


def _run(name: str, method: Method, events: Events, hints: Hints) -> Estimate:
    need, have = method.memory(events.d, len(events)), Protocol().usable_memory()
    if need > have:
        raise InputError(f"{name} would need about {need / 1e9:.3g} GB here, and {have / 1e9:.3g} GB are available")
    _log.info("Running %s", name)
    try:
        return checked_recover(method, events, hints)[0]
    except Exception as error:
        raise InputError(f"{name} gave no result: {explain(error)}") from error
