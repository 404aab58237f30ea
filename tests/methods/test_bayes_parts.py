"""The general model's arithmetic, against plain twins."""

from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, strategies
from hypothesis.extra.numpy import arrays
from scipy import sparse
from scipy.special import logsumexp

import hawkesbench as hb
from hawkesbench.kernels import closing_cycles
from hawkesbench_methods.bayes.pairs import degrees
from hawkesbench_methods.bayes.pairs.counting import centred_counts
from hawkesbench_methods.bayes.pairs.curves import Sheet
from hawkesbench_methods.bayes.pairs.innovations import Innovations
from hawkesbench_methods.bayes.pairs.lags import Lags
from hawkesbench_methods.bayes.pairs.observation import observe
from hawkesbench_methods.bayes.pairs.summary import fit_pairs
from hawkesbench_methods.bayes.pairs.trains import Trains
from helpers import draw

LAGS = Lags(np.array([0, 1, 2, 4, 7, 12, 30]))


def test_convolution_is_the_plain_sum_over_whole_lags():
    rng = np.random.default_rng(0)
    kernel, curve = rng.normal(size=LAGS.span), rng.normal(size=2 * len(LAGS) - 1)

    def bin_of(lag):
        return len(LAGS) - 1 + np.sign(lag) * min(LAGS.edges.searchsorted(abs(lag), "right") - 1, len(LAGS) - 1)

    steps = np.repeat(kernel, np.diff(LAGS.edges)[1 : LAGS.span + 1])
    lags = range(-29, 30)
    plain = [sum(height * curve[bin_of(lag - u)] for u, height in enumerate(steps, 1)) for lag in lags]
    bins = [bin_of(lag) for lag in lags]
    assert LAGS.convolver(kernel[None])[0] @ curve == pytest.approx(np.bincount(bins, plain) / np.bincount(bins))


@given(arrays(int, (2, 3, 45), elements=strategies.integers(0, 2)), strategies.booleans())
def test_centred_counts_are_products_of_centred_trains(grid, linked):
    """``grid[site, node, tick]`` holds two sequences, of 20 and 25 ticks."""
    ticks, sites, nodes = np.repeat(
        np.argwhere(grid.transpose(2, 0, 1)), grid.transpose(2, 0, 1)[grid.transpose(2, 0, 1) > 0], 0
    ).T.copy()
    trains = Trains(ticks + 40 * (ticks >= 20), nodes.astype(np.int32), 3, np.array([0, 60]), np.array([20, 25]), sites)
    reach = np.ones((2, 2)) if linked else np.eye(2)
    centred = grid - grid.mean(axis=-1, keepdims=True)
    plain = np.zeros((3, 3, len(LAGS)))
    for part in (centred[..., :20], centred[..., 20:]):
        for lag in range(part.shape[-1]):
            products = np.einsum("ab,ait,bjt->ij", reach, part[..., lag:], part[..., : part.shape[-1] - lag])
            plain[..., LAGS.edges.searchsorted(lag, "right") - 1] += products
    assert centred_counts(trains, LAGS, sparse.csr_array(reach))[1] == pytest.approx(plain, abs=1e-9)


def test_with_the_true_parents_every_other_curve_is_white_noise():
    instance = draw("strong", 12, 20_000, 0)
    seen, edges = observe(instance.events, 0), instance.edges.toarray()
    used = edges | np.eye(12, dtype=bool)
    z = Sheet.of(Innovations(seen.data, used, Innovations(seen.data, used)), seen.clock.blur).z
    assert (z[~used].mean(), z[~used].std()) == pytest.approx((0, 1), abs=0.12)
    assert np.square(z[edges]).sum(axis=-1).min() > 3 * z.shape[-1]


@given(arrays(float, 5, elements=strategies.floats(-20, 20)), arrays(float, 4, elements=strategies.floats(-9, 0)))
def test_a_rows_odds_sum_over_all_parent_sets(nats, prior):
    sets = [own for size in range(4) for own in combinations(range(5), size)]
    weights = np.array([prior[len(own)] + nats[list(own)].sum() for own in sets])
    holds = np.array([[source in own for own in sets] for source in range(5)])
    plain = [logsumexp(weights[own]) - logsumexp(weights[~own]) for own in holds]
    assert nats + degrees._prior_odds(nats, degrees._prefix_sums(nats, 3), prior) == pytest.approx(plain, abs=1e-8)


@given(arrays(float, 25, elements=strategies.floats(-1, 5)))
def test_barring_leaves_no_cycle_and_bars_nothing_else(odds):
    targets, sources = np.indices((5, 5)).reshape(2, -1)
    barred = closing_cycles(targets, sources, odds, 5)
    kept = (odds > 0) & ~barred & (targets != sources)
    graph = nx.from_numpy_array(kept.reshape(5, 5).T, create_using=nx.DiGraph)
    assert nx.is_directed_acyclic_graph(graph)
    assert all(
        nx.has_path(graph, target, source) for target, source in zip(targets[barred], sources[barred], strict=True)
    )


def test_the_compensator_integrates_the_kernels_within_each_sequence():
    parts = [draw("delayed", 3, 600, 0).events] * 2
    events = hb.Events.join(parts)
    model = fit_pairs(observe(events, seed=0), hb.Hints(), spare=8, seed=0).model
    step = parts[0].T / 200_000
    grid = np.arange(0.5, 200_000) * step
    caused = np.zeros(len(grid))
    for source, train in enumerate(parts[0].by_node()):
        for time in train:
            soon = slice(*grid.searchsorted([time, time + model.borders[-1]]))
            caused[soon] += model.kernel(0, source, grid[soon] - time)
    assert caused.std() > 0.1
    plain = np.cumsum(np.tile(caused - caused.mean(), 2) + events.counts[0] / events.T) * step
    assert np.abs(model.compensator(0, np.arange(1, 400_001) * step) - plain).max() < 0.25
