"""Cross moments on wide bins, as products of low-precision matrices. They rank sources, and are never reported."""

from collections.abc import Callable

import numpy as np
from llvmlite.binding import get_host_cpu_features

from hawkesbench.compiling import compiled
from hawkesbench.kernels.devices import Block, deterministic, torch_device
from hawkesbench.kernels.states import States
from hawkesbench.kernels.threads import thread_map
from hawkesbench.kernels.tiles import NEGLIGIBLE

# In units of 1 / beta. Only the target's times are blurred, which leaves an edge 0.92 of its z-score.
BIN = 0.5
# The two matrices of a product hold at most this many numbers each, and it has at most this many rows and columns.
_ELEMENTS, _MOST_NODES = 1 << 25, 4096
# The host makes all counts again for each block of sources, so on a device a block is this many times as wide: 2 GB.
_WIDER_ON_A_DEVICE = 32


def has_bfloat16() -> bool:
    """Whether this processor multiplies in bfloat16, which is then four times as fast as float32."""
    return any(get_host_cpu_features().get(name) for name in ("avx512bf16", "amx-bf16", "bf16"))


@deterministic()
def coarse_blocks(
    states: States,
    weights: dict[int, np.ndarray | None],
    device: str,
    take: Callable[[np.ndarray, slice, Block], None],
) -> None:
    """Hand ``take`` blocks of the sums of ``X_j - mean`` over the events of the targets that ``weights`` lists.

    A target's value is a factor for each of its events, or None for 1. ``take`` gets the targets, the sources and
    the block, which is a tensor unless the device is "cpu".
    """
    import torch

    place, d, width = torch_device(device), states.events.d, BIN / states.beta
    precision = torch.bfloat16 if place.type == "cuda" or has_bfloat16() else torch.float32
    bins = int(states.windows[-1, 1] / width) + 1
    step = int(np.clip(_ELEMENTS // bins, 1, _MOST_NODES))
    targets, means = np.array(list(weights)), states.integrals / states.events.T

    def matrix(nodes: np.ndarray, fill: Callable[[int, np.ndarray], None]) -> torch.Tensor:
        rows = np.zeros((len(nodes), bins), np.float32)
        thread_map(lambda line: fill(nodes[line], rows[line]), range(len(nodes)))
        return torch.from_numpy(rows).to(place).to(precision)

    def fill_states(node: int, row: np.ndarray) -> None:
        _mean_states(states.times_of(node), width, means[node], row)

    def fill_counts(node: int, row: np.ndarray) -> None:
        _counts(states.times_of(node), weights[node], width, row)

    def pieces(nodes: np.ndarray) -> list[np.ndarray]:
        return np.array_split(nodes, -(-len(nodes) // step))

    span = step if device == "cpu" else step * _WIDER_ON_A_DEVICE
    for first in range(0, d, span):
        sources = slice(first, first + span)
        centred = torch.cat([matrix(own, fill_states) for own in pieces(np.arange(d)[sources])])
        for own in pieces(targets):
            block = (matrix(own, fill_counts) @ centred.T).float()
            take(own, sources, block.numpy() if device == "cpu" else block)


@compiled()
def _counts(times: np.ndarray, weights: np.ndarray | None, width: float, row: np.ndarray) -> None:
    for e, time in enumerate(times):
        row[int(time / width)] += 1 if weights is None else weights[e]


@compiled(fastmath=True)
def _mean_states(times: np.ndarray, width: float, mean: float, row: np.ndarray) -> None:
    """The mean of X over each bin, less its ``mean`` over all."""
    decay, state, e = np.exp(-BIN), 0.0, 0
    for b in range(len(row)):
        before = state
        state = state * decay if state > NEGLIGIBLE else 0.0
        arrivals = 0
        while e < len(times) and times[e] < (b + 1) * width:
            state += np.exp(np.float32(BIN * (times[e] / width - (b + 1))))
            arrivals += 1
            e += 1
        # dX = -beta X dt + dN, integrated over the bin.
        row[b] = (before + arrivals - state) / BIN - mean
