"""A drawn graph, and the other graphs that might have been drawn in its place."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from hawkesbench.model.mechanism import Version
from hawkesbench.scenarios.wiring import edge_terms

MOST_RIVALS = 128  # For each edge. A rival that is overlooked raises the ceiling, which therefore stays a bound.


@dataclass(frozen=True, eq=False)
class Graph:
    """The nodes, hidden ones last, and their edges.

    Attributes:
        ratios: Each edge's signed branching ratio.
        sources: The nodes among which parents were drawn uniformly. An edge from another has no rival.
        radius: If not None, only those of them within this many places of the target, on a ring.
    """

    mu: np.ndarray
    edges: np.ndarray
    ratios: np.ndarray
    sources: np.ndarray
    radius: int | None = None

    def matrix(self) -> sparse.csr_array:
        pairs = (self.edges["target"], self.edges["source"])
        return sparse.csr_array((self.ratios, pairs), shape=(len(self.mu), len(self.mu)))

    def sources_of(self, target: int) -> np.ndarray:
        if self.radius is None:
            return self.sources
        return np.intersect1d(self.sources, np.arange(target - self.radius, target + self.radius + 1) % len(self.mu))

    def moved(self, edge: int, sources: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The edge as it would have been from each of these sources, and the factor on its target's background."""
        edges = np.repeat(self.edges[edge], len(sources))
        edges["source"] = sources
        return edges, np.ones(len(sources))


@dataclass(frozen=True, eq=False)
class Contests:
    """`Mechanism.contests` for a graph. No answer can be wrong on the (d, d) pairs ``free``, so they take no part."""

    graph: Graph
    tail: float | None
    reach: sparse.coo_array
    free: sparse.csr_array

    def __call__(self, target: int) -> Iterator[list[Version]]:
        graph = self.graph
        row = np.flatnonzero(graph.edges["target"] == target)
        sources = np.setdiff1d(graph.sources_of(target), self.free[[target]].indices)
        sources = sources[sources < self.free.shape[0]]
        rivals = np.setdiff1d(sources, graph.edges["source"][row])[:MOST_RIVALS]
        for edge in row[np.isin(graph.edges["source"][row], sources)]:
            moved, backgrounds = graph.moved(edge, rivals)
            versions = np.append(graph.edges[edge], moved)
            terms = edge_terms(versions, self.tail, self.reach).reshape(len(versions), -1)
            yield list(map(Version, terms, np.append(1.0, backgrounds), strict=True))
