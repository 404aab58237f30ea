"""The contract of a scenario."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import numpy as np
from scipy import sparse

from hawkesbench.model.events import Events
from hawkesbench.model.hints import Hints
from hawkesbench.model.mechanism import Mechanism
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
        ratios: The signed branching ratio of each edge, where it is known. Defaults to that of ``network``.
        signs: 1 for excitation and -1 for inhibition, where it is known. Defaults to the signs of ``ratios``.
        mechanism: The intensity and all events, recorded or not, where the scenario can state them.
    """

    events: Events
    edges: sparse.csr_array
    unscored: sparse.csr_array | None = None
    network: Network | None = None
    target: int | None = None
    ratios: sparse.csr_array | None = None
    signs: sparse.csr_array | None = None
    mechanism: Mechanism | None = None

    def __post_init__(self) -> None:
        if self.ratios is None and self.network is not None:
            vars(self)["ratios"] = self.network.theta / self.network.beta
        if self.signs is None and self.ratios is not None:
            vars(self)["signs"] = sparse.csr_array(self.ratios).sign()


@dataclass(frozen=True)
class Scenario(ABC):
    """A source of events with a known graph. Subclass it as a frozen dataclass; the fields are its options.

    Only `draw` is required. Register the class under the entry-point group ``hawkesbench.scenarios``, or
    pass its file as ``scenario=path/to/file.py``.

    Attributes:
        version: Raise it when the scenario's draws change. Published results are keyed by it.
        states_mechanism: Whether `draw` gives a `Mechanism`, which the looser ceiling needs.
    """

    version: ClassVar[int] = 1
    states_mechanism: ClassVar[bool] = False

    @abstractmethod
    def draw(self, d: int, T: float, rng: np.random.Generator) -> Instance:
        """A graph on ``d`` nodes and its events over a time ``T``, using no randomness but ``rng``."""

    def hints(self) -> Hints:
        """What the ``informed`` track tells a method: facts of the class, never of one draw."""
        return Hints()

    def files(self) -> Iterable[str | Path]:
        """Files or folders, other than Python code, that the draws depend on. A change to one starts a new curve."""
        return ()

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
