"""Scenarios that each break one assumption of `weak`. Hints still describe the class that a user would assume."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt
from scipy import sparse

from hawkesbench.errors import InputError
from hawkesbench.model.events import Events
from hawkesbench.model.hints import Hints
from hawkesbench.model.network import Network
from hawkesbench.model.simulation import Departures, simulate
from hawkesbench.plugins.scenario import Instance
from hawkesbench.scenarios.paper_class import PaperClass, distinct_draws

Share = Annotated[float, Field(ge=0, le=1)]
THINNING_UP_TO = 2048


@dataclass(frozen=True)
class Broken(PaperClass):
    """A departure from the class, on which neither the floor nor the ceiling holds."""

    def law(self) -> None:
        return None

    def departures(self, d: int, rng: np.random.Generator) -> Departures | None:
        return None

    def draw(self, d: int, T: float, rng: np.random.Generator) -> Instance:
        network = self.network(d, rng)
        return Instance(simulate(network, T, rng, self.departures(d, rng)), network.edges)


@dataclass(frozen=True)
class WrongDecay(Broken):
    """The true decay is `factor` times the one that methods are told."""

    factor: PositiveFloat = 3.0

    def departures(self, d: int, rng: np.random.Generator) -> Departures:
        return Departures(decays=np.full(d, self.factor * self.beta))


@dataclass(frozen=True)
class NodeDecays(Broken):
    """Each target has its own decay, log-uniform within `spread` times beta either way."""

    spread: Annotated[float, Field(ge=1)] = 3.0

    def departures(self, d: int, rng: np.random.Generator) -> Departures:
        return Departures(decays=self.beta * self.spread ** rng.uniform(-1, 1, d))


@dataclass(frozen=True)
class PowerLaw(Broken):
    """The kernel falls as t to the power -(tail + 1), from the same height."""

    tail: Annotated[float, Field(gt=1)] = 1.5

    def departures(self, d: int, rng: np.random.Generator) -> Departures:
        return Departures(tail=self.tail)


@dataclass(frozen=True)
class Delayed(Broken):
    """The kernel starts only after `latency`."""

    latency: PositiveFloat = 0.5

    def departures(self, d: int, rng: np.random.Generator) -> Departures:
        return Departures(latency=self.latency)


@dataclass(frozen=True)
class Drifting(Broken):
    """All background rates follow one slow sine."""

    depth: Share = 0.5
    period: PositiveFloat = 500.0

    def departures(self, d: int, rng: np.random.Generator) -> Departures:
        return Departures(drift=self.depth, period=self.period)


@dataclass(frozen=True)
class Nonlinear(Broken):
    """``lambda = clip(mu + theta X, 0, cap)``, where a share `inhibitory` of the weights is negative."""

    inhibitory: Share = 0.0
    cap: PositiveFloat | None = None

    def signed_network(self, d: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """``mu`` and a dense ``theta``."""
        network = self.network(d, rng)
        theta = network.theta.copy()
        theta.data *= np.where(rng.random(theta.nnz) < self.inhibitory, -1, 1)
        return network.mu, theta.toarray()

    def draw(self, d: int, T: float, rng: np.random.Generator) -> Instance:
        from hawkesbench.model.thinning import thin

        mu, theta = self.signed_network(d, rng)
        # The link is 1-Lipschitz, so the start is forgotten at the rate beta (1 - gamma) or faster.
        burn_in = 25 / (self.beta * (1 - self.gamma))
        times, nodes = thin(rng, mu, theta, float(self.beta), float(self.cap or np.inf), (-burn_in, float(T)))
        return Instance(Events(times, nodes, d, T), sparse.csr_array(theta != 0))

    def size(self, d: int) -> int:
        if d > THINNING_UP_TO:
            raise InputError(f"nonlinear scenarios cost d for each event: d = {d} is above {THINNING_UP_TO}")
        return super().size(d)


@dataclass(frozen=True)
class Inhibition(Nonlinear):
    """Half of the edges lower their target's rate."""

    inhibitory: Share = 0.5


@dataclass(frozen=True)
class Saturating(Nonlinear):
    """No intensity rises above `cap`."""

    cap: PositiveFloat | None = 1.8


@dataclass(frozen=True)
class Hidden(Broken):
    """A further `hidden` times d nodes act but are not recorded. Only direct edges among the rest count."""

    hidden: PositiveFloat = 0.25

    def draw(self, d: int, T: float, rng: np.random.Generator) -> Instance:
        whole = super().draw(d + int(np.ceil(self.hidden * d)), T, rng)
        seen = whole.events.nodes < d
        return Instance(Events(whole.events.times[seen], whole.events.nodes[seen], d, T), whole.edges[:d, :d])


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


@dataclass(frozen=True)
class Rounded(Broken):
    """Times are rounded up to a multiple of `resolution`."""

    resolution: PositiveFloat = 0.5

    def draw(self, d: int, T: float, rng: np.random.Generator) -> Instance:
        exact = super().draw(d, T, rng)
        times = np.ceil(exact.events.times / self.resolution) * self.resolution
        return Instance(Events(times[times <= T], exact.events.nodes[times <= T], d, T), exact.edges)
