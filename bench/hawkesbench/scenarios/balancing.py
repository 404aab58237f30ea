"""Graphs whose edges are about equally hard to find, although their kernels and their nodes' rates differ."""

from dataclasses import dataclass

import numpy as np

from hawkesbench.scenarios.graph import Graph
from hawkesbench.scenarios.troubles import Troubles
from hawkesbench.scenarios.wiring import LoneEffect

# The most of a node's events that its parents may explain, and under the exponential link (see `MAX_GAIN`).
_MOST_CAUSED = 0.7
_MOST_MULTIPLIED = 0.5
_MOST_PREVENTED = 0.5  # Relative to the node's rate, the most events that its parents may prevent.
_HEAVIEST = 1.5  # The largest weight, in events for each event of the source.
_WEIGHTS = (1e-4, 1e3)  # The range in which a weight is sought.


@dataclass(frozen=True, eq=False)
class Balance:
    """The rate that each node is to have under these troubles, and the weights and backgrounds that go with it."""

    troubles: Troubles
    rates: np.ndarray

    def weighted(self, edges: np.ndarray, information: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The edges with the weights at which they give this information in unit time, and their branching ratios.

        Signs stay. The ratio is inf where no weight is enough.
        """
        effect = LoneEffect(self.troubles, edges, self.rates[edges["target"]])
        wanted = information / (self.rates[edges["source"]] * self._yield(edges))
        signs = np.sign(edges["weight"])
        low, high = (np.full(len(edges), bound) for bound in _WEIGHTS)
        for _ in range(12):  # Bisection, to within half a per cent.
            middle = np.sqrt(low * high)
            enough = effect.information(signs * middle) >= wanted
            low = np.where(enough, low, middle)
            high = np.where(enough, middle, high)
        weighted = edges.copy()
        weighted["weight"] = signs * high
        scale = self.rates[edges["target"]] / self.troubles.sites if self.troubles.multiplicative else 1.0
        return weighted, np.where(
            (high < _WEIGHTS[1]) & (high * scale <= _HEAVIEST), effect.ratios(signs * high), np.inf
        )

    def _yield(self, edges: np.ndarray) -> np.ndarray:
        """Roughly the factor by which gaps, refractoriness and bursts change each edge's information."""
        troubles = self.troubles
        # Each event costs its unit twice the refractory time, the recovery included.
        awake = 1 / (1 + 2 * troubles.refractory * self.rates / troubles.sites)
        # A burst acts as one large event, so the source's count has this many times the variance.
        clumping = 1 / (1 - troubles.bursts) ** 2
        return (1 - troubles.gaps) * awake[edges["source"]] * awake[edges["target"]] * clumping

    def shares(self, edges: np.ndarray, ratios: np.ndarray) -> np.ndarray:
        """(2, edges) the events that each edge adds, and that it prevents, as shares of its target's rate."""
        shares = ratios * self.rates[edges["source"]] / self.rates[edges["target"]]
        return np.maximum([shares, -shares], 0)

    def bearable(self, shares: np.ndarray) -> np.ndarray:
        """Whether rows with these sums of `shares` leave their node a background, and stable."""
        most = _MOST_MULTIPLIED if self.troubles.multiplicative else _MOST_CAUSED
        return (shares[0] <= most * (1 - self.troubles.bursts)) & (shares[1] <= _MOST_PREVENTED)

    def background_share(self, shares: np.ndarray) -> np.ndarray:
        """For such rows, the background over the rate. So a node's rate says little of its parents."""
        net = shares[0] - shares[1]
        if self.troubles.multiplicative:
            return (1 - self.troubles.bursts) * np.exp(-net)
        return 1 - self.troubles.bursts - net

    def row_shares(self, edges: np.ndarray, ratios: np.ndarray) -> np.ndarray:
        """(2, nodes) the sums of `shares` in each row."""
        return np.array([np.bincount(edges["target"], part, len(self.rates)) for part in self.shares(edges, ratios)])


@dataclass(frozen=True, eq=False, kw_only=True)
class BalancedGraph(Graph):
    """From another source, an edge would have had the weight that gives the same information, if that is bearable."""

    balance: Balance
    information: np.ndarray

    def sources_of(self, target: int) -> np.ndarray:
        return self.sources[self.sources != target]

    def moved(self, edge: int, sources: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        balance = self.balance
        edges, ratios = balance.weighted(super().moved(edge, sources)[0], self.information[edge])
        row = self.edges["target"] == self.edges["target"][edge]
        before = balance.shares(self.edges[row], self.ratios[row]).sum(axis=1, keepdims=True)
        after = before - balance.shares(self.edges[[edge]], self.ratios[[edge]]) + balance.shares(edges, ratios)
        possible = balance.bearable(after)
        return edges[possible], balance.background_share(after[:, possible]) / balance.background_share(before)
