"""The general simulator and the looser ceiling, against a plain twin of the intensity."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import hawkesbench as hb
from hawkesbench.model.process import MAX_GAIN
from hawkesbench.theory.ceiling import ceiling_kind, ceiling_rows
from hawkesbench.theory.loose_genie import Row, unit_trains

rng = np.random.default_rng
KERNELS = {"edge_spread": 2, "edge_latency": 1, "bumps": 0.5}
BACKGROUNDS = {"depth": 0.8, "period": 40, "phases": 1, "groups": 2, "group_time": 5, "stimulus": 3}
OWN_PAST = {"refractory": 0.2, "bursts": 0.15}
MIXES = [
    {**KERNELS, **BACKGROUNDS, **OWN_PAST, "inhibitory": 0.4, "cap": 3, "hidden": 0.3},
    {**KERNELS, **BACKGROUNDS, **OWN_PAST, "inhibitory": 0.4, "multiplicative": True},
    {"sites": 3, "tail": 2, "inhibitory": 0.4},
    {"synergy": 2, **KERNELS},
]


def plain_intensity(mechanism, number, times):
    """The equation in `model/process.py`, with each kernel cut off after 150 of its source's events."""
    process = mechanism.process
    unit = process.units[number]
    sums = np.zeros((4, len(times)))
    for term in process.terms[process.terms["target"] == number]:
        source = np.append(np.full(150, -1e9), mechanism.times[mechanism.units == term["source"]])
        past = source[source.searchsorted(times)[:, None] - np.arange(1, 151)]
        x = np.maximum(times[:, None] - past - term["latency"], 0) * term["decay"]
        kernel = (x > 0) * x ** (term["order"] - 1) * np.exp(-np.minimum(x, 100)) / (1, 1, 2)[term["order"] - 1]
        sums[term["kind"]] += term["weight"] * term["decay"] * kernel.sum(axis=1)
    added, gain, first, second = sums
    drive = process.drives[unit["group"]]
    z = np.interp(times, np.linspace(process.start, process.end, len(drive)), drive)
    background = unit["mu"] * (1 + unit["depth"] * np.sin(2 * np.pi * times / unit["period"] + unit["phase"]))
    background *= np.exp(unit["load"] * z - unit["load"] ** 2 / 2)
    joint = unit["synergy"] * np.minimum(first, 1) * np.minimum(second, 1)
    rate = np.clip(background * np.minimum(np.exp(gain), MAX_GAIN) + added + joint, 0, unit["cap"])
    if not unit["refractory"]:
        return rate
    own = np.append(-np.inf, mechanism.times[mechanism.units == number])
    return rate * np.maximum(1 - np.exp(1 - (times - own[own.searchsorted(times) - 1]) / unit["refractory"]), 0)


def mechanism_of(options, d, T):
    scenario = hb.load_scenario("wrong_decay", factor=1, alpha=0.35, mu_min=0.6, mu_max=0.6, **options)
    return scenario.draw(d, T, rng(2)).mechanism


def own_events(mechanism, unit):
    return mechanism.times[(mechanism.units == unit) & (mechanism.times > 0)]


@pytest.mark.parametrize("options", MIXES)
def test_events_come_at_the_stated_intensity(options):
    """Where the intensity is low, middling and high, the events number what it foretells."""
    mechanism = mechanism_of(options, 4, 3000.0)
    units = range(4)
    at_events = np.concatenate([plain_intensity(mechanism, u, own_events(mechanism, u)) for u in units])
    points = 1500 if "tail" in options else 8000
    at_random = np.concatenate([plain_intensity(mechanism, u, rng(u).uniform(0, 3000, points)) for u in units])
    bands = np.append(0, np.unique(np.quantile(at_events, [0.1, 0.3, 0.6, 0.9])) + 1e-9)
    counted = np.bincount(bands.searchsorted(at_events, "right") - 1)
    band = bands.searchsorted(at_random, "right") - 1
    foretold = np.bincount(band, at_random) * 3000 / points
    variance = foretold + np.bincount(band, at_random**2) * (3000 / points) ** 2
    assert at_events.min() > 0
    assert stats.chi2(len(bands)).sf(np.sum((counted - foretold) ** 2 / variance)) > 0.001


@pytest.mark.parametrize("options", MIXES)
def test_a_contest_is_the_plain_likelihood_ratio(options):
    mechanism = mechanism_of(options, 6, 40.0)
    target, (truth, *rivals) = next(
        (node, contest) for node in range(6) for contest in mechanism.contests(node) if len(contest) > 1
    )
    kept = mechanism.process.terms[~np.isin(mechanism.process.terms, truth.terms)]

    def swapped(rival):
        return replace(mechanism, process=replace(mechanism.process, terms=np.append(kept, rival.terms)))

    def log_likelihood(one):
        grid = np.arange(0.01, 40, 0.02)
        units = range(target * one.sites, (target + 1) * one.sites)
        at_events = np.concatenate([plain_intensity(one, u, own_events(one, u)) for u in units])
        return np.log(np.maximum(at_events, 1e-300)).sum() - 0.02 * sum(
            plain_intensity(one, u, grid).sum() for u in units
        )

    expected = np.array([log_likelihood(swapped(rival)) for rival in rivals]) - log_likelihood(mechanism)
    assert np.abs(expected).max() > 0.2
    assert Row(mechanism, unit_trains(mechanism), target, 100).gains(truth, rivals) == pytest.approx(expected, abs=0.1)


def test_in_the_papers_model_it_is_the_tight_genie_with_one_weight():
    """`weak` has one weight and one in-degree, so the looser genie is told nothing more but lacks X(0)."""
    tight, loose = hb.load_scenario("weak"), hb.load_scenario("wrong_decay", factor=1)
    assert (ceiling_kind(tight), ceiling_kind(loose), ceiling_kind(hb.load_scenario("spiking"))) == (
        "tight",
        "loose",
        None,
    )
    rows = np.array(
        [[ceiling_rows(one, one.draw(8, 300.0, rng(seed))) for seed in range(15)] for one in (tight, loose)]
    )
    assert 0.4 < rows[0].mean() < 0.9
    assert np.mean(rows[0] == rows[1]) > 0.9


@pytest.mark.parametrize("name", ["wild", "inhibition", "synergy", "hubs", "spatial", "hidden"])
def test_it_fails_on_a_glimpse_and_succeeds_on_a_long_look(name):
    scenario = hb.load_scenario(name)
    short, long = (
        ceiling_rows(scenario, scenario.draw(10, times * scenario.first_guess(), rng(0))) for times in (0.02, 8)
    )
    assert long.all() and not short.all()


def test_a_rival_in_wild_is_the_edge_that_the_draw_would_have_given():
    """So moving an edge and moving it back is no change, and the target keeps its rate."""
    wild = hb.load_scenario("wild", chance=0, decays=True, inhibition=True)
    graph = wild.graph(wild.troubles(rng(0)), 10, rng(0))
    for edge, term in enumerate(graph.edges):
        moved, factors = graph.moved(edge, np.array([term["source"]]))
        assert (moved["weight"], factors) == (pytest.approx([term["weight"]]), pytest.approx([1]))
    assert np.linalg.solve(np.eye(10) - graph.matrix().toarray(), graph.mu) == pytest.approx(graph.balance.rates)
