"""Scenarios that each add one trouble to `weak`. Hints still describe the class that a user would assume."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from hawkesbench.errors import InputError
from hawkesbench.model.hints import Hints
from hawkesbench.model.network import Network
from hawkesbench.scenarios.graph import Graph
from hawkesbench.scenarios.paper_class import PaperClass, distinct_draws
from hawkesbench.scenarios.troubled import Troubled
from hawkesbench.scenarios.troubles import ProperShare, Share, SiteCount, Spread


@dataclass(frozen=True)
class WrongDecay(Troubled):
    """The true decay is `factor` times the one that methods are told."""

    factor: PositiveFloat = 3.0


@dataclass(frozen=True)
class NodeDecays(Troubled):
    """Each target has its own decay, log-uniform within `spread` times beta either way."""

    spread: Spread = 3.0


@dataclass(frozen=True)
class EdgeDecays(Troubled):
    """Each edge has its own decay, log-uniform within `edge_spread` times beta either way."""

    edge_spread: Spread = 4.0


@dataclass(frozen=True)
class PowerLaw(Troubled):
    """The kernel falls as t to the power -(tail + 1), from the same height."""

    tail: Annotated[float, Field(gt=1)] | None = 1.5


@dataclass(frozen=True)
class Delayed(Troubled):
    """The kernel starts only after `latency`."""

    latency: NonNegativeFloat = 0.5


@dataclass(frozen=True)
class EdgeLatencies(Troubled):
    """Each edge starts after its own latency, up to `edge_latency`, and half of the kernels are bumps."""

    edge_latency: NonNegativeFloat = 3.0
    bumps: Share = 0.5


@dataclass(frozen=True)
class Inhibition(Troubled):
    """Half of the edges lower their target's rate."""

    version = 2
    inhibitory: Share = 0.5


@dataclass(frozen=True)
class Saturating(Troubled):
    """No intensity rises above `cap`."""

    version = 2
    cap: PositiveFloat | None = 1.8


@dataclass(frozen=True)
class Multiplicative(Troubled):
    """Parents multiply their target's background, through an exponential link."""

    multiplicative: bool = True


@dataclass(frozen=True)
class Synergy(Troubled):
    """Two sources raise their target's rate only when both have just fired."""

    synergy: NonNegativeFloat = 2.0
    mu_min: PositiveFloat = 0.05
    mu_max: PositiveFloat = 0.05

    def hints(self) -> Hints:
        return replace(super().hints(), theta_min=self.synergy * self.mu_min / self.beta or None)

    def first_guess(self) -> float:
        return 2000.0


@dataclass(frozen=True)
class Refractory(Troubled):
    """A node is silent for the time `refractory` after each of its events, and then recovers."""

    refractory: NonNegativeFloat = 0.1


@dataclass(frozen=True)
class Bursting(Troubled):
    """Each event is followed at once by `bursts` more of the same node, on average."""

    bursts: ProperShare = 0.3


@dataclass(frozen=True)
class Drifting(Troubled):
    """All background rates follow one slow sine."""

    depth: Share = 0.5


@dataclass(frozen=True)
class Phased(Drifting):
    """Each background rate follows a slow sine in its own phase."""

    phases: Share = 1.0


@dataclass(frozen=True)
class GroupDrives(Troubled):
    """The backgrounds within each of three groups follow one random slow drive."""

    groups: NonNegativeInt = 3


@dataclass(frozen=True)
class Stimulus(Troubled):
    """Most nodes respond to a repeated stimulus, each at its own latency."""

    stimulus: NonNegativeFloat = 5.0


@dataclass(frozen=True)
class Hidden(Troubled):
    """A further `hidden` times d nodes act but are not recorded. Pairs that only they join are not scored."""

    version = 2
    hidden: NonNegativeFloat = 0.25


@dataclass(frozen=True)
class Sites(Troubled):
    """Events occur at sites, and an edge acts at the same site and at those linked to it."""

    sites: SiteCount = 8


@dataclass(frozen=True)
class Gaps(Troubled):
    """The recorder is off for a share `gaps` of the time, and does not say when."""

    gaps: ProperShare = 0.2


@dataclass(frozen=True)
class ShortSequences(Troubled):
    """The recording is many short sequences, cut from running activity."""

    sequence_length: PositiveFloat | None = 20.0


@dataclass(frozen=True)
class Rounded(Troubled):
    """Times are rounded up to a multiple of `resolution`."""

    resolution: NonNegativeFloat = 0.5


@dataclass(frozen=True)
class Hubs(Troubled):
    """Node 0 has `fan` parents and node 1 at least `fan` children, all edges of the usual weight."""

    fan: PositiveInt = 8

    def network(self, d: int, rng: np.random.Generator) -> Network:
        base = super().network(d, rng)
        if self.k == 0:
            return base
        theta = base.theta.tolil()
        # The collector drives nothing and the broadcaster has no parents, so neither is on a cycle.
        theta[:2, :], theta[:, 0] = 0, 0
        law, (parents, children) = self.row_law(), 2 + distinct_draws(2, d - 2, self.fan, rng)
        theta[0, parents] = rng.uniform(law.theta_min, law.theta_max, self.fan)
        theta[children, 1] = rng.uniform(law.theta_min, law.theta_max, self.fan)
        return Network(base.mu, theta, self.beta)

    def as_graph(self, mu: np.ndarray, edges: np.ndarray, ratios: np.ndarray) -> Graph:
        return Graph(mu, edges, ratios, sources=np.arange(2, len(mu)))

    def hints(self) -> Hints:
        return replace(super().hints(), k=max(self.fan, self.k + 1))

    def size(self, d: int) -> int:
        if d < self.fan + 2:
            raise InputError(f"hubs of fan = {self.fan} need d of at least {self.fan + 2}, not {d}")
        return super().size(d)


@dataclass(frozen=True)
class Spatial(Troubled):
    """Nodes lie on a ring, with parents at most `radius` places away: short cycles abound."""

    radius: PositiveInt = 2

    def parents(self, d: int, rng: np.random.Generator) -> np.ndarray:
        steps = distinct_draws(d, 2 * self.radius + 1, self.k, rng) - self.radius
        return (np.arange(d)[:, None] + steps) % d

    def as_graph(self, mu: np.ndarray, edges: np.ndarray, ratios: np.ndarray) -> Graph:
        return Graph(mu, edges, ratios, sources=np.arange(len(mu)), radius=self.radius)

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
