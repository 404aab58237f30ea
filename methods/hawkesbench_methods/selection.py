"""The step from a penalised fit to a graph, shared by the linear baselines."""

from typing import Literal

import numpy as np
from scipy import sparse

import hawkesbench as hb

Cut = Literal["refit", "none"]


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


def to_graph(events: hb.Events, hints: hb.Hints, theta: np.ndarray, mu: np.ndarray, cut: Cut) -> hb.Estimate:
    """Refit each row's nonzeros without a penalty, and drop its weakest edge until all that remain hold up.

    With ``theta_min``, an edge holds up if it is at least half of that; otherwise, if it pays for itself by the
    extended BIC. With ``k``, a row keeps k edges at most.
    """
    if cut == "none":
        return hb.Estimate(theta > 0, weights=theta, mu=mu)
    states, d = hb.kernels.States(events, hints.need("beta")), events.d
    weights, scores, mu = sparse.lil_array((d, d)), sparse.lil_array((d, d)), np.zeros(d)
    for target in np.flatnonzero(events.counts).tolist():
        sources = np.flatnonzero(theta[target] > 0)
        features, integrals = states.design(target, sources)
        rate, columns = events.counts[target] / events.T, np.arange(len(features))
        fitted = np.append(rate, theta[target, sources])
        while True:
            lower = np.append(1e-7 * rate, np.zeros(len(columns) - 1))
            fitted, value, information = hb.kernels.fit_row(features, integrals, columns, fitted, lower, lower + np.inf)
            errors = np.sqrt(np.diag(hb.kernels.free_covariance(information, np.ones(len(columns), bool))[0]))
            merit = fitted[1:] if hints.theta_min else fitted[1:] / errors[1:]
            if len(columns) == 1:
                break
            scores[target, sources[columns[1:] - 1]] = merit
            weakest = 1 + int(np.argmin(merit))
            rest = np.delete(np.arange(len(columns)), weakest)
            if hints.theta_min:
                holds = fitted[weakest] >= hints.theta_min / 2
            else:
                smaller = hb.kernels.fit_row(
                    features, integrals, columns[rest], fitted[rest], lower[rest], lower[rest] + np.inf
                )
                holds = value - smaller[1] > _ebic_price(events.counts[target], d)
            if holds and (hints.k is None or len(rest) <= hints.k):
                break
            if holds:  # Dropped for the in-degree alone: the least significant goes.
                rest = np.delete(np.arange(len(columns)), 1 + np.argmin(fitted[1:] / errors[1:]))
                scores[target, sources[np.setdiff1d(columns, columns[rest]) - 1]] = 0
            columns, fitted = columns[rest], fitted[rest]
        mu[target] = fitted[0]
        if len(columns) > 1:
            weights[target, sources[columns[1:] - 1]] = fitted[1:]
    return hb.Estimate(weights, scores=scores, weights=weights, mu=mu)


def _ebic_price(n: int, d: int) -> float:
    """Chen and Chen's price of one more parameter among d, in nats, at gamma = 1."""
    return float(np.log(n) / 2 + np.log(d))
