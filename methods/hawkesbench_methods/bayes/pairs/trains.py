"""Events on a clock of whole ticks, so that rounded and continuous times share one arithmetic."""

from dataclasses import dataclass, replace

import numpy as np

import hawkesbench as hb

# A tick is as long as the gap of this rank among the shortest, so that next to no pair of events shares one.
_GAP_RANK = 16
# The longest lag must fit into the recording this many times.
_FEWEST_STRETCHES = 40
# Keeps every tick exact in a float64.
_MOST_TICKS = 1e14
# No lattice of times has this phase, so float error moves no event to the next tick.
_PHASE = 1 / np.pi
# Jitter moves a stamp by up to half a step, beyond the whole step of its rounding, but rarely by more than this.
_BLUR = 1.25


@dataclass(frozen=True, eq=False)
class Trains:
    """Sorted events. Inputs are nodes too, after the first ``d``.

    Attributes:
        ticks: Sequence s runs for ``lengths[s]`` ticks from ``starts[s]``. No lag of interest spans two sequences.
        sites: Each event's site, or -1 if it acts on all of them.
    """

    ticks: np.ndarray
    nodes: np.ndarray
    width: int
    starts: np.ndarray
    lengths: np.ndarray
    sites: np.ndarray | None = None

    def only(self, rows: np.ndarray) -> Trains:
        return replace(self, ticks=self.ticks[rows], nodes=self.nodes[rows], sites=None)

    def with_input(self, ticks: np.ndarray) -> Trains:
        """With one more input, at those of these sorted ticks that lie within a sequence."""
        sequence = self.starts.searchsorted(ticks, side="right") - 1
        ticks = ticks[(sequence >= 0) & (ticks < (self.starts + self.lengths)[sequence])]
        rows = self.ticks.searchsorted(ticks)
        return replace(
            self,
            ticks=np.insert(self.ticks, rows, ticks),
            nodes=np.insert(self.nodes, rows, self.width),
            width=self.width + 1,
            sites=None if self.sites is None else np.insert(self.sites, rows, -1),
        )

    def sequence_of_each(self) -> np.ndarray:
        sizes = np.diff(self.ticks.searchsorted(self.starts), append=len(self.ticks))
        return np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)

    def rates(self) -> np.ndarray:
        """Each node's events in a tick."""
        return np.bincount(self.nodes, minlength=self.width) / self.lengths.sum()


@dataclass(frozen=True, eq=False)
class Clock:
    """``tick`` is in the recording's unit. Within ``blur[node]`` ticks, the node's stamps tell no direction."""

    tick: float
    blur: np.ndarray


def clock_of(events: hb.Events, resolutions: np.ndarray) -> Clock:
    """A tick is a whole number of steps of the lattice that the nodes share, if they share one."""
    gaps = np.diff(events.times)
    gaps = gaps[gaps > 0]
    rank = min(_GAP_RANK, len(gaps) // 20)
    tick = max(np.partition(gaps, rank)[rank] if len(gaps) else events.T, events.T / _MOST_TICKS)
    rounded = resolutions > 0
    shared = rounded.any() and events.counts[rounded].sum() > 0.9 * len(events)
    step = resolutions[rounded].min() if shared else events.resolution * (not rounded.any())
    if step:
        tick = step * max(1, round(tick / step))
    is_coarser = resolutions > 1.01 * step
    return Clock(float(tick), _BLUR * resolutions * is_coarser / tick)


def trains_of(events: hb.Events, clock: Clock, rng: np.random.Generator) -> Trains:
    """Stamps of a coarser clock are jittered, or two such nodes would coincide at every multiple of its step."""
    lengths = (np.diff(events.bounds) / clock.tick + _PHASE).astype(np.int64) + 1
    pause = longest_lag(lengths) + 1
    starts = np.cumsum(lengths + pause) - lengths - pause

    def ticks_of(part: hb.Events, steps: np.ndarray) -> np.ndarray:
        sizes = np.diff(part.offsets)
        places = (part.times - np.repeat(part.bounds[:-1], sizes)) / clock.tick + _PHASE
        if steps.any():
            places += rng.uniform(-0.5, 0.5, len(part)) * steps[part.nodes]
        return np.clip(places, 0, np.repeat(lengths - 1, sizes)).astype(np.int64) + np.repeat(starts, sizes)

    ticks, nodes, sites, width = ticks_of(events, clock.blur / _BLUR), events.nodes, events.sites, events.d
    if (inputs := events.inputs) is not None:
        ticks = np.append(ticks, ticks_of(inputs, np.zeros(inputs.d)))
        nodes = np.append(nodes, inputs.nodes + events.d)
        sites = None if sites is None else np.append(sites, np.full(len(inputs), -1))
        width += inputs.d
    order = np.argsort(ticks, kind="stable")
    return Trains(ticks[order], nodes[order], width, starts, lengths, None if sites is None else sites[order])


def longest_lag(lengths: np.ndarray) -> int:
    """Dependence beyond this many ticks is seen too seldom to measure: in too few stretches or sequences."""
    typical = np.average(lengths, weights=lengths)
    return max(int(min(lengths.sum() / _FEWEST_STRETCHES, typical / 2)), 4)
