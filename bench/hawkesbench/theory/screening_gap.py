"""The population screening gap of Proposition A.3."""

from dataclasses import replace

import numpy as np

from hawkesbench.model.moments import stationary_covariance
from hawkesbench.model.network import Network
from hawkesbench.scenarios.paper_class import PaperClass


def screening_gap(network: Network) -> float:
    """The left side of (13) in the worst row: the lowest ``Cov(X_j, lambda_i)`` of a parent, less the highest other.

    Below 0, no length of observation puts every parent first. It is infinite if no row has both kinds.
    """
    G, edges = network.theta @ stationary_covariance(network), network.edges.toarray()
    return float((np.where(edges, G, np.inf).min(axis=1) - np.where(edges, -np.inf, G).max(axis=1)).min())


def gap_against_coupling(scenario: PaperClass, d: int, networks: int = 9) -> tuple[np.ndarray, np.ndarray]:
    """Values of ``alpha`` up to instability, and the least gap over networks at each, in units of (13)'s bound."""
    alphas = scenario.alpha / scenario.gamma * np.linspace(0.02, 0.98, 17)
    gaps = [
        np.min(
            [
                screening_gap(replace(scenario, alpha=alpha).network(d, np.random.default_rng(n)))
                for n in range(networks)
            ]
        )
        for alpha in alphas
    ]
    return alphas, np.array(gaps) / (scenario.mu_min * scenario.w_min * alphas / (4 * scenario.beta))


def closing_coupling(alphas: np.ndarray, gaps: np.ndarray) -> float | None:
    """The ``alpha`` at which the gap first falls through 0, or None if it never does."""
    closed = np.flatnonzero(gaps <= 0)
    if not len(closed):
        return None
    around = [closed[0], max(closed[0] - 1, 0)]
    return float(np.interp(0, gaps[around], alphas[around]))
