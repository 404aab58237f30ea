"""The parts that keep memory from growing as d squared."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import hawkesbench as hb
from hawkesbench.kernels import coarse, decay, on_device
from hawkesbench.kernels.ranking import RunningBest
from hawkesbench_methods.bayes.exact import scores
from helpers import BLIND, TORCH_DEVICES, draw


@given(st.integers(0, 1000), st.integers(1, 9), st.integers(1, 5))
def test_the_running_best_are_those_of_the_whole_matrix_in_any_order(seed, m, width):
    rng = np.random.default_rng(seed)
    matrix = rng.integers(0, 4, (3, 9)).astype(float)
    best = RunningBest(3, m)
    for first in rng.permutation(np.arange(0, 9, width)):
        best.offer(matrix[:, first : first + width], np.arange(3), int(first))
    assert np.array_equal(best.columns, np.argsort(-matrix, kind="stable")[:, :m])


@pytest.mark.parametrize("low_precision", [False, True])
def test_the_coarse_moments_follow_the_exact_ones(monkeypatch, low_precision):
    monkeypatch.setattr(coarse, "has_bfloat16", lambda: low_precision)
    monkeypatch.setattr(coarse, "_MOST_NODES", 7)
    events = draw("weak", 20, 300, 0).events
    states, found = hb.kernels.States(events, 1.0), np.full((20, 20), np.nan)

    def keep(targets, sources, block):
        found[targets, sources] = block

    coarse.coarse_blocks(states, dict.fromkeys(range(20)), "cpu", keep)
    exact = hb.kernels.cross_moments(events, 1.0) - np.outer(events.counts, states.integrals / events.T)
    others = ~np.eye(20, dtype=bool)
    assert np.corrcoef(found[others], exact[others])[0, 1] > 0.93
    assert np.polyfit(exact[others], found[others], 1)[0] == pytest.approx(0.85, abs=0.1)


@pytest.mark.parametrize("device", TORCH_DEVICES)
def test_a_device_lists_the_same_sources_from_several_blocks_and_no_silent_one(monkeypatch, device):
    monkeypatch.setattr(coarse, "_MOST_NODES", 7)
    monkeypatch.setattr(coarse, "_WIDER_ON_A_DEVICE", 3)
    events = draw("weak", 40, 300, 0).events
    states = hb.kernels.States(hb.Events(events.times, events.nodes, 44, events.T), 1.0)
    plain, lists = (hb.kernels.shortlists(states, 6, device=place) for place in ("cpu", device))
    assert list(lists) == list(range(40))
    assert max(own.max() for own in lists.values()) < 40
    # Rounding to bfloat16 may swap the last of a list.
    assert np.mean([np.isin(plain[target], lists[target]).mean() for target in plain]) > 0.97


@pytest.mark.parametrize(("scenario", "rates"), [("weak", {}), ("quiet", {"mu_min": 0.005, "mu_max": 0.005})])
def test_busy_and_sparse_rows_keep_their_parents_on_a_short_list(scenario, rates):
    instance = draw(scenario, 150, 3000 if rates else 500, 0, **rates)
    lists = hb.kernels.shortlists(hb.kernels.States(instance.events, 1.0), 12)
    assert max(map(len, lists.values())) <= 14
    assert all(source in lists[target] for target, source in zip(*instance.edges.nonzero(), strict=True))


@pytest.mark.parametrize(
    ("scenario", "length"), [("weak", 420), ("quiet", 600), ("near_critical", 150), ("hubs", 1500)]
)
def test_bayes_gives_the_same_graph_from_shortlists(monkeypatch, scenario, length):
    events, method = draw(scenario, 100, length, 0).events, hb.load_method("bayes")
    whole = method.recover(events, BLIND)
    monkeypatch.setattr(scores, "MOST_FOR_ALL_PAIRS", 0)
    monkeypatch.setattr(scores, "SHORTLIST", 12)
    listed = method.recover(events, BLIND)
    assert (listed.diagnostics["model"], (listed.edges != whole.edges).nnz) == ("paper", 0)
    assert listed.graph_probability == pytest.approx(whole.graph_probability, abs=0.05)


def test_a_row_with_more_parents_than_its_shortlist_finds_them_all(monkeypatch):
    monkeypatch.setattr(scores, "MOST_FOR_ALL_PAIRS", 0)
    monkeypatch.setattr(scores, "SHORTLIST", 6)
    theta = np.zeros((40, 40))
    theta[0, 1:16] = 0.3
    estimate = hb.load_method("bayes").recover(hb.simulate(hb.Network(1.0, theta, 1.0), 10_000.0, seed=0), BLIND)
    assert np.array_equal(estimate.edges.toarray(), theta > 0)


@pytest.mark.parametrize(("name", "options"), [("bayes", {"flexible": False}), ("two_stage", {"h": 0.2, "m": 2})])
def test_memory_does_not_grow_as_d_squared(name, options):
    method = hb.load_method(name, **options)

    def peak(d):
        events = hb.simulate(hb.Network(0.02, 0.3 * sparse.eye_array(d, k=1), 1.0), 1000.0, seed=0)
        tracemalloc.start()
        method.recover(events, hb.Hints(beta=1.0, k=1, theta_min=0.3))
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    method.prepare()
    assert peak(4400) < 2.3 * peak(2200)


@pytest.mark.parametrize("device", TORCH_DEVICES)
def test_two_stage_on_a_device_works_in_blocks_of_rows(monkeypatch, device):
    monkeypatch.setattr(on_device, "_MOST_BINS", 700)
    monkeypatch.setattr(on_device, "_BLOCK_ELEMENTS", 70)
    events = draw("weak", 20, 100, 0).events
    plain, blocked = (hb.kernels.Bins(events, 1.0, 0.05, 10.0, place).screen(4) for place in ("cpu", device))
    assert np.array_equal(plain[0], blocked[0])
    assert blocked[1] == pytest.approx(plain[1], rel=1e-3)


def test_the_decay_of_a_large_network_is_read_off_some_of_its_nodes(monkeypatch):
    monkeypatch.setattr(decay, "_MOST_NODES", 30)
    assert hb.kernels.estimate_decay(draw("weak", 60, 1500, 0).events) == pytest.approx(1, rel=0.2)
