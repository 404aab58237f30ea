"""Exact stationary moments of the state X."""

import numpy as np
from scipy import sparse

from hawkesbench.errors import InputError
from hawkesbench.model.network import Network

# Solving for it takes time of order d cubed.
COVARIANCE_UP_TO = 2048


def stationary_mean(network: Network) -> np.ndarray:
    """``E X = (beta I - theta)^-1 mu`` (Lemma A.1). The event rates are ``beta`` times this."""
    network.require_stable()
    # The Neumann series is linear in the edges, whereas a factorisation of a random graph fills in.
    term = network.mu / network.beta
    total = term.copy()
    for _ in range(5000):
        term = network.theta @ term / network.beta
        total += term
        if term.max() <= 1e-14 * total.max():
            return total
    from scipy.sparse.linalg import spsolve

    return np.atleast_1d(spsolve((network.beta * sparse.eye_array(network.d) - network.theta).tocsc(), network.mu))


def stationary_covariance(network: Network) -> np.ndarray:
    """The dense covariance of X, from the Lyapunov equation (11)."""
    from scipy.linalg import solve_continuous_lyapunov

    if network.d > COVARIANCE_UP_TO:
        raise InputError(f"the exact covariance is dense: d = {network.d} is above its limit of {COVARIANCE_UP_TO}")
    drift = network.theta.toarray() - network.beta * np.eye(network.d)
    return solve_continuous_lyapunov(drift, -np.diag(network.beta * stationary_mean(network)))
