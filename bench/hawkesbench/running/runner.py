"""Running the trials of one cell that the store lacks, in supervised workers."""

import atexit
import math
import platform
import threading
import time
from collections import deque
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from functools import cache
from importlib import metadata
from pathlib import Path

from tqdm import tqdm

from hawkesbench.analysis.records import FAILURES, Record
from hawkesbench.model.simulation import BYTES_PER_EVENT
from hawkesbench.running.cell import Cell, Trial
from hawkesbench.running.protocol import Protocol
from hawkesbench.running.store import Writer, read_records, trial_key
from hawkesbench.running.trial import FITTING, run_trials
from hawkesbench.running.worker import Worker, WorkerLost

# Compiling and simulating are not the method's time, but they too must end.
_SETUP_SECONDS = 1800.0
_BASE_MEMORY = 3e8
_POOLS_KEPT = 2
_pools: dict[tuple[str, int], list[Worker]] = {}


class Runner:
    """Gives the record of any trial of a cell, running and storing it if need be."""

    def __init__(self, cell: Cell, protocol: Protocol) -> None:
        self.cell, self.protocol = cell, protocol
        self.method, self.scenario = cell.method.load() if cell.method else None, cell.scenario.load()
        folder, curve = Path(protocol.out), cell.identity["curve"]
        self._stored = {trial_key(record): record for record in read_records([folder], curve)}
        self._writer, self._lock = Writer(folder, curve), threading.Lock()
        self._memory, self._cores = protocol.usable_memory(), protocol.usable_cores()
        self._progress: tqdm | None = None
        self.used: dict[Trial, Record] = {}

    def run(self, trials: list[Trial]) -> list[Record]:
        missing = [trial for trial in trials if trial not in self.used and not self._reusable(trial)]
        refusals = {trial: self.refusal(trial.T(self.cell.d)) for trial in missing}
        for trial, reason in refusals.items():
            if reason:
                self._record(trial, {"status": "skipped", "reason": reason})
        if queue := deque(trial for trial in missing if not refusals[trial]):
            self._execute(queue)
        self.used.update({trial: self._stored[trial] for trial in trials})
        return [self.used[trial] for trial in trials]

    def close(self) -> None:
        if self._progress is not None:
            self._progress.close()

    def refusal(self, T: float) -> str | None:
        """Why a trial of this length would be skipped without being tried."""
        hints = self.scenario.hints().on_track(self.cell.hints)
        if lacking := [name for name in getattr(self.method, "needs", ()) if getattr(hints, name) is None]:
            return f"needs the hint {', '.join(lacking)}, which hints={self.cell.hints} does not give here"
        if self._need(T) > self._memory:
            return f"would need about {self._need(T) / 1e9:.3g} GB, above the limit of {self._memory / 1e9:.3g} GB"
        return None

    def _need(self, T: float) -> float:
        d = self.cell.d
        events = self.scenario.event_rate(d) * T
        fit = self.method.memory(d, events) if self.method else 16 * d * d + 32 * events
        return _BASE_MEMORY + max(BYTES_PER_EVENT * events, 12 * events + fit)

    def _reusable(self, trial: Trial) -> bool:
        record = self._stored.get(trial)
        if record is None or record["status"] == "skipped":
            return False
        if record["status"] == "timeout" and record["time_limit"] < self.protocol.time_limit:
            return False
        return not (self.protocol.retry_failed and record["status"] in FAILURES)

    def _execute(self, queue: deque[Trial]) -> None:
        need = self._need(max(trial.T(self.cell.d) for trial in queue))
        # Whole trials side by side scale better than threads within one, while memory allows.
        count = min(self.protocol.workers or max(1, min(self._cores, int(self._memory / need / 1.5))), len(queue))
        small = need < 2 * _BASE_MEMORY
        threads = 1 if small else max(1, self._cores // count)
        workers = _pool(type(self.method).__module__.split(".")[0], threads, count)
        if self._progress is None:
            self._progress = tqdm(desc=str(self.cell), total=0, unit="trial", mininterval=0.5)
        self._progress.total += len(queue)
        halt = threading.Event()
        with ThreadPoolExecutor(count) as pool:
            try:
                tasks = [pool.submit(self._supervise, worker, queue, count, halt) for worker in workers]
                for task in wait(tasks, return_when=FIRST_EXCEPTION).done:
                    task.result()
            except BaseException:
                halt.set()
                for worker in workers:
                    worker.stop()
                raise

    def _supervise(self, worker: Worker, queue: deque[Trial], workers: int, halt: threading.Event) -> None:
        memory, limit = self._memory / workers, self.protocol.time_limit if self.method else _SETUP_SECONDS
        while not halt.is_set():
            with self._lock:
                # Several trials at once, so that the worker does not wait while a record is written.
                batch = deque(queue.popleft() for _ in range(math.ceil(len(queue) / (3 * workers))))
            if not batch:
                return
            worker.start(run_trials, self.cell, list(batch))
            while batch:
                trial = batch.popleft()
                try:
                    outcome = worker.receive(max(_SETUP_SECONDS, limit), memory)
                    if outcome == FITTING:
                        outcome = worker.receive(limit, memory)
                except WorkerLost as lost:
                    outcome = {"status": lost.status, "reason": str(lost)}
                    with self._lock:
                        queue.extend(batch)
                    batch.clear()
                if halt.is_set():
                    return
                self._record(trial, {**outcome, "threads": worker.threads})

    def _record(self, trial: Trial, outcome: Record) -> None:
        record = {**self.cell.identity, **trial._asdict(), "T": trial.T(self.cell.d), **outcome}
        if outcome["status"] in FAILURES:
            record["exact"] = False
        record.update(time_limit=self.protocol.time_limit, finished=round(time.time(), 3), versions=_versions())
        with self._lock:
            former = self._stored.get(trial, {})
            if not (former.get("status") == outcome["status"] == "skipped" and former["reason"] == outcome["reason"]):
                self._writer.append(record)
            self._stored[trial] = record
            if self._progress is not None and "threads" in outcome:
                self._progress.update()


def _pool(package: str, threads: int, count: int) -> list[Worker]:
    """Workers outlive a cell, to save their start-up, but only one package's methods ever share them."""
    workers = _pools[package, threads] = _pools.pop((package, threads), [])
    _stop_pools(_POOLS_KEPT)
    workers.extend(Worker(threads) for _ in range(count - len(workers)))
    return workers[:count]


@atexit.register
def _stop_pools(keep: int = 0) -> None:
    while len(_pools) > keep:
        for worker in _pools.pop(next(iter(_pools))):
            worker.stop()


@cache
def _versions() -> dict[str, str]:
    names = ("hawkesbench", "numpy", "scipy", "numba", "torch", "tick", "scikit-learn")
    found = {name: package.version for name in names for package in metadata.distributions(name=name)}
    return {"python": platform.python_version(), **found}
