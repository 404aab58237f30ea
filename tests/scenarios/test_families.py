"""`wild`, `spiking` and `aftershocks`."""

from dataclasses import fields, replace

import numpy as np
import pytest
from scipy import integrate, special, stats

import hawkesbench as hb
from hawkesbench.model.mechanism import Version
from hawkesbench.model.neurons import REFRACTORY_STEPS, STEP, integrate_and_fire
from hawkesbench.scenarios.troubles import Troubles
from hawkesbench.theory.loose_genie import Row, unit_trains

rng = np.random.default_rng


def test_wild_mixes_its_troubles_and_a_switch_changes_only_its_own():
    wild = hb.load_scenario("wild")
    mixes = [wild.troubles(rng(seed)) for seed in range(400)]
    used = {one.name for one in fields(Troubles) if any(getattr(mix, one.name) != one.default for mix in mixes)}
    assert {one.name for one in fields(Troubles)} - used == {"factor", "spread", "latency", "cap", "synergy"}
    assert np.mean([mix.groups > 0 for mix in mixes]) == pytest.approx(0.35, abs=0.07)
    assert {mix.stimulus_given for mix in mixes if mix.stimulus} == {True, False}
    assert all(mix.stimulus_given or mix.sequence_length for mix in mixes)
    assert [replace(wild, inhibition=False).troubles(rng(seed)) for seed in range(20)] == [
        replace(mix, inhibitory=0.0) for mix in mixes[:20]
    ]
    assert replace(wild, chance=0).troubles(rng(0)) == Troubles()


@pytest.mark.parametrize("options", [{}, {"chance": 1.0}, {"k": 0, "chance": 1.0}])
def test_any_wild_draw_is_a_sound_recording(options):
    wild = hb.load_scenario("wild", **options)
    for seed in range(15):
        T = 10 ** (seed % 5 - 1.0)
        instance, again = (wild.draw(8, T, rng(seed)) for _ in range(2))
        assert pytest.approx(T) == instance.events.T
        assert np.array_equal(instance.events.times, again.events.times)
        assert instance.edges.sum(axis=1).max() <= wild.k
        assert instance.unscored.diagonal().all() and not instance.edges.diagonal().any()
        assert np.array_equal(np.abs(instance.signs.toarray()), instance.edges.toarray())
        assert T < 1000 or 0.01 < instance.events.counts.min() / T <= instance.events.counts.max() / T < 5


@pytest.mark.parametrize("trouble", ["decays", "inhibition", "multiplicative", "refractory", "bursts"])
def test_wilds_edges_give_an_oracle_the_information_that_they_were_scaled_to(trouble):
    wild = hb.load_scenario("wild", chance=0, k=2, information=0.004, information_spread=1, **{trouble: True})
    mechanism = wild.draw(7, 1.2e4, rng(1)).mechanism
    losses = []
    for target in range(7):
        row = Row(mechanism, unit_trains(mechanism), target, points=8)
        for truth, *_ in mechanism.contests(target):
            without = [Version(truth.terms[:0], factor) for factor in np.geomspace(0.7, 1.8, 15)]
            losses.append(-row.gains(truth, without).max() / 1.2e4)
    assert len(losses) >= 4
    assert 0.002 < min(losses) <= max(losses) < 0.008


@pytest.mark.parametrize("name", ["wild", "spiking", "aftershocks"])
def test_two_nodes_are_enough(name):
    degrees = [hb.load_scenario(name).draw(2, 1.0, rng(seed)).edges.sum(axis=1).max() for seed in range(5)]
    assert max(degrees) == 1


