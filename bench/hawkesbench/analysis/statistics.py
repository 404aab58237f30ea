"""Intervals for rates, thresholds and the law."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.special import logit

DRAWS = 600
Z = 1.959964


def wilson(successes: np.ndarray, trials: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Wilson's 95% interval; NaN where there are no trials."""
    n = np.where(trials > 0, trials, np.nan)
    centre, half = successes + Z**2 / 2, Z * np.sqrt(successes * (n - successes) / n + Z**2 / 4)
    low, high = (centre - half) / (n + Z**2), (centre + half) / (n + Z**2)
    return np.where(successes == 0, 0 * n, low), np.where(successes == n, n / n, high)


def rate_draws(T: float, seeds: np.ndarray, numbers: np.ndarray, outcomes: np.ndarray) -> np.ndarray:
    """(DRAWS,) from the Jeffreys posterior of a rate, by a Bayesian bootstrap.

    A trial's weights depend only on which trial it is, so the draws of methods that shared trials are paired.
    """
    stream = int(np.float32(T).view(np.uint32))
    won, lost = np.random.default_rng(stream).standard_gamma(0.5, (2, DRAWS))
    for seed in np.unique(seeds):
        own = seeds == seed
        weights = np.random.default_rng([stream, seed, 1]).standard_exponential((numbers[own].max() + 1, DRAWS))
        won, lost = won + outcomes[own] @ weights[numbers[own]], lost + ~outcomes[own] @ weights[numbers[own]]
    return won / (won + lost)


@dataclass(frozen=True)
class Crossing:
    """Where a curve reaches a level. 0 stands for "before the first T" and infinity for "after the last"."""

    T: float
    draws: np.ndarray

    @property
    def found(self) -> bool:
        return 0 < self.T < np.inf


def crossing(T: np.ndarray, successes: np.ndarray, trials: np.ndarray, draws: np.ndarray, level: float) -> Crossing:
    """Interpolate the monotone fit of a curve, as logit against log T. No shape is assumed, nothing extrapolated.

    ``draws`` is (points, DRAWS). Points after the curve's peak are left out where it then falls back below the
    level, as it can under a wrong model.
    """
    rates = successes / trials
    peak = len(rates) - 1 - int(np.argmax(rates[::-1]))
    keep = slice(peak + 1 if wilson(successes, trials)[1][-1] < level <= rates[peak] else None)
    log_T, trials = np.log(T[keep]), trials[keep]

    def solve(curve: np.ndarray, margin: np.ndarray) -> float:
        fitted = isotonic_regression(curve[keep], weights=trials).x
        above = int(np.searchsorted(fitted, level))
        if above == len(fitted):
            return np.inf
        if above == 0:
            return float(T[0]) if fitted[0] == level else 0.0
        pair = slice(above - 1, above + 1)
        return float(np.exp(np.interp(logit(level), logit(np.clip(fitted, margin, 1 - margin)[pair]), log_T[pair])))

    # Rates of 0 and 1 have no logit; they count as half a trial short of that.
    margin = np.minimum(0.5 / (trials + 1), (1 - level) / 2)
    return Crossing(solve(rates, margin), np.array([solve(draw, margin / 1e6) for draw in draws.T]))


def interval(draws: np.ndarray) -> tuple[float, float]:
    """The central 95% of the draws; NaN at an end that lies outside the measured range."""
    low, high = np.quantile(draws, [0.025, 0.975], method="nearest")
    return float(low) if 0 < low < np.inf else np.nan, float(high) if 0 < high < np.inf else np.nan


def ratio(top: Crossing, bottom: Crossing) -> tuple[float, float, float]:
    """One threshold over another, with its interval."""
    with np.errstate(invalid="ignore", divide="ignore"):
        draws = top.draws / bottom.draws
    unknown = np.isnan(draws)
    return top.T / bottom.T, interval(np.where(unknown, 0, draws))[0], interval(np.where(unknown, np.inf, draws))[1]


def fit_law(x: np.ndarray, crossings: list[Crossing]) -> dict[str, float]:
    """Weighted least squares of ``T50 = a + b x``. ``misfit`` is chi-squared for each degree of freedom."""
    T = np.array([one.T for one in crossings])
    # A draw outside the measured range is known only to be far out.
    draws = np.clip([one.draws for one in crossings], T[:, None] / 2, T[:, None] * 2)
    spread = np.maximum(np.ptp(np.quantile(draws, [0.16, 0.84], axis=1), axis=0) / 2, 1e-3 * T)
    (b, a), (slopes, intercepts) = np.polyfit(x, T, 1, w=1 / spread), np.polyfit(x, draws, 1, w=1 / spread)
    ends = np.quantile([intercepts, slopes], [0.025, 0.975], axis=1)
    misfit = np.square((T - a - b * x) / spread).sum() / (len(x) - 2) if len(x) > 2 else np.nan
    return dict(a=a, a_low=ends[0, 0], a_high=ends[1, 0], b=b, b_low=ends[0, 1], b_high=ends[1, 1], misfit=misfit)
