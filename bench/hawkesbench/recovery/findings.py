"""A recording, with the graph that a method found in it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from hawkesbench.kernels.flaws import Mended
from hawkesbench.kernels.states import States
from hawkesbench.model.events import Events
from hawkesbench.plugins.estimate import Estimate, FittedModel
from hawkesbench.reading.cells import printable
from hawkesbench.reading.recording import Recording
from hawkesbench.recovery.duplicates import Duplicate
from hawkesbench.recovery.outputs import COLUMNS
from hawkesbench.theory.adequacy import PaperModel, rescaled_gaps, signed_weights

Pairs = tuple[np.ndarray, np.ndarray]
# The busiest nodes show a misfit best, and each costs a pass over its parents.
_NODES_CHECKED = 40


@dataclass(frozen=True, eq=False, repr=False)
class Findings:
    """``beta`` is in the inverse of the recording's unit; ``scores`` needs a truth."""

    recording: Recording
    mended: Mended
    method: str
    estimate: Estimate
    beta: float
    beta_given: bool
    duplicates: list[Duplicate] = field(default_factory=list)
    scores: dict[str, Any] | None = None

    @property
    def events(self) -> Events:
        """Those that were fitted, which are the recording's less its flaws."""
        return self.mended.events

    @cached_property
    def trains(self) -> list[np.ndarray]:
        return self.events.by_node()

    @cached_property
    def names(self) -> list[str]:
        """The labels with control characters spelt out, and still all different."""
        names, taken = [], set(self.events.labels)
        for label in self.events.labels:
            name = printable(label)
            while name != label and name in taken:
                name += "'"
            taken.add(name)
            names.append(name)
        return names

    @cached_property
    def states(self) -> States:
        return States(self.events, self.beta)

    @cached_property
    def weights(self) -> sparse.csr_array:
        """The method's own. If it gives none, those of the paper's model on its graph, with any signs that it gives."""
        estimate = self.estimate
        if estimate.weights is not None:
            return estimate.weights * estimate.edges
        fitted = signed_weights(self.states, estimate.edges)
        return fitted if estimate.signs is None else abs(fitted) * estimate.signs

    @cached_property
    def model(self) -> FittedModel:
        if self.estimate.model is not None:
            return self.estimate.model
        return PaperModel(self.states, self.weights, None if self.estimate.weights is None else self.estimate.mu)

    @cached_property
    def rescaled(self) -> dict[int, np.ndarray]:
        """For the busiest nodes, values that are uniform from 0 to 1 if the model is right."""
        rng, uniforms = np.random.default_rng(0), {}
        for node in np.argsort(-self.events.counts, kind="stable")[:_NODES_CHECKED].tolist():
            times = self.trains[node]
            if step := self.mended.resolutions[node]:
                # Or every tie would count as a gap of no length.
                times = np.sort(np.maximum(times - step * rng.random(len(times)), 0))
            if len(times) > 1:
                uniforms[node] = -np.expm1(-rescaled_gaps(self.model, node, times))
        return uniforms

    @cached_property
    def ranked(self) -> Pairs:
        """The targets and sources of the edges, surest first."""
        return self.by_score(self.estimate.edges)

    def by_score(self, matrix: Any) -> Pairs:
        targets, sources = matrix.nonzero()
        keys = [-np.abs(values_at(own, (targets, sources))) for own in (self.weights, self.estimate.probabilities)]
        order = np.lexsort((keys[0], -values_at(self.estimate.scores, (targets, sources)), np.nan_to_num(keys[1])))
        return targets[order], sources[order]

    @cached_property
    def edges(self) -> pd.DataFrame:
        """One row for each edge, surest first, with the user's own labels."""
        estimate, pairs = self.estimate, self.ranked
        labels, weights = np.array(self.events.labels, dtype=object), values_at(self.weights, pairs)
        # The paper's kernel peaks at once.
        no_latency = 0.0 if estimate.model is None else np.nan
        columns = {
            "source": labels[pairs[1]],
            "target": labels[pairs[0]],
            "weight": weights,
            "probability": values_at(estimate.probabilities, pairs),
            "latency": values_at(estimate.latencies, pairs, no_latency),
            "weight_error": values_at(estimate.errors, pairs),
            "branching_ratio": weights / self.beta,
        }
        return pd.DataFrame(columns, columns=COLUMNS)


def values_at(matrix: Any, pairs: Pairs, default: float = np.nan) -> np.ndarray:
    """``default`` stands in for a matrix that the method did not give."""
    return np.full(len(pairs[0]), default) if matrix is None or not len(pairs[0]) else matrix[pairs]


def time_scales(estimate: Estimate, beta: float, pairs: Pairs) -> tuple[np.ndarray, np.ndarray]:
    """The latency and the duration of each pair. A pair with none of its own gets those of a typical edge."""
    edges = estimate.edges.nonzero()
    durations, known = values_at(estimate.durations, pairs, 0.0), values_at(estimate.durations, edges, 0.0)
    latencies, usual = values_at(estimate.latencies, pairs, 0.0), values_at(estimate.latencies, edges, 0.0)
    unknown = (durations <= 0) & (latencies <= 0)
    latencies = np.where(unknown, np.median(usual) if len(usual) else 0.0, latencies)
    return latencies, np.where(durations > 0, durations, np.median(known[known > 0]) if known.any() else 1 / beta)
