"""`bayes` where edges, bursts, hidden parents and joint parents give much the same correlograms."""

import numpy as np
import pytest

import hawkesbench as hb
from hawkesbench.kernels import States
from hawkesbench_methods.bayes.synergy import fakes_edge, integral_of_product
from helpers import between, draw, wrong

BAYES = hb.load_method("bayes")
NOTHING = hb.Hints()


@pytest.mark.parametrize("length", [700, 6000])
def test_two_opposite_edges_are_found_among_nodes_that_burst(length):
    instance = draw("bursting", 12, length, 1)
    truth = instance.edges.toarray() != 0
    assert np.any(np.triu(truth & truth.T, 1))
    estimate = BAYES.recover(instance.events, NOTHING)
    assert wrong(estimate, instance) == 0
    assert estimate.probabilities.diagonal().min() > 0.95


def test_a_forbidden_self_loop_stays_out_although_the_node_bursts():
    events = draw("bursting", 6, 2000, 1).events
    loops = BAYES.recover(events, hb.Hints(forbidden=((2, 2),))).probabilities.diagonal()
    assert np.round(loops, 1).tolist() == [1, 1, 0, 1, 1, 1]


def with_a_hidden_parent(d, children, T, seed):
    """The first few nodes follow a parent that was not recorded."""
    theta = np.zeros((d + 1, d + 1))
    theta[:children, d] = 2.0
    events = hb.simulate(hb.Network(np.append(np.full(d, 0.2), 0.1), theta, 1.0), T, seed=seed)
    return events.only(np.arange(d + 1) < d)


@pytest.mark.parametrize("T", [5000.0, 60_000.0])
@pytest.mark.parametrize(("d", "children"), [(4, 2), (16, 2), (8, 3)])
def test_an_input_to_a_few_nodes_gives_no_edge(d, children, T):
    estimate = BAYES.recover(with_a_hidden_parent(d, children, T, seed=0), NOTHING)
    assert between(estimate) == []


def test_an_input_to_two_nodes_gives_no_edge_when_its_decay_is_told():
    assert between(BAYES.recover(with_a_hidden_parent(16, 2, 5000.0, seed=0), hb.Hints(beta=1.5))) == []


def test_two_nodes_that_excite_themselves_and_each_other_are_believed_among_like_edges():
    theta = 0.2 * (np.eye(8, k=-1) + np.eye(8, k=-2))
    theta[:2, :2] = 0.2
    estimate = BAYES.recover(hb.simulate(hb.Network(0.5, theta, 1.0), 20_000.0, seed=0), NOTHING)
    assert np.array_equal(estimate.edges.toarray(), theta > 0)


@pytest.mark.parametrize("seed", range(3))
def test_a_hidden_parent_gives_no_edge_where_only_one_child_shows_a_self_loop(seed):
    theta = np.zeros((13, 13))
    theta[:2, 12] = 2.5, 0.5
    events = hb.simulate(hb.Network(np.append(np.full(12, 0.5), 0.1), theta, 1.0), 5000.0, seed=seed)
    assert between(BAYES.recover(events.only(np.arange(13) < 12), NOTHING)) == []


@pytest.mark.parametrize("hints", [NOTHING, hb.Hints(beta=1.0)], ids=["none", "blind"])
def test_parents_that_act_together_give_no_edge_among_their_children(hints):
    instance = draw("synergy", 10, 70_000, 1)
    assert wrong(BAYES.recover(instance.events, hints), instance) == 0


def test_joint_parents_are_blamed_for_a_self_loop_only_where_there_is_none():
    def verdicts(instance, rows):
        states, truth = States(instance.events, 1.0), instance.edges.toarray()
        return {fakes_edge(states, row, np.flatnonzero(truth[row]), row) for row in rows(truth)}

    joint = draw("synergy", 8, 20_000, 1)
    assert verdicts(joint, lambda truth: np.flatnonzero(truth.any(axis=1))) == {True}
    multiplied = draw("multiplicative", 8, 20_000, 1, k=4, alpha=0.1)
    assert verdicts(multiplied, lambda truth: np.flatnonzero(truth.diagonal())) == {False}


@pytest.mark.parametrize("step", [0.0, 0.25], ids=["exact times", "ties"])
def test_the_integral_of_a_product_of_states_is_its_sum_over_a_grid(step):
    rng = np.random.default_rng(0)
    times = rng.uniform(0, 20, 60)
    times = np.round(times / step) * step if step else times
    events = hb.Events(times, rng.integers(0, 2, 60), 2, 20.5, x0=None if step else [3.0, 2.0])
    states, spacing = States(events, 1.3, resolution=step), step or 1e-4
    on_grid = states.at(np.arange(spacing, events.T + spacing / 2, spacing), [0, 1], np.float64)
    assert integral_of_product(states, 0, 1) == pytest.approx(on_grid.prod(axis=0).sum() * spacing, rel=1e-3)


def test_a_first_round_full_of_false_edges_does_not_take_the_true_ones_with_it():
    instance = hb.load_trial("wild", 16, 4500, trial=11, seed=11, hints="none")
    assert wrong(BAYES.recover(instance.events, NOTHING), instance) == 0
