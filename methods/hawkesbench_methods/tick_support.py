"""What the methods that run on tick share."""

from types import ModuleType

import numpy as np

import hawkesbench as hb


def tick_hawkes() -> ModuleType:
    """``tick.hawkes``, or `Skip` with the reason that it is unavailable."""
    try:
        import tick.hawkes
    except ImportError as error:
        raise hb.Skip(f"tick is unavailable ({error}); it has no wheel for Linux on Arm") from error
    return tick.hawkes


class Realisations:
    """Events as tick takes them: only the nodes that ever fire, with time in units of ``1 / beta``.

    Args:
        longest: Sequences are cut into equal pieces no longer than this, in those units.

    Attributes:
        trains: For each piece that holds events, each node's times.
        lengths: The length of each such piece. The time of empty ones is added to the first, after its last event.
        active: The nodes that fire.
        counts, rates: Their numbers of events, and their rates in those units.
    """

    def __init__(self, events: hb.Events, beta: float, longest: float = np.inf) -> None:
        self.d, self.active = events.d, np.flatnonzero(events.counts)
        self.counts = events.counts[self.active]
        self.rates = self.counts / (beta * events.T)
        self.trains: list[list[np.ndarray]] = []
        lengths = []
        for part in events.split():
            times, pieces = beta * part.times, max(int(np.ceil(beta * part.T / longest)), 1)
            length = beta * part.T / pieces
            numbers = np.minimum(times // length, pieces - 1)
            for number, first, size in zip(*np.unique(numbers, return_index=True, return_counts=True), strict=True):
                own = np.clip(times[first : first + size] - number * length, 0, length)
                nodes = part.nodes[first : first + size]
                self.trains.append([own[nodes == node] for node in self.active])
                lengths.append(length)
        self.lengths = np.array(lengths)
        self.lengths[:1] += max(beta * events.T - self.lengths.sum(), 0)

    def among_active(self, matrix: np.ndarray) -> np.ndarray:
        return matrix[np.ix_(self.active, self.active)]

    def matrix(self, values: np.ndarray) -> np.ndarray:
        """A matrix over the active nodes as one over all d."""
        full = np.zeros((self.d, self.d, *values.shape[2:]))
        full[np.ix_(self.active, self.active)] = values
        return full

    def vector(self, values: np.ndarray) -> np.ndarray:
        full = np.zeros(self.d)
        full[self.active] = values
        return full
