"""The shapes that an edge's kernel may have."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import gammainc, ndtr

from hawkesbench_methods.bayes.pairs.lags import Lags

# Time scales are this factor apart, which costs an edge between two of them under 1% of its evidence.
_SCALE_STEP = 2**0.5
# A kernel must die out within the correlogram.
_SLOWEST_SHARE = 1 / 6
_WIDTHS_OVER_LATENCY = (8.0, 4.0, 2.0, 1.0, 0.5, 0.25, 0.12)
# Of two shapes that are more alike than this, the simpler stands for both.
_SAME = 0.975
# In durations: an exponential has all but 2% of its area within this.
_REACH = 4.0
# The prior's share for the kernels that start at once, the paper's among them.
_PROMPT_SHARE = 0.5


@dataclass(frozen=True, eq=False)
class Shapes:
    """Kernels of unit area.

    Attributes:
        heights: (shapes, bins after the ties) the mean on each bin.
        templates, norms: The z-scores that it gives: their direction and their length.
        ripples: Each template, less what a level curve of the same reach would give.
        latencies, durations: The lag of the peak, and the time constant of an exponential as tall; in ticks.
        prior: Each shape's probability before any edge is seen.
    """

    heights: np.ndarray
    templates: np.ndarray
    norms: np.ndarray
    ripples: np.ndarray
    latencies: np.ndarray
    durations: np.ndarray
    prior: np.ndarray


def shapes_on(lags: Lags, exposure: np.ndarray) -> Shapes:
    integrals, latencies, prompt = map(np.array, zip(*_library(lags), strict=True))
    heights = np.diff(integrals) / lags.widths[1:]
    scaled = heights * np.sqrt(lags.widths[1:])
    directions = scaled / np.maximum(np.linalg.norm(scaled, axis=1), 1e-300)[:, None]
    likeness = directions @ directions.T
    kept = np.zeros(len(heights), bool)
    for shape in np.flatnonzero(np.diag(likeness) > 0.5):
        kept[shape] = likeness[shape, kept].max(initial=0) < (0.995 if prompt[shape] else _SAME)
    # A shape that stands for others has their probability too.
    shares = np.where(prompt, _PROMPT_SHARE / prompt.sum(), (1 - _PROMPT_SHARE) / max((~prompt).sum(), 1))
    prior = np.bincount(likeness[:, kept].argmax(axis=1), shares, kept.sum()) + 1e-6
    heights = heights[kept]
    durations = 1 / (2 * heights**2 @ lags.widths[1:]) * (heights @ lags.widths[1:]) ** 2
    latencies = latencies[kept]
    weights = np.sqrt(exposure[1:])
    norms = np.linalg.norm(heights * weights, axis=1)
    templates = heights * weights / norms[:, None]
    level = weights * (lags.borders[:-1] < (latencies + _REACH * durations)[:, None])
    level /= np.linalg.norm(level, axis=1, keepdims=True)
    ripples = templates - level * (templates * level).sum(axis=1, keepdims=True)
    return Shapes(heights, templates, norms, ripples, latencies, durations, prior / prior.sum())


def _library(lags: Lags) -> Iterator[tuple[np.ndarray, float, bool]]:
    """Each shape's integral up to each border, its latency, and whether it starts at once; simplest first."""
    borders = lags.borders
    fastest = borders[1] / 3
    slowest = max(_SLOWEST_SHARE * borders[-1], fastest)
    scales = fastest * _SCALE_STEP ** np.arange(1 + np.log(slowest / fastest) // np.log(_SCALE_STEP))
    for scale in scales:
        yield gammainc(1, borders / scale), 0.0, True
    for scale in scales[::2]:
        yield 1 - (1 + borders / (1.5 * scale)) ** -1.5, 0.0, True
        yield gammainc(2, 2 * borders / scale), scale / 2, True
    for latency in borders[1:][borders[1:] < slowest]:
        for width in latency * np.array(_WIDTHS_OVER_LATENCY):
            if width < slowest:
                since = np.maximum(borders - latency, 0) / width
                yield gammainc(1, since), latency, False
                yield gammainc(2, 2 * since), latency + width / 2, False
            if width <= latency / 2:
                yield ndtr((borders - latency) / width), latency, False
