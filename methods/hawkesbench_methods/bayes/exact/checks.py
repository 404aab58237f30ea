"""Does the recording speak against the paper's model?

Under the fitted model, a row's events, each weighed by one over its intensity, are uniform in time whatever the past
was. So any function of the past gives a score test. Each is made on single pairs, and on all pairs together.
"""

import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import bdtrc, ndtri, pdtrc

import hawkesbench as hb
from hawkesbench.kernels import States, compiled
from hawkesbench_methods.bayes.assumptions import EVENTS_IN_MEMORY
from hawkesbench_methods.bayes.coincidence import by_chance
from hawkesbench_methods.bayes.exact.rows import Row, Screened
from hawkesbench_methods.bayes.synergy import fakes_edge

# The chance of a false alarm, for each of the three kinds of test.
_LEVEL = 5e-4
# The level for two nodes that excite themselves and each other. A random graph has far fewer than this test allows for.
_CIRCLE_LEVEL = 0.01
# The same where the kernel spans many events, as a drift does. At two parents a node, one such pair fails it.
_SLOW_CIRCLE_LEVEL = 0.05
# Rows that are examined: those with most parents, those that look most inhibited, and a spread of the rest.
_SUSPECTS, _SPREAD = 5, 10
# In units of 1 / beta. A kernel's shape shows in the first few bins, and a drift in the rest.
_BORDERS = np.array([0, 0.15, 0.5, 1.2, 3, 8, 30, 120, 500, 2000, 1e4])
_KERNEL_BINS = 5
# A bin is used only if the recording holds this many stretches of its length.
_FEWEST_STRETCHES = 20
# A drift fits as a network at the edge of instability, and must not excuse itself by that.
_MOST_FEEDBACK = 0.9
# A path whose steps tie has fewer chances to be explained, so its echo is several times their product.
_TIE_MARGIN = 3.0
# Shared input would vouch for itself if more than these shares of self-loops and of edges counted as chance.
_MOST_LOOPS, _MOST_EDGES = 0.5, 0.3


class _Test(NamedTuple):
    """What is tested, and for a bin of lag, where that ends."""

    name: str
    reach: float = 0.0


def contradicted(states: States, rows: dict[int, Row], screens: dict[int, Screened]) -> bool:
    d = states.events.d
    parents = [row.parents for row in rows.values()]
    targets = np.repeat(list(rows), [len(own) for own in parents])
    ratios = np.concatenate([row.weights[1:] for row in rows.values()]) / states.beta
    graph = sparse.csr_array((ratios, (targets, np.concatenate(parents))), shape=(d, d))
    if _clustered(graph.sign(), states) or _shortcuts_a_tie(graph, states):
        return True
    examined = _examined(rows, screens)
    # Parents that act together make their child cluster, which fits as a self-loop.
    looped = [target for target in examined if target in rows[target].parents]
    if any(fakes_edge(states, target, rows[target].parents, target) for target in looped):
        return True
    children = graph.tocsc()

    def examine(target: int) -> list[tuple[_Test, float]]:
        own_children = children.indices[children.indptr[target] : children.indptr[target + 1]]
        return _scores(states, target, rows[target], own_children, screens[target].lowest)

    tests = defaultdict(list)
    for found in hb.kernels.thread_map(examine, examined):
        for test, z in found:
            tests[test].append(z)
    # The lowest of each row's d sources was picked for being so.
    if -min(tests.pop(_Test("inhibition"))) > -ndtri(_LEVEL / d**2):
        return True
    single = np.concatenate(list(tests.values()))
    # Centring on the recording's own mean pulls every score down, most for wide bins and near instability.
    gain = 1 / (1 - min(graph.sum() / d, _MOST_FEEDBACK))
    pooled = np.array([_pooled(np.array(z), gain * (test.reach / states.events.T) ** 0.5) for test, z in tests.items()])
    bars = -ndtri(_LEVEL / (4 * np.array([single.size, pooled.size])))
    return bool(np.abs(single).max() > bars[0] or np.abs(pooled).max() > bars[1])


def drifts(states: States, rows: dict[int, Row]) -> bool:
    """Whether these few rows' rates wander far beyond the kernel's reach. It needs no exact decay or graph."""
    z: list[float] = []
    for target, row in rows.items():
        times, weights = states.times_of(target), _weights(states, target, row)
        z.extend(_z(_bin_scores(times, weights, times, *_bins(states))[_KERNEL_BINS:], weights.mean()))
    return bool(z) and max(z) > -ndtri(_LEVEL / 10 / len(z))


def _weights(states: States, target: int, row: Row) -> np.ndarray:
    return 1 / (row.weights @ states.design(target, row.parents)[0])


def _bins(states: States) -> tuple[np.ndarray, np.ndarray]:
    """The borders of the bins of lag, and each sequence's window on the states' axis."""
    events, borders = states.events, _BORDERS / states.beta
    if step := states.resolution:
        borders = np.unique(np.floor(borders / step) + 0.5) * step
    return borders[borders <= max(events.T / _FEWEST_STRETCHES, borders[0])], states.windows


