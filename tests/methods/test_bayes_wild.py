"""`bayes` on recordings that are not the paper's."""

import tracemalloc

import numpy as np
import pytest

import hawkesbench as hb
from helpers import BLIND, between, draw, wrong

BAYES = hb.load_method("bayes")
NOTHING = hb.Hints()


def driven(rates, step, seed):
    """Independent nodes with these (nodes, cells) rates."""
    rng = np.random.default_rng(seed)
    counts = rng.poisson(rates * step)
    nodes, cells = np.repeat(np.nonzero(counts), counts[counts > 0], axis=1)
    return hb.Events((cells + rng.random(len(cells))) * step, nodes, len(rates), rates.shape[1] * step)


TROUBLES = "decays latencies inhibition multiplicative refractory bursts drift stimulus sites gaps sequences rounding"


@pytest.mark.parametrize("trouble", TROUBLES.split())
def test_each_trouble_is_recovered_with_its_signs(trouble):
    instance = draw("wild", 8, 15_000, 1, chance=0, k=2, **{trouble: True})
    assert instance.edges.nnz > 3
    assert wrong(BAYES.recover(instance.events, NOTHING), instance) == 0


@pytest.mark.parametrize("length", [1000, 40_000])
@pytest.mark.parametrize("trouble", ["groups", "drift", "stimulus", "gaps"])
def test_shared_input_alone_gives_no_edge_at_short_or_long_T(trouble, length):
    instance = draw("wild", 8, length, 2, chance=0, k=0, **{trouble: True})
    assert between(BAYES.recover(instance.events, NOTHING)) == []


def test_a_periodic_stimulus_that_nobody_listed_gives_no_edge():
    phase = np.arange(400_000) * 0.05 % 37.3
    estimate = BAYES.recover(driven(0.3 + np.exp(-((phase - np.arange(3, 9)[:, None]) ** 2)), 0.05, 0), NOTHING)
    assert between(estimate) == []
    assert "repeats 536 times" in " ".join(estimate.notes)


def test_a_metronome_keeps_its_edge():
    rng, beats = np.random.default_rng(0), np.arange(1.0, 9000, 9)
    echoes = (beats + rng.exponential(0.3, len(beats)))[rng.random(len(beats)) < 0.5]
    trains = [beats, np.append(echoes, rng.uniform(0, 9000, 9000)), rng.uniform(0, 9000, 9000)]
    events = hb.Events(np.concatenate(trains), np.repeat([0, 1, 2], [len(train) for train in trains]), 3, 9001.0)
    assert between(BAYES.recover(events, NOTHING)) == [[1, 0]]


@pytest.mark.parametrize("clocks", [1, 3])
def test_a_clocks_lattice_is_no_rhythm(clocks):
    instance = draw("rounded", 8, 8000, 0, resolution=0.25, clocks=clocks)
    assert wrong(BAYES.recover(instance.events, NOTHING), instance) == 0


def test_told_the_decay_it_still_checks_the_model_unless_asked_not_to():
    instance = draw("drifting", 12, 3000, 0)
    checked = BAYES.recover(instance.events, BLIND)
    assert (wrong(checked, instance), checked.diagnostics["model"]) == (0, "general")
    assert wrong(hb.load_method("bayes", flexible=False).recover(instance.events, BLIND), instance) > 20


@pytest.mark.parametrize("scenario", ["weak", "quiet", "strong"])
def test_the_check_lets_the_papers_model_stand(scenario):
    models = {BAYES.recover(draw(scenario, 48, 500, seed).events, BLIND).diagnostics["model"] for seed in range(6)}
    assert models == {"paper"}


@pytest.mark.parametrize(("d", "k", "alpha", "mu"), [(16, 6, 0.15, 1.0), (24, 9, 0.08, 0.1)], ids=["busy", "quiet"])
def test_a_dense_graph_is_not_taken_for_shared_input(d, k, alpha, mu):
    instances = [draw("weak", d, 1500, seed, k=k, alpha=alpha, mu_min=mu, mu_max=mu) for seed in range(4)]
    assert [BAYES.recover(one.events, BLIND).diagnostics["model"] for one in instances] == ["paper"] * 4


def test_the_check_seldom_turns_away_a_dense_network_near_instability():
    trials = [draw("weak", 16, 800, trial, k=6, alpha=0.15) for trial in range(12)]
    assert {BAYES.recover(one.events, BLIND).diagnostics["model"] for one in trials} == {"paper"}


def test_the_bursts_of_a_network_near_instability_are_no_unlisted_input():
    instance = hb.load_trial("weak", 16, 800, 102, k=4, alpha=0.22)
    assert wrong(BAYES.recover(instance.events, NOTHING), instance) == 0


