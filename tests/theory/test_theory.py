from itertools import combinations
from math import comb, log

import numpy as np
import pytest
from scipy.special import logsumexp

import hawkesbench as hb
import twins
from hawkesbench.kernels import States
from hawkesbench.theory.adequacy import PaperModel, detectable_branching, rescaled_gaps
from hawkesbench.theory.fano import floors, paper_rate, tight_rate
from hawkesbench.theory.genie import genie_rows
from hawkesbench.theory.screening_gap import closing_coupling, gap_against_coupling, screening_gap
from helpers import BLIND, call, draw, wrong_edges


def test_the_papers_floor_is_equation_6():
    floor = floors(hb.load_scenario("weak"), 48)["paper"]
    C_path = 2**2 + 2 / 2
    assert floor.success(10.0) == pytest.approx((0.2**2 * C_path * 10 + log(2)) / log(comb(47, 2)))
    assert floor.success(floor.time(0.5)) == pytest.approx(0.5)


@pytest.mark.parametrize(("mu", "beta"), [(1.0, 1.0), (0.05, 2.0)])
def test_girsanovs_formula_meets_the_tight_rate_and_stays_below_the_papers(mu, beta):
    instance = draw("fano", 3, 1e6 / mu, 0, mu_min=mu, mu_max=mu, beta=beta)
    T, states = instance.events.T, States(instance.events, beta)
    intensity = mu + 0.2 * states.at_events(0, [1, 2]).sum(axis=0, dtype=float)

    def divergence(reference):
        return (np.log(intensity / reference).sum() - (mu - reference) * T - 0.2 * states.integrals[1:].sum()) / T

    constants = (2, 0.2, beta, mu, mu)
    assert divergence(mu + 0.4 * mu / beta) == pytest.approx(tight_rate(*constants), rel=0.04)
    assert tight_rate(*constants) < divergence(mu) < paper_rate(*constants)


def optimal_rows(instance, law):
    """Whether the best decoder of all is right in each row, by trying every support on a grid of weights."""
    events, network = instance.events, instance.network
    totals = twins.integrals(events, 1.0)[0]
    grid = np.unique(law.theta_min + (law.theta_max - law.theta_min) * (np.arange(12) + 0.5) / 12)
    right = []
    for target in range(events.d) if instance.target is None else [instance.target]:
        X, scores = twins.states(events, 1.0, events.by_node()[target]), {}
        sources = [j for j in range(events.d) if law.self_loops or j != target]
        for k in range(law.k_min, law.k_max + 1):
            weights = grid[np.indices((len(grid),) * k).reshape(k, len(grid) ** k)]
            for support in map(list, combinations(sources, k)):
                each = np.log(network.mu[target] + X[:, support] @ weights).sum(axis=0) - totals[support] @ weights
                scores[tuple(support)] = logsumexp(each) - log(len(each) * comb(len(sources), k))
        right.append(max(scores, key=scores.get) == tuple(network.edges[[target]].indices))
    return np.array(right)


@pytest.mark.parametrize("options", [{}, {"k_min": 0, "w_max": 2.0, "mu_min": 0.3}], ids=["one weight", "mixed"])
def test_the_ceiling_bounds_brute_force_decoding_closely(options):
    law = hb.load_scenario("weak", **options).law()
    instances = [draw("weak", 5, 30, seed, **options) for seed in range(60)]
    genie, optimal = (np.concatenate([rows(one, law) for one in instances]) for rows in (genie_rows, optimal_rows))
    assert 0.3 < optimal.mean() < 0.9
    assert (optimal & ~genie).sum() <= (2 if options else 0), "only the grid of weights may differ"
    assert genie.mean() - optimal.mean() < 0.05


def test_neither_the_best_decoder_nor_bayes_beats_the_floor():
    scenario, bayes = hb.load_scenario("fano"), hb.load_method("bayes")
    T = floors(scenario, 12)["tight"].time(0.5)
    instances = [scenario.draw(12, T, np.random.default_rng(seed)) for seed in range(100)]
    best = np.mean([optimal_rows(one, scenario.law()) for one in instances])
    ours = np.mean(
        [(bayes.recover(one.events, scenario.hints()).edges != one.edges)[[0]].nnz == 0 for one in instances]
    )
    assert ours <= best < 0.5
    assert best > 1 / comb(11, 2)


def test_the_screening_gap_is_that_of_the_simulated_scores():
    instance = draw("strong", 8, 2e5, 0, k=2)
    events, edges = instance.events, instance.edges.toarray()
    F = (
        hb.kernels.cross_moments(events, 1.0) - np.outer(events.counts, States(events, 1.0).integrals) / events.T
    ) / events.T
    gap = min(F[i, edges[i]].min() - F[i, ~edges[i]].max() for i in range(8))
    assert screening_gap(instance.network) == pytest.approx(gap, abs=0.002)


def test_the_gap_meets_proposition_a3_when_weak_and_closes_when_strong():
    alphas, gaps = gap_against_coupling(hb.load_scenario("weak"), 32)
    assert gaps[0] >= 1
    assert 0.2 < closing_coupling(alphas, gaps) < 0.49


def test_time_rescaling_gives_unit_gaps_over_many_sequences():
    truth = hb.Network(0.5, [[0.3, 0], [0.5, 0]], 1.0)
    events = hb.Events.join([hb.simulate(truth, 200.0, seed) for seed in range(40)])
    model = PaperModel(States(events, 1.0), truth.theta, truth.mu)
    gaps = np.concatenate([rescaled_gaps(model, node, times) for node, times in enumerate(events.by_node())])
    assert (gaps.mean(), gaps.std()) == pytest.approx((1, 1), abs=0.04)


def test_an_edge_at_the_stated_limit_is_mostly_found_and_a_much_weaker_one_is_not():
    quiet = hb.simulate(hb.Network(0.3, np.zeros((10, 10)), 1.0), 3000.0, 0)
    limit = detectable_branching(quiet, 1.0, np.array([1]), np.array([0]))[0]

    def found(weight):
        truth = hb.Network(0.3, np.pad([[0, 0], [weight, 0]], (0, 8)), 1.0)
        runs = [hb.load_method("bayes").recover(hb.simulate(truth, 3000.0, seed), BLIND) for seed in range(30)]
        return np.mean([wrong_edges(run, truth.edges) == 0 for run in runs])

    assert found(limit) >= 0.7
    assert found(limit / 3) <= 0.3


def test_the_plan_agrees_with_its_simulation():
    answer = hb.plan(d=20, k=3, theta_min=0.5, mu=(0.4, 1.5), beta=2.5, success=0.7, verify=True, trials=60)
    assert pytest.approx(answer.simulated[0], rel=0.2) == answer.T
    assert answer.floor < answer.T / 3


def test_the_plan_command_answers_and_refuses():
    assert "Observe for T" in call("plan", "--d", 1000, "--k", 2, "--theta-min", 0.2)
    assert "unstable" in call("plan", "--d", 100, "--k", 6, "--theta-min", 0.2, status=2)
