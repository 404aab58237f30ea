"""Cross moments of events and states, and the Gram matrix that follows from them."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from hawkesbench.compiling import compiled
from hawkesbench.kernels.states import States, spaced_times
from hawkesbench.kernels.threads import thread_map
from hawkesbench.kernels.tiles import FLUSH_AFTER, NEGLIGIBLE, TILE, add_row, aligned_rows, flush_row
from hawkesbench.model.events import Events

# States are rescaled after this many units of 1 / beta, well within the range of float32.
_EPOCH = 20.0


def cross_moments(
    events: Events, beta: float, weights: np.ndarray | None = None, device: str | None = None
) -> np.ndarray:
    """``C[i, j]``, the sum of ``X_j(t-)`` over the events of node i: (d, d), float32, at a cost of events times d.

    Args:
        weights: A factor for each event's term, of order 1. A weight of 0 skips the work.
        device: None or "cpu" for the compiled loops; "cuda" or "torch:cpu" for PyTorch.
    """
    if device not in (None, "cpu"):
        from hawkesbench.kernels import on_device

        times, _ = spaced_times(events, beta)
        return on_device.cross_moments(times, events.nodes, events.start_state(), beta, weights, str(device))
    moments = np.empty((events.d, events.d), np.float32)

    def keep(sources: slice, block: np.ndarray) -> None:
        moments[:, sources] = block

    cross_tiles(events, beta, weights, keep)
    return moments


def cross_tiles(
    events: Events, beta: float, weights: np.ndarray | None, take: Callable[[slice, np.ndarray], None]
) -> None:
    """Hand `cross_moments` to ``take`` a few sources at a time, from several threads."""
    times, _ = spaced_times(events, beta)
    x0 = events.start_state()
    down, firsts, anchors = _epochs(times, float(beta))
    factors = down if weights is None else (down * weights).astype(np.float32)

    def fill(first: int) -> None:
        block = _tile_moments((times, events.nodes), (down, firsts, anchors), factors, x0, first)
        take(slice(first, first + TILE), block[:, : events.d - first])

    thread_map(fill, range(0, events.d, TILE))


def state_covariance(states: States, moments: np.ndarray) -> np.ndarray:
    """The integral of ``(X_j - mean)(X_l - mean)`` over the windows, from the unweighted `cross_moments`.

    It follows from integrating ``d(X_j X_l)``, so it needs no second pass.
    """
    events, beta, area = states.events, states.beta, states.area(2 * states.beta)
    x0 = events.start_state()
    ends = states.at_ends()
    left = np.column_stack([x0, ends, states.integrals])
    right = np.column_stack([x0, -ends, -states.integrals / (events.T * area)])
    covariance = np.empty_like(moments)
    for first in range(0, events.d, 256):
        rows = slice(first, first + 256)
        covariance[rows] = (left[rows] @ right.T + moments[rows] + moments[:, rows].T) * area
    jumps = _simultaneous_jumps(spaced_times(events, beta)[0], events)
    covariance[jumps.row, jumps.col] += jumps.data * area
    return covariance


def _simultaneous_jumps(times: np.ndarray, events: Events) -> sparse.coo_array:
    """The sum over distinct times of the product of two nodes' jumps."""
    repeats = np.flatnonzero(times[1:] == times[:-1])
    tied = np.union1d(repeats, repeats + 1)
    moment = np.unique(times[tied], return_inverse=True)[1]
    jumps = sparse.csr_array((np.ones(len(tied)), (moment, events.nodes[tied])), shape=(len(tied) + 1, events.d))
    alone = events.counts - np.bincount(events.nodes[tied], minlength=events.d)
    return (jumps.T @ jumps + sparse.diags_array(alone.astype(float))).tocoo()


@compiled()
def _epochs(times: np.ndarray, beta: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each event's decay since its epoch began; each epoch's first event, and its decay since the one before."""
    down = np.empty(len(times), np.float32)
    firsts, decays, anchor = [0], [1.0], 0.0
    for e in range(len(times)):
        if beta * (times[e] - anchor) > _EPOCH:
            firsts.append(e)
            decays.append(np.exp(-beta * (times[e] - anchor)))
            anchor = times[e]
        down[e] = np.exp(np.float32(-beta * (times[e] - anchor)))
    firsts.append(len(times))
    return down, np.array(firsts), np.array(decays)


@compiled(fastmath=True, error_model="numpy")
def _tile_moments(
    events: tuple[np.ndarray, np.ndarray],
    epochs: tuple[np.ndarray, np.ndarray, np.ndarray],
    factors: np.ndarray,
    x0: np.ndarray,
    first: int,
) -> np.ndarray:
    times, nodes = events
    down, firsts, decays = epochs
    d = len(x0)
    recent, total, added = aligned_rows(d), np.zeros((d, TILE)), np.zeros(d, np.int32)
    state, waiting, unit = aligned_rows(1), aligned_rows(1), aligned_rows(TILE)
    for lane in range(min(TILE, d - first)):
        state[0, lane], unit[lane, lane] = x0[first + lane], 1
    tie = -1.0
    for epoch in range(len(decays)):
        for lane in range(TILE):
            value = (state[0, lane] + waiting[0, lane]) * decays[epoch]
            state[0, lane], waiting[0, lane] = value if value > NEGLIGIBLE else 0.0, 0.0
        stop = np.uint64(firsts[epoch + 1])
        for e in range(np.uint64(firsts[epoch]), stop):
            if tie >= 0 and times[e] > tie:
                tie = -1.0
                add_row(state, 0, 1.0, waiting, 0)
                add_row(waiting, 0, -1.0, waiting, 0)
            node = np.uint32(nodes[e])
            if factors[e] != 0:
                add_row(recent, node, factors[e], state, 0)
                added[node] += 1
                if added[node] % FLUSH_AFTER == 0:
                    flush_row(recent, total, node)
            own = np.uint32(nodes[e] - first)
            if own < TILE:
                following = e + np.uint64(1)
                if following < stop and times[following] == times[e]:
                    tie = times[e]  # Events at one time do not excite each other, so this jump waits.
                    add_row(waiting, 0, 1 / down[e], unit, own)
                else:
                    add_row(state, 0, 1 / down[e], unit, own)  # A store to one lane would stall the next load.
    return total + recent