def test_a_lone_cell_fires_at_siegerts_rate():
    tau, mean, deviation = 0.015, 0.6, 0.2
    cells = tuple(np.full(200, value, np.float32) for value in (tau, mean, deviation, 0))
    no_synapses = (np.zeros(201, int), np.zeros(0, int), np.zeros(0), np.zeros(0, int))
    steps, nodes = integrate_and_fire(rng(0), 300_000, cells, no_synapses, 0.1, (0.0, 0.5, 0.1, 1))
    # Steps miss some crossings, as if the threshold were 0.5826 of a step's deviation higher.
    threshold = 1 + 0.5826 * deviation * np.sqrt(2 * STEP / tau)
    limits = (np.array([0, threshold]) - mean) / (deviation * np.sqrt(2))
    passage = tau * np.sqrt(np.pi) * integrate.quad(lambda u: special.erfcx(-u), *limits)[0]
    assert len(steps) / 200 / 30 == pytest.approx(1 / (passage + REFRACTORY_STEPS * STEP), rel=0.04)
    # The cells read their noise from one pool, and must not be correlated by that.
    pooled = np.bincount(steps[steps > 5000] // 100)[51:-1]
    assert pooled.var() / pooled.mean() == pytest.approx(1, abs=0.12)
    assert len(set(nodes)) == 200


def pairs_within(trains, targets, sources, low, high):
    """How many spikes of targets follow those of sources by these lags, relative to chance."""
    pairs = list(zip(targets, sources, strict=True))
    counted = sum(
        (trains[i].searchsorted(trains[j] + high) - trains[i].searchsorted(trains[j] + low)).sum() for i, j in pairs
    )
    duration = max(train[-1] for train in trains)
    return counted / sum(len(trains[i]) * len(trains[j]) * (high - low) / duration for i, j in pairs)


def test_a_synapse_acts_with_its_sign_after_its_latency():
    options = {"latency_min": 0.005, "latency_max": 0.005, "shared": 0, "volleys": 0, "hidden": 0, "inhibitory": 0.4}
    instance = hb.load_scenario("spiking", **options).draw(30, 300.0, rng(0))
    trains, signs = instance.events.by_node(), instance.signs.toarray()
    assert not np.any((signs > 0).any(axis=0) & (signs < 0).any(axis=0))  # A cell's synapses share their sign.
    assert pairs_within(trains, *np.nonzero(signs > 0), 0.005, 0.01) > 1.4
    assert pairs_within(trains, *np.nonzero(signs < 0), 0.007, 0.012) < 0.7
    assert pairs_within(trains, *np.nonzero(signs), 0, 0.005) == pytest.approx(1, abs=0.1)
    assert min(np.diff(train).min() for train in trains) > 0.002


def test_unconnected_cells_share_slow_input_and_fast_synchrony():
    instance = hb.load_scenario("spiking", k=0).draw(16, 300.0, rng(0))
    trains, scored = instance.events.by_node(), np.nonzero(~instance.unscored.toarray())
    at_once, soon, never = (pairs_within(trains, *scored, lag - 0.001, lag + 0.001) for lag in (0, 0.008, 2))
    assert at_once > soon + 0.25 > never + 0.35
    assert never == pytest.approx(1, abs=0.06)
    assert len(scored[0]) > 0.7 * 16 * 15


def test_aftershocks_follow_gutenberg_richter_omori_and_the_productivity_law():
    scenario = hb.load_scenario("aftershocks", k=0, mu=1e-7, own=0.05)
    quakes = scenario.catalogue(scenario.ratios(1, rng(0)), 1e12, rng(0))
    assert stats.kstest(quakes.magnitudes, stats.truncexpon(4 * np.log(10), scale=1 / np.log(10)).cdf).pvalue > 0.001
    is_root = np.append(True, np.diff(quakes.times) > 365)
    sizes = np.diff(np.append(np.flatnonzero(is_root), len(is_root))) - 1
    assert np.mean(~is_root) == pytest.approx(0.05, rel=0.1)
    bands = quakes.magnitudes[is_root].astype(int)
    assert sizes[bands == 1].mean() / sizes[bands == 0].mean() == pytest.approx(10**0.7, rel=0.15)
    only_child = np.flatnonzero(is_root)[sizes == 1] + 1
    omori = stats.lomax(0.15, scale=0.01)
    lags = quakes.times[only_child] - quakes.times[only_child - 1]
    assert stats.kstest(omori.cdf(lags) / omori.cdf(365), "uniform").statistic < 0.04


@pytest.mark.parametrize("d", [16, 23])
def test_only_neighbouring_cells_trigger_each_other(d):
    scenario = hb.load_scenario("aftershocks")
    instance = scenario.draw(d, 3e4, rng(0))
    targets, sources = instance.edges.nonzero()
    assert np.abs(np.subtract(*(np.divmod(cells, scenario.width(d)) for cells in (targets, sources)))).max() == 1
    trains = instance.events.by_node()
    assert pairs_within(trains, targets, sources, 0, 0.05) > 3 * pairs_within(trains, targets, sources, 1, 1.05)
