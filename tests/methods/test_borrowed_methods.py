"""The methods of other people's papers, against their authors' code or their own equations."""

import logging

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given

import hawkesbench as hb
from hawkesbench_methods import thp
from hawkesbench_methods.nphc.cumulants import cumulants
from hawkesbench_methods.nphc.matching import implied
from hawkesbench_methods.sequential.attentive import Attentive
from hawkesbench_methods.sequential.recurrent import Recurrent
from hawkesbench_methods.sequential.windows import Windows, tokenise
from hawkesbench_methods.tick_support import Realisations
from helpers import BLIND, TORCH_DEVICES, small_events

CHAIN = hb.Network([0.3, 0.1, 0.2], [[0, 0, 0], [0.6, 0, 0], [0, 0.4, 0.2]], 1.0)
CPU = torch.device("cpu")


def test_measured_cumulants_are_those_that_the_branching_matrix_implies():
    L, C, K = cumulants(hb.simulate(CHAIN, 2e6, 0), H=10.0)
    covariance, skewness = implied(*map(torch.tensor, (CHAIN.theta.toarray(), L, C)))
    assert pytest.approx(covariance.numpy(), abs=0.01) == C
    assert pytest.approx(skewness.numpy(), rel=0.06, abs=0.02) == K
    assert abs(K[1, 0] - K[0, 1]) > 0.08, "the direction should show"


def test_the_cumulants_are_ticks():
    matching = pytest.importorskip("tick.hawkes.inference.hawkes_cumulant_matching")
    events = hb.simulate(CHAIN, 1e5, 0)
    theirs = matching.HawkesCumulantMatching(4.0)
    theirs._set_data([times.copy() for times in events.by_node()])
    theirs._set("_end_times", events.T)
    ours = cumulants(events, 4.0)
    assert pytest.approx(theirs.covariance, abs=0.002) == ours.C
    assert pytest.approx(theirs.skewness, abs=0.01) == ours.K


@given(small_events(sequences=3))
def test_cutting_for_tick_keeps_every_event_and_all_the_time(events):
    data = Realisations(events, 2.0, longest=100.0)
    assert [sum(map(len, node)) for node in zip(*data.trains, strict=True)] == data.counts.tolist()
    assert data.lengths.sum() == pytest.approx(2 * events.T * bool(len(events)))
    for trains, length in zip(data.trains, data.lengths, strict=True):
        assert all(np.all(np.diff(times, prepend=0, append=length) >= 0) for times in trains)


def test_tspe_finds_each_edges_latency():
    rng = np.random.default_rng(0)
    source = rng.uniform(0, 999, 3000)
    times = np.concatenate([source, source[:900] + 0.004, source[-900:] + 0.015])
    events = hb.Events(times + rng.uniform(0, 0.001, len(times)), np.repeat([0, 1, 2], [3000, 900, 900]), 3, 1000.0)
    estimate = hb.load_method("tspe").recover(events, hb.Hints(300.0))
    assert np.argwhere(estimate.edges.toarray()).tolist() == [[1, 0], [2, 0]]
    assert estimate.latencies.toarray()[1:, 0] == pytest.approx([0.004, 0.015], abs=0.0015)


@pytest.fixture
def alarms():
    """Node 0 triggers node 1 on the next site of a ring, and node 2 on its own."""
    try:
        thp._ttpm()
    except hb.Skip as skip:
        pytest.skip(str(skip))
    rng = np.random.default_rng(0)
    roots, homes = rng.uniform(0, 950, 300), rng.integers(0, 6, 300)
    times = np.concatenate([roots, roots[:150] + rng.exponential(1, 150), roots[100:] + rng.exponential(1, 200)])
    sites = np.concatenate([homes, (homes[:150] + 1) % 6, homes[100:]])
    links = np.roll(np.eye(6), 1, axis=1)
    return hb.Events(times, np.repeat([0, 1, 2], [300, 150, 200]), 3, 1000.0, sites=sites, links=links)


