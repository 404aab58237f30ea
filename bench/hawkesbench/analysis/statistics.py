"""Intervals for rates, means, thresholds and the law."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.special import logit, stdtrit

# Fifteen draws then lie beyond each end of an interval.
DRAWS = 600
# The normal quantile of a 95% interval.
Z = 1.959964
# The places, among sorted draws, of the ends of their central 95%.
_ENDS = [round(0.025 * (DRAWS - 1)), round(0.975 * (DRAWS - 1))]
# Trials whose weights are drawn at once: 5 MB.
_BLOCK = 1024


def wilson(successes: np.ndarray, trials: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Wilson's 95% interval; NaN where there are no trials."""
    n = np.where(trials > 0, trials, np.nan)
    centre = successes + Z**2 / 2
    half = Z * np.sqrt(successes * (n - successes) / n + Z**2 / 4)
    low = (centre - half) / (n + Z**2)
    high = (centre + half) / (n + Z**2)
    return np.where(successes == 0, 0 * n, low), np.where(successes == n, n / n, high)


def means_with_margins(values: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each row and each stretch of columns, the mean of what is not NaN, and half its 95% Student interval."""
    known = ~np.isnan(values)
    counts = np.add.reduceat(known, starts, axis=1, dtype=int)
    with np.errstate(invalid="ignore", divide="ignore", over="ignore"):
        means = np.add.reduceat(np.where(known, values, 0), starts, axis=1) / counts
        deviations = values - np.repeat(means, np.diff(starts, append=values.shape[1]), axis=1)
        variances = np.add.reduceat(np.where(known, deviations**2, 0), starts, axis=1) / (counts - 1)
        variances[variances < (1e-12 * means) ** 2] = 0  # Equal values, but for the rounding of their mean.
        sizes, place = np.unique(counts, return_inverse=True)
        return means, stdtrit(sizes - 1, 0.975)[place] * np.sqrt(variances / counts)


def rate_draws(T: float, seeds: np.ndarray, numbers: np.ndarray, outcomes: np.ndarray) -> np.ndarray:
    """(DRAWS,) from the Jeffreys posterior of a rate, by a Bayesian bootstrap. Trials are sorted by seed and number.

    A trial's weights depend only on which trial it is, so the draws of methods that shared trials are paired.
    """
    stream = int(np.float32(T).view(np.uint32))
    totals = _prior_weights(stream).copy()
    sides = np.array([outcomes, ~outcomes], float)
    ends = [*(np.flatnonzero(seeds[1:] != seeds[:-1]) + 1), len(seeds)]
    for start, end in zip([0, *ends], ends, strict=False):
        own = numbers[start:end]
        for first, weights in _trial_weights(stream, int(seeds[start]), int(own[-1]) + 1):
            low, high = own.searchsorted([first, first + _BLOCK])
            totals += sides[:, start + low : start + high] @ weights[own[low:high] - first]
    return totals[0] / totals.sum(axis=0)


@lru_cache(1024)
def _prior_weights(stream: int) -> np.ndarray:
    return np.random.default_rng(stream).standard_gamma(0.5, (2, DRAWS))


def _trial_weights(stream: int, seed: int, count: int) -> Iterator[tuple[int, np.ndarray]]:
    rng = np.random.default_rng([stream, seed, 1])
    for first in range(0, count, _BLOCK):
        yield first, rng.standard_exponential((min(_BLOCK, count - first), DRAWS))


class Threshold(NamedTuple):
    """A `Crossing` without its draws: the estimate and its `interval`."""

    T: float
    low: float
    high: float

    @property
    def found(self) -> bool:
        return 0 < self.T < np.inf


@dataclass(frozen=True)
class Crossing:
    """Where a curve reaches a level. 0 stands for "before the first T" and infinity for "after the last"."""

    T: float
    draws: np.ndarray

    @property
    def found(self) -> bool:
        return 0 < self.T < np.inf

    @cached_property
    def threshold(self) -> Threshold:
        return Threshold(self.T, *interval(self.draws))


def crossing(T: np.ndarray, successes: np.ndarray, trials: np.ndarray, draws: np.ndarray, level: float) -> Crossing:
    """Interpolate the monotone fit of a curve, as logit against log T. No shape is assumed, nothing extrapolated.

    ``draws`` is (points, DRAWS). Points after the curve's peak are left out where it then falls back below the
    level, as it can under a wrong model.
    """
    rates = successes / trials
    peak = len(rates) - 1 - int(np.argmax(rates[::-1]))
    falls_back = wilson(successes, trials)[1][-1] < level <= rates[peak]
    keep = slice(peak + 1 if falls_back else None)
    # Rates of 0 and 1 have no logit; they count as half a trial short of that.
    margin = np.minimum(0.5 / (trials[keep] + 1), (1 - level) / 2)
    (estimate,) = _solve(T[keep], rates[None, keep], trials[keep], margin, level)
    return Crossing(float(estimate), _solve(T[keep], draws[keep].T, trials[keep], margin / 1e6, level))


def _solve(T: np.ndarray, curves: np.ndarray, trials: np.ndarray, margin: np.ndarray, level: float) -> np.ndarray:
    """Where each row of ``curves`` crosses."""
    # Each row is lifted clear of the one before, so that one monotone fit serves them all.
    lift = 2.0 * np.arange(len(curves))[:, None]
    lifted = isotonic_regression((curves + lift).ravel(), weights=np.tile(trials, len(curves))).x
    fitted = lifted.reshape(curves.shape) - lift
    above = (fitted < level).sum(axis=1)
    found = np.where(above == len(T), np.inf, np.where(fitted[:, 0] == level, T[0], 0.0))
    rows = np.flatnonzero((above > 0) & (above < len(T)))
    pair = np.array([above[rows] - 1, above[rows]])
    before, after = logit(np.clip(fitted[rows, pair], margin[pair], 1 - margin[pair]))
    log_before, log_after = np.log(T)[pair]
    found[rows] = np.exp(log_before + (logit(level) - before) / (after - before) * (log_after - log_before))
    return found


def interval(draws: np.ndarray) -> tuple[float, float]:
    """The central 95% of the draws; NaN at an end that lies outside the measured range."""
    low, high = _measured(np.partition(draws, _ENDS)[_ENDS])
    return float(low), float(high)


def ratio(top: Crossing, bottom: Crossing) -> tuple[float, float, float]:
    """One threshold over another, with its interval."""
    low, high = ratio_intervals(top.draws, bottom.draws)
    return top.T / bottom.T, float(low), float(high)


def ratio_intervals(top: np.ndarray, bottom: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For draws along the last axis. A ratio of two draws outside the measured range could be anything."""
    with np.errstate(invalid="ignore", divide="ignore"):
        draws = top / bottom
    unknown = np.isnan(draws)
    low = np.partition(np.where(unknown, 0, draws), _ENDS[0])[..., _ENDS[0]]
    high = np.partition(np.where(unknown, np.inf, draws), _ENDS[1])[..., _ENDS[1]]
    return _measured(low), _measured(high)


def _measured(values: np.ndarray) -> np.ndarray:
    return np.where((values > 0) & (values < np.inf), values, np.nan)


def fit_law(x: np.ndarray, crossings: list[Crossing]) -> dict[str, float]:
    """Weighted least squares of ``T50 = a + b x``. ``misfit`` is chi-squared for each degree of freedom."""
    T = np.array([one.T for one in crossings])
    # A draw outside the measured range is known only to be far out.
    draws = np.clip([one.draws for one in crossings], T[:, None] / 2, T[:, None] * 2)
    spread = np.maximum(np.ptp(np.quantile(draws, [0.16, 0.84], axis=1), axis=0) / 2, 1e-3 * T)
    b, a = np.polyfit(x, T, 1, w=1 / spread)
    (b_low, a_low), (b_high, a_high) = np.quantile(np.polyfit(x, draws, 1, w=1 / spread), [0.025, 0.975], axis=1)
    misfit = np.square((T - a - b * x) / spread).sum() / (len(x) - 2)
    return dict(a=a, a_low=a_low, a_high=a_high, b=b, b_low=b_low, b_high=b_high, misfit=misfit)
