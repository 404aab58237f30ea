"""Weighing every row's parent sets under a prior that is learned from all rows together.

Weights are log-uniform within a band, except for a small share that may have any size. The band is unknown,
so the posterior averages over a grid of bands. In-degrees follow a Dirichlet process: each row is weighed
with the in-degrees of the other rows.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import erfc, gammaln

import hawkesbench as hb
from hawkesbench.kernels import compiled
from hawkesbench_methods.bayes.assumptions import SLIGHT

# Over the usual sixfold range of weights, a cell is 5% wide: well within the error of one weight.
_CELLS = 36
# The base law of in-degrees counts as one row.
_CONCENTRATION = 1.0
# This many rows place the band to within a few cells, and this many bands then hold its posterior.
_ROWS_TO_FIND_BANDS = 400
_BANDS_KEPT = 96
# A band this many nats behind the best does not catch up when the law of in-degrees is refined.
_HOPELESS = 50.0
_PARTS = 4
# Of the table of erfc, in each unit. Linear interpolation is then right to 1e-5.
_STEPS = 200
_HALF_ERFC = erfc(np.arange(-5 * _STEPS, 5 * _STEPS + 1) / _STEPS) / 2


@dataclass(frozen=True)
class Table:
    """Parent sets of all rows, flattened.

    Row ``i`` has the sets ``rows[i]:rows[i + 1]``, and set ``s`` has the entries ``sets[s]:sets[s + 1]``.
    """

    rows: np.ndarray
    sets: np.ndarray
    evidence: np.ndarray
    weights: np.ndarray
    errors: np.ndarray
    shapes: np.ndarray


def weigh(table: Table, d: int, beta: float, hints: hb.Hints) -> tuple[np.ndarray, np.ndarray, float]:
    """Each set's posterior probability, each row's best set, and the probability that all of those are right."""
    sizes, row_of = np.diff(table.sets), np.repeat(np.arange(len(table.rows) - 1), np.diff(table.rows))
    if not len(table.weights):
        return np.ones(len(sizes)), table.rows[:-1], 1.0
    grid = _grid(table, beta, hints.theta_min)
    cumulative, anywhere = np.zeros((len(table.weights), len(grid)), np.float32), np.empty(len(table.weights))
    columns = (table.weights, table.errors, table.shapes, cumulative, anywhere)
    parts = zip(*(np.array_split(column, _PARTS) for column in columns), strict=True)
    hb.kernels.thread_map(lambda part: _cell_averages(grid, *part), parts)
    bands = np.column_stack(np.triu_indices(_CELLS + 1, 1))
    # Every width is equally likely, however many places it has on the grid.
    band_prior = -np.log(_CELLS + 1 - np.diff(bands)[:, 0])
    ways = gammaln(d + 1) - gammaln(sizes + 1) - gammaln(d - sizes + 1)
    base = _CONCENTRATION * _degree_base(sizes.max(), d if hints.k is None else min(hints.k, d))
    others = np.broadcast_to(base, (len(table.rows) - 1, len(base)))
    leading = sizes[table.rows[:-1]]
    outliers = max(1 / (leading.sum() + 5), 0.002)
    # The bands are first placed on the rows with most parents, whatever the order of the nodes.
    ranking = np.lexsort((table.evidence[table.rows[:-1]], -leading))
    some = ranking[np.unique(np.linspace(0, len(ranking) - 1, _ROWS_TO_FIND_BANDS).astype(int))]
    some, every = np.union1d(some, ranking[:32]), np.arange(len(ranking))
    layout = (table.rows, table.sets, cumulative, anywhere)

    def set_weights() -> np.ndarray:
        return table.evidence - ways + np.log(others[row_of, sizes])

    for _ in range(3):
        on_rows = partial(_band_likelihoods, layout, set_weights(), bands, outliers)
        fit = band_prior + np.sum(hb.kernels.thread_map(on_rows, np.array_split(some, _PARTS)), axis=0)
        alive = fit > fit.max() - _HOPELESS
        bands, band_prior, fit = bands[alive], band_prior[alive], fit[alive]
        kept = np.argsort(-fit)[:_BANDS_KEPT]
        kept = kept[fit[kept] > fit.max() - 12]
        terms = _set_terms(layout, bands[kept], outliers)
        for _ in range(6):
            posterior, band_posterior, totals, scaled = _posterior(table.rows, terms, set_weights(), band_prior[kept])
            degrees = np.bincount(row_of * len(base) + sizes, posterior, len(every) * len(base)).reshape(-1, len(base))
            others = base + np.maximum(degrees.sum(axis=0) - degrees, 0)
    best = np.lexsort((-posterior, row_of))[table.rows[:-1]]
    all_right = np.prod(scaled[best, None] * terms[best] / totals, axis=0)
    return posterior, best, float(np.clip(band_posterior @ all_right, 0, 1))


def _degree_base(largest: int, bound: int) -> np.ndarray:
    """A law of in-degrees with a heavy tail, so that a hub pays little for being one."""
    law = 1 / ((np.arange(bound + 1) + 1) * (np.arange(bound + 1) + 2))
    return (law / law.sum())[: largest + 1]


def _grid(table: Table, beta: float, theta_min: float | None) -> np.ndarray:
    """Cell boundaries, from the weakest weight that the data could show to beyond the strongest."""
    clear = table.weights > 4 * table.errors
    low = max(1.5 * np.quantile(table.errors, 0.1), SLIGHT * beta)
    if clear.any():
        low = min(low, 0.7 * table.weights[clear].min())
    low = low if theta_min is None else theta_min
    return np.geomspace(low, max(1.3 * np.max(table.weights[clear], initial=0), 6 * low), _CELLS + 1)


@compiled(error_model="numpy")
def _cell_averages(
    grid: np.ndarray,
    weights: np.ndarray,
    errors: np.ndarray,
    shapes: np.ndarray,
    cumulative: np.ndarray,
    anywhere: np.ndarray,
) -> None:
    """Fill in each entry's mean normalised likelihood: as running sums over cells, and under the outliers' law."""
    span = np.log(grid[-1] / grid[0]) + 2
    for entry in range(len(weights)):
        # Wilson and Hilferty: the cube root of a gamma variable is close to normal.
        a = shapes[entry]
        slope, root = np.sqrt(a) / errors[entry], 3 * np.sqrt((a + 1) / 2)
        centre = 1 - 1 / (9 * (a + 1))
        total, below, least = 0.0, 0.0, (centre - 4.5 / root) ** 3
        for cell in range(len(grid)):
            if below < 1:
                x = max(a + slope * (grid[cell] - weights[entry]), 0.0) / (a + 1)
                u = (np.exp(np.log(np.float32(x)) / np.float32(3)) - centre) * root if x >= least else -np.inf
                mass = 0.0 if u < -4.5 else 1.0 if u > 4.5 else _half_erfc(-u)
                if cell > 0:
                    total += (mass - below) / (grid[cell] - grid[cell - 1])
                below = mass
            cumulative[entry, cell] = total
        # Above the grid the outliers' density goes on, so no strong weight is ever ruled out.
        beyond = (1 - below) / max(weights[entry], grid[-1])
        anywhere[entry] = (total * (span - 2) / (len(grid) - 1) + beyond + 1e-9 / grid[0]) / span


@compiled()
def _half_erfc(u: float) -> float:
    """``erfc(u) / 2`` for u within 5 of 0, from a table: the library's is most of the cost of the prior."""
    place = (u + 5) * _STEPS
    step = np.uint32(place)
    return _HALF_ERFC[step] + (place - step) * (_HALF_ERFC[step + 1] - _HALF_ERFC[step])


