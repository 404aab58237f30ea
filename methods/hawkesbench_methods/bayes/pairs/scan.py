"""A coarse first look at the correlograms: at which lags, and between which sites, does anything happen?"""

import numpy as np
from scipy import sparse
from scipy.ndimage import binary_dilation
from scipy.special import xlogy

from hawkesbench_methods.bayes.assumptions import EVENTS_IN_MEMORY
from hawkesbench_methods.bayes.limits import most_bins
from hawkesbench_methods.bayes.pairs.counting import lag_exposure, raw_counts
from hawkesbench_methods.bayes.pairs.lags import Lags
from hawkesbench_methods.bayes.pairs.reach import best_reach, reaches_of
from hawkesbench_methods.bayes.pairs.trains import Trains, longest_lag

# The scan needs only to place a time scale to within this factor.
_RUNG = 3.0
# Final bins for each rung: where the correlograms bend, and where a faint edge might still hide.
_FINE, _COARSE = 7.0, 2.0
# Standard deviations by which all pairs together must bend.
_POOLED_BAR = 4.0


def scan(trains: Trains, d: int, links: sparse.csr_array | None) -> tuple[Lags, sparse.csr_array | None]:
    """The bins to fit on, and the sites within reach of each other; None if all are."""
    longest = longest_lag(trains.lengths)
    rungs = _whole_lags(np.geomspace(1, longest, max(round(np.log(longest) / np.log(_RUNG)), 2) + 1))
    exposure = lag_exposure(trains.lengths, rungs)[1:]
    reaches = reaches_of(trains, links)
    counts = [raw_counts(trains, rungs, reach)[..., 1:] for reach in reaches]
    chosen = best_reach(_at_short_lags(counts, trains, rungs, d)) if len(reaches) > 1 else 0
    return _bins(rungs, _Bends(counts[chosen], exposure), trains.width), reaches[chosen]


def _at_short_lags(counts: list[np.ndarray], trains: Trains, rungs: Lags, d: int) -> list[np.ndarray]:
    """Inputs and drifts act on all sites, so they say nothing of how far an edge reaches."""
    fast = max(int(np.sum(rungs.edges[2:] * np.median(trains.rates()[:d]) < EVENTS_IN_MEMORY)), 1)
    return [own[:d, :d, :fast] for own in counts]


def _whole_lags(borders: np.ndarray) -> Lags:
    return Lags(np.unique(np.append(0, np.round(borders))).astype(np.int64))


class _Bends:
    """Each rung's counts against the next one's. Where a correlogram is flat, the first are a binomial share."""

    def __init__(self, counts: np.ndarray, exposure: np.ndarray) -> None:
        first, self.total = counts[..., :-1], counts[..., :-1] + counts[..., 1:]
        self.share = exposure[:-1] / (exposure[:-1] + exposure[1:])
        self.excess = first - self.total * self.share
        self.variance = self.total * self.share * (1 - self.share)
        some = np.maximum(self.total, 1)
        nats = xlogy(first, first / (some * self.share))
        nats += xlogy(counts[..., 1:], counts[..., 1:] / (some * (1 - self.share)))
        self.clear = nats > np.log(nats.size) + 3

    def anywhere(self) -> np.ndarray:
        """For each two rungs, whether one pair clearly bends there, or all do a little."""
        seen = self.total > 0
        variance = np.where(seen, self.variance, 1)
        surplus = (seen * (self.excess**2 / variance - 1)).sum(axis=(0, 1))
        noise = (seen * (2 + (1 - 6 * self.share * (1 - self.share)) / variance)).sum(axis=(0, 1))
        return self.clear.any(axis=(0, 1)) | (surplus > _POOLED_BAR * np.sqrt(noise))


def _bins(rungs: Lags, bends: _Bends, width: int) -> Lags:
    bent = bends.anywhere()
    active = np.append(bent, False) | np.append(False, bent)
    # Below a few coincidences for each pair, only what the scan saw can be seen at all.
    typical = np.median(bends.total.max(axis=1), axis=0)
    populated = np.append(typical > 12, True)
    density = np.where(active, _FINE, _COARSE * (populated | binary_dilation(active)))
    allowed = most_bins(width)
    reached = np.append(0, np.cumsum(density + 1e-9))
    steps = np.linspace(0, reached[-1], int(min(reached[-1], allowed)) + 1)
    borders = np.exp(np.interp(steps, reached, np.log(rungs.edges[1:])))
    return _whole_lags(np.append(borders, rungs.edges[1 + np.argmax(density > 0)]))
