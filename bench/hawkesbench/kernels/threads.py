"""Threads for kernels that release the GIL. Work is cut without regard to their number, so results repeat."""

from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor

import numba


def thread_count() -> int:
    """``NUMBA_NUM_THREADS``, which defaults to the cores that this process may use."""
    return int(numba.config.NUMBA_NUM_THREADS)  # type: ignore[attr-defined]


def thread_map[Item, Result](function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """``[function(item) for item in items]`` on `thread_count` threads."""
    waiting, results = deque(enumerate(items)), {}

    def drain() -> None:
        try:
            while waiting:
                try:
                    place, item = waiting.popleft()
                except IndexError:
                    return
                results[place] = function(item)
        finally:
            waiting.clear()  # An error or Ctrl-C stops the other threads too.

    # The caller works as well. With pool.map, which wakes it for each result, a fit of 8 to 100 nodes takes a
    # sixth to a quarter longer.
    count = min(thread_count(), len(waiting)) - 1
    with ThreadPoolExecutor(max(count, 1)) as pool:
        helpers = [pool.submit(drain) for _ in range(count)]
        drain()
    for helper in helpers:
        helper.result()
    return [results[place] for place in range(len(results))]