def test_thp_gives_the_graph_of_untouched_gcastle_and_needs_the_links_for_it(alarms):
    with thp._quietly():
        theirs = thp._ttpm()(alarms.links.toarray(), delta=1.0, max_hop=1)
        theirs.learn(pd.DataFrame({"event": alarms.nodes, "timestamp": alarms.times, "node": alarms.sites}))
    ours = hb.load_method("thp", hops=1).recover(alarms, BLIND)
    assert np.argwhere(ours.edges.toarray()).tolist() == [[1, 0], [2, 0]]
    assert np.array_equal(ours.edges.toarray(), np.asarray(theirs.causal_matrix).T - np.eye(3))
    assert ours.weights.toarray()[1:, 0] == pytest.approx([1 / 2, 2 / 3], abs=0.1)
    assert not hb.load_method("thp", hops=0).recover(alarms, BLIND).edges[1, 0]


def test_gcastle_leaves_the_process_as_it_was(alarms):
    handlers = list(logging.getLogger().handlers)
    hb.load_method("thp").recover(alarms, BLIND)
    assert torch.get_default_dtype() == torch.float32
    assert logging.getLogger().handlers == handlers


@given(small_events(sequences=3))
def test_windows_score_each_event_and_each_moment_once(events):
    if len(events) < 2:
        return
    windows = Windows(tokenise(events, 3.0, np.random.default_rng(0)), CPU)
    batch = windows.batch(np.arange(len(windows)))
    assert (batch.waits * batch.scored).sum().item() == pytest.approx(3 * events.T, rel=1e-5)
    counts = np.bincount(batch.outcomes[batch.scored > 0], minlength=events.d + 1)
    assert counts[:-1].tolist() == events.counts.tolist()


@pytest.fixture(params=[Recurrent, Attentive])
def untrained(request):
    """A network with random weights, and a batch for it."""
    tokens = tokenise(hb.simulate(CHAIN, 100.0, 0), 1.0, np.random.default_rng(0))
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        network = request.param(tokens, 16, 0.01).requires_grad_(False)
        for weights in network.parameters():
            weights += 0.1 * torch.randn_like(weights)
        network.embedding.weight[3] = 0  # Training never moves the blank.
    return network, Windows(tokens, CPU).batch(np.arange(2))


def test_a_network_sees_only_the_past(untrained):
    network, batch = untrained
    altered = batch.types.clone()
    altered[:, 20:] = (altered[:, 20:] + 1) % 3
    before, after = network(batch)[0], network(batch._replace(types=altered))[0]
    assert torch.allclose(before[:, :20], after[:, :20])
    assert not torch.allclose(before[:, 20], after[:, 20])


def test_a_networks_integral_is_that_of_its_intensity(untrained):
    network, batch = untrained
    along = [network(batch._replace(waits=batch.waits * (step + 0.5) / 40))[0] for step in range(40)]
    expected = torch.stack(along).mean(dim=0) * batch.waits[..., None]
    assert network(batch)[1].numpy() == pytest.approx(expected.numpy(), rel=0.01)


@pytest.mark.parametrize("untrained", [Recurrent], indirect=True)
def test_integrated_gradients_add_up_to_the_change_from_blanks(untrained):
    network, batch = untrained
    blanked = batch.types.clone()
    blanked[:, ::4] = 3
    change = network(batch)[1] - network(batch._replace(types=blanked))[1]
    total = (change * batch.scored[..., None]).sum(dim=(0, 1))
    assert total.abs().max() > 0.02
    assert network.influence(batch).sum(dim=(0, 1)).numpy() / 4 == pytest.approx(total.numpy(), rel=0.03, abs=0.002)


@pytest.mark.parametrize("name", ["cause", "attention"])
@pytest.mark.parametrize("device", TORCH_DEVICES)
def test_training_stops_early_repeats_itself_and_leaves_the_global_seed(name, device):
    events, state = hb.simulate(CHAIN, 150.0, 0), torch.get_rng_state()
    method = hb.load_method(name, device=device, patience=1)
    first, second = method.recover(events, BLIND), method.recover(events, BLIND)
    assert first.diagnostics["epochs"] < method.epochs
    assert first.scores.nnz
    assert np.array_equal(first.scores.toarray(), second.scores.toarray())
    assert torch.equal(torch.get_rng_state(), state)
