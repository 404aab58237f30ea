"""The paper's model class (section 2.3), and the scenarios that are instances of it."""

from dataclasses import dataclass

import numpy as np
from pydantic import NonNegativeInt, PositiveFloat
from scipy import sparse

from hawkesbench.errors import InputError
from hawkesbench.model.events import Events
from hawkesbench.model.hints import Hints
from hawkesbench.model.network import Network
from hawkesbench.model.simulation import simulate
from hawkesbench.plugins.scenario import Instance, Law, Scenario


@dataclass(frozen=True)
class PaperClass(Scenario):
    """Each node has ``k_min`` to ``k`` parents, with weights ``alpha w``; every choice is uniform.

    ``k_min=None`` means exactly ``k`` parents.
    """

    k: NonNegativeInt = 2
    k_min: NonNegativeInt | None = None
    alpha: PositiveFloat = 0.2
    w_min: PositiveFloat = 1.0
    w_max: PositiveFloat = 1.0
    mu_min: PositiveFloat = 1.0
    mu_max: PositiveFloat = 1.0
    beta: PositiveFloat = 1.0

    def __post_init__(self) -> None:
        for low, high in (("k_min", "k"), ("w_min", "w_max"), ("mu_min", "mu_max")):
            if (getattr(self, low) or 0) > getattr(self, high):
                raise InputError(f"{low} = {getattr(self, low)} is above {high} = {getattr(self, high)}")
        if self.gamma >= 1:
            raise InputError(f"the network is unstable: k alpha w_max / beta = {self.gamma:.4g} must be below 1")

    @property
    def gamma(self) -> float:
        """The paper's bound on the spectral radius."""
        return self.k * self.alpha * self.w_max / self.beta

    def row_law(self) -> Law:
        k_min = self.k if self.k_min is None else self.k_min
        return Law(k_min, self.k, self.alpha * self.w_min, self.alpha * self.w_max)

    def network(self, d: int, rng: np.random.Generator) -> Network:
        """One network of the class."""
        law = self.row_law()
        degrees = rng.integers(law.k_min, law.k_max + 1, d)
        parents = self.parents(d, rng)[np.arange(self.k) < degrees[:, None]]
        weights = rng.uniform(law.theta_min, law.theta_max, len(parents))
        theta = sparse.csr_array((weights, parents, np.append(0, np.cumsum(degrees))), shape=(d, d))
        return Network(rng.uniform(self.mu_min, self.mu_max, d), theta, self.beta)

    def parents(self, d: int, rng: np.random.Generator) -> np.ndarray:
        """(d, k) distinct sources for each target, in random order."""
        return distinct_draws(d, d, self.k, rng)

    def draw(self, d: int, T: float, rng: np.random.Generator) -> Instance:
        network = self.network(d, rng)
        return Instance(simulate(network, T, rng), network.edges, network=network)

    def hints(self) -> Hints:
        return Hints(self.beta, self.k, self.alpha * self.w_min)

    def size(self, d: int) -> int:
        if d < self.k:
            raise InputError(f"d = {d} nodes cannot give a node k = {self.k} parents")
        return d

    def event_rate(self, d: int) -> float:
        law = self.row_law()
        branching = (law.k_min + law.k_max) * (law.theta_min + law.theta_max) / (4 * self.beta)
        return d * (self.mu_min + self.mu_max) / 2 / (1 - branching)

    def first_guess(self) -> float:
        # An edge yields about theta^2 rate_source / (2 beta rate_target) of information in unit time.
        theta = self.alpha * self.w_min
        return 16 * self.beta / theta**2 * (self.mu_max / self.mu_min) ** 0.25

    def law(self) -> Law | None:
        return self.row_law()


def distinct_draws(rows: int, population: int, k: int, rng: np.random.Generator) -> np.ndarray:
    """(rows, k) uniform draws without replacement within a row, by Floyd's algorithm."""
    chosen = np.empty((rows, k), dtype=np.int64)
    for column, top in enumerate(range(population - k, population)):
        draw = rng.integers(0, top + 1, rows)
        chosen[:, column] = np.where((chosen[:, :column] == draw[:, None]).any(axis=1), top, draw)
    return rng.permuted(chosen, axis=1)


def other_parents(
    targets: np.ndarray, degrees: np.ndarray, population: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The (targets, sources) of edges that give each target so many uniform parents other than itself, or all."""
    degrees = np.minimum(degrees, population - 1)
    most = int(degrees.max(initial=0))
    others = distinct_draws(len(targets), population - 1, most, rng)[np.arange(most) < degrees[:, None]]
    repeated = np.repeat(targets, degrees)
    return repeated, others + (others >= repeated)


@dataclass(frozen=True)
class Weak(PaperClass):
    """Two parents of weight 0.2, background rate 1."""


@dataclass(frozen=True)
class Quiet(PaperClass):
    """Two parents of weight 0.2, background rate 0.05."""

    mu_min: PositiveFloat = 0.05
    mu_max: PositiveFloat = 0.05


@dataclass(frozen=True)
class Mixed(PaperClass):
    """Up to three parents of weight 0.1 to 0.2, background rates 0.1 to 1."""

    k: NonNegativeInt = 3
    k_min: NonNegativeInt | None = 0
    alpha: PositiveFloat = 0.1
    w_max: PositiveFloat = 2.0
    mu_min: PositiveFloat = 0.1


@dataclass(frozen=True)
class Strong(PaperClass):
    """Four parents of weight 0.12 to 0.216, background rates 0.1 to 0.5."""

    k: NonNegativeInt = 4
    alpha: PositiveFloat = 0.12
    w_max: PositiveFloat = 1.8
    mu_min: PositiveFloat = 0.1
    mu_max: PositiveFloat = 0.5


@dataclass(frozen=True)
class Fano(PaperClass):
    """Section 4's subclass: node 0 has k parents of the weakest weight, and no other node has any.

    The target has the background rate ``mu_max`` and the others ``mu_min``, which is the hardest choice.
    The target's own X(0) is withheld (given as 0), so that ``C_init`` is 0 in (6).
    """

    def network(self, d: int, rng: np.random.Generator) -> Network:
        parents = 1 + distinct_draws(1, d - 1, self.k, rng)[0]
        theta = sparse.csr_array((np.full(self.k, self.alpha * self.w_min), (0 * parents, parents)), shape=(d, d))
        return Network(np.append(self.mu_max, np.full(d - 1, self.mu_min)), theta, self.beta)

    def draw(self, d: int, T: float, rng: np.random.Generator) -> Instance:
        network = self.network(d, rng)
        full = simulate(network, T, rng)
        assert full.x0 is not None
        events = Events(full.times, full.nodes, d, T, x0=np.append(0.0, full.x0[1:]))
        return Instance(events, network.edges, network=network, target=0)

    def size(self, d: int) -> int:
        if d <= self.k:
            raise InputError(f"the target needs k = {self.k} other nodes as parents, but d = {d}")
        return d

    def event_rate(self, d: int) -> float:
        return d * self.mu_min + self.mu_max

    def law(self) -> Law:
        theta = self.alpha * self.w_min
        return Law(self.k, self.k, theta, theta, self_loops=False)
