"""All that lay behind a simulated recording, for a genie to be told."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hawkesbench.model.process import Process


class Version(NamedTuple):
    """One edge as it would be from some source: its terms, and the factor on its target's background."""

    terms: np.ndarray
    background: float = 1.0


@dataclass(frozen=True, eq=False)
class Mechanism:
    """A process and all of its events, recorded or not.

    Attributes:
        sites: Node i is the units from ``i * sites``, up to those of the next node.
        contests: For a node, yields a list for each of its edges: the true version, and then versions from other
            sources, each of which the scenario was just as likely to draw.
    """

    process: Process
    times: np.ndarray
    units: np.ndarray
    sites: int
    contests: Callable[[int], Iterator[list[Version]]]
