"""Each scenario's law, against what its definition implies."""

import numpy as np
import pytest
from scipy import stats

import hawkesbench as hb
from hawkesbench.kernels import States
from hawkesbench.model.simulation import Departures
from hawkesbench.theory.ceiling import ceiling_kind
from helpers import draw


@pytest.mark.parametrize(
    ("name", "degrees", "theta", "mu"),
    [
        ("weak", {2}, (0.2, 0.2), (1, 1)),
        ("quiet", {2}, (0.2, 0.2), (0.05, 0.05)),
        ("mixed", {0, 1, 2, 3}, (0.1, 0.2), (0.1, 1)),
        ("strong", {4}, (0.12, 0.216), (0.1, 0.5)),
        ("near_critical", {2}, (0.475, 0.475), (0.1, 0.1)),
    ],
)
def test_the_class_has_its_degrees_weights_and_rates(name, degrees, theta, mu):
    network = hb.load_scenario(name).network(3000, np.random.default_rng(0))
    assert set(network.edges.sum(axis=1)) == degrees
    assert (network.theta.data.min(), network.theta.data.max()) == pytest.approx(theta, abs=0.002)
    assert (network.mu.min(), network.mu.max()) == pytest.approx(mu, abs=0.005)
    assert stats.chisquare(np.bincount(network.theta.indices // 100)).pvalue > 0.001


def test_fano_has_one_random_row_and_withholds_its_state():
    instance = draw("fano", 20, 10, 0)
    assert instance.edges.sum(axis=1).tolist() == [2] + [0] * 19
    assert not instance.edges[0, 0]
    assert instance.events.x0[0] == 0 < instance.events.x0[1:].sum()


@pytest.mark.parametrize(
    ("scenario", "options", "law"),
    [
        ("wrong_decay", {}, stats.expon(scale=1 / 3)),
        ("delayed", {}, stats.expon(loc=0.5)),
        ("power_law", {"tail": 2.5}, stats.lomax(2.5, scale=2.5)),
    ],
)
def test_children_follow_the_scenarios_kernel(scenario, options, law):
    departures = hb.load_scenario(scenario, **options).departures(2, np.random.default_rng(0))
    # Parents are so rare that each child's is the last one before it.
    events = hb.simulate(hb.Network([1e-4, 0], [[0, 0], [0.9, 0]], 1.0), 5e7, 0, departures)
    parents, children = events.by_node()
    assert len(children) / len(parents) == pytest.approx(0.9, abs=0.05)
    assert stats.kstest(children - parents[parents.searchsorted(children) - 1], law.cdf).pvalue > 0.001
    assert events.x0 is None


def test_each_target_has_its_own_decay():
    decays = hb.load_scenario("node_decays").departures(3, np.random.default_rng(1)).decays
    network = hb.Network([1e-4, 0, 0], [[0, 0, 0], [1, 0, 0], [1, 0, 0]], 1.0)
    parents, *trains = hb.simulate(network, 5e7, 0, Departures(decays=decays)).by_node()
    assert [np.mean(t - parents[parents.searchsorted(t) - 1]) for t in trains] == pytest.approx(
        1 / decays[1:], rel=0.06
    )
    assert np.ptp(decays) > 0.5


def test_the_drifting_background_is_a_sine():
    phase = 2 * np.pi * draw("drifting", 4, 5e4 / np.log(4), 0, k=0).events.times / 500
    assert len(phase) == pytest.approx(2e5, rel=0.01)
    assert (2 * np.sin(phase).mean(), np.cos(phase).mean()) == pytest.approx((0.5, 0), abs=0.01)


@pytest.mark.parametrize("name", ["inhibition", "saturating"])
def test_nonlinear_scenarios_pass_time_rescaling(name):
    scenario = hb.load_scenario(name, alpha=0.45, mu_min=0.6, mu_max=0.6)
    instance = scenario.draw(5, 3000.0, np.random.default_rng(3))
    mu, theta = np.full(5, 0.6), instance.ratios.toarray()
    grid = np.arange(0.005, 3000, 0.01)
    linear = mu[:, None] + theta @ States(instance.events, 1.0).at(grid, range(5))

    def p_value(intensity):
        trains = zip(instance.events.by_node(), intensity.cumsum(axis=1) * 0.01, strict=True)
        return stats.kstest(np.concatenate([np.diff(np.interp(t, grid, total)) for t, total in trains]), "expon").pvalue

    assert np.array_equal(instance.edges.toarray(), theta != 0)
    assert p_value(np.clip(linear, 0, scenario.cap)) > 0.001 > p_value(np.abs(linear) + (theta < 0).any() * 0.1)


def test_hidden_nodes_act_but_are_not_seen():
    instance = draw("hidden", 40, 300, 0)
    assert instance.edges.shape == (40, 40)
    assert 50 < instance.edges.nnz < 76
    assert len(instance.events) / instance.events.T / 40 == pytest.approx(1 / 0.6, rel=0.03)


def test_hubs_spatial_and_rounded_have_their_shapes():
    hubs = draw("hubs", 30, 1, 0).edges
    assert hubs.sum(axis=1)[0] == 8 <= hubs.sum(axis=0)[1]
    targets, sources = draw("spatial", 200, 1, 0).edges.nonzero()
    assert set((sources - targets) % 200) == {198, 199, 0, 1, 2}
    rounded = draw("rounded", 8, 300, 0).events
    assert rounded.resolution == 0.5
    assert not np.any(rounded.times % 0.5)


@pytest.mark.parametrize("name", ["wrong_decay", "inhibition", "hidden", "hubs", "spatial", "rounded", "drifting"])
def test_only_the_looser_ceiling_is_claimed_outside_the_class(name):
    assert hb.load_scenario(name).law() is None
    assert ceiling_kind(hb.load_scenario(name)) == "loose"
