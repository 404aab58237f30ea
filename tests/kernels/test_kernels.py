import numpy as np
import pytest
from hypothesis import given, strategies
from scipy import optimize

import hawkesbench as hb
import twins
from hawkesbench import kernels
from helpers import TORCH_DEVICES, draw, small_events

DECAYS = strategies.sampled_from([0.02, 1.0, 30.0])
DEVICES = pytest.mark.parametrize("device", ["cpu", *TORCH_DEVICES])


@given(small_events(sequences=3), DECAYS)
def test_states_match_their_definition(events, beta):
    states, parts = kernels.States(events, beta), list(events.split())
    for target in range(events.d):
        plain = np.vstack([twins.states(part, beta, part.by_node()[target]) for part in parts])
        assert pytest.approx(plain, rel=1e-5, abs=1e-9) == states.at_events(target, range(events.d)).T
    assert states.integrals == pytest.approx(sum(twins.integrals(part, beta)[0] for part in parts), abs=1e-7)


def test_states_are_right_within_bursts():
    rng = np.random.default_rng(0)
    times = np.concatenate([start + rng.random(300) for start in (5, 4000, 4003, 9e4)])
    events = hb.Events(times, rng.integers(0, 2, 1200), 2, 1e5)
    plain = twins.states(events, 1.0, events.by_node()[0]).T
    assert kernels.States(events, 1.0).at_events(0, [0, 1]) == pytest.approx(plain, rel=1e-5, abs=1e-9)


@DEVICES
@given(small_events(sequences=3), DECAYS)
def test_cross_moments_and_the_gram_identity_match_their_definitions(device, events, beta):
    parts, moments = list(events.split()), kernels.cross_moments(events, beta, device=device)
    assert moments == pytest.approx(sum(twins.cross_moments(part, beta) for part in parts), rel=1e-4, abs=1e-5)
    first, second = map(sum, zip(*(twins.integrals(part, beta) for part in parts), strict=True))
    covariance = kernels.state_covariance(kernels.States(events, beta), moments)
    assert covariance == pytest.approx(
        second - np.outer(first, first) / events.T, abs=1e-4 * (1 + second.max() + 1 / beta)
    )


@DEVICES
def test_weighted_cross_moments_span_several_tiles(device):
    events = draw("weak", 70, 6, 0).events
    weights = np.random.default_rng(0).choice([0, 0.5, 2], len(events)).astype(np.float32)
    plain = twins.cross_moments(events, 1.0, weights)
    assert kernels.cross_moments(events, 1.0, weights, device) == pytest.approx(plain, rel=1e-4)


@DEVICES
def test_binned_sums_match_the_dense_matrices(device):
    parts = [draw("weak", 70, 4, seed).events.without_x0() for seed in range(2)]
    Z, Y = map(np.vstack, zip(*(twins.binned(part, 1.0, 0.03, 2.0) for part in parts), strict=True))
    bins = kernels.Bins(hb.Events.join(parts), 1.0, 0.03, 2.0, device)
    sums, z_sums = bins.cross_sums()
    assert sums == pytest.approx(Y.T @ Z, rel=1e-4)
    assert z_sums == pytest.approx(Z.sum(axis=0), rel=1e-4)
    left, right = np.triu_indices(70)
    plain = len(Z) * np.cov(Z.T, bias=True)[left, right]
    assert bins.pair_sums(left, right, Z.mean(axis=0)) == pytest.approx(plain, abs=0.01)


@pytest.mark.parametrize("device", TORCH_DEVICES)
def test_a_device_carries_states_from_chunk_to_chunk_and_does_not_drift(device):
    events = draw("weak", 3, 2e5, 0).events
    assert kernels.cross_moments(events, 1.0, device=device) == pytest.approx(
        kernels.cross_moments(events, 1.0), rel=1e-4
    )


def test_float32_sums_do_not_drift_over_a_long_run():
    events = hb.simulate(hb.Network(1.0, [[0, 0.3], [0.3, 0]], 1.0), 1.5e6, seed=0)
    states = kernels.States(events, 1.0)
    exact = [states.at(states.times_of(target), [0, 1], np.float64).sum(axis=1) for target in (0, 1)]
    assert kernels.cross_moments(events, 1.0) == pytest.approx(np.array(exact), rel=2e-6)


def test_the_row_fit_finds_the_maximum_of_the_plain_likelihood():
    events = draw("strong", 5, 150, 0, k=2).events
    features, integrals = kernels.States(events, 1.0).design(2, range(5))
    lower = np.array([1e-6, 0, 0, 0, 0, 0])
    weights, value, _ = kernels.fit_row(features, integrals, np.arange(6), np.full(6, 0.3), lower, lower + np.inf)

    def loss(w):
        return -twins.row_likelihood(events, 1.0, 2, w[0], w[1:])

    best = optimize.minimize(loss, np.full(6, 0.1), bounds=optimize.Bounds(lower))
    assert best.x[1:].max() > 0.05
    assert weights == pytest.approx(best.x, abs=0.005)
    assert value == pytest.approx(-best.fun, abs=0.01)


def test_threads_keep_the_order_and_pass_on_errors():
    assert kernels.thread_map(np.sqrt, np.arange(200) ** 2) == list(range(200))
    with pytest.raises(ZeroDivisionError):
        kernels.thread_map(lambda x: 1 // x, range(-100, 100))


def test_a_missing_gpu_is_a_skip_and_a_mistyped_device_an_error():
    import torch

    with pytest.raises(hb.InputError, match="unknown device"):
        kernels.torch_device("gpu")
    if not torch.cuda.is_available():
        with pytest.raises(hb.Skip, match="no CUDA device"):
            kernels.torch_device("cuda")
