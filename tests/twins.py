"""Plain, slow twins of the fast code. Each reads like its equation, and takes one sequence."""

import numpy as np


def states(events, beta, times, closed=False):
    """(times, d): X(t-), or X(t) if closed."""
    ages = np.asarray(times, dtype=float)[:, None] - events.times
    terms = np.exp(-beta * np.abs(ages)) * (ages >= 0 if closed else ages > 0)
    return terms @ np.eye(events.d)[events.nodes] + np.outer(np.exp(-beta * np.asarray(times)), events.start_state())


def cross_moments(events, beta, weights=1.0):
    return (np.eye(events.d)[events.nodes].T * weights) @ states(events, beta, events.times)


def integrals(events, beta):
    """The integrals of X and of X X', piece by piece between events."""
    knots = np.unique([0, *events.times, events.T])
    X, lengths = states(events, beta, knots[:-1], closed=True), np.diff(knots)
    return X.T @ -np.expm1(-beta * lengths) / beta, (X.T * -np.expm1(-2 * beta * lengths)) @ X / (2 * beta)


def row_likelihood(events, beta, target, mu, theta):
    X = states(events, beta, events.times[events.nodes == target])
    return np.log(mu + X @ theta).sum() - mu * events.T - theta @ integrals(events, beta)[0]


def binned(events, beta, h, R):
    """The paper's Z and Y."""
    grid = h * np.arange(int(events.T / h) + 1)
    counts = [np.diff(np.searchsorted(times, grid, side="right")) for times in events.by_node()]
    return np.minimum(states(events, beta, grid[:-1], closed=True), R), np.transpose(counts) >= 1


def two_stage(events, beta, theta_min, h, R, m):
    """Candidates, coefficients and edges, each (d, d)."""
    Z, Y = binned(events, beta, h, R)
    n, d = Z.shape
    F = Y.T @ Z / n - np.outer(Y.mean(axis=0), Z.mean(axis=0))  # (1)
    Z, Y = Z - Z.mean(axis=0), Y - Y.mean(axis=0)
    candidates, y = np.zeros((d, d), bool), np.zeros((d, d))
    for i in range(d):
        C = np.argsort(-F[i])[:m]
        Sigma, g = Z[:, C].T @ Z[:, C] / n, Z[:, C].T @ Y[:, i] / n  # (2)
        candidates[i, C], y[i, C] = True, np.linalg.solve(Sigma, g)  # (3)
    return candidates, y, y >= theta_min * h / 2  # (4)