def test_weights_latencies_and_errors_describe_the_edges():
    instance = draw("delayed", 8, 8000, 0, latency=2.0)
    estimate, edges = BAYES.recover(instance.events, NOTHING), instance.edges.toarray()
    ratios, errors = (matrix.toarray()[edges] / estimate.beta for matrix in (estimate.weights, estimate.errors))
    assert ratios.mean() == pytest.approx(0.2, abs=0.015)
    assert np.sqrt(np.mean(((ratios - 0.2) / errors) ** 2)) < 2
    assert estimate.latencies.toarray()[edges] == pytest.approx(2, abs=0.4)
    assert estimate.durations.toarray()[edges] == pytest.approx(1, abs=0.4)


def test_a_right_k_keeps_a_parent_that_acts_at_two_time_scales():
    rng = np.random.default_rng(0)
    first, second = rng.uniform(0, 2e4, (2, 6000))
    causes = ((first, 0.02), (first, 3.0), (second, 0.5))
    children = [train[rng.random(6000) < 0.25] for train, _ in causes]
    children = [train + rng.exponential(scale, len(train)) for train, (_, scale) in zip(children, causes, strict=True)]
    trains = [first, second, np.concatenate([*children, rng.uniform(0, 2e4, 4000)])]
    events = hb.Events(np.concatenate(trains), np.repeat([0, 1, 2], [len(train) for train in trains]), 3, 2.01e4)
    assert between(BAYES.recover(events, hb.Hints(k=2))) == [[2, 0], [2, 1]]


@pytest.mark.parametrize("mu", [0.5, 0.002], ids=["busy", "sparse cascades"])
def test_known_forbidden_and_acyclic_are_obeyed(mu):
    theta = 0.4 * np.eye(4) * (mu < 0.1)
    theta[[1, 2, 0, 3], [0, 1, 2, 2]] = 0.4, 0.4, 0.15, 0.3
    events = hb.simulate(hb.Network(mu, theta, 1.0), 3000 / mu, 0)
    assert between(BAYES.recover(events, hb.Hints(acyclic=True))) == [[1, 0], [2, 1], [3, 2]]
    told = between(BAYES.recover(events, hb.Hints(known=((3, 0),), forbidden=((0, 2),))))
    # Node 1 may stand in for its child, whose true edge to node 0 is forbidden.
    assert [pair for pair in told if pair != [0, 1]] == [[1, 0], [2, 1], [3, 0], [3, 2]]


def test_sparse_alarms_at_linked_sites_are_traced():
    instance = draw("sites", 12, 2e5, 0, sites=30, mu_min=0.003, mu_max=0.003)
    estimate = BAYES.recover(instance.events, NOTHING)
    assert (wrong(estimate, instance), estimate.diagnostics["model"]) == (0, "cascades")
    assert estimate.weights.data.mean() / estimate.beta == pytest.approx(0.2, abs=0.03)


def test_aftershocks_show_triggering_between_neighbouring_cells():
    instance = draw("aftershocks", 25, 2500, 0)
    found, truth = (set(map(tuple, between(one))) for one in (BAYES.recover(instance.events, NOTHING), instance))
    assert 2 * len(found & truth) / (len(found) + len(truth)) > 0.9


def test_synapses_of_both_signs_are_found_beside_synchrony():
    instance = draw("spiking", 10, 500, 0)
    assert (instance.signs.data < 0).any()
    assert wrong(BAYES.recover(instance.events, NOTHING), instance) <= 0.15 * instance.edges.nnz


def test_a_short_recording_is_not_sure_that_it_is_empty():
    assert BAYES.recover(draw("fano", 16, 100, 0).events, BLIND).graph_probability < 0.1
    assert BAYES.recover(draw("weak", 4, 5e4, 0, k=0).events, BLIND).graph_probability > 0.95


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("seed", range(30))
def test_a_few_odd_events_give_an_estimate(seed):
    rng = np.random.default_rng(seed)
    d, n = int(rng.integers(1, 6)), int(rng.choice([1, 2, 3, 8, 40]))
    places = {"sites": rng.integers(0, 3, n), "links": np.eye(3, k=1)} if seed % 3 == 0 else {}
    events = hb.Events(rng.uniform(0, 10, n).round(rng.choice([0, 9])), rng.integers(0, d, n), d, 10.0, **places)
    events = events.with_inputs(hb.Events([1.0], [0], 2, 10.0)) if seed % 5 == 0 else events
    estimate = BAYES.recover(hb.Events.join([events] * 9) if seed % 4 == 0 else events, NOTHING)
    assert not estimate.edges.toarray()[events.counts == 0].any()
    assert 0 <= estimate.graph_probability <= 1


