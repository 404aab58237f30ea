"""Sums over the paper's bins, without ever holding the bins-by-nodes matrix."""

from collections.abc import Callable

import numpy as np

from hawkesbench.compiling import compiled
from hawkesbench.kernels.binning import Binning, Stream
from hawkesbench.kernels.devices import Block, beside
from hawkesbench.kernels.ranking import RunningBest
from hawkesbench.kernels.threads import thread_map
from hawkesbench.kernels.tiles import FLUSH_AFTER, NEGLIGIBLE, TILE, add_row, aligned_rows, flush_row
from hawkesbench.model.events import Events

# Bins whose products are summed in float32 at a time.
_CHUNK = 256
# The most stretches of time, which are cut without regard to the number of threads.
_PARTS = 16


class Bins(Binning):
    """``Z[r, j] = min(X_j(r h), R)`` and ``Y[r, i] = 1{node i fires in (r h, (r + 1) h]}`` for ``r < n``.

    ``device`` is as in `cross_moments`.
    """

    def __init__(self, events: Events, beta: float, h: float, R: float, device: str | None = None) -> None:
        super().__init__(events, beta, h, R)
        self.device = None if device == "cpu" else device

    def cross_sums(self) -> tuple[np.ndarray, np.ndarray]:
        """``Y' Z``, (d, d) in float32, and the (d,) column sums of Z."""
        sums, z_sums = np.empty((self.d, self.d), np.float32), np.empty(self.d)

        def keep(targets: slice, sources: slice, block: Block, own_z_sums: np.ndarray) -> None:
            sums[targets, sources] = block.cpu() if self.device else block
            z_sums[sources] = own_z_sums

        self._cross_blocks(keep)
        return sums, z_sums

    def screen(self, m: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each row's m sources with the largest score (1), best first; n times those scores; and the means of Z.

        Unlike `cross_sums`, it never holds d squared numbers.
        """
        best, z_means, nodes = RunningBest(self.d, m), np.empty(self.d), np.arange(self.d)

        def keep(targets: slice, sources: slice, block: Block, z_sums: np.ndarray) -> None:
            z_means[sources] = z_sums / self.n
            chance = beside(block, self.y_sums[targets, None]) * beside(block, z_means[sources])
            best.offer(block - chance, nodes[targets], sources.start)

        self._cross_blocks(keep)
        return best.columns, best.scores, z_means

    def _cross_blocks(self, take: Callable[[slice, slice, Block, np.ndarray], None]) -> None:
        """Hand over blocks of ``Y' Z``: their targets and sources, the block, and those sources' sums of Z."""
        everyone = slice(0, self.d)
        if self.device:
            from hawkesbench.kernels import on_device

            for targets in on_device.row_blocks(self.d):
                take(targets, everyone, *on_device.binned_cross_sums(self, targets, self.device))
            return

        def fill(first: int) -> None:
            block = _tile_sums(self.stream(), self.hits, self.x0, self.decay, self.R, first)[:, : self.d - first]
            take(everyone, slice(first, first + TILE), block[:-1], block[-1])

        thread_map(fill, range(0, self.d, TILE))

    def pair_sums(self, left: np.ndarray, right: np.ndarray, centres: np.ndarray) -> np.ndarray:
        """The sum over bins of ``(Z_j - centres[j]) (Z_l - centres[l])`` for each pair (j, l) listed."""
        if self.device:
            from hawkesbench.kernels import on_device

            return on_device.binned_pair_sums(self, left, right, centres, self.device)
        parts = int(np.clip(self.n * self.d // 2_000_000, 1, _PARTS))
        cuts = np.linspace(0, self.n, parts + 1).astype(np.int64)
        pairs = (left.astype(np.int64), right.astype(np.int64), centres.astype(np.float32))

        def part(number: int) -> np.ndarray:
            return _pair_sums(self.stream(), self.x0, self.decay, self.R, pairs, (cuts[number], cuts[number + 1]))

        return np.sum(thread_map(part, range(parts)), axis=0)


@compiled(fastmath=True)
def _tile_sums(stream: Stream, hits: np.ndarray, x0: np.ndarray, decay: float, R: float, first: int) -> np.ndarray:
    """``Y' Z`` for one tile of sources, with the column sums of Z as a last row."""
    index, nodes, jumps, resets = stream
    d = len(x0)
    recent, total, added = aligned_rows(d + 1), np.zeros((d + 1, TILE)), np.zeros(d + 1, np.int32)
    state, clipped = np.zeros(TILE), aligned_rows(1)
    width = min(TILE, d - first)
    state[:width] = x0[first : first + width]
    e, start = np.uint64(0), 0
    for stop in resets:
        for r in range(start, stop):
            for lane in range(width):
                clipped[0, lane] = min(state[lane], R)
                state[lane] = state[lane] * decay if state[lane] > NEGLIGIBLE else 0.0
            add_row(recent, d, 1.0, clipped, 0)
            if r % FLUSH_AFTER == 0:
                flush_row(recent, total, d)
            while e < np.uint64(len(index)) and index[e] <= r:
                if hits[e]:
                    node = np.uint32(nodes[e])
                    add_row(recent, node, 1.0, clipped, 0)
                    added[node] += 1
                    if added[node] % FLUSH_AFTER == 0:
                        flush_row(recent, total, node)
                own = np.uint32(nodes[e] - first)
                if own < TILE:
                    state[own] += jumps[e]
                e += np.uint64(1)
        state[:], start = 0, stop
    return total + recent


@compiled(fastmath=True)
def _pair_sums(
    stream: Stream,
    x0: np.ndarray,
    decay: float,
    R: float,
    pairs: tuple[np.ndarray, np.ndarray, np.ndarray],
    span: tuple[int, int],
) -> np.ndarray:
    index, nodes, jumps, resets = stream
    left, right, centres = pairs
    start, stop = span
    d = len(x0)
    sequence = np.searchsorted(resets, start, side="right")
    origin = resets[sequence - 1] if sequence else 0
    state = x0 * decay**start if origin == 0 and sequence == 0 else np.zeros(d)
    e = np.searchsorted(
        index, max(origin, start + int(40 / np.log(decay)) - 1) if decay > 0 else max(origin, start - 1)
    )
    while e < len(index) and index[e] < start:
        state[nodes[e]] += jumps[e] * decay ** (start - 1 - index[e])
        e += 1
    # Bins are made 16 at a time across nodes, then turned so that each product runs along time.
    sums, strip = np.zeros(len(left)), np.zeros((16, d + 16), np.float32)
    chunk = aligned_rows(d * _CHUNK // TILE).reshape(d, _CHUNK)
    for first in range(start, stop, _CHUNK):
        for offset in range(0, _CHUNK, 16):
            for step in range(16):
                r = first + offset + step
                if r >= stop:
                    strip[step] = 0
                    continue
                while r == resets[sequence]:
                    state[:], sequence = 0, sequence + 1
                for j in range(d):
                    strip[step, j] = np.float32(min(state[j], R)) - centres[j]
                    state[j] = state[j] * decay if state[j] > NEGLIGIBLE else 0.0
                while e < len(index) and index[e] <= r:
                    state[np.uint32(nodes[e])] += jumps[e]
                    e += 1
            for j in range(d):
                for step in range(16):
                    chunk[j, np.uint64(offset + step)] = strip[step, j]
        for pair in range(len(left)):
            a, b, product = np.uint64(left[pair]), np.uint64(right[pair]), np.float32(0)
            for step in range(min(_CHUNK, stop - first)):
                product += chunk[a, step] * chunk[b, step]
            sums[pair] += product
    return sums
