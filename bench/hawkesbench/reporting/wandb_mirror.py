"""Mirroring stored results to Weights & Biases, from a worker, so that an outage cannot stall or spoil a sweep."""

import sys
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

from hawkesbench.errors import explain
from hawkesbench.reporting.wandb_settings import Sent, WandbSettings
from hawkesbench.running.worker import Worker, WorkerLost

# W&B's client retries a dead server without end, so a silence this long ends the logging.
_PATIENCE_SECONDS = 180
_POLL_SECONDS = 2


class Mirror:
    """Logs each curve of a folder, and then a summary. Unless ``again``, what W&B already has is not sent twice."""

    def __init__(self, folder: Path, sweep: str, settings: WandbSettings, again: bool = False) -> None:
        self._folder = folder
        self._sender = (folder, sweep, settings.resolved(), again)
        self._enabled = settings.mode != "disabled"
        self._worker = Worker(threads=1)
        self._done = threading.Event()
        self._follower: threading.Thread | None = None
        self._logged: set[str] = set()
        self._sent: list[Sent] = []
        self._problem = ""

    def __enter__(self) -> Mirror:
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._worker.stop()

    def follow(self, finished: Callable[[], set[str]]) -> None:
        """From now on, log each curve as soon as ``finished`` lists it."""

        def watch() -> None:
            while not self._done.wait(_POLL_SECONDS):
                if fresh := finished() - self._logged:
                    self._log(fresh, None)

        if self._enabled:
            self._follower = threading.Thread(target=watch, daemon=True)
            self._follower.start()

    def finish(self, curves: set[str]) -> bool:
        """Log what is left of these curves, and their summary, and say where. Returns whether all was logged."""
        self._done.set()
        if self._follower:
            self._follower.join()
        if self._enabled:
            self._log(curves - self._logged, curves)
        if self._problem:
            print(f"W&B logging stopped: {self._problem}", file=sys.stderr)
            print("Nothing is lost: `hawkesbench log` sends it later.", file=sys.stderr)
        elif self._sent:
            fresh = sum(sent.fresh for sent in self._sent)
            unchanged = f", {len(self._sent) - fresh} already there" if fresh < len(self._sent) else ""
            where = self._sent[-1].address or f"{self._folder / 'wandb'} (offline)"
            print(f"W&B: {fresh} runs logged{unchanged}: {where}")
        return not self._problem

    def _log(self, curves: set[str], summarised: set[str] | None) -> None:
        if self._problem:
            return
        self._logged |= curves
        self._worker.start(_send, self._sender, curves, summarised)
        try:
            while isinstance(reply := self._worker.receive(_PATIENCE_SECONDS), Sent):
                self._sent.append(reply)
            self._problem = reply
        except WorkerLost as lost:
            self._problem = str(lost)


def _send(
    arguments: tuple[Path, str, WandbSettings, bool], curves: set[str], summarised: set[str] | None
) -> Iterator[Sent | str]:
    """In the worker: a receipt for each run, and then the cause of failure, which is empty if there was none."""
    try:
        from hawkesbench.reporting.wandb_log import Sender, curve_runs, summary_runs

        folder = arguments[0]
        sender = Sender(*arguments)
        if curves:
            yield from map(sender.send, curve_runs(folder, curves))
        if summarised is not None:
            yield from map(sender.send, summary_runs(folder, summarised))
        yield ""
    except Exception as error:
        yield explain(error)
