"""Intervals and the search for a transition, on cases whose answer is known."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit, logit

from hawkesbench.analysis.statistics import DRAWS, Crossing, crossing, fit_law, interval, rate_draws, ratio, wilson
from hawkesbench.running import transition


@pytest.mark.parametrize("successes", [0, 7, 20])
def test_wilsons_interval_agrees_with_scipy(successes):
    expected = stats.binomtest(successes, 20).proportion_ci(method="wilson")
    assert np.ravel(wilson(np.array([successes]), np.array([20]))) == pytest.approx(expected, abs=1e-6)


CURVES = {
    "logistic": (lambda c: expit(6 * np.log(c / 430)), {0.5: 430, 0.9: 430 * np.exp(logit(0.9) / 6)}),
    "skewed": (lambda c: np.exp(-np.log(2) * np.exp(5 * (1 - c / 1900))), {0.5: 1900, 0.9: 2616}),
}


def crossings(measured, levels=(0.5, 0.9)):
    T = np.array(sorted(measured))
    outcomes = [measured[length] for length in T]
    draws = np.array(
        [rate_draws(t, np.zeros(len(won), int), np.arange(len(won)), won) for t, won in zip(T, outcomes, strict=True)]
    )
    successes, trials = np.array([(won.sum(), len(won)) for won in outcomes]).T
    return {level: crossing(T, successes, trials, draws, level) for level in levels}


def automatic(curve, rng, trials, top_rate=transition.TOP_RATE):
    """The reported outcomes of `auto`, and all the T / log d that it simulated, the pilot's too."""
    measured, spent = {}, []

    def probe(c, numbers):
        spent.append(c * len(numbers))
        return list(rng.random(len(numbers)) < curve(c))

    def measure(lengths):
        measured.update({c: np.array(probe(c, range(trials))) for c in lengths if c not in measured})
        return [measured[c].mean() for c in lengths]

    centre, top = transition.pilot(probe, transition.nearest_step(400), transition.nearest_step(6400))
    transition.cover(measure, centre, top, top_rate)
    return measured, sum(spent)


@pytest.mark.parametrize("name", CURVES)
def test_intervals_cover_the_true_thresholds_under_auto(name):
    (curve, truths), rng = CURVES[name], np.random.default_rng(0)
    runs = [crossings(automatic(curve, rng, 30)[0]) for _ in range(100)]
    for level, truth in truths.items():
        ends = np.array([interval(run[level].draws) for run in runs])
        assert np.mean((ends[:, 0] > truth) | (ends[:, 1] < truth)) <= 0.1
        assert np.nanmedian(ends[:, 1] / ends[:, 0]) < 1.7
        assert np.median([run[level].T for run in runs]) == pytest.approx(truth, rel=0.05)


@pytest.mark.parametrize("name", CURVES)
def test_auto_is_as_precise_as_a_wide_grid_on_a_third_of_its_time(name):
    curve, rng = CURVES[name][0], np.random.default_rng(1)
    grid = [transition.lattice(step) for step in range(25)]
    autos = [automatic(curve, rng, 40) for _ in range(20)]
    fixed = [{c: rng.random(40) < curve(c) for c in grid} for _ in range(20)]

    def width(runs):
        return np.median([np.ptp(np.log(interval(crossings(run, [0.5])[0.5].draws))) for run in runs])

    assert width(run for run, _ in autos) < 1.15 * width(fixed)
    assert np.mean([spent for _, spent in autos]) < 40 * sum(grid) / 3


@pytest.mark.parametrize("trials", [30, 100])
@pytest.mark.parametrize("name", CURVES)
def test_auto_can_run_far_enough_to_bound_T90(name, trials):
    rng = np.random.default_rng(2)
    top_rate = transition.rate_that_bounds_T90(trials)
    runs = [crossings(automatic(CURVES[name][0], rng, trials, top_rate)[0]) for _ in range(30)]
    assert np.mean([np.isfinite(run[0.9].threshold.high) for run in runs]) >= 0.9


def test_nothing_is_extrapolated():
    low = crossings({100.0: np.arange(20) < 1, 200.0: np.arange(20) < 7})
    high = crossings({100.0: np.arange(20) < 15, 200.0: np.arange(20) < 20})
    assert (np.inf, 0) == (low[0.5].T, high[0.5].T)
    assert 100 < high[0.9].T < 200


def test_methods_that_share_their_outcomes_have_a_tight_ratio():
    rng = np.random.default_rng(0)
    runs = [{c: rng.random(100) < CURVES["logistic"][0](c) for c in (336.0, 400.0, 476.0, 566.0)} for _ in range(2)]
    first, other = (crossings(run)[0.5] for run in runs)
    assert ratio(first, crossings(runs[0])[0.5]) == (1, 1, 1)
    assert np.ptp(ratio(first, other)) > 0.05


def test_the_law_is_told_from_other_forms():
    d, rng = np.array([16, 32, 64, 128, 256]), np.random.default_rng(0)
    points = [Crossing(T, T + rng.normal(0, 20, DRAWS)) for T in 100 + 300 * np.log(d) + rng.normal(0, 20, 5)]
    law = fit_law(np.log(d), points)
    assert law["b_low"] < 300 < law["b_high"] < law["b_low"] + 50
    assert law["misfit"] < 3 < fit_law(np.sqrt(d), points)["misfit"] < fit_law(d, points)["misfit"]
