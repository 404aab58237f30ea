"""Threads for kernels that release the GIL. Work is cut without regard to their number, so results repeat."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numba

Item = TypeVar("Item")
Result = TypeVar("Result")


def thread_count() -> int:
    """``NUMBA_NUM_THREADS``, which defaults to the cores that this process may use."""
    return int(numba.config.NUMBA_NUM_THREADS)  # type: ignore[attr-defined]


def thread_map(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """``[function(item) for item in items]`` on `thread_count` threads."""
    work = list(items)
    if min(thread_count(), len(work)) <= 1:
        return [function(item) for item in work]
    with ThreadPoolExecutor(thread_count()) as pool:
        return list(pool.map(function, work))
