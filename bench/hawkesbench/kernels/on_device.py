"""The heavy passes as PyTorch matrix products, for a GPU.

All three walk the same chunks of states at bin starts. Cross moments use wide bins, since the kernel has
rank one between bins, and then add the pairs of events that share a bin.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch

from hawkesbench.kernels.binning import Binning, Stream
from hawkesbench.kernels.devices import deterministic, torch_device
from hawkesbench.kernels.tiles import NEGLIGIBLE

# The largest temporary array: 256 MB in float32. A smaller one would leave a GPU waiting for its next instruction.
_WORK_ELEMENTS = 1 << 26
# A float32 sum over more bins than this would drift.
_MOST_BINS = 1 << 16
# Each block of rows makes all states again, so a block is as large as fits with ease: 1 GB.
_BLOCK_ELEMENTS = 1 << 28


class _Chunk(NamedTuple):
    """Consecutive bins: the first one, their (bins, d) states, and their events with each one's bin here and node."""

    first: int
    states: torch.Tensor
    events: slice
    bins: torch.Tensor
    nodes: torch.Tensor


@deterministic()
def cross_moments(
    times: np.ndarray, nodes: np.ndarray, x0: np.ndarray, beta: float, weights: np.ndarray | None, name: str
) -> np.ndarray:
    """The twin of `hawkesbench.kernels.cross_moments`."""
    device, d = torch_device(name), len(x0)
    moments = _Sum(d, d, device)
    if not len(times):
        return moments.result().cpu().numpy()
    # Per event, products cost d^2 / b and pairs cost b, for b events in a bin.
    h = max(times[-1], 1 / beta) / len(times) * max(4, d / 100)
    index = (times / h).astype(np.int64)
    jumps = np.exp(-beta * ((index + 1) * h - times), dtype=np.float32)
    for first, states, events, r, node in _chunks((index, nodes, jumps, index[-1:] + 1), x0, np.exp(-beta * h), device):
        t = torch.tensor(times[events], device=device)
        weight = torch.ones_like(t) if weights is None else torch.tensor(weights[events], device=device)
        left = (weight * torch.exp(-beta * (t - (r + first).double() * h))).float()
        moments.recent.addmm_(torch.zeros_like(states).index_put_((r, node), left, accumulate=True).T, states)
        later, lag = torch.arange(len(t), device=device), 1
        while len(later := later[(later >= lag) & (r[later] == r[(later - lag).clamp(min=0)])]):
            gap = t[later] - t[later - lag]
            terms = (weight[later] * torch.exp(-beta * gap) * (gap > 0)).float()
            moments.recent.view(-1).index_add_(0, node[later] * d + node[later - lag], terms)
            lag += 1
        moments.flush()
    return moments.result().cpu().numpy()


def row_blocks(d: int) -> list[slice]:
    """Targets that are few enough for their sums with all sources to fit."""
    step = max(_BLOCK_ELEMENTS // d, 1)
    return [slice(first, min(first + step, d)) for first in range(0, d, step)]


@deterministic()
def binned_cross_sums(bins: Binning, targets: slice, name: str) -> tuple[torch.Tensor, np.ndarray]:
    """The twin of `Bins.cross_sums`, for some of its rows, which stay on the device."""
    device = torch_device(name)
    sums = _Sum(targets.stop - targets.start, bins.d, device)
    z_sums = torch.zeros(bins.d, dtype=torch.float64, device=device)
    for chunk in _chunks(bins.stream(), bins.x0, bins.decay, device):
        clipped = chunk.states.clamp(max=bins.R)
        hits = torch.tensor(bins.hits[chunk.events], device=device).float()
        fired = torch.zeros_like(clipped).index_put_((chunk.bins, chunk.nodes), hits, accumulate=True)
        sums.recent.addmm_(fired[:, targets].T, clipped)
        sums.flush()
        z_sums += clipped.sum(dim=0)
    return sums.result(), z_sums.cpu().numpy()


@deterministic()
def binned_pair_sums(bins: Binning, left: np.ndarray, right: np.ndarray, centres: np.ndarray, name: str) -> np.ndarray:
    """The twin of `Bins.pair_sums`."""
    device = torch_device(name)
    one, other = (torch.tensor(side, device=device).long() for side in (left, right))
    centre = torch.tensor(centres, dtype=torch.float32, device=device)
    sums = torch.zeros(len(left), dtype=torch.float64, device=device)
    for chunk in _chunks(bins.stream(), bins.x0, bins.decay, device):
        centred = (chunk.states.clamp(max=bins.R) - centre).T.contiguous()
        step = _WORK_ELEMENTS // len(chunk.states)
        for start in range(0, len(left), step):
            some = slice(start, start + step)
            sums[some] += (centred[one[some]] * centred[other[some]]).sum(dim=1)
    return sums.cpu().numpy()


class _Sum:
    """A float32 sum of matrices, backed by float64 where that is small enough to afford."""

    def __init__(self, rows: int, d: int, device: torch.device) -> None:
        self.recent = torch.zeros(rows, d, device=device)
        self.total = self.recent.double() if rows * d <= _WORK_ELEMENTS else None

    def flush(self) -> None:
        if self.total is not None:
            self.total += self.recent
            self.recent.zero_()

    def result(self) -> torch.Tensor:
        return self.recent if self.total is None else self.total.float()


def _chunks(stream: Stream, x0: np.ndarray, decay: float, device: torch.device) -> Iterator[_Chunk]:
    index, nodes, jumps, resets = stream
    longest = int(np.clip(_WORK_ELEMENTS // len(x0), 1, _MOST_BINS))
    state, start = torch.tensor(x0, dtype=torch.float32, device=device), 0
    for stop in resets:
        for first in range(start, stop, longest):
            size = min(longest, stop - first)
            events = slice(*np.searchsorted(index, [first, first + size]))
            r, node, jump = (torch.tensor(array[events], device=device) for array in (index, nodes, jumps))
            r, node = r - first, node.long()
            states = torch.zeros(size + 1, len(x0), device=device)
            states[0] = state
            _carry_forward(states.index_put_((r + 1, node), jump, accumulate=True), decay)
            state = torch.where(states[-1] > NEGLIGIBLE, states[-1], 0)
            yield _Chunk(first, states[:-1], events, r, node)
        state, start = torch.zeros_like(state), stop


def _carry_forward(states: torch.Tensor, decay: float) -> None:
    """``states[r] += decay * states[r - 1]`` for each r in turn, by doubling the reach of all rows at once."""
    reach = 1
    while reach < len(states) and decay**reach > NEGLIGIBLE:
        states[reach:] += float(decay**reach) * states[:-reach]
        reach *= 2