@pytest.mark.parametrize(("scenario", "d", "length"), [("drifting", 32, 800), ("aftershocks", 25, 2500)])
def test_told_nothing_either_fit_stays_within_the_memory_that_it_declares(scenario, d, length):
    events = draw(scenario, d, length, 0).events
    BAYES.recover(events, NOTHING)
    tracemalloc.start()
    BAYES.recover(events, NOTHING)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < BAYES.memory(d, len(events))


def test_a_drive_that_all_sites_share_does_not_pool_them():
    instance = draw("wild", 16, 8000, 3, chance=0, sites=True, groups=True, gaps=True)
    estimate = BAYES.recover(instance.events, NOTHING)
    assert "pooled" not in " ".join(estimate.notes)
    assert wrong(estimate, instance) == 0


def test_sites_are_pooled_where_edges_ignore_them():
    instance = draw("wild", 16, 16_000, 3, chance=0)
    events = instance.events
    sites = np.random.default_rng(0).integers(0, 10, len(events))
    estimate = BAYES.recover(hb.Events(events.times, events.nodes, 16, events.T, sites=sites), NOTHING)
    assert "pooled" in " ".join(estimate.notes)
    assert wrong(estimate, instance) == 0


@pytest.mark.parametrize("k", [0, 4])
def test_an_irregular_stimulus_that_nobody_listed_is_found_and_gives_no_edge(k):
    instance = draw("wild", 16, 20_000, 4, chance=0, k=k, stimulus=True, stimulus_given=True)
    listed = instance.events
    estimate = BAYES.recover(hb.Events(listed.times, listed.nodes, 16, listed.T), NOTHING)
    assert "unlisted input" in " ".join(estimate.notes)
    assert wrong(estimate, instance) == 0


def test_a_hub_with_its_own_latency_to_each_child_is_no_unlisted_input():
    rng = np.random.default_rng(0)
    hub = rng.uniform(0, 4000, 2000)
    trains = [hub] + [
        np.append(rng.uniform(0, 4000, 1500), hub[rng.random(2000) < 0.4] + lag) for lag in rng.uniform(1, 5, 9)
    ]
    times = np.concatenate(trains) + rng.exponential(0.3, sum(map(len, trains)))
    events = hb.Events(times, np.repeat(np.arange(10), list(map(len, trains))), 10, 4010.0)
    assert between(BAYES.recover(events, NOTHING)) == [[child, 0] for child in range(1, 10)]


@pytest.mark.parametrize(("trouble", "least_probability"), [("refractory", 0.9), ("groups", 0.8)])
def test_a_nodes_own_past_is_no_self_loop_in_a_long_recording(trouble, least_probability):
    instance = draw("wild", 16, 30_000, 3, chance=0, **{trouble: True})
    estimate = BAYES.recover(instance.events, NOTHING)
    assert wrong(estimate, instance) == 0
    assert not estimate.edges.diagonal().any()
    assert estimate.graph_probability > least_probability


@pytest.mark.parametrize("trouble", ["groups", "refractory"])
def test_beside_another_trouble_an_unlisted_stimulus_costs_about_an_edge(trouble):
    costs, found = [], 0
    for trial in (2, 3, 4):
        instance = draw("wild", 16, 8000, trial, chance=0, stimulus=True, stimulus_given=True, **{trouble: True})
        listed = instance.events
        estimate = BAYES.recover(hb.Events(listed.times, listed.nodes, 16, listed.T), NOTHING)
        assert estimate.model.compensator(0, np.array([listed.T]))[0] == pytest.approx(listed.counts[0])
        costs.append(wrong(estimate, instance) - wrong(BAYES.recover(listed, NOTHING), instance))
        found += estimate.diagnostics["unlisted_input"]
    assert found
    assert np.mean(costs) <= 1


def test_a_strong_drive_of_two_nodes_at_sites_is_not_taken_for_cascades():
    rng = np.random.default_rng(0)
    rates = np.full((8, 20_000), 0.3)
    rates[:2] = 0.02 + 3 * (rng.random(20_000) < 0.1)
    pooled = driven(rates, 2.0, seed=1)
    events = hb.Events(pooled.times, pooled.nodes, 8, pooled.T, sites=rng.integers(0, 3, len(pooled)))
    estimate = BAYES.recover(events, NOTHING)
    assert estimate.diagnostics["model"] == "general"
    assert between(estimate) == []
    assert np.argwhere(estimate.ambiguous.toarray()).tolist() == [[0, 1], [1, 0]]
