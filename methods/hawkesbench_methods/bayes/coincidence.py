"""An input to a few nodes makes each cluster with itself and follow the others, just as edges among them would.

The events say next to nothing on which it is. So the question is whether the graph's edges would fall among those very
nodes by chance.
"""

import numpy as np
from scipy import sparse
from scipy.special import bdtrc, pdtrc

# The share of edges that have a reverse. Real networks have many more of them than random graphs do.
_RECIPROCITY = 0.25


def by_chance(joined: int, pairs: float, density: float, both_ways: bool) -> float:
    """The probability that a graph of this density joins at least so many of these ``pairs`` of nodes."""
    each = density * max(_RECIPROCITY, density) if both_ways else 2 * density
    return float(pdtrc(joined - 1, pairs * each)) if joined else 1.0


def at_loops_by_chance(graph: sparse.csr_array) -> float:
    """The probability that so many ends of the joined pairs fall on nodes with a self-loop.

    Ends count one by one: an input's gains are unequal, so its weaker nodes may show no self-loop of their own.
    """
    loops = graph.diagonal() != 0
    ends = np.concatenate(sparse.triu(graph + graph.T, k=1).nonzero())
    return float(bdtrc(loops[ends].sum() - 1, len(ends), loops.mean()))
