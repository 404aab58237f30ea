"""The paper's class with any mix of troubles."""

from dataclasses import dataclass, fields

import numpy as np
from scipy import sparse

from hawkesbench.errors import InputError
from hawkesbench.model.process import FIRST, SECOND, Process, new_terms, new_units
from hawkesbench.model.simulation import Departures, simulate
from hawkesbench.plugins.scenario import Instance
from hawkesbench.scenarios.composing import record, with_truth
from hawkesbench.scenarios.graph import Graph
from hawkesbench.scenarios.observing import observe
from hawkesbench.scenarios.paper_class import PaperClass, distinct_draws
from hawkesbench.scenarios.troubles import Troubles
from hawkesbench.scenarios.wiring import LoneEffect, edge_terms, shaped_edges, target_decays

# With no other troubles than these, the paper's simulator serves, which needs no order in time and is faster.
_CLUSTERED = {"factor", "spread", "latency", "tail", "depth", "period", "hidden", "resolution", "clocks"}


@dataclass(frozen=True)
class Troubled(Troubles, PaperClass):
    """No trouble is on by default. Hints still describe the class that a user would assume."""

    states_mechanism = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.stimulus and not self.stimulus_given and self.sequence_length is None:
            raise InputError("a stimulus that is not given starts each sequence, so it needs a sequence_length")
        if self.gamma + self.bursts >= 1:
            raise InputError(
                f"the network is unstable: with bursts, an event has up to {self.gamma + self.bursts:.4g} children"
            )
        if self.synergy and (self.k not in (0, 2) or self.inhibitory or self.multiplicative):
            raise InputError("synergy needs k = 2 or 0, and edges that neither inhibit nor multiply")

    def law(self) -> None:
        return None

    def departures(self, d: int, rng: np.random.Generator) -> Departures:
        decays = target_decays(self, self.beta, d, rng)
        return Departures(decays, self.latency, self.tail or 0.0, self.depth, self.period)

    def draw(self, d: int, T: float, rng: np.random.Generator) -> Instance:
        nodes = self.nodes(d)
        if any(getattr(self, one.name) != one.default for one in fields(Troubles) if one.name not in _CLUSTERED):
            return record(self, self.graph(nodes, rng), d, T, self.beta, rng)
        return self._by_clusters(nodes, d, T, rng)

    def graph(self, nodes: int, rng: np.random.Generator) -> Graph:
        """A network of the class, with the kernels and signs that the troubles give its edges."""
        network = self.network(nodes, rng)
        decays = target_decays(self, self.beta, nodes, rng)
        if self.synergy and self.k:
            return self._joint_graph(network.mu, decays, rng)
        theta = network.theta.tocoo()
        edges = shaped_edges(self, theta.row, theta.col, decays, rng)
        edges["weight"] *= theta.data / self.beta
        if not self.multiplicative:
            return self.as_graph(network.mu, edges, edges["weight"])
        # Relative to the rate that the linear network would have, so that a small weight means the same in both.
        rates = network.mu[theta.row] / (1 - self.gamma)
        edges["weight"] *= self.sites / rates
        return self.as_graph(network.mu, edges, LoneEffect(self, edges, rates).ratios(edges["weight"]))

    def as_graph(self, mu: np.ndarray, edges: np.ndarray, ratios: np.ndarray) -> Graph:
        """A subclass that draws its parents in another way says here among which nodes they are uniform."""
        return Graph(mu, edges, ratios, sources=np.arange(len(mu)))

    def _by_clusters(self, nodes: int, d: int, T: float, rng: np.random.Generator) -> Instance:
        network = self.network(nodes, rng)
        departures = self.departures(nodes, rng)
        whole = simulate(network, T, rng, departures)
        events = observe(self, whole.times, whole.nodes, d, T, None, rng)

        assert departures.decays is not None
        theta = network.theta.tocoo()
        ratios = theta.data / self.beta
        edges = new_terms(theta.row, theta.col, weight=ratios, decay=departures.decays[theta.row], latency=self.latency)
        reach = sparse.coo_array(np.ones((1, 1)))
        units = new_units(network.mu, depth=self.depth, period=self.period)
        process = Process(units, edge_terms(edges, self.tail, reach), 0.0, T)
        graph = self.as_graph(network.mu, edges, ratios)
        return with_truth(events, graph, process, (whole.times, whole.nodes), self.tail, reach, own_past=False)

    def _joint_graph(self, mu: np.ndarray, decays: np.ndarray, rng: np.random.Generator) -> Graph:
        """Half of the nodes each have two parents among the others, since a cycle of products would explode."""
        targets, sources = np.split(rng.permutation(len(mu)), [len(mu) // 2])
        pairs = sources[distinct_draws(len(targets), len(sources), 2, rng)]
        edges = shaped_edges(self, np.repeat(targets, 2), pairs.ravel(), decays, rng)
        edges["kind"] = np.tile([FIRST, SECOND], len(targets))
        edges["weight"] = edges["order"] / edges["decay"]  # An exponential trace then jumps by 1.
        partner_traces = (mu[edges["source"]] * edges["weight"]).reshape(-1, 2)[:, ::-1].ravel()
        return Graph(mu, edges, self.synergy * edges["weight"] * partner_traces, np.sort(sources))

    def size(self, d: int) -> int:
        if self.synergy and d < 3:
            raise InputError(f"synergy needs a target and two sources, but d = {d}")
        return super().size(d)

    def event_rate(self, d: int) -> float:
        return super().event_rate(self.nodes(d)) / (1 - self.bursts / (1 - self.gamma))
