"""Workers outlive a cell, to save their start-up, but never an edit to code that they may have loaded."""

import atexit
import os
import threading
from dataclasses import replace
from pathlib import Path

from hawkesbench.errors import InputError
from hawkesbench.plugins.fingerprint import Stamp, content_hash, stamp
from hawkesbench.running.cell import Cell
from hawkesbench.running.worker import Worker

Stamps = dict[Path, Stamp]
# A method's and the ceiling's, which take turns.
_POOLS_KEPT = 2


class PooledWorker(Worker):
    def __init__(self, threads: int) -> None:
        super().__init__(threads)
        self._seen: Stamps = {}

    def expect(self, stamps: Stamps) -> None:
        """Make sure that the next request runs these files as they are now."""
        if any(self._seen.get(path, now) != now for path, now in stamps.items()):
            self.stop()
        self._seen.update(stamps)


class CodeWatch:
    """Notices when the files of a cell stop being those that its key was made from."""

    def __init__(self, cell: Cell) -> None:
        self._cell = cell
        self._contents = _contents(cell)
        self._lock = threading.Lock()

    def stamps(self) -> Stamps:
        return {path: stamp(path) for path in self._contents}

    def checked_stamps(self) -> Stamps:
        """`stamps`, or `InputError` if the code now means something else. A new comment does not."""
        with self._lock:
            stamps = self.stamps()
            edited = [path for path, content in self._contents.items() if content_hash(path) != content]
            if not edited:
                return stamps
            fresh = replace(self._cell)
            if _keys(fresh) != _keys(self._cell):
                raise InputError(f"{edited[0].name} was edited during the sweep; run it again to measure the new code")
            self._contents = _contents(fresh)
            return stamps if stamps.keys() == self._contents.keys() else self.stamps()


def _contents(cell: Cell) -> dict[Path, str]:
    parts = [*cell.code.values(), *cell.metric_code.values()]
    return {path: content for part in parts for path, content in part.contents.items()}


def _keys(cell: Cell) -> tuple[str, dict[str, str]]:
    return cell.identity["curve"], cell.metric_codes


_pools: dict[tuple[str, int, str], list[PooledWorker]] = {}


def workers_for(package: str, threads: int, count: int) -> list[PooledWorker]:
    """Only one package's methods ever share a worker, and only while relative paths mean the same."""
    key = package, threads, os.getcwd()
    workers = _pools[key] = _pools.pop(key, [])
    stop_pools(keep=_POOLS_KEPT)
    workers.extend(PooledWorker(threads) for _ in range(count - len(workers)))
    return workers[:count]


@atexit.register
def stop_pools(keep: int = 0) -> None:
    """Stop the workers of all but the last ``keep`` pools used."""
    while len(_pools) > keep:
        for worker in _pools.pop(next(iter(_pools))):
            worker.stop()
