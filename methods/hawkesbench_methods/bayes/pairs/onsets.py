"""The times of an input that nobody listed, and that reaches each node at its own latency.

Each node fires at a steady rate, plus its own response to every onset. The onsets are drawn from their posterior, and
not estimated: a draw relates to the events just as the true onsets do, whereas the likeliest ones fit them too well.
"""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import uniform_filter1d

from hawkesbench_methods.bayes.pairs.gibbs import aligned_sums, sweep
from hawkesbench_methods.bayes.pairs.lags import Lags
from hawkesbench_methods.bayes.pairs.trains import Trains

# The first guess is made for most graphs that are in doubt, so it is coarse and short.
_ROUGH_CELLS, _ROUGH_SWEEPS = 64, 14
_FINE_CELLS, _FINE_SWEEPS = 96, 24
# The responses are learned from about this many events of each node. The rest then need only a few sweeps.
_EVENTS_TO_LEARN, _LAST_SWEEPS = 6000, 4
# The first onsets are bursts of all nodes together within this share of the window, but for the quietest share of the
# windows. A start with too many learns to split each onset into several.
_BURST, _QUIET = 0.2, 0.6
# A response is kept where its mean over so many cells has this z-score.
_SMOOTH, _SHOWS = 7, 2.5
# A cell belongs to the response if it has these shares of the most information and of the mean, which noise lifts.
_BODY, _USUAL = 0.08, 0.8
# The fine window is wider than that body by these shares of it, since a response rises fast and fades slowly.
_BEFORE, _AFTER = 0.3, 1.2
# Noise alone puts about this share of the fitted responses before the first real one.
_TOO_EARLY = 0.01
# Fewer onsets than this say nothing of a response.
_FEWEST_ONSETS = 8
# The background is read off stretches of at least so many of the mean node's events, with as many more imagined.
_STEADY = 3.0
# A node that fires only in response keeps this share of its rate as background, which bounds each likelihood ratio.
_LEAST_BACKGROUND = 1e-3


@dataclass(frozen=True, eq=False)
class Onsets:
    """A draw of the onsets, with the responses of some ``nodes``.

    Attributes:
        ticks: On the trains' axis.
        responses, background: The mean count in each ``cell`` of ticks: ``[node, cell after an onset]``, and with none.
        rate: Onsets in a tick.
    """

    ticks: np.ndarray
    nodes: np.ndarray
    responses: np.ndarray
    background: np.ndarray
    cell: int
    rate: float

    def covariance(self, targets: np.ndarray, sources: np.ndarray, lags: Lags) -> np.ndarray:
        """(pairs, bins after the ties) what the input adds to the correlograms of these pairs of its nodes."""
        width = self.responses.shape[1]
        ends = (np.arange(-1, width) + 0.5) * self.cell
        areas = np.empty((len(targets), len(lags.borders)))
        for pair, (target, source) in enumerate(self.nodes.searchsorted(np.column_stack([targets, sources]))):
            overlaps = np.correlate(self.responses[target], self.responses[source], "full")[width - 1 :]
            areas[pair] = np.interp(lags.borders, ends, np.append(0, np.cumsum(overlaps)))
        return self.rate * np.diff(areas) / lags.widths[1:]


