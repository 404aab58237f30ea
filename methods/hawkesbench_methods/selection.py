"""The step from a penalised fit to a graph, shared by the linear baselines."""

from typing import Literal, NamedTuple

import numpy as np

import hawkesbench as hb

Cut = Literal["refit", "none"]
_FEWEST_CLEAR = 5


def source_spread(events: hb.Events, beta: float) -> np.ndarray:
    """(d,) the integral of each state's squared deviation from its mean."""
    states = hb.kernels.States(events, beta)
    own = np.array([states.at_events(node, [node]).sum(dtype=float) for node in range(events.d)])
    return np.maximum(
        (2 * own + events.counts) / (2 * beta) - states.integrals**2 / events.T, events.counts / (4 * beta)
    )


def penalty_level(d: int, cut: Cut) -> float:
    """The z-score at which a source enters a lasso.

    A lasso that is refitted only has to keep every parent. One whose nonzeros are the graph must keep out
    all d^2 others, which takes about ``sqrt(2 log d^2)``.
    """
    return float(0.7 * np.sqrt(2 * np.log(d + 1)) if cut == "refit" else np.sqrt(4 * np.log(d) + 5))


class _Step(NamedTuple):
    """One unpenalised fit of a row, and the place of the edge that would go next."""

    sources: np.ndarray
    mu: float
    weights: np.ndarray
    errors: np.ndarray
    weakest: int


def doubtful_bar(errors: np.ndarray, found: np.ndarray, d: int, hints: hb.Hints) -> np.ndarray:
    """The weight above which a doubtful pair is likelier to be an edge of the weakest kind than to be none.

    ``found`` holds the weights of a first graph. It gives the prior odds, and the weakest weight if that is not told.
    """
    if hints.theta_min is None and len(found) < _FEWEST_CLEAR:
        return errors + np.inf
    weakest = hints.theta_min or np.quantile(found, 0.15)
    # Where nearly every row has all k of its parents, the best candidate for a free place is almost surely one.
    free_places = np.e * d if hints.k is None else d * hints.k - len(found) + 0.5
    odds = d * free_places / (len(found) + 0.5)
    return weakest / 2 + errors**2 * np.log(max(odds, 1)) / weakest


def to_graph(events: hb.Events, hints: hb.Hints, theta: np.ndarray, mu: np.ndarray, cut: Cut) -> hb.Estimate:
    """Refit each row's nonzeros without a penalty, and drop its weakest edge until all that remain hold up.

    An edge holds up if it is clear among d^2 pairs, or above `doubtful_bar`. With ``theta_min`` it must be at least
    half of that, and with ``k`` a row keeps k edges at most.
    """
    if cut == "none":
        return hb.Estimate(theta > 0, weights=theta, mu=mu)
    states, d = hb.kernels.States(events, hints.need("beta")), events.d
    paths = {target: _prune(states, target, theta[target], hints) for target in np.flatnonzero(events.counts).tolist()}
    found = np.concatenate([[], *(path[0 if hints.theta_min else -1].weights for path in paths.values())])
    weights, scores, mu = np.zeros((d, d)), np.zeros((d, d)), np.zeros(d)
    for target, path in paths.items():
        for step in path:
            scores[target, step.sources] = step.weights / step.errors
            if step is path[-1] or step.weights[step.weakest] > doubtful_bar(
                step.errors[step.weakest], found, d, hints
            ):
                break
        weights[target, step.sources], mu[target] = step.weights, step.mu
    return hb.Estimate(weights, scores=scores, weights=weights, mu=mu)


def _prune(states: "hb.kernels.States", target: int, start: np.ndarray, hints: hb.Hints) -> list[_Step]:
    """The fits that the hints allow, as a row's weakest edge goes each time, until all of its edges are clear."""
    events, sources = states.events, np.flatnonzero(start > 0)
    features, integrals = states.design(target, sources)
    count = events.counts[target]
    # Bonferroni's price for d^2 pairs, with a term that grows so that false edges die out as the data grow.
    price = 2 * np.log(events.d) + np.log(count) / 6

    columns, path = np.arange(len(features)), []
    fitted, value, information = hb.kernels.fit_nonnegative(
        features, integrals, columns, np.append(count / events.T, start[sources])
    )
    while len(columns) > 1:
        errors = np.sqrt(np.diag(hb.kernels.free_covariance(information, np.ones(len(columns), bool))[0]))[1:]
        small = hints.theta_min and fitted[1:].min() < hints.theta_min / 2
        weakest = int(np.argmin(fitted[1:] if small else fitted[1:] / errors))
        allowed = not small and (hints.k is None or len(errors) <= hints.k)
        if allowed:
            path.append(_Step(sources[columns[1:] - 1], fitted[0], fitted[1:], errors, weakest))
        columns, larger = np.delete(columns, 1 + weakest), value
        fitted, value, information = hb.kernels.fit_nonnegative(
            features, integrals, columns, np.delete(fitted, 1 + weakest)
        )
        if allowed and larger - value > price:
            return path
    return [*path, _Step(sources[:0], fitted[0], fitted[1:], fitted[1:], 0)]
