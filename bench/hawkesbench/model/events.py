"""An observation: event times, their nodes, and the windows in which they were watched."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from hawkesbench.errors import InputError
from hawkesbench.model.event_checks import check_events, checked_sites, frozen
from hawkesbench.model.network import positive


@dataclass(frozen=True, eq=False, init=False)
class Events:
    """Events of ``d`` nodes in ``[0, T]``, sorted by time. All arrays are read-only.

    Several sequences of one network (see `join`) lie end to end on one time axis: sequence ``s`` has the
    window ``bounds[s]`` to ``bounds[s + 1]`` and the events ``offsets[s]:offsets[s + 1]``. Nothing carries
    over from one sequence to the next. ``x0`` is the state ``X(0)``, or None where it is unknown.

    Where they are known, ``sites`` holds the number of the place, such as a device, at which each event occurred;
    ``links`` is the symmetric matrix of neighbouring sites; and ``inputs`` holds outside events that may drive any
    node (see `with_inputs`). Otherwise they are None.

    >>> Events([2.0, 1.0], [0, 1], d=3, T=5.0).counts.tolist()
    [1, 1, 0]
    """

    times: np.ndarray
    nodes: np.ndarray
    d: int
    T: float
    x0: np.ndarray | None
    bounds: np.ndarray
    offsets: np.ndarray
    sites: np.ndarray | None
    links: sparse.csr_array | None
    inputs: Events | None
    _labels: tuple[str, ...] | None

    def __init__(
        self,
        times: ArrayLike,
        nodes: ArrayLike,
        d: int,
        T: float,
        x0: ArrayLike | None = None,
        labels: Sequence[str] | None = None,
        sites: ArrayLike | None = None,
        links: Any = None,
    ) -> None:
        T = positive("T", T)
        times, nodes = np.asarray(times, dtype=float), np.asarray(nodes)
        check_events(times, nodes, d, T)
        if sites is not None or links is not None:
            sites, links = checked_sites(sites, links, len(times))
        if np.any(times[1:] < times[:-1]):
            order = np.argsort(times, kind="stable")
            times, nodes = times[order], nodes[order]
            sites = None if sites is None else np.asarray(sites)[order]
        if x0 is not None:
            x0 = frozen(x0, float)
            if x0.shape != (d,) or not np.all(np.isfinite(x0) & (x0 >= 0)):
                raise InputError(f"x0 must hold {d} finite numbers, none negative")
        vars(self).update(
            times=frozen(times, float),
            nodes=frozen(nodes, np.int32),
            d=int(d),
            T=T,
            x0=x0,
            bounds=frozen([0, T], float),
            offsets=frozen([0, len(times)], np.int64),
            sites=None if sites is None else frozen(sites, np.int32),
            links=links,
            inputs=None,
            _labels=None,
        )
        vars(self)["_labels"] = self.labelled(labels)._labels

    @classmethod
    def join(cls, sequences: Sequence[Events]) -> Events:
        """Independent recordings of one network as one observation. Each starts from rest: ``x0`` is dropped."""
        parts = [part for sequence in sequences for part in sequence.split()]
        if len({(part.d, part._labels, part.sites is None, part.inputs is None) for part in parts}) != 1:
            raise InputError("join needs one or more sequences, all with the same nodes, sites and inputs")
        first = parts[0]
        times = np.concatenate([part.times for part in parts])
        nodes = np.concatenate([part.nodes for part in parts])
        sites = None if first.sites is None else np.concatenate([part.sites for part in parts])
        lengths, sizes = np.array([part.T for part in parts]), np.array([len(part) for part in parts])
        joined = cls.in_sequences(times, nodes, first.d, lengths, sizes, sites=sites, links=first.links)
        inputs = [part.inputs for part in parts if part.inputs is not None]
        return joined._with(_labels=first._labels, inputs=cls.join(inputs) if inputs else None)

    @classmethod
    def in_sequences(
        cls, times: np.ndarray, nodes: np.ndarray, d: int, lengths: np.ndarray, sizes: np.ndarray, **named: Any
    ) -> Events:
        """Like `join`, from arrays: sequence ``s`` lasts ``lengths[s]`` and has the next ``sizes[s]`` events.

        The times are sorted within each sequence, and count from its start. Keywords go to the constructor.
        """
        bounds = np.append(0.0, np.cumsum(lengths))
        if len(lengths) > 1:
            times = times + np.repeat(bounds[:-1], sizes)
        events = cls(times, nodes, d, bounds[-1], **named)
        vars(events).update(bounds=frozen(bounds, float), offsets=frozen(np.append(0, np.cumsum(sizes)), np.int64))
        return events

    def rows_within(self, starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The index of each event in these windows, and the size of each. They are in order, each in one sequence."""
        sequence = np.searchsorted(self.bounds, (starts + ends) / 2).clip(1, self.sequences) - 1
        own = self.offsets[sequence], self.offsets[sequence + 1]
        firsts = np.searchsorted(self.times, starts).clip(*own)
        stops = np.searchsorted(self.times, ends, side="right").clip(*own)
        stops[:-1] = np.minimum(stops[:-1], firsts[1:])
        sizes = stops - firsts
        rows = np.repeat(firsts - (np.cumsum(sizes) - sizes), sizes)
        rows += np.arange(len(rows))
        return rows, sizes

    def within(self, starts: np.ndarray, ends: np.ndarray) -> Events:
        """The windows of `rows_within` as sequences, and nothing else. Sites and inputs follow; ``x0`` is dropped."""
        rows, sizes = self.rows_within(starts, ends)
        times = self.times[rows]
        times -= np.repeat(starts, sizes)
        cut = Events.in_sequences(times, self.nodes[rows], self.d, ends - starts, sizes, labels=self._labels)
        sites = None if self.sites is None else frozen(self.sites[rows], np.int32)
        inputs = None if self.inputs is None else self.inputs.within(starts, ends)
        return cut._with(sites=sites, links=self.links, inputs=inputs)

    def without(self, rows: np.ndarray) -> Events:
        """The same windows, less the events with these sorted indices."""
        return self._with(
            x0=self.x0,
            times=frozen(np.delete(self.times, rows), float),
            nodes=frozen(np.delete(self.nodes, rows), np.int32),
            sites=None if self.sites is None else frozen(np.delete(self.sites, rows), np.int32),
            offsets=frozen(self.offsets - np.searchsorted(rows, self.offsets), np.int64),
        )

    def only(self, chosen: np.ndarray) -> Events:
        """The times of the nodes that this mask marks, in the same windows. The nodes are numbered anew."""
        rows = np.flatnonzero(chosen[self.nodes])
        return self._with(
            times=frozen(self.times[rows], float),
            nodes=frozen((np.cumsum(chosen) - 1)[self.nodes[rows]], np.int32),
            d=int(np.count_nonzero(chosen)),
            offsets=frozen(np.searchsorted(rows, self.offsets), np.int64),
            sites=None,
            links=None,
            _labels=None,
        )

    def split(self) -> Iterator[Events]:
        """Each sequence alone, with its window starting at 0."""
        if self.sequences == 1:
            yield self
            return
        inputs = repeat(None) if self.inputs is None else self.inputs.split()
        for s, own_inputs in zip(range(self.sequences), inputs, strict=False):
            rows, start = slice(self.offsets[s], self.offsets[s + 1]), self.bounds[s]
            length = self.bounds[s + 1] - start
            part = Events(self.times[rows] - start, self.nodes[rows], self.d, length, labels=self._labels)
            sites = None if self.sites is None else self.sites[rows]
            yield part._with(sites=sites, links=self.links, inputs=own_inputs)

    def with_inputs(self, inputs: Events) -> Events:
        """The same events beside outside ones, such as stimuli, which were watched in the same windows."""
        if inputs.sequences != self.sequences or not np.allclose(inputs.bounds, self.bounds):
            raise InputError("the inputs must have the same windows as the events")
        return self._with(x0=self.x0, inputs=inputs)

    def start_state(self) -> np.ndarray:
        """A copy of ``x0``; zeros where that is unknown."""
        return np.zeros(self.d) if self.x0 is None else np.array(self.x0)

    def without_x0(self) -> Events:
        """The same events with the initial state withheld."""
        return self._with()

    def labelled(self, labels: Sequence[str] | None) -> Events:
        """The same events with these names for the nodes."""
        if labels is not None and len(labels) != self.d:
            raise InputError(f"there are {len(labels)} labels for {self.d} nodes")
        return self._with(x0=self.x0, _labels=None if labels is None else tuple(map(str, labels)))

    def pooled(self) -> Events:
        """All events as those of a single node."""
        return self._with(nodes=frozen(np.zeros(len(self)), np.int32), d=1, _labels=None)

    def _with(self, **changes: Any) -> Events:
        other = object.__new__(Events)
        vars(other).update({**vars(self), "x0": None, **changes})
        for cached in ("counts", "resolution"):
            vars(other).pop(cached, None)
        return other

    def by_node(self) -> list[np.ndarray]:
        """One array of times for each node, as tick takes them."""
        # NumPy sorts 16-bit keys in linear time.
        keys = self.nodes.astype(np.uint16) if self.d <= 1 << 16 else self.nodes
        return np.split(self.times[np.argsort(keys, kind="stable")], np.cumsum(self.counts)[:-1])

    def __len__(self) -> int:
        return len(self.times)

    @property
    def sequences(self) -> int:
        return len(self.bounds) - 1

    @property
    def labels(self) -> tuple[str, ...]:
        """The name of each node; its index if none was given."""
        return self._labels or tuple(map(str, range(self.d)))

    @cached_property
    def resolution(self) -> float:
        """The step to which times were rounded, if they have ties and lie on a lattice; else 0."""
        gaps = np.diff(self.times[:100_000])
        apart = gaps[gaps > 0]
        if len(apart) == len(gaps) or len(apart) < 20:
            return 0.0
        # Quantiles, since the gaps between sequences and the last bits of large times are off the lattice.
        step = float(np.median(apart[apart < 1.5 * np.quantile(apart, 0.02)]))
        steps = apart[apart < 100 * step] / step
        return step if np.mean(np.abs(steps - steps.round()) < 0.02) > 0.9 else 0.0

    @cached_property
    def counts(self) -> np.ndarray:
        """The number of events of each node."""
        step = 1 << 22  # bincount copies its input to 64 bits
        parts = (np.bincount(self.nodes[a : a + step], minlength=self.d) for a in range(0, len(self) + 1, step))
        return frozen(sum(parts), np.int64)
