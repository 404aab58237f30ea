"""Where each node goes in the picture of the graph."""

import re

import networkx as nx
import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from scipy.sparse.csgraph import dijkstra
from scipy.spatial.distance import cdist

# More nodes than this cannot be told apart on a screen, and a free layout of more than the second is a tangle.
_MOST_NODES = 600
_FREELY_UP_TO = 70
# Nodes with no short path between them are kept this many steps apart, or the layout would fling them away.
_FAR = 5
_CELL = re.compile(r"([\d.]+)([NS]) ([\d.]+)([EW])")


def place_nodes(edges: sparse.csr_array, labels: tuple[str, ...]) -> np.ndarray:
    """(d, 2) places; NaN for the least connected nodes where there are too many to draw. Cells go on their map."""
    cells = [cell for label in labels if (cell := _CELL.fullmatch(label))]
    if len(cells) == len(labels):
        signs = {"N": 1, "E": 1, "S": -1, "W": -1}
        return np.array([[float(cell[3]) * signs[cell[4]], float(cell[1]) * signs[cell[2]]] for cell in cells])
    links = (edges + edges.T).astype(float)
    drawn = np.sort(np.argsort(-np.diff(links.indptr), kind="stable")[:_MOST_NODES])
    links = links[drawn][:, drawn]
    places = np.full((len(labels), 2), np.nan)
    places[drawn] = _by_distance(links) if len(drawn) <= _FREELY_UP_TO else _on_a_grid(links)
    return places


def _by_distance(links: sparse.csr_array) -> np.ndarray:
    graph = nx.empty_graph(links.shape[0])
    if len(graph) < 3 or links.nnz == links.diagonal().sum():
        return np.array(list(nx.circular_layout(graph).values()))
    hops = np.minimum(dijkstra(links.toarray(), unweighted=True), _FAR) ** 0.6
    distances = {node: dict(enumerate(row)) for node, row in enumerate(hops)}
    return np.array(list(nx.kamada_kawai_layout(graph, dist=distances).values()))


def _on_a_grid(links: sparse.csr_array) -> np.ndarray:
    """A spring layout, with each node then moved to a point of its own, so that none hides another."""
    count = links.shape[0]
    graph = nx.from_scipy_sparse_array(links)
    graph.remove_edges_from(list(nx.selfloop_edges(graph)))
    free = np.array(list(nx.spring_layout(graph, iterations=80, seed=0).values()))
    columns = int(np.ceil(np.sqrt(1.6 * count)))
    rows, places = np.divmod(np.arange(columns * -(-count // columns)), columns)
    grid = np.column_stack([places + rows % 2 / 2, rows])
    ranks = free.argsort(axis=0).argsort(axis=0) / count * grid.max(axis=0)
    return grid[linear_sum_assignment(cdist(ranks, grid, "sqeuclidean"))[1]]
