"""Standardised filters of every source, at a target's events and on a grid for the integral."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch

import hawkesbench as hb

# A smaller batch spends its time in Python.
_FEWEST_TARGETS = 16


class Batch(NamedTuple):
    """Inputs are ordered by source, then filter.

    Attributes:
        at_events: (targets, inputs, events), padded with zeros.
        event_weights: (targets, events), one over the target's count, and 0 on the padding.
        on_grid: (inputs, points).
        grid_weights: (points,), summing to 1.
        at_rest: (inputs,) their values where the source has no past.
    """

    at_events: torch.Tensor
    event_weights: torch.Tensor
    on_grid: torch.Tensor
    grid_weights: torch.Tensor
    at_rest: torch.Tensor
    filters: int


class Inputs:
    """Makes a `Batch` for a few targets at a time, so that memory does not grow as events times d."""

    def __init__(self, events: hb.Events, beta: float, scales: tuple[float, ...], device: torch.device) -> None:
        self.events, self.device = events, device
        slowest, fastest = beta * min(scales), beta * max(scales)
        self.states = [hb.kernels.States(events, beta * scale, slowest) for scale in scales]
        # The grid's error, relative to the noise of the events, is about rate * decay * step^2 / 6.
        rate = max(events.counts.max(), 1) / events.T
        step = min(0.5 / fastest, np.sqrt(0.2 / (rate * fastest)))
        points, weights = hb.kernels.quadrature(events, slowest, step)
        self.grid_weights = torch.tensor(weights / weights.sum(), dtype=torch.float32, device=device)
        grid = self._filters(points)
        # The exact means: the grid's own would put its error into every source's score.
        means = np.stack([states.integrals / events.T for states in self.states], axis=1).reshape(-1, 1)
        self.centre = torch.tensor(means, dtype=torch.float32, device=device)
        grid -= (grid @ self.grid_weights)[:, None]
        variance = grid.square() @ self.grid_weights
        self.scale = torch.where(variance > 0, variance.rsqrt(), 0)[:, None]
        self.on_grid = grid * self.scale

    def batches(self, elements: int) -> Iterator[np.ndarray]:
        """The nodes that have events, in groups of similar counts."""
        counts = self.events.counts
        waiting = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        while len(waiting):
            size = max(_FEWEST_TARGETS, elements // (counts[waiting[0]] * len(self.on_grid)))
            size = min(size, np.count_nonzero(counts[waiting] * 3 >= counts[waiting[0]]))
            yield waiting[:size]
            waiting = waiting[size:]

    def batch(self, targets: np.ndarray) -> Batch:
        counts = self.events.counts[targets]
        at_events = torch.zeros(len(targets), len(self.on_grid), int(counts.max()), device=self.device)
        weights = torch.zeros(len(targets), int(counts.max()), device=self.device)

        def fill(place: int) -> None:
            filters = self._filters(self.states[0].times_of(targets[place]))
            at_events[place, :, : counts[place]] = (filters - self.centre) * self.scale
            weights[place, : counts[place]] = 1 / counts[place]

        hb.kernels.thread_map(fill, range(len(targets)))
        at_rest = -(self.centre * self.scale)[:, 0]
        return Batch(at_events, weights, self.on_grid, self.grid_weights, at_rest, len(self.states))

    def _filters(self, times: np.ndarray) -> torch.Tensor:
        filters = np.stack([states.at(times, np.arange(self.events.d)) for states in self.states], axis=1)
        return torch.from_numpy(filters.reshape(-1, len(times))).to(self.device)
