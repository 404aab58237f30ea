import numpy as np
import pytest
from hypothesis import given
from scipy import sparse, stats

import hawkesbench as hb
import twins
from helpers import small_events

NETWORK = hb.Network([0.5, 0.2, 1.0], [[0.4, 0, 0.6], [0.9, 0, 0], [0, 0.5, 0]], beta=2.0)


def test_exact_moments_of_one_node_match_the_closed_form():
    network = hb.Network(0.3, [[1.2]], beta=2.0)
    mean = 0.3 / (2.0 - 1.2)
    assert hb.stationary_mean(network) == pytest.approx([mean])
    assert hb.stationary_covariance(network)[0, 0] == pytest.approx(2.0 * mean / (2 * (2.0 - 1.2)))


def test_the_initial_state_has_the_exact_mean_and_covariance():
    x0 = np.array([hb.simulate(NETWORK, 0.01, seed).x0 for seed in range(3000)])
    covariance = hb.stationary_covariance(NETWORK)
    assert np.all(np.abs(x0.mean(axis=0) - hb.stationary_mean(NETWORK)) < 4 * np.sqrt(np.diag(covariance) / 3000))
    assert np.cov(x0.T) == pytest.approx(covariance, abs=0.08)


def test_a_long_run_has_the_exact_rates_and_covariance():
    events = hb.simulate(NETWORK, 3e5, seed=0)
    X = hb.kernels.States(events, 2.0).at(np.arange(3e5), range(3))
    assert events.counts / events.T == pytest.approx(2.0 * hb.stationary_mean(NETWORK), rel=0.01)
    assert np.cov(X) == pytest.approx(hb.stationary_covariance(NETWORK), rel=0.03, abs=0.003)


def test_a_chain_is_stationary_from_the_start_though_its_radius_is_zero():
    chain = hb.Network(0.5, np.eye(60, k=-1), beta=1.0)
    last = [hb.simulate(chain, 0.01, seed).x0[-1] for seed in range(300)]
    assert np.mean(last) == pytest.approx(30, rel=0.05)


def test_rescaled_gaps_are_exponential_only_under_the_true_network():
    events = hb.simulate(NETWORK, 600.0, seed=1)

    def p_value(theta):
        gaps = []
        for node, times in enumerate(events.by_node()):
            before = np.transpose([np.searchsorted(own, times) for own in events.by_node()])
            integral = (before + events.x0 - twins.states(events, 2.0, times)) / 2.0
            gaps += list(np.diff(NETWORK.mu[node] * times + integral @ theta[node], prepend=0))
        return stats.kstest(gaps, "expon").pvalue

    assert p_value(NETWORK.theta.toarray()) > 0.01
    assert p_value(NETWORK.theta.toarray().T) < 0.001


def test_the_simulator_agrees_with_ticks():
    hawkes = pytest.importorskip("tick.hawkes")
    theirs = hawkes.SimuHawkesExpKernels(
        NETWORK.theta.toarray() / 2.0, 2.0, baseline=NETWORK.mu, end_time=4e4, seed=1, verbose=False
    )
    theirs.simulate()
    for ours, other in zip(hb.simulate(NETWORK, 4e4, seed=2).by_node(), theirs.timestamps, strict=True):
        assert len(ours) == pytest.approx(len(other), rel=0.03)
        assert stats.ks_2samp(np.diff(ours)[::4], np.diff(other)[::4]).pvalue > 0.001


def test_a_seed_fixes_the_events():
    first, again, other = (hb.simulate(NETWORK, 50.0, seed).times for seed in (3, 3, 4))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("theta", [[[0, 2], [0.72, 0]], 1.2 * sparse.eye_array(700).tocsr()[np.roll(range(700), 1)]])
def test_an_unstable_network_is_refused_with_its_radius(theta):
    with pytest.raises(hb.InputError, match=r"spectral radius 1\.2"):
        hb.simulate(hb.Network(1.0, theta, 1.0), 10.0)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: hb.Network(1.0, [[0.1]], beta=0), "beta must be positive"),
        (lambda: hb.Network(1.0, [[-0.1]], beta=1), "theta must be finite and not negative"),
        (lambda: hb.Network([1, 1], [[0.1]], beta=1), "mu"),
        (lambda: hb.Events([1, np.nan], [0, 0], 1, 5), "nan in row 1"),
        (lambda: hb.Events([1], [3], 2, 5), "node 3 in row 0"),
        (lambda: hb.Hints(beta=-1), "beta must be positive and finite, not -1"),
        (lambda: hb.simulate(NETWORK, 1e13), "GB"),
    ],
)
def test_bad_values_are_named(make, message):
    with pytest.raises(hb.InputError, match=message):
        make()


@given(small_events(sequences=3))
def test_sequences_survive_splitting_and_joining(events):
    same = hb.Events.join(list(events.split()))
    assert np.array_equal(same.times, events.times)
    assert np.array_equal(same.offsets, events.offsets)
    assert [len(times) for times in events.by_node()] == events.counts.tolist()


def test_sites_and_inputs_follow_their_events_through_sorting_joining_and_splitting():
    part = hb.Events([2.0, 1.0], [0, 1], 2, 5.0, sites=[2, 0], links=np.eye(3, k=1) + np.eye(3))
    part = part.with_inputs(hb.Events([0.5], [0], 1, 5.0))
    other = hb.Events([3.0, 4.0], [0, 1], 2, 5.0, sites=[2, 0]).with_inputs(hb.Events([4.5], [0], 1, 5.0))
    joined = hb.Events.join([part, other])
    assert joined.sites.tolist() == [0, 2, 2, 0]
    assert joined.links.toarray().tolist() == (np.eye(3, k=1) + np.eye(3, k=-1)).tolist()
    assert joined.inputs.times.tolist() == [0.5, 9.5]
    last = list(joined.split())[1]
    assert (last.sites.tolist(), last.inputs.times.tolist()) == ([2, 0], [4.5])
    with pytest.raises(hb.InputError, match="at least 3 sites"):
        hb.Events([1.0], [0], 1, 5.0, sites=[2], links=np.eye(2))
