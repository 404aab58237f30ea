"""The network behind a user's own recording."""

import logging
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from hawkesbench.data.recording import Layout, Recording, read_recording
from hawkesbench.data.truth import Rows, read_truth
from hawkesbench.errors import InputError
from hawkesbench.experiment.method import Estimate, Method
from hawkesbench.experiment.metrics import score
from hawkesbench.experiment.protocol import Protocol
from hawkesbench.experiment.registry import build, find, load_method
from hawkesbench.experiment.trial import checked_recover, explain
from hawkesbench.kernels import States
from hawkesbench.model.events import Events
from hawkesbench.model.hints import Hints
from hawkesbench.theory.adequacy import refit

_log = logging.getLogger("hawkesbench")


@dataclass(frozen=True, eq=False)
class Recovery:
    """What `recover` found. ``beta`` is in the inverse of the recording's unit; ``scores`` needs a truth."""

    recording: Recording
    method: str
    estimate: Estimate
    beta: float
    beta_given: bool
    scores: dict[str, Any] | None = None

    @property
    def events(self) -> Events:
        return self.recording.events

    @cached_property
    def states(self) -> States:
        return States(self.events, self.beta)

    @cached_property
    def paper_fit(self) -> tuple[np.ndarray, sparse.csr_array]:
        """``mu`` and ``theta`` of the paper's model, fitted on the recovered graph."""
        return refit(self.states, self.estimate.edges)

    @cached_property
    def weights(self) -> sparse.csr_array:
        """The method's own, or those of `paper_fit` if it gives none."""
        return self.paper_fit[1] if self.estimate.weights is None else self.estimate.weights * self.estimate.edges

    @cached_property
    def edges(self) -> pd.DataFrame:
        """One row for each edge, surest first, with the user's own labels."""
        targets, sources = self.estimate.edges.nonzero()

        def at_edges(matrix: Any) -> np.ndarray:
            return np.full(len(targets), np.nan) if matrix is None or not len(targets) else matrix[targets, sources]

        labels, weights = np.array(self.events.labels, dtype=object), at_edges(self.weights)
        table = pd.DataFrame({"source": labels[sources], "target": labels[targets], "weight": weights})
        table["probability"], table["weight_error"] = (
            at_edges(self.estimate.probabilities),
            at_edges(self.estimate.errors),
        )
        table["branching_ratio"] = weights / self.beta
        return table.iloc[np.argsort(-at_edges(self.estimate.scores), kind="stable")].reset_index(drop=True)

    @property
    def summary(self) -> list[str]:
        """Plain sentences: what was read, what was found, and whether the recording was long enough."""
        from hawkesbench.experiment.verdict import sentences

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
