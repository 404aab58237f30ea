import tracemalloc

import numpy as np
import pytest

import hawkesbench as hb
from helpers import BLIND, draw, wrong_edges

BAYES = hb.load_method("bayes")


def network(d, targets, sources, weights, mu=0.5, beta=1.0):
    theta = np.zeros((d, d))
    theta[targets, sources] = weights
    return hb.Network(mu * beta, theta * beta, beta)


ring = np.arange(24)
UNTUNED = {
    "empty": (network(20, [], [], 0), 2000),
    "one edge": (network(30, 7, 3, 0.2), 6000),
    "two nodes": (network(2, [0, 1], [1, 1], 0.25), 6000),
    "hub of 30 parents": (network(40, 0, np.arange(5, 35), 0.2), 3e4),
    "hub of 100 children": (network(110, np.arange(5, 105), 0, 0.25), 4000),
    "chain": (network(24, ring[1:], ring[:-1], 0.7), 5000),
    "reciprocal pairs": (network(24, ring, ring ^ 1, 0.5), 2000),
    "one weak edge": (network(24, [*ring, 0], [*np.roll(ring, 1), 9], [0.5] * 24 + [0.05]), 4e4),
    "weights spread tenfold": (network(24, ring, np.roll(ring, 5), np.geomspace(0.07, 0.7, 24)), 4e4),
    "rates spread a hundredfold": (network(24, ring, np.roll(ring, 7), 0.3, np.geomspace(0.03, 3, 24)), 4e4),
    "slow": (network(24, ring, np.roll(ring, 1), 0.3, beta=0.01), 3e5),
    "fast": (network(24, ring, np.roll(ring, 1), 0.3, beta=100.0), 30),
    "radius 0.95": (network(24, [*ring, *ring], [*np.roll(ring, 1), *np.roll(ring, 6)], 0.475, 0.1), 5000),
}


@pytest.mark.parametrize("name", UNTUNED)
def test_it_is_exact_on_networks_unlike_the_scenarios(name):
    truth, T = UNTUNED[name]
    estimates = [BAYES.recover(hb.simulate(truth, T, seed), hb.Hints(truth.beta)) for seed in range(4)]
    assert sorted(wrong_edges(estimate, truth.edges) for estimate in estimates) in ([0, 0, 0, 0], [0, 0, 0, 1])


def test_weights_rates_and_errors_are_right():
    instance = draw("strong", 64, 2000, 0)
    estimate, truth = BAYES.recover(instance.events, BLIND), instance.network
    edges = truth.edges.toarray()
    z = (estimate.weights - truth.theta).toarray()[edges] / estimate.errors.toarray()[edges]
    assert (z.mean(), z.std()) == pytest.approx((0, 1), abs=0.2)
    assert np.abs(estimate.mu - truth.mu).mean() < 0.05
    assert estimate.graph_probability > 0.9


def test_probabilities_are_calibrated_at_the_transition():
    stated, right, graphs = [], [], []
    for seed in range(150):
        instance = draw("weak", 16, 330, seed)
        estimate = BAYES.recover(instance.events, BLIND)
        stated += list(estimate.probabilities.toarray().ravel())
        right += list(instance.edges.toarray().ravel())
        graphs.append((estimate.graph_probability, wrong_edges(estimate, instance.edges) == 0))
    stated, right = np.array(stated), np.array(right)
    for low, high in ((0.02, 0.2), (0.2, 0.8), (0.8, 0.98)):
        within = (stated > low) & (stated <= high)
        assert within.sum() > 60
        assert right[within].mean() == pytest.approx(stated[within].mean(), abs=0.09)
    # With few rows to learn its prior from, it is cautious about the whole graph; it must never be bold.
    assert -0.2 < np.subtract(*np.mean(graphs, axis=0)) < 0.05


def test_hints_bound_the_answer():
    truth, _ = UNTUNED["hub of 30 parents"]
    assert BAYES.recover(hb.simulate(truth, 8000.0, 0), hb.Hints(1.0, k=3)).edges.sum(axis=1).max() == 3


def test_memory_does_not_grow_as_events_times_d():
    events = draw("weak", 256, 300, 0).events
    BAYES.prepare()
    tracemalloc.start()
    BAYES.recover(events, BLIND)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(events) * events.d / 2


def test_told_nothing_it_finds_the_decay_and_the_graph():
    instance = draw("weak", 16, 1200 / 40, 0, beta=40.0, alpha=8.0, mu_min=40.0, mu_max=40.0)
    estimate = BAYES.recover(instance.events.without_x0(), hb.Hints())
    assert wrong_edges(estimate, instance.edges) == 0
    assert estimate.beta == pytest.approx(40, rel=0.15)
    assert estimate.diagnostics["model"] == "paper"


def test_told_nothing_it_finds_edges_at_two_time_scales():
    fast, slow = (
        hb.simulate(hb.Network(0.1, [[0, 0], [0.4 * beta, 0]], beta), 2e4, seed) for seed, beta in enumerate((100, 0.5))
    )
    events = hb.Events(np.append(fast.times, slow.times), np.append(fast.nodes, slow.nodes + 2), 5, 2e4)
    assert np.argwhere(BAYES.recover(events, hb.Hints()).edges.toarray()).tolist() == [[1, 0], [3, 2]]
