"""Running the trials of one cell that the store lacks."""

import platform
import threading
import time
from functools import cache
from importlib import metadata
from pathlib import Path

from tqdm import tqdm

from hawkesbench.analysis.records import FAILURES, Record
from hawkesbench.machine import refresh_seconds
from hawkesbench.running.cell import Cell
from hawkesbench.running.draws import Trial
from hawkesbench.running.estimates import KEPT_PHASES, KeptEstimates
from hawkesbench.running.failures import went_wrong
from hawkesbench.running.measuring import lacks_metrics, remeasured
from hawkesbench.running.pool import CodeWatch
from hawkesbench.running.protocol import Protocol
from hawkesbench.running.recipes import recipe
from hawkesbench.running.replay import replay_command
from hawkesbench.running.room import Room
from hawkesbench.running.store import Writer, read_records, trial_key
from hawkesbench.running.supervisor import Supervisor


class Runner:
    """Gives the record of any trial of a cell, running and storing it if need be. ``used`` holds all that it gave."""

    def __init__(self, cell: Cell, protocol: Protocol) -> None:
        self.cell, self.protocol = cell, protocol
        self.method = cell.method.load() if cell.method else None
        self.scenario = cell.scenario.load()
        self.used: dict[Trial, Record] = {}
        folder, curve = Path(protocol.out), cell.identity["curve"]
        self._stored = {trial_key(record): record for record in read_records([folder], curve)}
        self._writer, self._lock = Writer(folder, curve), threading.Lock()
        self._kept = KeptEstimates(folder, curve)
        self._room = Room(cell, protocol)
        self._watch = CodeWatch(cell)
        self._supervisor = Supervisor(cell, protocol, self._room, self._watch, self._record)
        self._progress: tqdm | None = None

    def run(self, trials: list[Trial], refusal: str | None = None) -> list[Record]:
        """The record of each trial. With a ``refusal``, those that are not stored are skipped for that reason."""
        runnable = []
        for trial in trials:
            if trial in self.used or (self._reusable(trial) and self._complete(trial)):
                continue
            if reason := refusal or self._lacking_hints() or self._room.refusal(trial.T(self.cell.d)):
                self._record(trial, {"status": "skipped", "reason": reason})
            else:
                runnable.append(trial)
        if runnable:
            if self._progress is None:
                self._progress = tqdm(desc=str(self.cell), total=0, unit="trial", mininterval=refresh_seconds())
            self._progress.total += len(runnable)
            self._supervisor.run(runnable)
        self.used.update({trial: self._stored[trial] for trial in trials})
        return [self.used[trial] for trial in trials]

    def close(self) -> None:
        if self._progress is not None:
            self._progress.close()

    def _lacking_hints(self) -> str | None:
        hints = self.scenario.hints().on_track(self.cell.hints)
        needs = [name for name in (self.method.needs if self.method else ()) if name != "beta"]  # A decay is lent.
        if lacking := [name for name in needs if getattr(hints, name) is None]:
            return f"needs the hint {', '.join(lacking)}, which hints={self.cell.hints} does not give here"
        return None

    def _reusable(self, trial: Trial) -> bool:
        record = self._stored.get(trial)
        if record is None or record["status"] == "skipped" or record["finished"] < self.protocol.reuse_from:
            return False
        if record["status"] == "timeout" and record["time_limit"] < self.protocol.time_limit:
            return False
        return not (self.protocol.retry_failed and record["status"] in FAILURES)

    def _complete(self, trial: Trial) -> bool:
        """Whether a stored trial has its estimate and its metrics, once any that it lacks are taken on a kept one."""
        record, cell = self._stored[trial], self.cell
        if record["status"] != "ok" or cell.method is None or trial.phase not in KEPT_PHASES:
            return True
        if not lacks_metrics(record, cell.metric_codes):
            return not self.protocol.keep_estimates or self._kept.has(trial)
        if not self._kept.has(trial):
            return False
        self._watch.checked_stamps()
        instance = trial.draw(self.scenario, cell.scenario.name, cell.d)
        self._stored[trial] = remeasured(record, cell.metrics, cell.metric_codes, self._kept.load(trial), instance)
        self._writer.append(self._stored[trial])
        return True

    def _record(self, trial: Trial, outcome: Record) -> None:
        if "estimate" in outcome:
            self._kept.save(trial, outcome.pop("estimate"), recipe(self.cell))
        record = record_of(self.cell.identity, trial, {**outcome, "time_limit": self.protocol.time_limit})
        if went_wrong(record):
            record["replay"] = replay_command(self.cell, trial)
        with self._lock:
            former = self._stored.get(trial, {})
            if not (former.get("status") == outcome["status"] == "skipped" and former["reason"] == outcome["reason"]):
                self._writer.append(record)
            self._stored[trial] = record
            if self._progress is not None and "threads" in outcome:
                self._progress.update()


def record_of(identity: Record, trial: Trial, outcome: Record) -> Record:
    """What is stored of a trial that has just ended."""
    place = {**trial._asdict(), "T": trial.T(identity["d"])}
    return {**identity, **place, **outcome, "finished": round(time.time(), 3), "versions": _versions()}


@cache
def _versions() -> dict[str, str]:
    names = ("hawkesbench", "numpy", "scipy", "numba", "torch", "tick", "scikit-learn")
    found = {name: package.version for name in names for package in metadata.distributions(name=name)}
    return {"python": platform.python_version(), **found}
