"""Holding any method's graph to what the user knows about single edges and cycles."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from hawkesbench.kernels.acyclic import closing_cycles
from hawkesbench.model.hints import Hints
from hawkesbench.plugins.estimate import Estimate

Pair = tuple[int, int]


def constrained(estimate: Estimate, hints: Hints) -> Estimate:
    """Add the known edges, drop the forbidden, and if need be break each cycle at its lowest score.

    A method that used these hints in its fit gets its estimate back as it is.
    """
    if not (hints.known or hints.forbidden or hints.acyclic):
        return estimate
    found = set(zip(*(side.tolist() for side in estimate.edges.nonzero()), strict=True))
    optional = found - set(hints.known) - set(hints.forbidden)
    if hints.acyclic:
        ranked = sorted(optional, key=lambda pair: (-estimate.scores[pair], pair))
        optional = _without_cycles([*hints.known, *ranked], estimate.edges.shape[0])
    kept = optional | set(hints.known)
    if kept == found:
        return estimate
    targets, sources = np.array(sorted(kept), int).reshape(-1, 2).T
    edges = sparse.csr_array((np.ones(len(kept), bool), (targets, sources)), estimate.edges.shape)
    weights = None if estimate.weights is None else estimate.weights * edges
    note = "The method did not use what is known about edges and cycles, so its graph was made to agree afterwards."
    return replace(estimate, edges=edges, weights=weights, graph_probability=None, notes=(*estimate.notes, note))


def _without_cycles(ranked: list[Pair], d: int) -> set[Pair]:
    """Take the pairs in turn, but for those that would close a cycle other than a self-loop."""
    targets, sources = np.array(ranked, int).reshape(-1, 2).T
    closes = closing_cycles(targets, sources, np.arange(len(ranked), 0, -1), d)
    return {pair for pair, is_barred in zip(ranked, closes, strict=True) if not is_barred}
