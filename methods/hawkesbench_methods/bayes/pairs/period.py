"""Finding a stimulus that repeats like clockwork, although nobody listed it."""

from typing import NamedTuple

import numpy as np
from scipy import fft
from scipy.ndimage import uniform_filter1d

import hawkesbench as hb
from hawkesbench_methods.bayes.pairs.locking import FEWEST_TO_FOLD

# These bound the cost of the search, and resolve a period of two millionths of the recording.
_MOST_CELLS = 1 << 20
_MOST_EVENTS = 200_000
# A line must pass the spectrum around it, over this many frequencies, by the log of their number and this margin.
_NEIGHBOURS, _MARGIN = 64, 12.0
# The clearest line may be any of the first few harmonics.
_HARMONICS = 12
_PHASES = 64
# The top harmonic that `_PHASES` resolves is placed to within a fraction of a cycle.
_OFFSETS = np.linspace(-0.6, 0.6, 25)
# Cutting at every period loses all longer lags, so a cycle must hold this many events.
_FEWEST_IN_CYCLE = 12
# A node that keeps this share of its events within a tenth of the cycle is the clock itself, and may have edges.
_METRONOME = 0.9
# A plain wave is smooth enough to pass for shared input. Sharper responses put this share into their overtones.
_OVERTONES = 0.2
# A few storms can line up by chance. A true response correlates this well between the two halves of the recording.
_REPEATS = 0.3


class Cycles(NamedTuple):
    """With a ``period``, ``events`` has one sequence for each cycle, on the same axis. ``metronomes`` lists nodes."""

    events: hb.Events
    period: float | None = None
    metronomes: tuple[int, ...] = ()


def cut_into_cycles(events: hb.Events, resolutions: np.ndarray, rng: np.random.Generator) -> Cycles:
    if events.sequences > 1:
        return Cycles(events)
    # A clock's lattice is periodic too, so each stamp is first spread over its step.
    steps = np.maximum(resolutions, events.resolution)
    spread = events.times + rng.uniform(-0.5, 0.5, len(events)) * steps[events.nodes] if steps.any() else events.times
    places = np.clip(spread / events.T, 0, 1)
    line = _clearest_line(places)
    if line is None:
        return Cycles(events)
    stride = -(-len(events) // _MOST_EVENTS)
    places, nodes = places[::stride], events.nodes[::stride]

    def profile(cycles: float, part: slice = slice(None)) -> np.ndarray:
        cells = nodes[part] * _PHASES + (places[part] * cycles % 1 * _PHASES).astype(int)
        return np.bincount(cells, minlength=events.d * _PHASES).reshape(events.d, _PHASES)

    def contrast(cycles: float) -> float:
        counts = profile(cycles)
        return float(np.sum(counts.var(axis=1) / np.maximum(counts.mean(axis=1), 1)))

    line = max(line + _OFFSETS, key=contrast)
    periods = [line / harmonic for harmonic in range(1, _HARMONICS + 1) if line / harmonic > FEWEST_TO_FOLD + 2]
    contrasts = np.array([contrast(cycles) for cycles in periods])
    # Any multiple of the period folds as well as the period does.
    cycles = periods[int(np.argmax(contrasts > 0.97 * contrasts.max()))]
    cycles = max(cycles + _OFFSETS / _HARMONICS, key=contrast)
    counts = profile(cycles)
    if metronomes := _metronomes(counts, cycles / stride):
        return Cycles(events, metronomes=metronomes)
    if len(events) < _FEWEST_IN_CYCLE * cycles or _is_a_plain_wave(counts):
        return Cycles(events)
    early, late = (profile(cycles, part) for part in (slice(len(nodes) // 2), slice(len(nodes) // 2, None)))
    early, late = (half - half.mean(axis=1, keepdims=True) for half in (early, late))
    if np.sum(early * late) < _REPEATS * np.linalg.norm(early) * np.linalg.norm(late):
        return Cycles(events)
    quietest = uniform_filter1d(counts.sum(axis=0), _PHASES // 8, mode="wrap").argmin()
    period = events.T / cycles
    cuts = np.concatenate([[0], np.arange((quietest + 0.5) / _PHASES * period, events.T, period), [events.T]])
    return Cycles(events.within(cuts[:-1], cuts[1:]), period)


def _clearest_line(places: np.ndarray) -> float | None:
    """The number of cycles in the recording at the pooled spectrum's clearest line, if it has one."""
    cells = min(1 << len(places).bit_length(), _MOST_CELLS)
    counts = np.bincount(np.minimum(places * cells, cells - 1).astype(int), minlength=cells)
    power = np.abs(fft.rfft(counts - counts.mean())) ** 2
    if len(power) < 4 * _NEIGHBOURS:
        return None
    # The mean of an exponential variable's log is Euler's constant below the log of its mean.
    level = np.exp(uniform_filter1d(np.log(power + 1e-9 * len(places)), _NEIGHBOURS) + np.euler_gamma)
    is_line = power > level * (np.log(cells) + _MARGIN)
    is_line[: FEWEST_TO_FOLD + 3] = False
    return float(np.argmax(power * is_line)) if is_line.any() else None


def _metronomes(counts: np.ndarray, cycles: float) -> tuple[int, ...]:
    """A node that only follows the beat is locked too, but it misses some beats, or is looser than the leader."""
    window = _PHASES // 10
    busiest = window * uniform_filter1d(counts.astype(float), window, mode="wrap").max(axis=1)
    totals = counts.sum(axis=1)
    is_locked = (busiest > _METRONOME * totals) & (totals > _METRONOME * cycles)
    is_tightest = counts.max(axis=1) >= _METRONOME * counts.max(axis=1)[is_locked].max(initial=0)
    return tuple(np.flatnonzero(is_locked & is_tightest).tolist())


def _is_a_plain_wave(counts: np.ndarray) -> bool:
    totals = np.maximum(counts.sum(axis=1, keepdims=True), 1)
    beyond_noise = (np.abs(fft.rfft(counts)[:, 1:]) ** 2 / totals - 1).sum(axis=0)
    return bool(beyond_noise[1:].sum() < _OVERTONES * beyond_noise.sum())
