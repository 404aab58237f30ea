"""Mirroring stored results to Weights & Biases, from a worker, so that an outage cannot stall or spoil a sweep."""

import sys
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from hawkesbench.errors import explain
from hawkesbench.reporting.wandb_settings import WandbSettings
from hawkesbench.running.worker import Worker, WorkerLost

_PATIENCE_SECONDS = 180


class Mirror:
    """Logs each curve of a folder once, and then a summary."""

    def __init__(self, folder: Path, sweep: str, settings: WandbSettings) -> None:
        settings = settings.resolved()
        self._where = (folder, settings.group or sweep, settings)
        self._worker, self._logged, self._problem = Worker(threads=1), set[str](), ""
        self._enabled, self._done = settings.mode != "disabled", threading.Event()
        self._follower: threading.Thread | None = None

    def __enter__(self) -> "Mirror":
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._worker.stop()

    def follow(self, finished: Callable[[], set[str]]) -> None:
        """From now on, log each curve as soon as ``finished`` lists it."""

        def watch() -> None:
            while not self._done.wait(2):
                if fresh := finished() - self._logged:
                    self._log(fresh, None)

        if self._enabled:
            self._follower = threading.Thread(target=watch, daemon=True)
            self._follower.start()

    def finish(self, curves: set[str]) -> bool:
        """Log what is left of these curves, and their summary. Returns whether all of it was logged."""
        self._done.set()
        if self._follower:
            self._follower.join()
        if self._enabled:
            self._log(curves - self._logged, curves)
        if self._problem:
            print(
                f"W&B logging stopped: {self._problem}\nNothing is lost: `hawkesbench log` sends it later.",
                file=sys.stderr,
            )
        return not self._problem

    def _log(self, curves: set[str], summarised: set[str] | None) -> None:
        if self._problem:
            return
        self._logged |= curves
        self._worker.start(_send, *self._where, curves, summarised)
        try:
            while (reply := self._worker.receive(_PATIENCE_SECONDS)) is None:
                pass
            self._problem = reply
        except WorkerLost as lost:
            self._problem = str(lost)


def _send(*arguments: Any) -> Iterator[str | None]:
    """None after each run, and then the cause of failure, which is empty if there was none."""
    try:
        from hawkesbench.reporting.wandb_log import log_runs

        yield from log_runs(*arguments)
        yield ""
    except Exception as error:
        yield explain(error)
