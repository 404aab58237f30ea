"""Drawing the onsets of an unlisted input, against plain twins."""

from collections import Counter
from itertools import combinations_with_replacement
from math import factorial, prod

import numpy as np
import pytest

from hawkesbench_methods.bayes.pairs.correlograms import correlate
from hawkesbench_methods.bayes.pairs.gibbs import sweep
from hawkesbench_methods.bayes.pairs.lags import Lags
from hawkesbench_methods.bayes.pairs.onsets import guess_onsets, refine_onsets
from hawkesbench_methods.bayes.pairs.trains import Trains

RESPONSES = np.array([[1.2, 0.3, 0.0], [0.0, 0.4, 0.9]])
BACKGROUND, DENSITY = 0.1, 0.05


def likelihood(onsets, cells, nodes):
    """Up to a constant: the prior of these onsets, times the Poisson likelihood of the events."""
    prior = DENSITY ** len(onsets) / prod(map(factorial, Counter(onsets).values()))
    intensities = [
        BACKGROUND + sum(RESPONSES[node, cell - onset] for onset in onsets if 0 <= cell - onset < 3)
        for cell, node in zip(cells, nodes, strict=True)
    ]
    return prior * prod(intensities) * np.exp(-len(onsets) * RESPONSES.sum())


def test_sweeps_visit_each_cell_as_often_as_the_exact_posterior_says():
    cells, nodes = np.array([10, 10, 11, 12, 12, 14, 15, 16, 16]), np.array([0, 0, 1, 1, 1, 0, 0, 1, 1])
    exact, total = np.zeros(25), 0.0
    for count in range(5):
        for onsets in combinations_with_replacement(range(5, 20), count):
            weight = likelihood(onsets, cells, nodes)
            np.add.at(exact, list(onsets), weight)
            total += weight
    rng, onsets, visits = np.random.default_rng(0), np.empty(0, np.int64), np.zeros(25)
    for _ in range(20_000):
        onsets = sweep(cells, nodes, np.full(len(cells), BACKGROUND), onsets, RESPONSES, DENSITY, rng)
        np.add.at(visits, onsets, 1)
    assert (exact / total)[[10, 14]].min() > 0.5
    assert visits / 20_000 == pytest.approx(exact / total, abs=0.02)


@pytest.fixture(scope="module")
def stimulated():
    """Six nodes, each of which fires about twice 30 ticks later than the last one, after each of 400 onsets."""
    rng, length = np.random.default_rng(0), 1_000_000
    onsets = np.sort(rng.integers(0, length - 1000, 400))
    ticks = []
    for node in range(6):
        evoked = np.repeat(onsets, rng.poisson(2, len(onsets)))
        evoked += 30 * node + rng.geometric(1 / 20, len(evoked))
        ticks.append(np.append(rng.integers(0, length, 2000), evoked))
    nodes = np.repeat(np.arange(6), list(map(len, ticks)))
    order = np.argsort(np.concatenate(ticks))
    trains = Trains(np.concatenate(ticks)[order], nodes[order], 6, np.array([0]), np.array([length]))
    guess = guess_onsets(trains, np.arange(6), 600.0, rng)
    return trains, onsets, refine_onsets(guess, trains, np.arange(6), rng)


def test_the_onsets_and_the_size_of_each_response_are_found(stimulated):
    _, true, drawn = stimulated
    assert len(drawn.ticks) == pytest.approx(len(true), rel=0.1)
    assert drawn.responses.sum(axis=1) == pytest.approx(2, rel=0.15)
    offsets = drawn.ticks[np.abs(drawn.ticks - true[:, None]).argmin(axis=1)] - true
    assert np.mean(np.abs(offsets - np.median(offsets)) < 20) > 0.9


def test_the_inputs_covariance_is_what_the_correlograms_show(stimulated):
    trains, _, drawn = stimulated
    lags = Lags(np.array([0, 1, 30, 50, 70, 100, 200]))
    counted = correlate(trains, 6, lags, None).covariance[2, 0, 1:]
    given = drawn.covariance(np.array([2]), np.array([0]), lags)[0]
    assert given == pytest.approx(counted, abs=0.15 * counted.max())
