"""Fitting again without an unlisted input, where the first graph looks like its work."""

import numpy as np

import hawkesbench as hb
from hawkesbench_methods.bayes.pairs.latent import Latent, find_latents
from hawkesbench_methods.bayes.pairs.search import Round, search

# No graph that a stimulus had faked was given half of this probability.
_SETTLED = 0.9
# The input is sought among this many of the nodes with most edges.
_MOST_ANCHORS = 32
# The first window is this many times the lag by which three quarters of the edges have faded to a seventh.
_WINDOW = 3.0
# The input must account for this share of at least so many edges. One alone may be chance.
_EXPLAINS, _FEWEST_EDGES = 0.5, 2
# Not more than this share of the lost edges need be gone, since false edges draw in others to offset them.
_LEAST_GONE = 0.25
# Taking out too much leaves curves that no process has, and the regressions then give branching ratios above this.
_RUNAWAY = 2.0


def without_unlisted_input(first: Round, blur: np.ndarray, hints: hb.Hints, spare: int) -> Round | None:
    """The second fit, if it is simpler than the ``first`` and surer."""
    if first.certainty > _SETTLED or first.between.sum() < _FEWEST_EDGES:
        return None
    data, d = first.innovations.data, len(blur)
    targets, sources = first.evidence.targets[first.between], first.evidence.sources[first.between]
    shapes = first.beliefs.shapes[first.between].argmax(axis=1)
    degrees = np.bincount(np.append(targets, sources), minlength=d)
    anchors = np.flatnonzero(hb.kernels.top_k(degrees, _MOST_ANCHORS) & (data.rates[:d] > 0))
    reach = _WINDOW * np.quantile((first.shapes.latencies + 2 * first.shapes.durations)[shapes], 0.75)
    for latent in find_latents(data, anchors, reach):
        if _edges_explained(latent, targets, sources, first.shapes.ripples[shapes]) < _FEWEST_EDGES:
            return None
        second = search(latent.taken_out(d), blur, hints, spare)
        if np.abs(second.innovations.areas()[:d, :d]).max() < _RUNAWAY:
            return second if second.certainty > first.certainty and _is_simpler(second, first) else None
    return None


def _is_simpler(second: Round, first: Round) -> bool:
    """Whether it has fewer edges, and those that it lost are gone, rather than excused as misfit."""
    pairs = first.evidence.targets[first.between], first.evidence.sources[first.between]
    shapes = first.beliefs.shapes[first.between].argmax(axis=1)
    filters = first.shapes.templates[shapes] * np.sqrt(first.innovations.data.exposure[1:])
    before, after = (np.sum(filters * one.innovations.curves[pairs][:, 1:], axis=1) for one in (first, second))
    is_lost = ~second.matrix(second.between)[pairs]
    is_gone = after * before < (1 - _EXPLAINS) * before**2
    return bool(second.between.sum() < first.between.sum() and is_gone[is_lost].mean() > _LEAST_GONE)


def _edges_explained(latent: Latent, targets: np.ndarray, sources: np.ndarray, templates: np.ndarray) -> int:
    """How many edges among the anchors stand on a peak that is mostly the input's."""
    data, anchors = latent.data, latent.anchors
    inside = np.isin(targets, anchors) & np.isin(sources, anchors)
    targets, sources, filters = targets[inside], sources[inside], templates[inside] * np.sqrt(data.exposure[1:])
    seen = np.sum(filters * data.covariance[targets, sources, 1:], axis=1)
    explained = np.sum(filters * latent.among[anchors.searchsorted(targets), anchors.searchsorted(sources), 1:], axis=1)
    return int(np.sum(explained * seen > _EXPLAINS * seen**2))
