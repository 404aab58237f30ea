"""The heavy passes as PyTorch matrix products, for a GPU.

All three walk the same chunks of states at bin starts. Cross moments use wide bins, since the kernel has
rank one between bins, and then add the pairs of events that share a bin.
"""

from collections.abc import Iterator

import numpy as np
import torch

from hawkesbench.kernels.binning import Binning, Stream
from hawkesbench.kernels.devices import deterministic, torch_device

# States within a chunk come from one product, which costs this much for each.
_CHUNK_BINS = 512
# The largest temporary array: 256 MB in float32.
_WORK_ELEMENTS = 1 << 26
# Each block of rows makes all states again, so a block is as large as fits with ease: 1 GB.
_BLOCK_ELEMENTS = 1 << 28


@deterministic()
def cross_moments(
    times: np.ndarray, nodes: np.ndarray, x0: np.ndarray, beta: float, weights: np.ndarray | None, name: str
) -> np.ndarray:
    """The twin of `hawkesbench.kernels.cross_moments`."""
    device, d = torch_device(name), len(x0)
    moments = _Sum(d, d, device)
    if not len(times):
        return moments.numpy()
    # Per event, products cost d^2 / b and pairs cost b, for b events in a bin.
    h = max(times[-1], 1 / beta) / len(times) * max(4, d / 50)
    index = (times / h).astype(np.int64)
    jumps = np.exp(-beta * ((index + 1) * h - times), dtype=np.float32)
    stream = (index, nodes, jumps, index[-1:] + 1)
    for first, rows, states in _chunks(stream, x0, float(np.exp(-beta * h)), device):
        t, node, r = (torch.tensor(array[rows], device=device) for array in (times, nodes, index))
        node = node.long()
        weight = torch.ones_like(t) if weights is None else torch.tensor(weights[rows], device=device)
        arrivals = torch.zeros_like(states).index_put_(
            (r - first, node), (weight * torch.exp(-beta * (t - r.double() * h))).float(), accumulate=True
        )
        moments.recent.addmm_(arrivals.T, states)
        later, lag = torch.arange(len(t), device=device), 1
        while len(later := later[(later >= lag) & (r[later] == r[(later - lag).clamp(min=0)])]):
            gap = t[later] - t[later - lag]
            terms = (weight[later] * torch.exp(-beta * gap) * (gap > 0)).float()
            moments.recent.view(-1).index_add_(0, node[later] * d + node[later - lag], terms)
            lag += 1
        moments.flush()
    return moments.numpy()


def row_blocks(d: int) -> list[slice]:
    """Targets that are few enough for their sums with all sources to fit."""
    step = max(_BLOCK_ELEMENTS // d, 1)
    return [slice(first, min(first + step, d)) for first in range(0, d, step)]


@deterministic()
def binned_cross_sums(bins: Binning, targets: slice, name: str) -> tuple[np.ndarray, np.ndarray]:
    """The twin of `Bins.cross_sums`, for some of its rows."""
    device = torch_device(name)
    sums, z_sums = (
        _Sum(targets.stop - targets.start, bins.d, device),
        torch.zeros(bins.d, dtype=torch.float64, device=device),
    )
    for first, rows, states in _chunks(bins.stream(), bins.x0, bins.decay, device):
        clipped, hits = states.clamp(max=bins.R), bins.hits[rows]
        r, node = (torch.tensor(array[rows][hits], device=device).long() for array in (bins.index, bins.nodes))
        fired = torch.zeros_like(clipped)
        fired[r - first, node] = 1
        sums.recent.addmm_(fired[:, targets].T, clipped)
        sums.flush()
        z_sums += clipped.sum(dim=0)
    return sums.numpy(), z_sums.cpu().numpy()


@deterministic()
def binned_pair_sums(bins: Binning, left: np.ndarray, right: np.ndarray, centres: np.ndarray, name: str) -> np.ndarray:
    """The twin of `Bins.pair_sums`."""
    device = torch_device(name)
    one, other = (torch.tensor(side, device=device).long() for side in (left, right))
    centre = torch.tensor(centres, dtype=torch.float32, device=device)
    sums = torch.zeros(len(left), dtype=torch.float64, device=device)
    step = _WORK_ELEMENTS // _CHUNK_BINS
    for _, _, states in _chunks(bins.stream(), bins.x0, bins.decay, device):
        centred = (states.clamp(max=bins.R) - centre).T.contiguous()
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

    def numpy(self) -> np.ndarray:
        return (self.recent if self.total is None else self.total.float()).cpu().numpy()


def _chunks(
    stream: Stream, x0: np.ndarray, decay: float, device: torch.device
) -> Iterator[tuple[int, slice, torch.Tensor]]:
    """For each chunk of bins: its first bin, its events, and the (bins, d) states at the bin starts."""
    index, nodes, jumps, resets = stream
    steps = torch.arange(_CHUNK_BINS + 1, device=device, dtype=torch.float64)
    powers = torch.tril(decay ** (steps[:, None] - steps).clamp(min=0))
    powers = torch.where(powers > 1e-15, powers, 0).float()
    state, start = torch.tensor(x0, dtype=torch.float32, device=device), 0
    for stop in resets:
        for first in range(start, stop, _CHUNK_BINS):
            size = min(_CHUNK_BINS, stop - first)
            rows = slice(*np.searchsorted(index, [first, first + size]))
            r, node, jump = (torch.tensor(array[rows], device=device) for array in (index, nodes, jumps))
            inputs = torch.zeros(size + 1, len(x0), device=device)
            inputs[0] = state
            inputs.index_put_((r - first + 1, node.long()), jump, accumulate=True)
            states = powers[: size + 1, : size + 1] @ inputs
            state = torch.where(states[-1] > 1e-12, states[-1], 0)
            yield first, rows, states[:-1]
        state, start = torch.zeros_like(state), stop
