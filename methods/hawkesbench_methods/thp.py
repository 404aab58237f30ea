"""The topological Hawkes process (Cai, Wu, Qiao, Hao, Zhang and Zhang, 2021), on gCastle's `TTPM`."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from pydantic import NonNegativeInt, PositiveFloat

import hawkesbench as hb
from hawkesbench_methods.evidence import no_edges, within_hints
from hawkesbench_methods.warm_up import warm_up


@dataclass(frozen=True)
class Thp(hb.Method):
    """Hill climbing on the BIC over acyclic graphs, where an event reaches its own site and those a few links away.

    Without sites, all events share one. Every node is assumed to excite itself, so no self-loop is reported.

    Attributes:
        hops: How many links an event reaches across, where the recording has links.
        price: Scales what the BIC charges for an edge; gCastle's ``epsilon``.
        decay: The kernel's decay, as a multiple of beta.
    """

    needs: ClassVar = ("beta",)
    takes_ties: ClassVar = True
    finds_self_loops: ClassVar = False
    finds_cycles: ClassVar = False

    hops: NonNegativeInt = 2
    price: PositiveFloat = 1.0
    decay: PositiveFloat = 1.0

    def recover(self, events: hb.Events, hints: hb.Hints) -> hb.Estimate:
        beta, d, active = hints.need("beta"), events.d, np.flatnonzero(events.counts)
        if len(active) < 2:
            return no_edges(d)
        hops = 0 if events.links is None else self.hops
        with _quietly():
            search = _Search(events, beta * self.decay, hops, self.price)
            found = search.climb()
        pairs = np.ix_(active, active)
        edges, scores, weights = np.zeros((d, d), bool), np.zeros((d, d)), np.zeros((d, d))
        edges[pairs], scores[pairs], weights[pairs] = found, search.gains(found), beta * search.ratios(found)
        np.fill_diagonal(edges, False)
        edges = within_hints(edges, scores, weights, hints)
        return hb.Estimate(edges, scores=scores, weights=weights * edges)

    def prepare(self) -> None:
        _ttpm()
        warm_up(self)

    def memory(self, d: int, events: float) -> float:
        # Each step of the climb lists all d^2 neighbouring graphs.
        return 5e8 + (12 * (self.hops + 1) * d + 500) * events + 8.0 * d**4

    def search_space(self, hints: hb.Hints) -> dict[str, list[Any]]:
        return {"price": [0.7, 1.0, 1.4, 2.0], "decay": [0.5, 1.0, 2.0]}


@contextmanager
def _quietly() -> Iterator[None]:
    """Undo what gCastle does to the whole process.

    It sets the default type of PyTorch, the printing of NumPy and a root logger with no handler, and pandas warns.
    """
    import torch

    handler, dtype = logging.NullHandler(), torch.get_default_dtype()
    logging.getLogger().addHandler(handler)
    try:
        with warnings.catch_warnings(action="ignore"), np.printoptions():
            yield
    finally:
        logging.getLogger().removeHandler(handler)
        torch.set_default_dtype(dtype)


def _ttpm() -> Any:
    try:
        with _quietly():
            from castle.algorithms import TTPM
    except ImportError as error:
        raise hb.Skip(f"gCastle is unavailable ({error}); install hawkesbench[thp]") from error
    return TTPM


class _Search:
    """gCastle's features and climb, with each row's fit remembered. Matrices are over the active nodes.

    gCastle fits all d rows again by EM for each of the d^2 graphs that it tries at each step, although only one or
    two have changed. The score here is the same, from the maximum of each row.
    """

    def __init__(self, events: hb.Events, decay: float, hops: int, price: float) -> None:
        import pandas as pd

        sites = np.zeros(len(events), int) if events.sites is None else events.sites
        links = np.zeros((sites.max() + 1,) * 2) if events.links is None else events.links.toarray()
        times = decay * hb.kernels.spaced_times(events, decay)[0]
        self.table = pd.DataFrame({"event": events.nodes, "timestamp": times, "node": sites})
        # Its default of 20 steps would allow 20 edges.
        self.learner = _ttpm()(links, delta=1.0, epsilon=price, max_hop=hops, max_iter=events.d**2)
        self.learner._em = self._score
        self.exposure = decay * events.T * len(np.unique(sites))
        self.edge_price = price * (hops + 1) * np.log(len(events)) / 2
        self._designs: dict[int, tuple[np.ndarray, np.ndarray]] = {}
        self._fits: dict[tuple[int, bytes], tuple[np.ndarray, float]] = {}

    def climb(self) -> np.ndarray:
        """The graph, ``[target, source]``, with its assumed self-loops."""
        self.learner.learn(self.table)
        return np.asarray(self.learner.causal_matrix).T != 0

    def gains(self, graph: np.ndarray) -> np.ndarray:
        """What each edge adds to the likelihood, given the others."""
        gains = np.zeros(graph.shape)
        for target, source in np.argwhere(~np.eye(len(graph), dtype=bool)):
            flipped = graph[target] ^ (np.arange(len(graph)) == source)
            gains[target, source] = abs(self._fit(target, flipped)[1] - self._fit(target, graph[target])[1])
        return gains

    def ratios(self, graph: np.ndarray) -> np.ndarray:
        """The children of each event, over all the sites that it reaches."""
        reach = self.learner._decay_effects
        reach = reach / reach[:, :1].clip(min=1e-300)
        ratios = np.zeros(graph.shape)
        for target, parents in enumerate(graph):
            by_hop = self._fit(target, parents)[0][1:].reshape(parents.sum(), -1)
            ratios[target, parents] = (by_hop * reach[parents]).sum(axis=1)
        return ratios

    def _score(self, graph: np.ndarray) -> tuple[float]:
        """The BIC of a graph given as gCastle does, ``[source, target]``."""
        from scipy.sparse.csgraph import connected_components

        if connected_components(graph, connection="strong", return_labels=False) < len(graph):
            return (-np.inf,)
        likelihood = sum(self._fit(target, parents)[1] for target, parents in enumerate(graph.T != 0))
        return (likelihood - self.edge_price * graph.sum(),)

    def _fit(self, target: int, parents: np.ndarray) -> tuple[np.ndarray, float]:
        key = (int(target), parents.tobytes())
        if key not in self._fits:
            features, integrals = self._design(target)
            reaches = (len(features) - 1) // len(parents)
            columns = np.flatnonzero(np.append(True, np.repeat(parents, reaches)))
            start = (columns == 0) * features.shape[1] / self.exposure
            self._fits[key] = hb.kernels.fit_nonnegative(features, integrals, columns, start)[:2]
        return self._fits[key]

    def _design(self, target: int) -> tuple[np.ndarray, np.ndarray]:
        """A constant, then each source at each number of hops."""
        if target not in self._designs:
            rows = np.flatnonzero(self.learner._event_indexes == target)
            rows = np.repeat(rows, self.learner.tensor["times"].to_numpy()[rows])
            effects = self.learner._effect_tensor_decays[:, rows].transpose(2, 0, 1).reshape(-1, len(rows))
            features = np.ascontiguousarray(np.vstack([np.ones(len(rows)), effects]), np.float32)
            self._designs[target] = features, np.append(self.exposure, self.learner._decay_effects)
        return self._designs[target]
