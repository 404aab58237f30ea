"""The state X at chosen times."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from hawkesbench.compiling import compiled
from hawkesbench.kernels.threads import thread_map
from hawkesbench.kernels.tiles import NEGLIGIBLE
from hawkesbench.model.events import Events

# In units of 1 / beta: the pause between sequences, and the span of one shared exponential factor.
_PAUSE = 50.0
_EPOCH = 256.0
# A bucket holds one event on average, and seldom more than this.
_AHEAD = 4


def spaced_times(events: Events, beta: float) -> tuple[np.ndarray, np.ndarray]:
    """Event times and (sequences, 2) windows, with a pause between sequences in which any state dies out."""
    windows = np.column_stack([events.bounds[:-1], events.bounds[1:]])
    if events.sequences == 1:
        return events.times, windows
    shifts = np.arange(events.sequences) * (_PAUSE / beta)
    times = events.times + np.repeat(shifts, np.diff(events.offsets))
    times.flags.writeable = False
    return times, windows + shifts[:, None]


class States:
    """``X_j(t-)`` for any sources at the events of any target, in memory linear in the events.

    Several `States` share one time axis if all are given the ``slowest`` of their decays.

    With a ``resolution``, events can fall only on a lattice of that step, so integrals become sums over it.
    Otherwise rounding, which hides each kernel's highest part in a tie, would look like inhibition.

    Attributes:
        integrals: (d,) the integral of each ``X_j`` over the windows.
        windows: (sequences, 2) where each begins and ends, on the axis of `spaced_times`.

    >>> states = States(Events([1.0, 2.0], [0, 1], d=2, T=3.0), beta=1.0)
    >>> states.at_events(1, [0]).round(3).tolist() == np.float32([[0.368]]).tolist()
    True
    """

    def __init__(self, events: Events, beta: float, slowest: float | None = None, resolution: float = 0.0) -> None:
        self.events, self.beta, self.resolution = events, float(beta), resolution
        times, windows = spaced_times(events, slowest or beta)
        self.windows = windows
        x0, self._ends = events.start_state(), windows[:, 1]
        self._pointers = np.append(0, np.cumsum(events.counts + 1 + _AHEAD))
        self._trains = _by_node(times, events.nodes, self._pointers, x0, self.beta, self._ends[-1])
        # dX = -beta X dt + dN, integrated.
        self.integrals = (events.counts + x0 - self.at_ends().sum(axis=1)) * self.area(self.beta)

    @cached_property
    def spread(self) -> np.ndarray:
        """(d,) the integral of each ``(X_j - mean)^2``."""
        events = self.events
        own_past = np.array(thread_map(lambda node: self.at_events(node, [node]).sum(dtype=float), range(events.d)))
        area = self.area(2 * self.beta)
        spread = (2 * own_past + events.counts) * area - self.integrals**2 / events.T
        # The ends of the windows are left out, so a regular train could come out below 0. It gets half of Poisson's.
        return np.maximum(spread, events.counts * area / 2)

    def area(self, decay: float) -> float:
        """The integral of ``exp(-decay t)`` over ``t > 0``."""
        return self.resolution / np.expm1(min(decay * self.resolution, 40)) if self.resolution else 1 / decay

    def times_of(self, node: int) -> np.ndarray:
        """The node's events on the axis of `spaced_times`."""
        return self._trains[0][self._pointers[node] + 1 : self._pointers[node + 1] - _AHEAD]

    def at(self, times: np.ndarray, sources: Sequence[int] | np.ndarray, dtype: type = np.float32) -> np.ndarray:
        """(sources, times) states just before sorted times on the axis of `spaced_times`."""
        out: np.ndarray = np.empty((len(sources), len(times)), dtype)
        self._fill(times, sources, out)
        return out

    def at_events(self, target: int, sources: Sequence[int] | np.ndarray) -> np.ndarray:
        """(sources, events of the target) states, in float32."""
        return self.at(self.times_of(target), sources)

    def at_ends(self) -> np.ndarray:
        """(d, sequences) states at the end of each window, with any events at that very time."""
        return self.at(np.nextafter(self._ends, np.inf), np.arange(self.events.d), np.float64)

    def design(self, target: int, sources: Sequence[int] | np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Features and their integrals for `fit_row`: a constant, then the state of each source."""
        times = self.times_of(target)
        features = np.empty((1 + len(sources), len(times)), np.float32)
        features[0] = 1
        self._fill(times, sources, features[1:])
        return features, np.append(self.events.T, self.integrals[np.asarray(sources, dtype=int)])

    def _fill(self, times: np.ndarray, sources: Sequence[int] | np.ndarray, out: np.ndarray) -> None:
        queries, trains = np.asarray(times, dtype=float), (*self._trains, self._pointers)
        _states_at(queries, np.array(sources, dtype=np.int64), trains, self.beta, self._ends[-1], out)


def per_event(events: Events, by_node: dict[int, np.ndarray]) -> np.ndarray:
    """Values given for each event of some nodes, put in the order of ``events``; 0 for the other nodes."""
    place = np.full(events.d, -1)
    place[list(by_node)] = np.cumsum([0, *map(len, by_node.values())])[:-1]
    return _scatter(events.nodes, place, np.concatenate(list(by_node.values())))


@compiled()
def _scatter(nodes: np.ndarray, place: np.ndarray, values: np.ndarray) -> np.ndarray:
    out = np.zeros(len(nodes), values.dtype)
    for e, node in enumerate(nodes):
        if place[node] >= 0:
            out[e] = values[place[node]]
            place[node] += 1
    return out


def quadrature(events: Events, beta: float, step: float) -> tuple[np.ndarray, np.ndarray]:
    """Times, on the axis of `spaced_times`, and weights for integrating a function of X over the windows.

    This is the midpoint rule. A long silence, where X has died out, becomes one heavy point.
    """
    times, windows = spaced_times(events, beta)
    return _quadrature(times, events.offsets, windows[:, 0].copy(), np.diff(events.bounds), step, 8 / beta)


@compiled()
def _quadrature(
    times: np.ndarray, offsets: np.ndarray, starts: np.ndarray, lengths: np.ndarray, step: float, memory: float
) -> tuple[np.ndarray, np.ndarray]:
    points, weights = [], []
    for s in range(len(starts)):
        cells = int(np.ceil(lengths[s] / step))
        width = lengths[s] / cells
        cell, e, latest = 0, offsets[s], starts[s]
        while cell < cells:
            left = starts[s] + cell * width
            while e < offsets[s + 1] and times[e] < left + width:
                latest, e = times[e], e + 1
            span = 1
            if left - latest > memory:
                following = int((times[e] - starts[s]) / width) if e < offsets[s + 1] else cells
                span = max(1, following - cell)
            points.append(left + span * width / 2)
            weights.append(span * width)
            cell += span
    return np.array(points), np.array(weights)


@compiled()
def _by_node(
    times: np.ndarray, nodes: np.ndarray, pointers: np.ndarray, x0: np.ndarray, beta: float, span: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each node's train, in its slots: times, states after them, and an index by time.

    A train starts with X(0) as an event at time 0, and is padded with infinite times. States are scaled back to the
    start of their epoch. The index cuts the span into as many buckets as there are slots, and counts the events
    before each.
    """
    grouped, after, index = np.empty(pointers[-1]), np.empty(pointers[-1]), np.zeros(pointers[-1], np.uint32)
    place = pointers[:-1] + 1
    for e in range(len(times)):
        grouped[place[nodes[e]]] = times[e]
        place[nodes[e]] += 1
    for node in range(len(x0)):
        first, stop = pointers[node], pointers[node + 1]
        state, epoch, scale = x0[node], 0.0, (stop - first - 2) / span
        grouped[first], after[first], grouped[stop - _AHEAD : stop] = 0, state, np.inf
        for e in range(first + 1, stop - _AHEAD):
            clock = beta * grouped[e]
            if clock >= epoch + _EPOCH:
                start = np.floor(clock / _EPOCH) * _EPOCH
                state, epoch = state * np.exp(epoch - start), start
            state += np.exp(clock - epoch)
            after[e] = state
            index[first + 1 + int(grouped[e] * scale)] += 1
        for e in range(first + 1, stop):
            index[e] += index[e - 1]
    return grouped, after, index


@compiled()
def _states_at(
    queries: np.ndarray,
    sources: np.ndarray,
    trains: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray],
    beta: float,
    span: float,
    out: np.ndarray,
) -> None:
    """Within an epoch a state is a product of two stored factors, so a query costs one exponential in all."""
    times, after, index, pointers = trains
    n, one = len(queries), np.uint64(1)
    epochs, down, within = np.empty(n), np.empty(n), np.empty(n)
    for q in range(n):
        epochs[q] = np.floor(beta * queries[q] / _EPOCH) * _EPOCH
        down[q], within[q] = np.exp(epochs[q] - beta * queries[q]), min(max(queries[q], 0.0), span)
    for row, source in enumerate(sources):
        slots = slice(pointers[source], pointers[source + 1])
        own, scaled, before = times[slots], after[slots], index[slots]
        scale, reached = (len(own) - 2) / span, np.uint64(0)
        for q in range(n):
            # Counting a few comparisons from the bucket's start leaves almost no branch to mispredict.
            time, start = queries[q], np.uint64(before[np.uint32(within[q] * scale)])
            e = start
            for step in range(1, _AHEAD + 1):
                e += np.uint64(own[start + np.uint64(step)] < time)
            if own[e + one] < time:
                e = max(e, reached)
                while own[e + one] < time:
                    e += one
                reached = e
            clock, state = beta * own[e], scaled[e]
            if clock < epochs[q]:
                state = state * np.exp(-_EPOCH) if clock >= epochs[q] - _EPOCH else 0.0
            state *= down[q]
            out[row, q] = state if state > NEGLIGIBLE else 0.0
