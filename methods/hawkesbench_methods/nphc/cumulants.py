"""The integrated cumulants of Achab et al., in time linear in the events."""

from typing import NamedTuple

import numpy as np

import hawkesbench as hb


class Cumulants(NamedTuple):
    """Rates ``L``, the covariance ``C``, and the slice ``K[i, j] = K_ijj`` of the third cumulant."""

    L: np.ndarray
    C: np.ndarray
    K: np.ndarray


def cumulants(events: hb.Events, H: float) -> Cumulants:
    """Integrated over lags within ``H`` of an event. Only events that see so far in their own window are centres."""
    L = events.counts / events.T
    first, second, product, overlap, centres = _sums(events.times, events.nodes, events.bounds, events.offsets, L, H)
    means = L[:, None] / np.maximum(centres, 1)[:, None]
    C = means * first
    # The covariance of the counts in one window, which each product holds beside the cumulant.
    shared = means * overlap - 4 * H * H * np.outer(L, L)
    shared = (shared + shared.T) / 2
    centred_on_i = means * second - np.outer(L, np.diag(shared))
    centred_on_j = (means * product - L[:, None] * shared).T
    return Cumulants(L, (C + C.T) / 2, (centred_on_i + 2 * centred_on_j) / 3)


@hb.kernels.compiled(fastmath=True)
def _sums(
    times: np.ndarray, nodes: np.ndarray, bounds: np.ndarray, offsets: np.ndarray, L: np.ndarray, H: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Sums over node i's centres of ``W_j``, ``W_j^2``, ``W_i W_j`` and the overlap with j's windows.

    ``W_j`` is the count of node j within H of the centre, less its mean. The overlap sums ``2H - |lag|`` over j's
    events within 2H. Those before the centre are summed and doubled, which is the same once it is made symmetric.
    """
    d = len(L)
    first, second, product, overlap = np.zeros((d, d)), np.zeros((d, d)), np.zeros((d, d)), np.zeros((d, d))
    centres = np.zeros(d)
    for s in range(len(bounds) - 1):
        W, behind, behind_times = -2 * H * L, np.zeros(d), np.zeros(d)
        entering = leaving = oldest = offsets[s]
        for e in range(offsets[s], offsets[s + 1]):
            time, i = times[e] - bounds[s], nodes[e]
            while entering < offsets[s + 1] and times[entering] < times[e] + H:
                W[nodes[entering]] += 1
                entering += 1
            while leaving < e and times[leaving] <= times[e] - H:
                W[nodes[leaving]] -= 1
                leaving += 1
            while times[oldest] < times[e] - 2 * H:
                behind[nodes[oldest]] -= 1
                behind_times[nodes[oldest]] -= times[oldest] - bounds[s]
                oldest += 1
            if time >= 2 * H and times[e] + H <= bounds[s + 1]:
                centres[i] += 1
                own = W[i]
                for j in range(d):
                    first[i, j] += W[j]
                    second[i, j] += W[j] * W[j]
                    product[i, j] += own * W[j]
                    overlap[i, j] += 2 * (behind[j] * (2 * H - time) + behind_times[j])
                overlap[i, i] += 2 * H
            behind[i] += 1
            behind_times[i] += time
    return first, second, product, overlap, centres
