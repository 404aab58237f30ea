"""Edges that an input to just their own nodes would explain as well.

Such an input is too rare among the pairs for its law to be learned. And once a row holds the other node, the regression
leaves nothing that looks shared. So this is read off the raw correlograms.
"""

import numpy as np

from hawkesbench_methods.bayes.coincidence import by_chance
from hawkesbench_methods.bayes.pairs.correlograms import Correlograms
from hawkesbench_methods.bayes.pairs.search import Round

# In z-scores: more than chance gives one pair.
_CLEAR = 3.0
# A strong input makes counts vary more than Poisson ones, so the two sides may also differ by this share of their mean.
_UNEVEN = 0.15
# An input raises a pair's curve by the geometric mean of what it adds to the nodes' own. Noise may hide this share.
_HIDDEN = 0.3
# Edges that would fall where they are just this often are as likely as an input.
_LEVEL = 0.02
# Real networks have modules that no density foretells, so an edge keeps this share of its probability in any case.
_LEAST = 0.2


def rather_than_input(last: Round) -> np.ndarray:
    """For each pair of the evidence, the probability that what looks like an edge is one.

    It is below 1 only where the curve is the same on both sides, and borne out by both nodes' own.
    """
    data, d = last.innovations.data, last.d
    targets, sources = last.evidence.targets, last.evidence.sources
    graph = last.matrix(last.between).toarray()
    sharers = {}
    for pair in np.flatnonzero(last.between):
        target, source = targets[pair], sources[pair]
        shape = last.beliefs.shapes[pair].argmax()
        template, ripple = last.shapes.templates[shape], last.shapes.ripples[shape]
        if _is_even(data, target, source, ripple):
            could_share = _could_share(data, d, target, source, template, ripple)
            if could_share[target, source]:
                sharers[pair] = could_share
    is_suspect = np.zeros((d, d), bool)
    is_suspect[targets[list(sharers)], sources[list(sharers)]] = True
    is_suspect |= is_suspect.T
    chances = np.ones(len(targets))
    for pair, could_share in sharers.items():
        both_ways = graph[sources[pair], targets[pair]]
        # Of the other edges. Half of one is imagined, as for any rate that may not have been seen.
        density = (graph.sum() - 1 - both_ways + 0.5) / (d * (d - 1))
        joined = is_suspect & could_share & (graph & graph.T if both_ways else True)
        chances[pair] = by_chance(joined.sum() // 2, could_share.sum() // 2, density, both_ways)
    as_edges, as_input = chances * (1 - _LEVEL), (1 - chances) * _LEVEL
    return np.maximum(as_edges / (as_edges + as_input), _LEAST)


def _is_even(data: Correlograms, target: int, source: int, ripple: np.ndarray) -> bool:
    """Whether a filter that fits the edge shows about as much on the other side of lag 0."""
    both = [target, source], [source, target]
    weights = ripple / np.sqrt(data.exposure[1:])
    ahead, behind = (data.covariance[both][:, 1:] * data.exposure[1:]) @ weights
    error = np.sqrt(data.counts[both][:, 1:].sum(axis=0) @ weights**2)
    is_clear = behind > _CLEAR * error / np.sqrt(2)
    return bool(is_clear and abs(ahead - behind) < _CLEAR * error + _UNEVEN * (ahead + behind) / 2)


def _could_share(data: Correlograms, d: int, target: int, source: int, *filters: np.ndarray) -> np.ndarray:
    """(d, d) the pairs whose nodes cluster enough, under each filter, for an input to give them this pair's curve."""
    rates = np.maximum(data.rates[:d], 1e-100)
    could_share = ~np.eye(d, dtype=bool)
    for one in filters:
        weights = one * np.sqrt(data.exposure[1:])
        own = np.maximum(weights @ np.diagonal(data.covariance)[1:, :d], 0) / rates**2
        shared = (data.covariance[[target, source], [source, target], 1:] @ weights).min()
        least = (1 - _HIDDEN) * max(shared, 0) / (rates[target] * rates[source])
        could_share &= np.outer(own, own) > least**2
    return could_share
