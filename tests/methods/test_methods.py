"""What all built-in methods must do, and the baselines against independent fits."""

import sys
from dataclasses import replace

import numpy as np
import pytest
from scipy import optimize

import hawkesbench as hb
import twins
from hawkesbench.plugins.checks import CHECKS, Breach
from helpers import BLIND, draw, wrong_edges

MAIN = ["bayes", "two_stage", "tick_lasso", "neural_granger"]
REAL = [*MAIN, "lasso_ls", "adm4"]


def load(name, **options):
    method = hb.load_method(name, **options)
    try:
        method.prepare()
    except hb.Skip as skip:
        pytest.skip(str(skip))
    return method


@pytest.mark.parametrize("name", REAL)
def test_built_in_methods_keep_the_contract(name):
    method = replace(load(name), seed=1)
    for check in CHECKS.values():
        assert check(method) is None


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
def test_the_pytorch_path_gives_the_same_fit(name):
    events = draw("quiet", 20, 900, 0).events
    compiled, other = (load(name, device=device).recover(events, BLIND) for device in ("cpu", "torch:cpu"))
    assert compiled.edges.nnz > 30
    assert other.weights.toarray() == pytest.approx(compiled.weights.toarray(), abs=1e-3)


def test_lasso_ls_minimises_the_plain_contrast():
    events = draw("weak", 5, 150, 0).events
    first, second = twins.integrals(events, 1.0)
    gram = np.block([[events.T, first], [first[:, None], second]])
    estimate = load("lasso_ls", penalty=8.0, cut="none").recover(events, BLIND)
    assert 5 < estimate.edges.nnz < 25
    for target, moments in enumerate(twins.cross_moments(events, 1.0)):
        response, root = np.append(events.counts[target], moments - 8.0), np.linalg.cholesky(gram)
        best = optimize.lsq_linear(root.T, np.linalg.solve(root, response), ([-np.inf] + [0] * 5, np.inf), "bvls").x
        assert np.append(estimate.mu[target], estimate.weights.toarray()[target]) == pytest.approx(best, abs=1e-3)


def test_tick_lasso_with_no_penalty_is_the_maximum_likelihood():
    events = draw("weak", 3, 300, 0, beta=2.0, alpha=0.5).events.without_x0()
    estimate = load("tick_lasso", strength=1e-6, cut="none").recover(events, hb.Hints(2.0))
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
    assert wrong_edges(load("bayes").recover(instance.events, BLIND), instance.edges) > 3
