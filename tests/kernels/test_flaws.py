"""A recorder's faults are taken out; clustering, however strong, is left alone."""

import numpy as np
import pytest
from hypothesis import given

import hawkesbench as hb
from hawkesbench.kernels.flaws import mend
from helpers import small_events


def events_at(times, seed=0, T=None):
    times = np.sort(times)
    return hb.Events(times, np.random.default_rng(seed).integers(0, 4, len(times)), 4, T or times[-1])


def steady(rng, n=3000):
    return np.cumsum(rng.exponential(1, n))


def cascades(rng, roots, T, ratio, delays, productivity=np.ones):
    generations = [rng.uniform(0, T, roots)]
    while len(generations[-1]) and sum(map(len, generations)) < 30_000:
        parents = generations[-1]
        children = np.repeat(parents, rng.poisson(ratio * productivity(len(parents))))
        children = children + delays(len(children))
        generations.append(children[children < T])
    return np.concatenate(generations)


def aftershocks(rng):
    return cascades(rng, 500, 3650, 0.8, lambda n: 0.005 * rng.pareto(0.3, n), lambda n: (1 + rng.pareto(1.3, n)) / 4.3)


def daily(rng):
    times = rng.uniform(0, 30, 20_000)
    return times[rng.random(len(times)) < np.sin(np.pi * times) ** 4]


CLEAN = {
    "steady": steady,
    "near critical": lambda rng: cascades(rng, 100, 1e5, 0.98, lambda n: rng.exponential(1, n)),
    "sparse alarms": lambda rng: cascades(rng, 300, 1e7, 0.8, lambda n: rng.exponential(2, n)),
    "aftershocks": aftershocks,
    "aftershocks by the day": lambda rng: aftershocks(rng).round(),
    "a daily cycle": daily,
    "coarse": lambda rng: (steady(rng) / 30).round(),
    "whole cascades in one tick": lambda rng: cascades(rng, 500, 2000, 0.9, lambda n: rng.exponential(0.01, n)).round(),
}


def found(mended):
    return {flaw.kind: len(flaw.spans) for flaw in mended.findings}


@pytest.mark.parametrize("name", CLEAN)
def test_clustering_is_no_flaw(name):
    for seed in range(20):
        events = events_at(CLEAN[name](np.random.default_rng(seed)))
        assert mend(events).events is events, seed


@pytest.mark.parametrize("strays", [[0.0], [0.0, 0.0, 0.0], [3e9], [0.0, 5e8, 2.2e9, 4e9], [1.7e9 - 2000]])
def test_outlying_stamps_are_left_out(strays):
    times = 1.7e9 + steady(np.random.default_rng(0))
    everything = np.append(times, strays)
    mended = mend(events_at(everything - everything.min()))
    assert found(mended) == {"outlier": len(strays)}
    assert mended.from_original(times - everything.min()) == pytest.approx(mended.events.times, abs=1e-5, rel=0)
    assert pytest.approx(np.ptp(times), rel=0.01) == mended.events.T


@pytest.mark.parametrize("lengths", [[200], [4e4] * 9, [300, 2e3, 1e4, 1e6], [5e3] * 70])
def test_gaps_become_boundaries_and_sites_and_inputs_follow(lengths):
    times = steady(np.random.default_rng(1))
    for stretch, length in zip(np.array_split(np.arange(3000), len(lengths) + 1)[1:], lengths, strict=True):
        times[stretch[0] :] += length
    events = hb.Events(times, np.arange(3000) % 4, 4, times[-1], sites=np.arange(3000))
    mended = mend(events.with_inputs(hb.Events(times[5::50], np.zeros(60, int), 1, times[-1])))
    assert found(mended) == {"gap": len(lengths)}
    assert (mended.events.sequences, mended.events.sites.tolist()) == (len(lengths) + 1, list(range(3000)))
    assert mended.events.inputs.times == pytest.approx(mended.events.times[5::50])
    assert mended.from_original(times) == pytest.approx(mended.events.times)
    assert mend(mended.events).events is mended.events


def test_two_gaps_close_together_do_not_hide_the_many_others():
    silences = np.random.default_rng(5).exponential(1, 30_000)
    silences[500::500] = np.geomspace(5000, 200, 59)
    silences[1010] = 3000
    assert found(mend(events_at(np.cumsum(silences)))) == {"gap": 60}


@pytest.mark.parametrize(("sizes", "spacing"), [([5000], 0), ([100], 0), ([900, 200, 60], 0), ([2000], 1e-6)])
def test_bursts_of_ties_are_left_out(sizes, spacing):
    times = steady(np.random.default_rng(2))
    bursts = [700.5 * (place + 1) + spacing * np.arange(size) for place, size in enumerate(sizes)]
    mended = mend(events_at(np.concatenate([times, *bursts])))
    assert found(mended) == {"burst": len(sizes)}
    assert np.array_equal(mended.events.times, times)


def test_a_stray_stamp_in_one_of_many_sequences_leaves_the_others_whole():
    rng = np.random.default_rng(3)
    parts = [events_at(steady(rng, 12), T=40.0) for _ in range(50)] + [hb.Events([], [], 4, 40.0)]
    parts[7] = events_at(np.append(0, 1e9 + steady(rng, 12)))
    mended = mend(hb.Events.join(parts))
    assert found(mended) == {"outlier": 1}
    assert (mended.events.sequences, len(mended.events)) == (51, 600)


@pytest.mark.parametrize("origin", [0, 1.6e9])
def test_each_node_has_its_own_clock(origin):
    rng = np.random.default_rng(4)
    steps = [0.001, 1 / 30, 5.0, 20.0]
    trains = [((steady(rng, 400) / step).round() * step).round(3) + origin - origin for step in steps]
    trains += [steady(rng, 400), np.arange(400.0) * 1.37]
    events = hb.Events(np.concatenate(trains), np.repeat(range(6), 400), 6, 600.0)
    assert mend(events).resolutions == pytest.approx([*steps, 0, 0], rel=1e-3, abs=1e-6)


@given(small_events(sequences=3))
def test_mending_twice_changes_nothing(events):
    once = mend(events).events
    assert mend(once).events is once