def _examined(rows: dict[int, Row], screens: dict[int, Screened]) -> list[int]:
    fullest = sorted(rows, key=lambda target: -len(rows[target].parents))
    lowest = sorted(rows, key=lambda target: screens[target].depth)
    spread = fullest[:: max(len(rows) // _SPREAD, 1)]
    return sorted({*fullest[:_SUSPECTS], *lowest[:_SUSPECTS], *spread})


def _clustered(graph: sparse.csr_array, states: States) -> bool:
    """Whether nodes excite themselves and each other in groups. A shared input fits the paper's model as just that."""
    d, loops = graph.shape[0], graph.diagonal() > 0
    mutual = sparse.triu(graph * graph.T, k=1).tocsr()
    ones, others = mutual.nonzero()
    looped = int(np.sum(loops[ones] & loops[others]))
    if not len(ones):
        return False
    pairs, edges = math.comb(d, 2), graph.nnz - loops.sum()
    # Shared input joins pairs both ways, so those joined one way only show that a graph is really dense.
    one_way = (edges - 2 * len(ones)) / pairs
    density = min(edges / (2 * pairs), max(_MOST_EDGES, one_way))
    is_slow = np.median(states.events.counts) / states.events.T > EVENTS_IN_MEMORY * states.beta
    # Where chance gives a graph several such pairs, their number mostly follows that of the self-loops.
    expected = pairs * density**4
    if looped and is_slow and expected < 1 and pdtrc(looped - 1, expected) < _SLOW_CIRCLE_LEVEL:
        return True
    if by_chance(looped, math.comb(loops.sum(), 2), density, both_ways=True) < _CIRCLE_LEVEL:
        return True
    triangles = int((mutual @ mutual * mutual).sum())
    chances = (
        bdtrc(looped - 1, len(ones), min(loops.mean(), _MOST_LOOPS) ** 2) if looped else 1,
        pdtrc(triangles - 1, (d * density**2) ** 3 / 6) if triangles > 1 else 1,
    )
    return bool(min(chances) < _LEVEL)


def _shortcuts_a_tie(ratios: sparse.csr_array, states: States) -> bool:
    """Whether an edge could be a path of two, one step of which fell within a tick of the clock and so was not seen."""
    if not states.resolution:
        return False
    # Both steps' share of children that tie with their parent.
    tied = min(states.beta * states.resolution, 1)
    paths = ratios @ ratios * ratios.sign()
    return bool((_TIE_MARGIN * tied * paths > ratios).nnz)


def _scores(states: States, target: int, row: Row, children: np.ndarray, lowest: int) -> list[tuple[_Test, float]]:
    """Each test with its z-score."""
    events, times = states.events, states.times_of(target)
    weights = _weights(states, target, row)
    outside = np.setdiff1d(np.append(children[:_SUSPECTS], target), row.parents)
    names = ["inhibition", *("self-loop" if source == target else "reverse" for source in outside)]
    sources = np.append(lowest, outside)
    terms = weights * (states.at_events(target, sources) - states.integrals[sources, None] / events.T)
    squares = terms * terms
    moments = np.column_stack([terms.sum(axis=1), squares.sum(axis=1), (squares * terms).sum(axis=1)])
    scores = list(zip(map(_Test, names), _z(moments, weights.mean()), strict=True))

    borders, windows = _bins(states)
    for source, name in [(target, "own past"), *((parent, "kernel") for parent in row.parents[:_SUSPECTS])]:
        own = borders if name == "own past" else borders[: _KERNEL_BINS + 1]
        moments = _bin_scores(times, weights, states.times_of(source), own, windows)
        # Soon after a parent's event the intensity is high, so a coincidence weighs little.
        step = weights.min() if source in row.parents else weights.mean()
        scores += [(_Test(name, end), z) for end, z in zip(own[1:], _z(moments, step), strict=True)]
    return scores


@compiled(fastmath=True)
def _bin_scores(
    times: np.ndarray, weights: np.ndarray, train: np.ndarray, borders: np.ndarray, windows: np.ndarray
) -> np.ndarray:
    """(bins, 3) moments for the count of the train's events at each lag, within the same sequence, less its mean."""
    moments, watched = np.zeros((max(len(borders) - 1, 0), 3)), 0.0
    for window in windows:
        watched += window[1] - window[0]
    for b in range(len(moments)):
        low, high, mean, sequence = borders[b], borders[b + 1], 0.0, 0
        for time in train:
            while sequence + 1 < len(windows) and windows[sequence + 1, 0] <= time:
                sequence += 1
            mean += max(min(windows[sequence, 1] - time, high) - low, 0.0) / watched
        oldest = newest = sequence = 0
        for e in range(len(times)):
            while sequence + 1 < len(windows) and windows[sequence + 1, 0] <= times[e]:
                sequence += 1
            while newest < len(train) and train[newest] < times[e] - low:
                newest += 1
            while oldest < newest and train[oldest] < max(times[e] - high, windows[sequence, 0]):
                oldest += 1
            term = weights[e] * (newest - oldest - mean)
            moments[b, 1] += term * term
            moments[b, 0] += term
            moments[b, 2] += term * term * term
    return moments


def _z(moments: np.ndarray, step: float) -> np.ndarray:
    """Standardised scores, with Bernstein's allowance for a sum of few and skewed terms.

    A score is low for want of coincidences, which are then missing from its variance too. Each would add ``step``.
    """
    score, variance, third = moments.T
    jump = np.abs(third) / np.maximum(variance, 1e-300)
    jump = np.where(score < 0, np.maximum(jump, step), jump)
    return score / np.sqrt(variance + jump * np.abs(score) + 1e-300)


def _pooled(z: np.ndarray, bias: float) -> tuple[float, float]:
    """Whether the pairs all lean one way, and whether they scatter too much. Their mean may be ``bias`` below 0."""
    z = z + np.clip(-z.mean(), 0, bias)
    # Wilson and Hilferty's root of a chi-squared variable.
    spread = 2 / (9 * len(z))
    scatter = (np.mean(z**2) ** (1 / 3) - 1 + spread) / np.sqrt(spread)
    return z.sum() / np.sqrt(len(z)), max(scatter, 0)