def guess_onsets(trains: Trains, nodes: np.ndarray, window: float, rng: np.random.Generator) -> Onsets | None:
    """From the early events of these sorted nodes, with responses of up to ``window`` ticks. None if none shows."""
    chain = _Chain(trains, nodes, window, _ROUGH_CELLS)
    chain.start_from(_bursts(chain.cells[: chain.learned], chain.width) - chain.width // 2)
    return chain.drawn() if chain.run(_ROUGH_SWEEPS, rng) else None


def _bursts(cells: np.ndarray, width: int) -> np.ndarray:
    """The middle of each, at most one in ``width`` cells. Empty cells are not visited, as most may be."""
    reach = _BURST * width / 2
    crowds = cells.searchsorted(cells + reach, side="right") - cells.searchsorted(cells - reach)
    stretches = cells // width
    order = np.lexsort((crowds, stretches))
    peaks = order[np.diff(stretches[order], append=np.inf) > 0]
    return cells[peaks[crowds[peaks] >= np.quantile(crowds[peaks], _QUIET)]]


def refine_onsets(guess: Onsets, trains: Trains, nodes: np.ndarray, rng: np.random.Generator) -> Onsets | None:
    """From all events of these nodes, on a window that just holds the responses."""
    first, stop = _body(guess)
    length = (stop - first) * guess.cell
    chain = _Chain(trains, nodes, length * (1 + _BEFORE + _AFTER), _FINE_CELLS)
    onsets = (guess.ticks + first * guess.cell - int(_BEFORE * length)) // chain.cell
    chain.start_from(onsets)
    if not chain.run(_FINE_SWEEPS, rng):
        return None
    if chain.learned < len(chain.cells):
        chain.read(len(chain.cells))
        chain.run(_LAST_SWEEPS, rng)
    return chain.drawn()


def _body(onsets: Onsets) -> tuple[int, int]:
    """The run of cells whose information stands out most from the window's. Stray peaks of noise lie outside it."""
    information = np.sum(onsets.responses**2 / (onsets.background[:, None] + onsets.responses), axis=0)
    level = max(_BODY * information.max(), _USUAL * information.mean())
    surplus = np.append(0, np.cumsum(information - level))
    stop = np.argmax(surplus - np.minimum.accumulate(surplus))
    return int(surplus[:stop].argmin()), int(stop)


class _Chain:
    """Draws the onsets and refits the rates in turn. The responses are fitted on the first ``learned`` events."""

    def __init__(self, trains: Trains, nodes: np.ndarray, window: float, most_cells: int) -> None:
        self.cell = int(np.ceil(window / most_cells))
        is_read = np.isin(trains.nodes, nodes)
        self._labels, self.nodes = nodes, nodes.searchsorted(trains.nodes[is_read])
        self.cells = trains.ticks[is_read] // self.cell
        self.learned = min(len(self.cells), _EVENTS_TO_LEARN * len(nodes))
        self.width = int(np.ceil(window / self.cell))
        self.responses = np.zeros((len(nodes), self.width))
        self.onsets, self.density = np.empty(0, np.int64), 0.0
        self._trains = trains
        self.read(self.learned)

    def read(self, events: int) -> None:
        """From now on, draw among so many of the events."""
        self._cells, self._nodes = self.cells[:events], self.nodes[:events]
        trains, end = self._trains, (self._cells[-1] + 1) * self.cell
        self._watched = np.clip(end - trains.starts, 0, trains.lengths).sum() / self.cell
        self._rates = np.maximum(np.bincount(self._nodes, minlength=len(self._labels)), 1) / self._watched
        self._stretch = int(max(self.width / 2, _STEADY / self._rates.mean()))
        self._fit_background(np.ones(events))

    def start_from(self, onsets: np.ndarray) -> None:
        self.onsets = onsets[onsets < self._cells[-1]]
        self._fit_responses(self._at_events)

    def run(self, sweeps: int, rng: np.random.Generator) -> bool:
        """False if the input fades away."""
        for _ in range(sweeps):
            intensity = self._at_events.copy()
            self.onsets = sweep(self._cells, self._nodes, intensity, self.onsets, self.responses, self.density, rng)
            self._fit_responses(intensity)
            self._fit_background(self._at_events / intensity)
            if len(self.onsets) < _FEWEST_ONSETS or not self.responses.any():
                return False
        return True

    def drawn(self) -> Onsets:
        """The onsets are put as late as the responses allow, since a regression resolves short lags best."""
        so_far = self.responses.sum(axis=0).cumsum()
        first = np.argmax(so_far > _TOO_EARLY * so_far[-1])
        ticks, rate = (self.onsets + first) * self.cell, self.density / self.cell
        return Onsets(ticks, self._labels, self.responses[:, first:], self.background, self.cell, rate)

    def _fit_responses(self, intensity: np.ndarray) -> None:
        """Under the right rates, the events weighed by one over their intensity add up to 1 in any cell."""
        count = max(len(self.onsets), 1)
        surplus = aligned_sums(self._cells, self._nodes, 1 / intensity, self.onsets, self.responses.shape) / count
        background = self.background[:, None]
        rises = (background + self.responses) * surplus - background
        noise = np.sqrt(background / (count * _SMOOTH))
        self.responses = np.maximum(rises, 0) * (uniform_filter1d(rises, _SMOOTH) > _SHOWS * noise)
        self.density = count / self._watched

    def _fit_background(self, shares: np.ndarray) -> None:
        """It follows each node's slow changes, or the onsets would. Each event is background by its share."""
        shape = self._cells[-1] // self._stretch + 1, len(self._rates)
        places = self._cells // self._stretch * shape[1] + self._nodes
        counts = np.bincount(places, shares, np.prod(shape)).reshape(shape)
        self.background = np.maximum(counts.sum(axis=0) / self._watched, _LEAST_BACKGROUND * self._rates)
        # An event is left out of its own background.
        around = 3 * uniform_filter1d(counts, 3, axis=0).ravel()[places] - shares
        mean = self.background[self._nodes]
        self._at_events = mean * (around + _STEADY) / (3 * self._stretch * mean + _STEADY)
