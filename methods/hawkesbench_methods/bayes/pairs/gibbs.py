"""Drawing the onsets of an unseen input, given how each node responds to one. Time is in whole cells."""

import numpy as np

from hawkesbench.kernels import compiled

# So many likelihood ratios can be multiplied within a float64 before their log is taken, which costs far more.
_FACTORS_AT_ONCE = 32


@compiled()
def aligned_sums(
    cells: np.ndarray, nodes: np.ndarray, values: np.ndarray, onsets: np.ndarray, shape: tuple[int, int]
) -> np.ndarray:
    """``[node, cell after an onset]`` the sum of the events' values."""
    sums = np.zeros(shape)
    for onset in onsets:
        for e in range(np.searchsorted(cells, onset), np.searchsorted(cells, onset + shape[1])):
            sums[nodes[e], cells[e] - onset] += values[e]
    return sums


def sweep(
    cells: np.ndarray,
    nodes: np.ndarray,
    intensity: np.ndarray,
    onsets: np.ndarray,
    responses: np.ndarray,
    density: float,
    rng: np.random.Generator,
) -> np.ndarray:
    """New onsets: in each block of cells in turn, one is drawn again from its law given all the others.

    ``intensity`` comes with the background at each event, and gains the responses to the new onsets. The blocks begin
    at a random cell, so that two onsets can come as close as they like.
    """
    phase = int(rng.integers(0, responses.shape[1]))
    backwards = responses[:, ::-1].copy()
    drawn = _redrawn(cells, nodes, intensity, onsets, responses, backwards, density, phase, rng)
    return np.sort(drawn)


@compiled()
def _redrawn(
    cells: np.ndarray,
    nodes: np.ndarray,
    intensity: np.ndarray,
    onsets: np.ndarray,
    responses: np.ndarray,
    backwards: np.ndarray,
    density: float,
    phase: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """`sweep`'s onsets, in the order of their blocks."""
    width = responses.shape[1]
    price = responses.sum() - np.log(density)
    for onset in onsets:
        _add(cells, nodes, intensity, onset, responses, 1.0)
    drawn = []
    for start in _blocks(cells, width, phase):
        own = onsets[np.searchsorted(onsets, start) : np.searchsorted(onsets, start + width)]
        moved = rng.integers(0, max(len(own), 1))
        for number, onset in enumerate(own):
            if number == moved:
                _add(cells, nodes, intensity, onset, responses, -1.0)
            else:
                drawn.append(onset)
        # The last choice is that of no onset. A block with several keeps their number: no step could undo a loss.
        nats = np.append(_gains(cells, nodes, intensity, start, backwards) - price, -1e300 if len(own) > 1 else 0.0)
        chances = np.cumsum(np.exp(nats - nats.max()))
        place = np.searchsorted(chances, rng.random() * chances[-1])
        if place < width:
            drawn.append(start + place)
            _add(cells, nodes, intensity, start + place, responses, 1.0)
    return np.array(drawn)


@compiled()
def _blocks(cells: np.ndarray, width: int, phase: int) -> list[int]:
    """The first cell of each block whose responses could hold two events. No onset elsewhere relates two nodes."""
    starts = [phase - 2 * width]
    for e in range(len(cells) - 1):
        own = cells[e] - (cells[e] - phase) % width
        for start in (own - width, own):
            if start > starts[-1] and cells[e + 1] < start + 2 * width:
                starts.append(start)
    return starts


@compiled()
def _add(
    cells: np.ndarray, nodes: np.ndarray, intensity: np.ndarray, onset: int, responses: np.ndarray, sign: float
) -> None:
    for e in range(np.searchsorted(cells, onset), np.searchsorted(cells, onset + responses.shape[1])):
        intensity[e] += sign * responses[nodes[e], cells[e] - onset]


@compiled(fastmath=True)
def _gains(
    cells: np.ndarray, nodes: np.ndarray, intensity: np.ndarray, start: int, backwards: np.ndarray
) -> np.ndarray:
    """For one more onset at each cell of a block, the rise in the events' summed log intensity."""
    width = backwards.shape[1]
    nats, product = np.zeros(width), np.ones(width)
    for number, e in enumerate(range(np.searchsorted(cells, start), np.searchsorted(cells, start + 2 * width - 1))):
        lag = cells[e] - start
        first = max(lag - width + 1, 0)
        reached = product[first : lag + 1]
        rises = backwards[nodes[e], width - 1 - lag + first :]
        inverse = 1 / intensity[e]
        for place in range(len(reached)):
            reached[place] *= 1 + rises[place] * inverse
        if (number + 1) % _FACTORS_AT_ONCE == 0:
            nats += np.log(product)
            product[:] = 1
    return nats + np.log(product)
