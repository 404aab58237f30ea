"""Placing events in the paper's bins."""

import numpy as np

from hawkesbench.compiling import compiled
from hawkesbench.model.events import Events

Stream = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]


class Binning:
    """Each sequence gives ``floor(length / h)`` bins.

    Attributes:
        n: The number of bins.
        y_sums: (d,) the number of bins in which each node fires.
    """

    def __init__(self, events: Events, beta: float, h: float, R: float) -> None:
        self.d, self.R, self.decay = events.d, float(R), float(np.exp(-beta * h))
        self.nodes = events.nodes
        self.x0 = events.start_state()
        # The tolerance keeps 0.3 / 0.1 at three bins.
        sizes = np.floor(np.diff(events.bounds) / h * (1 + 1e-14)).astype(np.int64)
        self.n = int(sizes.sum())
        self.resets = np.cumsum(sizes)
        self.index, self.jumps, self.hits, self.y_sums = _assign(
            (events.times, events.nodes, events.bounds, events.offsets), sizes, events.d, float(beta), float(h)
        )

    def stream(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Each event's bin, node and jump at the end of that bin; then the bin at which each sequence ends."""
        return self.index, self.nodes, self.jumps, self.resets


@compiled()
def _assign(events: Stream, sizes: np.ndarray, d: int, beta: float, h: float) -> Stream:
    """Each event's bin, what is left of its jump at the bin's end, and whether it is its node's first there."""
    times, nodes, bounds, offsets = events
    index, jumps = np.empty(len(times), np.int64), np.zeros(len(times), np.float32)
    hits, latest, y_sums = np.zeros(len(times), np.bool_), np.full(d, -1), np.zeros(d)
    base = 0
    for s in range(len(sizes)):
        for e in range(offsets[s], offsets[s + 1]):
            time = times[e] - bounds[s]
            r = max(int(np.ceil(time / h * (1 - 1e-14))) - 1, 0)
            index[e] = base + min(r, sizes[s])
            if r < sizes[s]:
                jumps[e] = np.exp(np.float32(-beta * ((r + 1) * h - time)))
                if latest[nodes[e]] != index[e]:
                    hits[e], latest[nodes[e]] = True, index[e]
                    y_sums[nodes[e]] += 1
        base += sizes[s]
    return index, jumps, hits, y_sums
