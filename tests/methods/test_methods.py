"""What all built-in methods must do, and the baselines against independent fits."""

import sys
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy import optimize

import hawkesbench as hb
import twins
from hawkesbench.plugins.checks import CHECKS, Breach
from helpers import BLIND, TORCH_DEVICES, draw, wrong_edges

MAIN = ["bayes", "two_stage", "tick_lasso", "neural_granger"]
REAL = [*MAIN, "lasso_ls", "adm4"]
SLOW = ["hawkes_em", "mle_sgl", "thp", "cause", "attention"]


@cache
def load(name, **options):
    # The checks that they must pass here take these two a few epochs.
    method = hb.load_method(name, **({"epochs": 4} if name in ("cause", "attention") else {}), **options)
    try:
        method.prepare()
    except hb.Skip as skip:
        pytest.skip(str(skip))
    return method


@pytest.mark.parametrize("name", [*REAL, "tspe", "nphc"])
def test_built_in_methods_keep_the_contract(name):
    method = replace(load(name), seed=1)
    for check in CHECKS.values():
        assert check(method) is None


@pytest.mark.parametrize("name", SLOW)
@pytest.mark.parametrize("check", ["easy recovery", "tiny input"])
def test_slow_methods_keep_the_heart_of_the_contract(name, check):
    assert CHECKS[check](replace(load(name), seed=1)) is None


@pytest.mark.parametrize("name", [*REAL, *SLOW, "tspe"])
def test_many_sequences_with_a_silent_node_in_another_unit(name):
    beta = 1e-6
    network = hb.Network(np.array([0.3, 0.1, 0]) * beta, np.array([[0, 0, 0], [0.7, 0, 0], [0, 0, 0]]) * beta, beta)
    parts = [hb.simulate(network, 60 / beta, seed) for seed in range(40)]
    events = hb.Events.join([*parts, hb.Events([], [], 3, 5 / beta)])
    estimate = load(name).recover(events, hb.Hints(beta, 2, 0.7 * beta))
    assert wrong_edges(estimate, network.edges) == 0
    assert estimate.weights[1, 0] / beta == pytest.approx(0.7, rel=0.3)


@pytest.mark.parametrize("name", ["neural_granger", "nphc", "tspe", "cause", "attention"])
def test_inhibition_keeps_its_sign(name):
    # The target is a Poisson stream, thinned by the state of the source.
    rng, T = np.random.default_rng(0), 3e5 if name == "nphc" else 4000.0
    source, target = (np.sort(rng.uniform(0, T, int(rate * T))) for rate in (0.3, 1.0))
    state = hb.kernels.States(hb.Events(source, np.zeros(len(source), int), 1, T), 1.0).at(target, [0])[0]
    target = target[rng.random(len(target)) > 0.8 * state]
    events = hb.Events(np.append(source, target), np.repeat([0, 1], [len(source), len(target)]), 2, T)
    estimate = load(name).recover(events, BLIND)
    assert estimate.edges[1, 0]
    assert estimate.signs[1, 0] == -1
    assert -1 < estimate.weights[1, 0] < -0.3


def test_the_references_are_as_weak_as_they_sound():
    with pytest.raises(Breach, match="missing"):
        CHECKS["easy recovery"](load("no_edges"))
    chain = hb.Network(1.0, 0.8 * np.eye(3, k=-1), 1.0)
    found = load("correlation").recover(hb.simulate(chain, 2e4, 0), BLIND).edges.toarray()
    assert found[1, 0]
    assert found[2, 0], "a two-step path should pass for an edge"


@pytest.mark.parametrize("name", MAIN)
@pytest.mark.parametrize("k", [2, 0], ids=["weak", "poisson"])
def test_nine_of_ten_trials_are_exact_at_d_16(name, k):
    # Noise gets thirty trials: a few percent of false alarms can make two of any ten by chance.
    method, instances = load(name), [draw("weak", 16, 2000, seed, k=k) for seed in range(10 if k else 30)]
    assert sum(
        wrong_edges(method.recover(one.events, hb.Hints(1.0, 2, 0.2)), one.edges) == 0 for one in instances
    ) >= 0.9 * len(instances)


