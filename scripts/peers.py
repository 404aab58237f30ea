"""The other side of each comparison in `benchmark.py`, each written as its own users would write it."""

import numpy as np

import hawkesbench as hb


def tick_simulate(network: hb.Network, T: float) -> int:
    from tick.hawkes import SimuHawkesExpKernels

    branching = network.theta.toarray() / network.beta
    process = SimuHawkesExpKernels(branching, network.beta, baseline=network.mu, end_time=T, seed=1, verbose=False)
    process.simulate()
    return int(process.n_total_jumps)


def rust_simulate(network: hb.Network, T: float) -> int:
    from hawkes import multivariate

    parameters = multivariate.Parameters(network.mu, network.theta.toarray() / network.beta, network.beta)
    return sum(map(len, multivariate.simulate(parameters, horizon=T, seed=1)))


def dense_two_stage(events: hb.Events, hints: hb.Hints, h: float, R: float, m: int) -> np.ndarray:
    """Equations (1) to (4) on bins-by-nodes matrices, with the two large products in float32 BLAS."""
    assert events.x0 is not None
    beta, n, d = hints.need("beta"), int(events.T / h * (1 + 1e-14)), events.d
    index = np.maximum(np.ceil(events.times / h).astype(int) - 1, 0)
    index, nodes, times = (array[index < n] for array in (index, events.nodes, events.times))
    Y, Z = np.zeros((n, d), np.float32), np.zeros((n + 1, d), np.float32)
    Y[index, nodes], Z[0] = 1, events.x0
    np.add.at(Z.ravel(), (index + 1) * d + nodes, np.exp(-beta * ((index + 1) * h - times), dtype=np.float32))
    decay = np.float32(np.exp(-beta * h))
    for r in range(n):
        Z[r + 1] += decay * Z[r]
    Z = np.minimum(Z[:n], R, out=Z[:n])
    Z -= Z.mean(axis=0, dtype=float).astype(np.float32)
    F, gram = Y.T @ Z, Z.T @ Z
    candidates = np.argpartition(-F, m - 1)[:, :m]
    local = gram[candidates[:, :, None], candidates[:, None]].astype(float)
    y = np.linalg.solve(local, np.take_along_axis(F, candidates, axis=1)[..., None])[..., 0]
    edges = np.zeros((d, d), bool)
    np.put_along_axis(edges, candidates, y >= hints.need("theta_min") * h / 2, axis=1)
    return edges


def tick_least_squares(events: hb.Events, beta: float, penalty: float) -> np.ndarray:
    """``theta`` for the objective of `lasso_ls`. tick doubles the contrast."""
    from tick.hawkes import ModelHawkesExpKernLeastSq

    return _tick_lasso(ModelHawkesExpKernLeastSq, events, beta, 2 * penalty, -np.inf, ftol=1e-14, gtol=1e-8)


def tick_cold_lasso(events: hb.Events, beta: float) -> np.ndarray:
    """``theta`` from one l1 fit of tick's likelihood."""
    from tick.hawkes import ModelHawkesExpKernLogLik

    return _tick_lasso(ModelHawkesExpKernLogLik, events, beta, np.sqrt(np.log(events.d) * events.T / beta), 1e-6)


def _tick_lasso(
    kind: type, events: hb.Events, beta: float, penalty: float, least_mu: float, **options: float
) -> np.ndarray:
    """By L-BFGS-B, since tick's own line search stalls on one model and leaves the other's domain."""
    from scipy.optimize import Bounds, minimize

    d, model = events.d, kind(beta, n_threads=hb.kernels.thread_count())
    model.fit([times.copy() for times in events.by_node()], events.T)
    slope = np.append(np.zeros(d), np.full(d * d, beta * penalty / len(events)))

    def objective(x: np.ndarray) -> tuple[float, np.ndarray]:
        loss, gradient = model.loss_and_grad(x)
        return loss + slope @ x, gradient + slope

    start, lower = (np.append(mu, np.zeros(d * d)) for mu in (events.counts / events.T, np.full(d, least_mu)))
    fitted = minimize(objective, start, jac=True, method="L-BFGS-B", bounds=Bounds(lower), options=options).x
    return beta * fitted[d:].reshape(d, d)
