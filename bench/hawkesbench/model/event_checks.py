"""What the arrays of `Events` must satisfy."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from hawkesbench.errors import InputError


def check_events(times: np.ndarray, nodes: np.ndarray, d: int, T: float) -> None:
    if d < 1:
        raise InputError(f"d must be at least 1, not {d}")
    if times.ndim != 1 or times.shape != nodes.shape:
        raise InputError(f"times and nodes must be 1-D and equally long, not {times.shape} and {nodes.shape}")
    if not len(times):
        return
    if not (times.min() >= 0 and times.max() <= T):
        row = np.flatnonzero(~((times >= 0) & (times <= T)))[0]
        raise InputError(f"the time {times[row]} in row {row} is not within the window [0, {T}]")
    if nodes.dtype.kind not in "iu":
        raise InputError(f"nodes must be integers from 0 to d - 1, not {nodes.dtype}")
    if nodes.min() < 0 or nodes.max() >= d:
        row = np.flatnonzero((nodes < 0) | (nodes >= d))[0]
        raise InputError(f"the node {nodes[row]} in row {row} is not within 0 to {d - 1}")


def checked_sites(sites: ArrayLike | None, links: Any, events: int) -> tuple[np.ndarray, sparse.csr_array | None]:
    places = np.asarray(sites)
    if places.shape != (events,) or (events and (places.dtype.kind not in "iu" or places.min() < 0)):
        raise InputError(f"sites must hold a whole number from 0 for each of the {events} events")
    if links is None:
        return places, None
    matrix = sparse.csr_array(links) != 0
    count = int(places.max(initial=-1)) + 1
    if matrix.shape[0] != matrix.shape[1] or matrix.shape[0] < count:
        raise InputError(f"links must be a square matrix of at least {count} sites, not of shape {matrix.shape}")
    one_way = sparse.triu(matrix + matrix.T, k=1)
    return places, sparse.csr_array(one_way + one_way.T)


def frozen(values: Any, dtype: Any) -> np.ndarray:
    view = np.ascontiguousarray(values, dtype=dtype).view()
    view.flags.writeable = False
    return view
