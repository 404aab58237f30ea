"""A recording, with the graph that a method found in it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from hawkesbench.kernels import States
from hawkesbench.model.events import Events
from hawkesbench.plugins.estimate import Estimate
from hawkesbench.reading.recording import Recording
from hawkesbench.recovery.outputs import COLUMNS
from hawkesbench.theory.adequacy import refit


@dataclass(frozen=True, eq=False)
class Findings:
    """``beta`` is in the inverse of the recording's unit; ``scores`` needs a truth."""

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
        table["latency"] = at_edges(self.estimate.latencies)
        return table[COLUMNS].iloc[np.argsort(-at_edges(self.estimate.scores), kind="stable")].reset_index(drop=True)
