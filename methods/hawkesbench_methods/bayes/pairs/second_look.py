"""Fitting again beside an unlisted input, where the first graph looks like its work."""

import numpy as np

import hawkesbench as hb
from hawkesbench_methods.bayes.pairs.correlograms import correlate
from hawkesbench_methods.bayes.pairs.observation import Observation
from hawkesbench_methods.bayes.pairs.onsets import Onsets, guess_onsets, refine_onsets
from hawkesbench_methods.bayes.pairs.search import Round, search

# Of the graphs that a stimulus had faked on calibration seeds, the surest had a probability of 0.83.
_SETTLED = 0.95
# The input is first sought among this many of the nodes with most edges.
_MOST_ANCHORS = 32
# Responses are sought within this many times the lag by which three quarters of the edges have faded to a seventh.
_WINDOW = 8.0
# The input explains an edge if it gives this share of the difference between the two sides of the pair's curve.
_EXPLAINS = 0.5
# It need explain only this share of the edges that it removes, since false edges draw in others to offset them.
_LEAST_EXPLAINED = 0.25


def without_unlisted_input(first: Round, seen: Observation, hints: hb.Hints, spare: int, seed: int) -> Round | None:
    """The second fit, if it is surer than the ``first``, and simpler thanks to the input."""
    onsets = _onsets(first, seen, np.random.default_rng(seed))
    if onsets is None:
        return None
    data = correlate(seen.trains.with_input(onsets.ticks), first.d, seen.data.lags, seen.reach)
    second = search(data, seen.clock.blur, hints, spare)
    if second.between.sum() >= first.between.sum() or second.certainty <= first.certainty:
        return None
    is_lost = first.between & ~second.matrix(second.between)[first.evidence.targets, first.evidence.sources]
    return second if _explained(first, onsets)[is_lost].mean() >= _LEAST_EXPLAINED else None


def _onsets(first: Round, seen: Observation, rng: np.random.Generator) -> Onsets | None:
    """None unless the graph is in doubt, and a first guess at an input explains one of its edges."""
    if first.certainty > _SETTLED or not first.between.any():
        return None
    graph, fires = first.matrix(first.between), seen.data.rates[: first.d] > 0
    degrees = graph.sum(axis=0) + graph.sum(axis=1)
    anchors = np.flatnonzero(hb.kernels.top_k(degrees, _MOST_ANCHORS) & fires)
    shapes = first.beliefs.shapes[first.between].argmax(axis=1)
    reach = np.quantile((first.shapes.latencies + 2 * first.shapes.durations)[shapes], 0.75)
    guess = guess_onsets(seen.trains, anchors, _WINDOW * reach, rng)
    if guess is None or not _explained(first, guess).any():
        return None
    return refine_onsets(guess, seen.trains, np.flatnonzero(fires), rng)


def _explained(first: Round, onsets: Onsets) -> np.ndarray:
    """Which pairs of the evidence are edges whose curve is lopsided mostly through the input."""
    data, evidence = first.innovations.data, first.evidence
    is_read = first.between & np.isin(evidence.targets, onsets.nodes) & np.isin(evidence.sources, onsets.nodes)
    targets, sources = evidence.targets[is_read], evidence.sources[is_read]
    filters = first.shapes.templates[first.beliefs.shapes[is_read].argmax(axis=1)] * np.sqrt(data.exposure[1:])
    seen = data.covariance[targets, sources, 1:] - data.covariance[sources, targets, 1:]
    given = onsets.covariance(targets, sources, data.lags) - onsets.covariance(sources, targets, data.lags)
    seen, given = (np.sum(filters * curves, axis=1) for curves in (seen, given))
    is_explained = is_read.copy()
    is_explained[is_read] = given * seen > _EXPLAINS * seen**2
    return is_explained
