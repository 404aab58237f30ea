"""Scenarios that each add one trouble to `weak`. Hints still describe the class that a user would assume."""

from dataclasses import dataclass, fields, replace
from typing import Annotated

import numpy as np
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from hawkesbench.errors import InputError
from hawkesbench.model.hints import Hints
from hawkesbench.model.network import Network
from hawkesbench.model.process import FIRST, SECOND
from hawkesbench.model.simulation import Departures, simulate
from hawkesbench.plugins.scenario import Instance
from hawkesbench.scenarios.composing import Graph, as_events, record
from hawkesbench.scenarios.observing import unscored_pairs
from hawkesbench.scenarios.paper_class import PaperClass, distinct_draws
from hawkesbench.scenarios.troubles import ProperShare, Share, Spread, Troubles
from hawkesbench.scenarios.wiring import LoneEffect, shaped_edges, target_decays

# With no other troubles than these, the paper's simulator serves, which needs no order in time and is faster.
_CLUSTERED = {"factor", "spread", "latency", "tail", "depth", "period", "hidden", "resolution", "clocks"}


@dataclass(frozen=True)
class Broken(Troubles, PaperClass):
    """The paper's class with any mix of troubles; none by default."""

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
        network = self.network(nodes, rng)
        whole = simulate(network, T, rng, self.departures(nodes, rng))
        seen = whole.nodes < d if self.hidden else slice(None)
        events = as_events(self, whole.times[seen], whole.nodes[seen], d, T, None, rng)
        ratios = network.theta[:d, :d] / self.beta
        return Instance(events, ratios != 0, unscored_pairs(network.edges, d, own_past=False), ratios=ratios)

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
            return Graph(network.mu, edges, edges["weight"])
        # Relative to the rate that the linear network would have, so that a small weight means the same in both.
        rates = network.mu[theta.row] / (1 - self.gamma)
        edges["weight"] *= self.sites / rates
        return Graph(network.mu, edges, LoneEffect(self, edges, rates).ratios(edges["weight"]))

    def _joint_graph(self, mu: np.ndarray, decays: np.ndarray, rng: np.random.Generator) -> Graph:
        """Half of the nodes each have two parents among the others, since a cycle of products would explode."""
        targets, sources = np.split(rng.permutation(len(mu)), [len(mu) // 2])
        pairs = sources[distinct_draws(len(targets), len(sources), 2, rng)]
        edges = shaped_edges(self, np.repeat(targets, 2), pairs.ravel(), decays, rng)
        edges["kind"] = np.tile([FIRST, SECOND], len(targets))
        edges["weight"] = edges["order"] / edges["decay"]  # An exponential trace then jumps by 1.
        partner_traces = (mu[edges["source"]] * edges["weight"]).reshape(-1, 2)[:, ::-1].ravel()
        return Graph(mu, edges, self.synergy * edges["weight"] * partner_traces)

    def size(self, d: int) -> int:
        if self.synergy and d < 3:
            raise InputError(f"synergy needs a target and two sources, but d = {d}")
        return super().size(d)

    def event_rate(self, d: int) -> float:
        return super().event_rate(self.nodes(d)) / (1 - self.bursts / (1 - self.gamma))


@dataclass(frozen=True)
class WrongDecay(Broken):
    """The true decay is `factor` times the one that methods are told."""

    factor: PositiveFloat = 3.0


@dataclass(frozen=True)
class NodeDecays(Broken):
    """Each target has its own decay, log-uniform within `spread` times beta either way."""

    spread: Spread = 3.0


@dataclass(frozen=True)
class EdgeDecays(Broken):
    """Each edge has its own decay, log-uniform within `edge_spread` times beta either way."""

    edge_spread: Spread = 4.0


@dataclass(frozen=True)
class PowerLaw(Broken):
    """The kernel falls as t to the power -(tail + 1), from the same height."""

    tail: Annotated[float, Field(gt=1)] | None = 1.5


@dataclass(frozen=True)
class Delayed(Broken):
    """The kernel starts only after `latency`."""

    latency: NonNegativeFloat = 0.5


@dataclass(frozen=True)
class EdgeLatencies(Broken):
    """Each edge starts after its own latency, up to `edge_latency`, and half of the kernels are bumps."""

    edge_latency: NonNegativeFloat = 3.0
    bumps: Share = 0.5


@dataclass(frozen=True)
class Inhibition(Broken):
    """Half of the edges lower their target's rate."""

    version = 2
    inhibitory: Share = 0.5


@dataclass(frozen=True)
class Saturating(Broken):
    """No intensity rises above `cap`."""

    version = 2
    cap: PositiveFloat | None = 1.8


@dataclass(frozen=True)
class Multiplicative(Broken):
    """Parents multiply their target's background, through an exponential link."""

    multiplicative: bool = True


@dataclass(frozen=True)
class Synergy(Broken):
    """Two sources raise their target's rate only when both have just fired."""

    synergy: NonNegativeFloat = 2.0
    mu_min: PositiveFloat = 0.05
    mu_max: PositiveFloat = 0.05

    def hints(self) -> Hints:
        return replace(super().hints(), theta_min=self.synergy * self.mu_min / self.beta or None)

    def first_guess(self) -> float:
        return 2000.0


@dataclass(frozen=True)
class Refractory(Broken):
    """A node is silent for the time `refractory` after each of its events, and then recovers."""

    refractory: NonNegativeFloat = 0.1


@dataclass(frozen=True)
class Bursting(Broken):
    """Each event is followed at once by `bursts` more of the same node, on average."""

    bursts: ProperShare = 0.3


@dataclass(frozen=True)
class Drifting(Broken):
    """All background rates follow one slow sine."""

    depth: Share = 0.5


@dataclass(frozen=True)
class Phased(Drifting):
    """Each background rate follows a slow sine in its own phase."""

    phases: Share = 1.0


@dataclass(frozen=True)
class GroupDrives(Broken):
    """The backgrounds within each of three groups follow one random slow drive."""

    groups: NonNegativeInt = 3


@dataclass(frozen=True)
class Stimulus(Broken):
    """Most nodes respond to a repeated stimulus, each at its own latency."""

    stimulus: NonNegativeFloat = 5.0


@dataclass(frozen=True)
class Hidden(Broken):
    """A further `hidden` times d nodes act but are not recorded. Pairs that only they join are not scored."""

    version = 2
    hidden: NonNegativeFloat = 0.25


@dataclass(frozen=True)
class Sites(Broken):
    """Events occur at sites, and an edge acts at the same site and at those linked to it."""

    sites: PositiveInt = 8


@dataclass(frozen=True)
class Gaps(Broken):
    """The recorder is off for a share `gaps` of the time, and does not say when."""

    gaps: ProperShare = 0.2


@dataclass(frozen=True)
class ShortSequences(Broken):
    """The recording is many short sequences, cut from running activity."""

    sequence_length: PositiveFloat | None = 20.0


@dataclass(frozen=True)
class Rounded(Broken):
    """Times are rounded up to a multiple of `resolution`."""

    resolution: NonNegativeFloat = 0.5


@dataclass(frozen=True)
class Hubs(Broken):
    """Node 0 has `fan` parents and node 1 at least `fan` children, all edges of the usual weight."""

    fan: PositiveInt = 8

    def network(self, d: int, rng: np.random.Generator) -> Network:
        base = super().network(d, rng)
        theta = base.theta.tolil()
        # The collector drives nothing and the broadcaster has no parents, so neither is on a cycle.
        theta[:2, :], theta[:, 0] = 0, 0
        law, (parents, children) = self.row_law(), 2 + distinct_draws(2, d - 2, self.fan, rng)
        theta[0, parents] = rng.uniform(law.theta_min, law.theta_max, self.fan)
        theta[children, 1] = rng.uniform(law.theta_min, law.theta_max, self.fan)
        return Network(base.mu, theta, self.beta)

    def hints(self) -> Hints:
        return replace(super().hints(), k=max(self.fan, self.k + 1))

    def size(self, d: int) -> int:
        if d < self.fan + 2:
            raise InputError(f"hubs of fan = {self.fan} need d of at least {self.fan + 2}, not {d}")
        return super().size(d)


@dataclass(frozen=True)
class Spatial(Broken):
    """Nodes lie on a ring, with parents at most `radius` places away: short cycles abound."""

    radius: PositiveInt = 2

    def parents(self, d: int, rng: np.random.Generator) -> np.ndarray:
        steps = distinct_draws(d, 2 * self.radius + 1, self.k, rng) - self.radius
        return (np.arange(d)[:, None] + steps) % d

    def size(self, d: int) -> int:
        if not self.k <= 2 * self.radius + 1 <= d:
            raise InputError(f"2 radius + 1 = {2 * self.radius + 1} must lie between k = {self.k} and d = {d}")
        return d


@dataclass(frozen=True)
class NearCritical(PaperClass):
    """Spectral radius 0.95. This is within the class, so both limits hold, but the coupling is not weak."""

    alpha: PositiveFloat = 0.475
    mu_min: PositiveFloat = 0.1
    mu_max: PositiveFloat = 0.1