@pytest.mark.parametrize("name", REAL)
def test_one_slow_node_gives_its_self_loop(name):
    events = hb.simulate(hb.Network(0.02, [[0.024]], 0.03), 3000.0, seed=0)
    estimate = load(name).recover(events, hb.Hints(0.03, 1, 0.024))
    assert estimate.edges.toarray().tolist() == [[True]]
    assert np.isfinite(estimate.scores.data).all()


@pytest.mark.parametrize("name", ["bayes", "two_stage", "lasso_ls"])
def test_the_graph_survives_long_runs_and_other_units(name):
    instance, method = draw("weak", 4, 2e5, 0), load(name)
    events = instance.events
    for unit in (1.0, 1e9, 1e-6):
        scaled = hb.Events(events.times * unit, events.nodes, 4, events.T * unit, events.x0)
        assert wrong_edges(method.recover(scaled, hb.Hints(1 / unit, 2, 0.2 / unit)), instance.edges) == 0


@pytest.mark.parametrize("name", ["bayes", "lasso_ls"])
@pytest.mark.parametrize("device", TORCH_DEVICES)
def test_the_pytorch_path_gives_the_same_fit(name, device):
    events = draw("quiet", 20, 900, 0).events
    compiled, other = (load(name, device=place).recover(events, BLIND) for place in ("cpu", device))
    assert compiled.edges.nnz > 30
    assert other.weights.toarray() == pytest.approx(compiled.weights.toarray(), abs=1e-3)


def test_lasso_ls_minimises_the_plain_contrast():
    events = draw("weak", 5, 150, 0).events
    first, second = twins.integrals(events, 1.0)
    gram = np.block([[events.T, first], [first[:, None], second]])
    estimate = load("lasso_ls", penalty=8.0).recover(events, BLIND)
    assert 5 < estimate.edges.nnz < 25
    for target, moments in enumerate(twins.cross_moments(events, 1.0)):
        response, root = np.append(events.counts[target], moments - 8.0), np.linalg.cholesky(gram)
        best = optimize.lsq_linear(root.T, np.linalg.solve(root, response), ([-np.inf] + [0] * 5, np.inf), "bvls").x
        assert np.append(estimate.mu[target], estimate.weights.toarray()[target]) == pytest.approx(best, abs=1e-3)


def test_tick_lasso_with_no_penalty_is_the_maximum_likelihood():
    events = draw("weak", 3, 300, 0, beta=2.0, alpha=0.5).events.without_x0()
    estimate = load("tick_lasso", strength=1e-6, plain=True).recover(events, hb.Hints(2.0))
    best = optimize.minimize(
        lambda w: -twins.row_likelihood(events, 2.0, 1, w[0], w[1:]), np.full(4, 0.2), bounds=optimize.Bounds(1e-9)
    )
    assert best.x[1:].max() > 0.3
    assert np.append(estimate.mu[1], estimate.weights.toarray()[1]) == pytest.approx(best.x, abs=0.01)


def test_without_tick_its_methods_say_why(monkeypatch):
    monkeypatch.setitem(sys.modules, "tick.hawkes", None)
    with pytest.raises(hb.Skip, match="tick is unavailable"):
        hb.load_method("tick_lasso").prepare()


def test_neural_granger_finds_inhibition_where_the_linear_model_cannot():
    instance = draw("inhibition", 8, 2500, 0)
    assert wrong_edges(load("neural_granger").recover(instance.events, BLIND), instance.edges) == 0
    assert wrong_edges(load("lasso_ls").recover(instance.events, BLIND), instance.edges) > 3


def test_blind_neural_granger_leaves_no_echoes_near_criticality():
    instances = [draw("near_critical", 10, 2000, seed) for seed in range(3)]
    assert [wrong_edges(load("neural_granger").recover(one.events, BLIND), one.edges) for one in instances] == [0] * 3


@pytest.mark.parametrize("name", ["lasso_ls", "tick_lasso", "adm4"])
def test_a_lassos_graph_comes_from_its_own_fit(name):
    events = draw("weak", 6, 1500, 0).events
    assert load(name).recover(events, BLIND).edges.nnz == 12
    assert load(name, strength=1000.0).recover(events, BLIND).edges.nnz == 0


def test_the_check_of_options_notices_one_that_does_nothing():
    class Idle(type(load("lasso_ls"))):
        def search_space(self, hints):
            return {"price": [0.5, 1.5], "device": ["cpu", "cpu"]}

    with pytest.raises(Breach, match="every value of device"):
        CHECKS["options matter"](Idle())
