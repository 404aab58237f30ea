"""A fitted intensity whose kernels are step functions."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

import hawkesbench as hb
from hawkesbench.kernels import compiled


class Kernels(NamedTuple):
    """One row: ``heights[p]`` holds the steps of ``sources[p]``."""

    sources: np.ndarray
    heights: np.ndarray


@dataclass(frozen=True, eq=False)
class Intensity:
    """A constant, plus a step function of the lag for each source of a row: parents, inputs and the node itself.

    ``borders`` are those of the steps.
    """

    mended: hb.kernels.Mended
    rows: list[Kernels]
    borders: np.ndarray

    def kernel(self, target: int, source: int, lags: np.ndarray) -> np.ndarray:
        row = self.rows[target]
        heights = row.heights[row.sources == source].sum(axis=0)
        return np.pad(heights, 1)[self.borders.searchsorted(lags, side="right")]

    def compensator(self, target: int, times: np.ndarray, without: int | None = None) -> np.ndarray:
        events, row = self.mended.events, self.rows[target]
        moments = self.mended.from_original(np.asarray(times, float))
        sequence = np.clip(events.bounds.searchsorted(moments, side="right") - 1, 0, events.sequences - 1)
        starts = events.bounds[:-1] + self._pauses
        ends = events.bounds[1:] + self._pauses
        total = events.counts[target] / events.T * moments
        for source, heights in zip(row.sources, row.heights, strict=True):
            if source != without:
                steps = self._trains[source], self.borders, np.diff(heights, prepend=0, append=0)
                at_starts = _integrated(starts, *steps)
                within = _integrated(ends, *steps) - at_starts
                earlier = np.cumsum(within) - within
                caused = _integrated(moments + self._pauses[sequence], *steps) + (earlier - at_starts)[sequence]
                total += caused - within.sum() / events.T * moments
        return total

    @cached_property
    def _pauses(self) -> np.ndarray:
        """Sequences are set apart by the longest lag, so that nothing carries over."""
        return np.arange(self.mended.events.sequences) * self.borders[-1]

    @cached_property
    def _trains(self) -> list[np.ndarray]:
        trains = []
        for part in (self.mended.events, self.mended.events.inputs):
            if part is not None:
                times = part.times + np.repeat(self._pauses, np.diff(part.offsets))
                trains += hb.Events(times, part.nodes, part.d, part.T + self._pauses[-1] + self.borders[-1]).by_node()
        return trains


def _integrated(times: np.ndarray, train: np.ndarray, borders: np.ndarray, jumps: np.ndarray) -> np.ndarray:
    """The integral, up to each sorted time, of a step function that starts at every event of the train."""
    if not len(times) or not jumps.any():
        return np.zeros(len(times))
    last = np.flatnonzero(jumps)[-1] + 1
    borders, jumps = borders[:last], jumps[:last]
    within_reach = np.mean(train.searchsorted(times[::64]) - train.searchsorted(times[::64] - borders[-1]))
    if within_reach * len(times) < len(borders) * (len(times) + len(train)):
        heights = np.cumsum(jumps)
        return _by_event(times, train, borders, heights, np.append(0, np.cumsum(heights[:-1] * np.diff(borders))))
    return _by_step(times, train, borders, jumps)


@compiled(fastmath=True)
def _by_event(
    times: np.ndarray, train: np.ndarray, borders: np.ndarray, heights: np.ndarray, areas: np.ndarray
) -> np.ndarray:
    """Faster where few events lie within reach of each time. ``areas`` are the integrals up to each border."""
    total, spent, last = np.empty(len(times)), 0, len(borders) - 1
    for place, now in enumerate(times):
        while spent < len(train) and now - train[spent] >= borders[last]:
            spent += 1
        area, event, step = spent * areas[last], spent, last
        while event < len(train) and now - train[event] > borders[0]:
            lag = now - train[event]
            while borders[step] > lag:
                step -= 1
            area += areas[step] + heights[step] * (lag - borders[step])
            event += 1
        total[place] = area
    return total


@compiled(fastmath=True)
def _by_step(times: np.ndarray, train: np.ndarray, borders: np.ndarray, jumps: np.ndarray) -> np.ndarray:
    total = np.zeros(len(times))
    for step in range(len(borders)):
        passed, previous, area = np.uint64(0), 0.0, 0.0
        for place in range(len(times)):
            now = times[place] - borders[step]
            area += passed * (now - previous)
            previous = now
            while passed < np.uint64(len(train)) and train[passed] < now:
                area += now - train[passed]
                passed += np.uint64(1)
            total[place] += jumps[step] * area
    return total
