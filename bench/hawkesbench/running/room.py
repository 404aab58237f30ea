"""Fitting a cell's trials into the memory, the cores and the GPU that there are."""

import fcntl
import os
import platform
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from hawkesbench.model.simulation import BYTES_PER_EVENT, MAX_EVENTS
from hawkesbench.running.cell import Cell
from hawkesbench.running.devices import gpu_of
from hawkesbench.running.draws import digest
from hawkesbench.running.protocol import Protocol

# Python, NumPy and Numba, before any data.
_BASE_MEMORY = 3e8
# Estimates of memory are rough, so trials run side by side only with this much to spare.
_MARGIN = 1.5


@dataclass(frozen=True)
class Shift:
    """How some trials are run: by so many ``workers`` with so many ``threads`` and bytes of ``memory`` each."""

    workers: int
    threads: int
    memory: float
    has_all_memory: bool


class Room:
    """A trial is refused or charged only against the whole limit, so that its outcome is the same under any launcher.

    One that needs more than its share waits until it can run alone.
    """

    def __init__(self, cell: Cell, protocol: Protocol) -> None:
        self._cell, self._protocol = cell, protocol
        self._method = cell.method.load() if cell.method else None
        self._scenario = cell.scenario.load()
        self._limit = protocol.usable_memory()
        self._share = self._limit if protocol.memory_limit_gb else self._limit / protocol.neighbours
        self.gpu = gpu_of(self._method)

    def refusal(self, T: float) -> str | None:
        """Why a trial of this length cannot fit."""
        if (need := self._need(T)) > self._limit:
            return f"would need about {need / 1e9:.3g} GB, above the limit of {self._limit / 1e9:.3g} GB"
        if (events := self._events(T)) > MAX_EVENTS:
            return f"would have about {events:.2g} events, above the limit of {MAX_EVENTS:.0e}"
        return None

    @contextmanager
    def shift(self, T: float, trials: int, alone: bool) -> Iterator[Shift]:
        """Room for trials up to this length, held for the block. It waits for other jobs if it must."""
        need, cores = self._need(T), self._protocol.usable_cores()
        fitting = int(self._share / need / _MARGIN)
        alone = alone or fitting == 0
        # Whole trials side by side scale better than threads within one, while memory allows.
        wanted = self._protocol.workers or (1 if self.gpu else min(cores, fitting))
        workers = 1 if alone else min(wanted, trials)
        threads = 1 if need < 2 * _BASE_MEMORY else max(1, cores // workers)
        memory = self._limit if alone else self._share / workers
        with ExitStack() as held:
            if self.gpu:
                held.enter_context(self._lock([self.gpu, os.environ.get("CUDA_VISIBLE_DEVICES")], exclusive=True))
            if self._share < self._limit:
                held.enter_context(self._lock("memory", exclusive=alone))
            yield Shift(workers, threads, memory, has_all_memory=memory == self._limit)

    def _events(self, T: float) -> float:
        return self._scenario.event_rate(self._cell.d) * T

    def _need(self, T: float) -> float:
        d, events = self._cell.d, self._events(T)
        fit = self._method.memory(d, events) if self._method else 16 * d * d + 32 * events
        stored_events = 12 * events  # A time and a node each.
        return _BASE_MEMORY + max(BYTES_PER_EVENT * events, stored_events + fit)

    @contextmanager
    def _lock(self, resource: object, exclusive: bool) -> Iterator[None]:
        """Among the jobs that share this machine and this folder. The system frees it if its holder dies."""
        if self._protocol.neighbours == 1:
            yield
            return
        path = Path(self._protocol.out, ".locks", digest([platform.node(), resource]).hex()[:16])
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a+") as file:
            fcntl.flock(file, fcntl.LOCK_EX if exclusive else fcntl.LOCK_SH)
            yield
