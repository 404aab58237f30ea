"""The parameters of an exponential Hawkes process."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from hawkesbench.errors import InputError

# All eigenvalues of a block this small take a fraction of a second, and need no iteration to converge.
_DENSE_EIGENVALUES_UP_TO = 500


@dataclass(frozen=True, eq=False, init=False)
class Network:
    """``lambda_i(t) = mu[i] + sum_j theta[i, j] X_j(t-)``, where ``X_j`` decays at rate ``beta``.

    ``theta`` is ``[target, source]``, dense or sparse, and is kept sparse. ``mu`` has shape (d,), or is
    one number for all nodes.

    >>> Network(1.0, [[0, 0], [0.5, 0]], beta=1.0).edges.toarray().tolist()
    [[False, False], [True, False]]
    """

    mu: np.ndarray
    theta: sparse.csr_array
    beta: float

    def __init__(self, mu: ArrayLike, theta: Any, beta: float) -> None:
        matrix = sparse.csr_array(theta if sparse.issparse(theta) else np.atleast_2d(theta), dtype=float, copy=True)
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        d = matrix.shape[0]
        rates = np.full(d, mu, dtype=float) if np.ndim(mu) == 0 else np.array(mu, dtype=float)
        if d == 0 or matrix.shape != (d, d) or rates.shape != (d,):
            raise InputError(f"theta must be (d, d) and mu (d,), not {matrix.shape} and {rates.shape}")
        for name, values in (("mu", rates), ("theta", matrix.data)):
            bad = values[~(np.isfinite(values) & (values >= 0))]
            if bad.size:
                raise InputError(f"{name} must be finite and not negative, but holds {bad[0]}")
        vars(self).update(mu=rates, theta=matrix, beta=positive("beta", beta))

    @property
    def d(self) -> int:
        return len(self.mu)

    @property
    def edges(self) -> sparse.csr_array:
        """The support of ``theta``."""
        return self.theta.astype(bool)

    def require_stable(self) -> None:
        """Raise unless the process has a stationary law."""
        branching = self.theta / self.beta
        if min(branching.sum(axis=0).max(), branching.sum(axis=1).max()) < 1:
            return
        radius = spectral_radius(branching)
        if radius >= 1 - 1e-9:
            raise InputError(f"the network is unstable: theta / beta has spectral radius {radius:.4g}, not below 1")


def positive(name: str, value: float) -> float:
    """``value`` as a float, or an error that names it."""
    if not 0 < value < np.inf:
        raise InputError(f"{name} must be positive and finite, not {value}")
    return float(value)


def spectral_radius(matrix: sparse.csr_array) -> float:
    """The Perron root of a sparse matrix with no negative entry."""
    from scipy.sparse.csgraph import connected_components

    # Chains make eigenvalue solvers inexact, and only cycles count: take each strong component alone.
    _, component = connected_components(matrix, connection="strong")
    radius = float(matrix.diagonal().max())
    for label in np.flatnonzero(np.bincount(component) > 1):
        members = np.flatnonzero(component == label)
        radius = max(radius, _irreducible_radius(matrix[members][:, members]))
    return radius


def _irreducible_radius(block: sparse.csr_array) -> float:
    if block.shape[0] <= _DENSE_EIGENVALUES_UP_TO:
        return float(np.abs(np.linalg.eigvals(block.toarray())).max())
    vector = np.ones(block.shape[0])
    for _ in range(5000):
        image = block @ vector
        ratios = image / vector  # Collatz-Wielandt: the root lies between the least and the greatest.
        if np.ptp(ratios) < 1e-9:
            break
        vector = np.maximum((vector + image) / (vector + image).max(), 1e-200)
    return float(ratios.max())
