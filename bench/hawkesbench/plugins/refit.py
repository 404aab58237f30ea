"""The shared refit: one rule that turns any method's scores into a graph, under the paper's model."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from hawkesbench.kernels.likelihood import fit_signed, free_covariance
from hawkesbench.kernels.states import States
from hawkesbench.model.events import Events
from hawkesbench.model.hints import Hints
from hawkesbench.plugins.estimate import Estimate

# A row's ranking is followed until this many sources in a row add nothing. More would make the ranking matter less.
_PATIENCE = 3
# A source stays in view if it gains this many nats: two standard errors.
_PROMISING = 2.0
# With fewer clear edges than this, nothing is known about the weakest weight.
_FEWEST_CLEAR = 5


class _Fit(NamedTuple):
    """One unpenalised fit of a row."""

    sources: np.ndarray
    mu: float
    weights: np.ndarray
    errors: np.ndarray
    likelihood: float

    @property
    def weakest(self) -> int:
        return int(np.argmin(np.abs(self.weights) / self.errors))


class _Row:
    """Fits of one target. A source may inhibit it unless the method found that it excites."""

    def __init__(self, states: States, target: int, exciting: np.ndarray) -> None:
        self.states, self.target, self.exciting = states, target, exciting

    def fit(self, sources: np.ndarray) -> _Fit:
        features, integrals = self.states.design(self.target, sources)
        may_inhibit = np.append(False, ~np.isin(sources, self.exciting))
        weights, likelihood, information = fit_signed(features, integrals, np.arange(len(features)), may_inhibit)
        covariance = free_covariance(information, np.ones(len(features), bool))[0]
        return _Fit(sources, weights[0], weights[1:], np.sqrt(np.diag(covariance))[1:], likelihood)


def refit(estimate: Estimate, events: Events, hints: Hints) -> Estimate:
    """Fit each row's best-scored sources without a penalty, and drop its weakest edge until all that remain hold up.

    An edge holds up if it is clear among d^2 pairs, or if it is likelier to have the weakest weight than none. The
    scores stay the method's, so that the metrics of ranking still measure the method.
    """
    states = States(events, hints.need("beta"), resolution=events.resolution)
    exciting = sparse.csr_array(estimate.scores.shape) if estimate.signs is None else estimate.signs > 0
    paths = {}
    for target in np.flatnonzero(events.counts).tolist():
        row = _Row(states, target, exciting.indices[exciting.indptr[target] : exciting.indptr[target + 1]])
        ranking = _ranking(estimate.scores, target)
        paths[target] = _prune(row, _shortlist(row, ranking[events.counts[ranking] > 0]), hints)
    found = np.abs(np.concatenate([[], *(path[0 if hints.theta_min else -1].weights for path in paths.values())]))
    weights, errors = sparse.lil_array(estimate.scores.shape), sparse.lil_array(estimate.scores.shape)
    mu = np.zeros(events.d)
    for target, path in paths.items():
        holding = (fit for fit in path[:-1] if _likelier_than_none(fit, found, events.d, hints))
        fit = next(holding, path[-1])
        weights[target, fit.sources], errors[target, fit.sources], mu[target] = fit.weights, fit.errors, fit.mu
    return Estimate(
        weights,
        scores=estimate.scores,
        weights=weights,
        errors=errors,
        mu=mu,
        beta=states.beta,
        diagnostics=estimate.diagnostics,
        cut="refit",
    )


def _ranking(scores: sparse.csr_array, target: int) -> np.ndarray:
    """The sources that have a score, best first."""
    stored = slice(scores.indptr[target], scores.indptr[target + 1])
    return scores.indices[stored][np.argsort(-scores.data[stored], kind="stable")]


def _shortlist(row: _Row, ranking: np.ndarray) -> _Fit:
    fit, misses = row.fit(ranking[:0]), 0
    for source in ranking:
        larger = row.fit(np.append(fit.sources, source))
        if larger.likelihood - fit.likelihood > _PROMISING:
            fit, misses = larger, 0
        elif (misses := misses + 1) == _PATIENCE:
            break
    return fit


def _prune(row: _Row, fit: _Fit, hints: Hints) -> list[_Fit]:
    """The fits that the hints allow, as the weakest edge goes each time, until all edges are clear."""
    events, path = row.states.events, []
    # Bonferroni's price for d^2 pairs, with a term that grows so that false edges die out as the data grow.
    price = 2 * np.log(events.d) + np.log(events.counts[row.target]) / 6 + 1
    while len(fit.sources):
        sizes = np.abs(fit.weights)
        too_small = hints.theta_min is not None and sizes.min() < hints.theta_min / 2
        too_many = hints.k is not None and len(sizes) > hints.k
        smaller = row.fit(np.delete(fit.sources, sizes.argmin() if too_small else fit.weakest))
        if not (too_small or too_many):
            path.append(fit)
            if fit.likelihood - smaller.likelihood > price:
                return path
        fit = smaller
    return [*path, fit]


def _likelier_than_none(fit: _Fit, found: np.ndarray, d: int, hints: Hints) -> bool:
    """Whether the fit's weakest edge is likelier to be one of the weakest kind than to be none.

    ``found`` holds the weights of a first graph. It gives the prior odds, and the weakest weight if that is not told.
    """
    if hints.theta_min is None and len(found) < _FEWEST_CLEAR:
        return False
    # A low quantile, since the least of many estimates lies well below the least weight.
    least = hints.theta_min or np.quantile(found, 0.15)
    odds_against = d * d / (len(found) + 0.5)
    bar = least / 2 + fit.errors[fit.weakest] ** 2 * np.log(max(odds_against, 1)) / least
    return bool(abs(fit.weights[fit.weakest]) > bar)
