"""The contract of a scenario."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from hawkesbench.model.events import Events
from hawkesbench.model.hints import Hints
from hawkesbench.model.network import Network


@dataclass(frozen=True)
class Law:
    """The law of each random row: a uniform in-degree, uniform parents and uniform weights."""

    k_min: int
    k_max: int
    theta_min: float
    theta_max: float
    self_loops: bool = True


@dataclass(frozen=True, eq=False)
class Instance:
    """One draw of a scenario. A method sees ``events`` and nothing else of it.

    Attributes:
        edges: The true graph, boolean, ``[target, source]``.
        unscored: Pairs that count neither way, if any.
        network: The parameters, where the events follow the paper's model.
        target: The only row that is random, where there is just one.
    """

    events: Events
    edges: sparse.csr_array
    unscored: sparse.csr_array | None = None
    network: Network | None = None
    target: int | None = None


@dataclass(frozen=True)
class Scenario(ABC):
    """A source of events with a known graph. Subclass it as a frozen dataclass; the fields are its options.

    Only `draw` is required. Register the class under the entry-point group ``hawkesbench.scenarios``, or
    pass its file as ``scenario=path/to/file.py``.
    """

    @abstractmethod
    def draw(self, d: int, T: float, rng: np.random.Generator) -> Instance:
        """A graph on ``d`` nodes and its events over a time ``T``, using no randomness but ``rng``."""

    def hints(self) -> Hints:
        """What the ``informed`` track tells a method: facts of the class, never of one draw."""
        return Hints()

    def size(self, d: int) -> int:
        """The number of nodes when ``d`` are asked for. Raise `InputError` if that is impossible."""
        return d

    def event_rate(self, d: int) -> float:
        """Roughly how many events all nodes make in unit time, to foresee memory."""
        return float(d)

    def first_guess(self) -> float:
        """The T / log d at which the search for a transition starts."""
        return 500.0

    def lengths(self) -> list[float] | None:
        """The values of T that ``auto`` uses, where a search makes no sense."""
        return None

    def law(self) -> Law | None:
        """The law of the rows, if `draw` follows one and gives the `Network`. The genie ceiling needs it."""
        return None
