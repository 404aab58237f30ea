"""Handing trials to workers, and deciding what each loss of a worker means."""

import math
import threading
from collections import Counter, deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait

from hawkesbench.analysis.records import FAILURES, Record
from hawkesbench.running.cell import Cell
from hawkesbench.running.draws import Trial
from hawkesbench.running.failures import Stage, charged
from hawkesbench.running.pool import CodeWatch, PooledWorker, workers_for
from hawkesbench.running.protocol import Protocol
from hawkesbench.running.room import Room, Shift
from hawkesbench.running.worker import WorkerLost

# Compiling, simulating and scoring are not the method's time, but they too must end.
_SETUP_SECONDS = 1800.0
# A trial that is interrupted this often is left for the next run.
_MAX_INTERRUPTIONS = 3


class Supervisor:
    """Runs trials of one cell, and passes each outcome that is truly the trial's own to ``finish``."""

    def __init__(
        self, cell: Cell, protocol: Protocol, room: Room, watch: CodeWatch, finish: Callable[[Trial, Record], None]
    ) -> None:
        self._cell, self._protocol, self._room, self._finish = cell, protocol, room, finish
        self._package = type(cell.method.load()).__module__.partition(".")[0] if cell.method else ""
        self._watch = watch
        self._waiting: deque[Trial] = deque()
        self._too_large: list[Trial] = []
        self._interruptions: Counter[Trial] = Counter()
        self._lock, self._halt = threading.Lock(), threading.Event()

    def run(self, trials: list[Trial]) -> None:
        self._run_shift(trials, alone=False)
        too_large, self._too_large = self._too_large, []
        if too_large:
            self._run_shift(too_large, alone=True)

    def _run_shift(self, trials: list[Trial], alone: bool) -> None:
        self._waiting = deque(trials)
        longest = max(trial.T(self._cell.d) for trial in trials)
        with self._room.shift(longest, len(trials), alone) as shift, ThreadPoolExecutor(shift.workers) as threads:
            workers = workers_for(self._package, shift.threads, shift.workers)
            tasks = []
            try:
                tasks += [threads.submit(self._supervise, worker, shift) for worker in workers]
                for task in wait(tasks, return_when=FIRST_EXCEPTION).done:
                    task.result()
            except BaseException:
                self._halt.set()
                while True:  # A thread may be starting its worker again just now.
                    for worker in workers:
                        worker.stop()
                    if not wait(tasks, timeout=0.1).not_done:
                        raise

    def _supervise(self, worker: PooledWorker, shift: Shift) -> None:
        while not self._halt.is_set():
            with self._lock:
                # Several trials at once, so that the worker does not wait while a record is written.
                size = math.ceil(len(self._waiting) / (3 * shift.workers))
                batch = deque(self._waiting.popleft() for _ in range(size))
            if not batch:
                return
            self._run_batch(worker, shift, batch)
            with self._lock:
                self._waiting.extend(batch)

    def _run_batch(self, worker: PooledWorker, shift: Shift, batch: deque[Trial]) -> None:
        """Run the batch until the worker is lost, leaving in it the trials that are still to do."""
        stamps = self._watch.checked_stamps()
        worker.expect(stamps)
        worker.start(_run_trials, self._cell, list(batch), self._protocol.keep_estimates)
        while batch:
            stage, outcome, lost = self._await(worker, shift)
            if self._halt.is_set():
                return
            if self._watch.stamps() != stamps:
                outcome = {"status": "interrupted", "reason": "the code's files changed while it ran"}
            elif not lost and outcome["status"] in FAILURES and worker.was_signalled():
                outcome = {"status": "interrupted", "reason": "the job's processes were signalled"}
            self._settle(batch, stage, outcome, shift)
            # After an error on a GPU, every later call in that process may fail too.
            if lost or outcome["status"] == "interrupted" or (self._room.gpu and outcome["status"] in FAILURES):
                worker.stop()
                return

    def _await(self, worker: PooledWorker, shift: Shift) -> tuple[Stage, Record, bool]:
        """The last stage that the next trial reaches, its outcome, and whether that cost the worker."""
        stage: Stage = "machine"
        limit = self._protocol.time_limit
        try:
            while True:
                seconds = limit if stage == "fitting" and self._cell.method else max(limit, _SETUP_SECONDS)
                message = worker.receive(seconds, shift.memory)
                if isinstance(message, dict):
                    return stage, message, False
                stage = message
        except WorkerLost as loss:
            return stage, {"status": loss.status, "reason": str(loss), "origin": str(loss)}, True

    def _settle(self, batch: deque[Trial], stage: Stage, outcome: Record, shift: Shift) -> None:
        """Take the first trial off the batch, unless it is to be tried again at once."""
        trial = batch[0]
        if outcome["status"] == "interrupted":
            self._interruptions[trial] += 1
            if self._interruptions[trial] < _MAX_INTERRUPTIONS:
                return
            stage, outcome = "machine", {**outcome, "status": "crashed", "origin": outcome["reason"]}
        batch.popleft()
        if outcome["status"] == "memory" and not shift.has_all_memory:
            self._too_large.append(trial)
        else:
            outcome = charged(outcome, stage, is_ceiling=self._cell.method is None)
            self._finish(trial, {**outcome, "threads": shift.threads})


def _run_trials(cell: Cell, trials: list[Trial], keep: bool) -> Iterator[Stage | Record]:
    """Imported in the worker alone, since the kernels take a while to load."""
    from hawkesbench.running.trial import run_trials

    return run_trials(cell, trials, keep)