Layout = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]


@compiled(fastmath=True, inline="always")
def _set_term(layout: Layout, s: int, bands: np.ndarray, outliers: float, term: np.ndarray) -> float:
    """The prior mean of a set's likelihood under each band is ``term`` times the exponential of the result."""
    _, sets, cumulative, anywhere = layout
    term[:], scale = 1, 0.0
    for entry in range(sets[s], sets[s + 1]):
        running, unit = cumulative[entry], 1 / anywhere[entry]
        scale += np.log(anywhere[entry])
        for band in range(len(bands)):
            low, high = np.uint64(bands[band, 0]), np.uint64(bands[band, 1])
            term[band] *= outliers + (1 - outliers) * unit * (running[high] - running[low]) / np.float32(high - low)
        if (entry - sets[s]) % 32 == 31:
            scale += np.log(term.max())
            term /= term.max()
    return scale


@compiled()
def _band_likelihoods(
    layout: Layout, set_weights: np.ndarray, bands: np.ndarray, outliers: float, rows: np.ndarray
) -> np.ndarray:
    """The log-likelihood of each band on the given rows."""
    fit, term, total = np.zeros(len(bands)), np.empty(len(bands)), np.empty(len(bands))
    for row in rows:
        total[:], first, peak = 1e-200, layout[0][row], 0.0
        for s in range(first, layout[0][row + 1]):
            level = set_weights[s] + _set_term(layout, s, bands, outliers, term)
            peak = level if s == first else peak
            factor = np.exp(min(level - peak, 200.0))
            for band in range(len(bands)):
                total[band] += factor * term[band]
        fit += np.log(total)
    return fit


@compiled()
def _set_terms(layout: Layout, bands: np.ndarray, outliers: float) -> np.ndarray:
    """(sets, bands) prior means of the likelihood, up to a factor for each row."""
    rows = layout[0]
    terms = np.empty((rows[-1], len(bands)))
    for row in range(len(rows) - 1):
        peak = 0.0
        for s in range(rows[row], rows[row + 1]):
            term = terms[s]
            level = _set_term(layout, s, bands, outliers, term)
            peak = level if s == rows[row] else peak
            term *= np.exp(min(level - peak, 200.0))
    return terms


@compiled(fastmath=True)
def _posterior(
    rows: np.ndarray, terms: np.ndarray, set_weights: np.ndarray, band_prior: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The posteriors of sets and of bands, each row's total under each band, and each set's factor in it."""
    count = terms.shape[1]
    totals, scaled, fit = np.full((len(rows) - 1, count), 1e-250), np.empty(len(terms)), band_prior.copy()
    for row in range(len(rows) - 1):
        peak = set_weights[rows[row] : rows[row + 1]].max()
        for s in range(rows[row], rows[row + 1]):
            scaled[s] = np.exp(set_weights[s] - peak)
            for band in range(count):
                totals[row, band] += scaled[s] * terms[s, band]
        fit += np.log(totals[row])
    band_posterior = np.exp(fit - fit.max())
    band_posterior /= band_posterior.sum()
    posterior = np.zeros(len(terms))
    for row in range(len(rows) - 1):
        share = band_posterior / totals[row]
        for s in range(rows[row], rows[row + 1]):
            for band in range(count):
                posterior[s] += scaled[s] * terms[s, band] * share[band]
    return posterior, band_posterior, totals, scaled
