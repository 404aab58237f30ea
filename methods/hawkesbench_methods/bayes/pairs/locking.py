"""Coincidences that are due to a response which repeats: after the start of each sequence, or with a period."""

import numpy as np
from scipy import sparse

from hawkesbench_methods.bayes.pairs.counting import centred_counts, lag_exposure
from hawkesbench_methods.bayes.pairs.lags import Lags
from hawkesbench_methods.bayes.pairs.trains import Trains

# Taking out what is locked to the starts of n sequences adds 1 / (n - 1) to the noise: a seventh at this n.
FEWEST_TO_FOLD = 8
# That response is followed for as long as four fifths of the sequences last.
_FOLDED_QUANTILE = 0.2
# Its gain is read at lags up to this share of that, beyond which slow drives would bend the curves.
_SHORT_LAGS = 0.2
# The most that uneven trials are taken to add.
_MOST_GAIN = 4.0


def locked_excess(trains: Trains, lags: Lags, reach: sparse.csr_array | None, excess: np.ndarray) -> np.ndarray | None:
    """The part of ``excess`` that a response to the start of each sequence explains; None with too few sequences."""
    length = int(np.quantile(trains.lengths, _FOLDED_QUANTILE))
    if np.sum(trains.lengths >= length) < FEWEST_TO_FOLD:
        return None
    between = _between_sequences(trains, length, lags, reach)
    short = np.flatnonzero(lags.edges[1:] <= _SHORT_LAGS * length)[1:]
    if len(short) > 2 and trains.width > 1:
        exposure = lag_exposure(trains.lengths, lags)[short]
        between *= _gain(excess[..., short], between[..., short], exposure, lags.edges[short])
    return between


def _gain(excess: np.ndarray, between: np.ndarray, exposure: np.ndarray, lags: np.ndarray) -> float:
    """The slope of the typical pair's curve on its locked one. It is above 1 if the response varies between trials."""
    weights = np.sqrt(exposure)
    smooth = np.linalg.qr(np.column_stack([weights, weights * lags]))[0]
    locked = between / weights
    locked -= locked @ smooth @ smooth.T
    others = ~np.eye(len(excess), dtype=bool)
    products, energies = ((locked * values).sum(axis=-1) for values in (excess / weights, locked))
    products, energies = ((values + values.T)[others] for values in (products, energies))
    if not energies.any():
        return 1.0
    slopes = products / np.maximum(energies, 1e-300)
    return float(np.clip(np.quantile(slopes, 0.5, weights=np.sqrt(energies), method="inverted_cdf"), 0, _MOST_GAIN))


def _between_sequences(trains: Trains, length: int, lags: Lags, reach: sparse.csr_array | None) -> np.ndarray:
    """The excess between different sequences, laid over each other, scaled to that within one."""
    sequence = trains.sequence_of_each()
    place = trains.ticks - trains.starts[sequence]
    long_enough = trains.lengths >= length
    rows = np.flatnonzero(long_enough[sequence] & (place < length))
    n = np.count_nonzero(long_enough)

    def some(ticks: np.ndarray, order: np.ndarray, starts: np.ndarray) -> Trains:
        sites = None if trains.sites is None else trains.sites[order]
        return Trains(ticks[order], trains.nodes[order], trains.width, starts, np.full(len(starts), length), sites)

    apart = some(trains.ticks, rows, trains.starts[long_enough])
    overlaid = some(place, rows[np.argsort(place[rows], kind="stable")], np.zeros(1, np.int64))
    between = centred_counts(overlaid, lags, reach)[1] - centred_counts(apart, lags, reach)[1]
    return between * (np.minimum(trains.lengths, length).sum() / (length * n * (n - 1)))
