"""A coarse first look at the correlograms: at which lags, and between which sites, does anything happen?"""

import numpy as np
from scipy import sparse
from scipy.ndimage import binary_dilation
from scipy.special import xlogy

from hawkesbench_methods.bayes.assumptions import EVENTS_IN_MEMORY
from hawkesbench_methods.bayes.limits import most_bins
from hawkesbench_methods.bayes.pairs.counting import lag_exposure, raw_counts
from hawkesbench_methods.bayes.pairs.lags import Lags
from hawkesbench_methods.bayes.pairs.trains import Trains, longest_lag

_RUNG = 3.0
# Final bins for each rung: where the correlograms bend, and where a faint edge might still hide.
_FINE, _COARSE = 7.0, 2.0
# Standard deviations by which all pairs together must bend.
_POOLED_BAR = 4.0
# The fit treats the sites within reach as one, so they must hold nearly all dependence, the indirect too.
_HELD_SHARE = 0.85
_MOST_LINKS = 2
# Among so few nodes, no pair is typical.
_FEW_NODES = 4
# Of the size of a standard normal variable.
_NORMAL_UPPER_QUARTILE = 1.15
# The nats that the best of a pair's rungs must have before an edge is as likely as not.
_EDGE_PRICE = 5.0


def scan(trains: Trains, d: int, links: sparse.csr_array | None) -> tuple[Lags, sparse.csr_array | None]:
    """The bins to fit on, and the sites within reach of each other; None if all are."""
    longest = longest_lag(trains.lengths)
    rungs = _whole_lags(np.geomspace(1, longest, max(round(np.log(longest) / np.log(_RUNG)), 2) + 1))
    exposure = lag_exposure(trains.lengths, rungs)[1:]
    reaches = _reaches(trains, links)
    bends = [_Bends(raw_counts(trains, rungs, reach)[..., 1:], exposure) for reach in reaches]
    chosen = 0
    if len(reaches) > 1:
        fast = int(np.sum(rungs.edges[2:-1] * np.median(trains.rates()[:d]) < EVENTS_IN_MEMORY))
        chosen = _best_view([_OneWay(own, d, max(fast, 1)) for own in bends])
    return _bins(rungs, bends[chosen], trains.width), reaches[chosen]


def _whole_lags(borders: np.ndarray) -> Lags:
    return Lags(np.unique(np.append(0, np.round(borders))).astype(np.int64))


def _reaches(trains: Trains, links: sparse.csr_array | None) -> list[sparse.csr_array | None]:
    if trains.sites is None:
        return [None]
    reaches = [sparse.eye_array(trains.sites.max() + 1 if links is None else links.shape[0], dtype=bool, format="csr")]
    for _ in range(0 if links is None else _MOST_LINKS):
        reaches.append(reaches[-1] + reaches[-1] @ links)
    return [*reaches, None]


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


class _OneWay:
    """The part of each pair's bends that its reverse lacks. A drive that all sites share bends both alike.

    Attributes:
        z: Standardised by the typical pair of its rung, since a stimulus or a phased drift makes most pairs lopsided.
    """

    def __init__(self, bends: _Bends, d: int, rungs: int) -> None:
        """Inputs come after the first ``d`` nodes, and drifts after the first ``rungs``. Both act on all sites."""
        excess, variance, clear = (cells[:d, :d, :rungs] for cells in (bends.excess, bends.variance, bends.clear))
        self.excess = excess - excess.swapaxes(0, 1)
        self.variance = variance + variance.swapaxes(0, 1)
        self.z = self.excess / np.sqrt(np.maximum(self.variance, 1))
        if len(self.z) > _FEW_NODES:
            typical = np.quantile(np.abs(self.z), 0.75, axis=(0, 1)) / _NORMAL_UPPER_QUARTILE
            self.z /= np.maximum(typical, 1)
        self.clear = clear & (self.z**2 / 2 > np.log(self.z.size))

    def evidence(self) -> float:
        """Roughly the nats of the edges that this view shows."""
        return float(np.logaddexp(0, (self.z**2).max(axis=-1) / 2 - _EDGE_PRICE).sum())

    def holds_most_of(self, whole: "_OneWay", clear: np.ndarray) -> bool:
        # Weighing by the signal over the noise keeps slow rungs, with their huge counts, from deciding alone.
        weights = clear * self.excess / np.maximum(whole.variance, 1)
        missing = np.sum(weights * (_HELD_SHARE * whole.excess - self.excess))
        return bool(missing <= 2 * np.sqrt(2 * np.sum(weights**2 * (whole.variance - self.variance))))


def _best_view(views: list[_OneWay]) -> int:
    """The same site or one link, whichever shows more; or wider, if clear edges need it. The last view pools all."""
    clear = np.any([view.clear for view in views], axis=0)
    wide_enough = next(number for number, view in enumerate(views) if view.holds_most_of(views[-1], clear))
    return max(wide_enough, int(np.argmax([view.evidence() for view in views[:-1][:2]])))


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
