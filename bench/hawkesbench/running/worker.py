"""A child process for code that may crash, hang or exhaust memory."""

import contextlib
import functools
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from typing import IO, Any

import psutil

from hawkesbench.running import serving

_THREAD_VARIABLES = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS")
_POLL_SECONDS = 0.05
# A scheduler signals a job's processes one after another, well within this time.
_SIGNAL_SPREAD_SECONDS = 0.1
# What schedulers and people send. A program's own faults raise other signals.
_OUTSIDE_SIGNALS = (signal.SIGHUP, signal.SIGINT, signal.SIGTERM, signal.SIGUSR1, signal.SIGUSR2)
# Leads the worker's process group, and kills it when the parent's pipe closes, as it does even on kill -9, or on one
# of those signals. A thread of the worker could not do this while a method holds the GIL.
_GUARD = "trap 'kill -KILL 0' HUP INT TERM USR1 USR2; read line; kill -KILL 0"
_GONE = object()


class WorkerLost(Exception):
    """The worker is no more. ``status`` is "timeout", "memory", "crashed", or "interrupted" from outside."""

    def __init__(self, status: str, reason: str) -> None:
        super().__init__(reason)
        self.status = status


class _Group:
    """A guard and a worker, in a process group of their own, which keeps Ctrl-C from them."""

    def __init__(self, threads: int) -> None:
        self.guard = subprocess.Popen(["/bin/sh", "-c", _GUARD], stdin=subprocess.PIPE, process_group=0)
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", serving.__name__],  # -P keeps the user's folder off the path.
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, **dict.fromkeys(_THREAD_VARIABLES, str(threads))},
            process_group=self.guard.pid,
        )
        self.inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
        threading.Thread(target=_relay, args=(self.process.stdout, self.inbox), daemon=True).start()

    def was_signalled(self) -> bool:
        return _ends_within(self.guard, _SIGNAL_SPREAD_SECONDS)

    def obituary(self) -> WorkerLost:
        _ends_within(self.process, 1)
        code = self.process.returncode
        if self.was_signalled() or (code is not None and -code in _OUTSIDE_SIGNALS):
            return WorkerLost("interrupted", "the process was stopped by a signal from outside")
        if code is not None and -code in set(signal.Signals):
            return WorkerLost("crashed", f"the process died of {signal.Signals(-code).name}")
        return WorkerLost("crashed", f"the process exited with status {code}")

    def kill(self) -> None:
        if self.guard.returncode is None or self.process.returncode is None:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self.guard.pid, signal.SIGKILL)
        for member in (self.process, self.guard):
            member.kill()
            member.wait()
            with contextlib.suppress(BrokenPipeError):
                member.stdin and member.stdin.close()


class Worker:
    """Runs generator functions in a process that is started on demand, and again after it is lost."""

    def __init__(self, threads: int) -> None:
        self.threads = threads
        self._group: _Group | None = None

    def start(self, function: Callable[..., Iterator[Any]], *arguments: Any) -> None:
        """Begin ``function(*arguments)``. Collect each value that it yields with `receive`."""
        group = self._group
        if group is None or group.process.poll() is not None:
            self.stop()
            group = self._group = _Group(self.threads)
        assert group.process.stdin is not None
        with contextlib.suppress(BrokenPipeError, ValueError):  # It is gone, as `receive` will say.
            group.process.stdin.write(pickle.dumps((function, arguments)))
            group.process.stdin.flush()

    def receive(self, seconds: float, memory: float = float("inf")) -> Any:
        """The next value. Past either limit, the worker is killed and `WorkerLost` is raised."""
        group, deadline = self._group, time.monotonic() + seconds
        if group is None:
            raise WorkerLost("interrupted", "the process was stopped")
        while True:
            with contextlib.suppress(queue.Empty):
                value = group.inbox.get(timeout=min(_POLL_SECONDS, seconds))
                if value is not _GONE:
                    return value
                lost = group.obituary()
                break
            if time.monotonic() > deadline:
                lost = WorkerLost("timeout", f"no result within {seconds:g} s")
                break
            if _resident(group.process.pid) > memory:
                lost = WorkerLost("memory", f"used more than {memory / 1e9:.3g} GB")
                break
        self.stop()
        raise lost

    def was_signalled(self) -> bool:
        """Whether all processes were just signalled, which a method's handler or child can turn into an error."""
        group = self._group
        return group is None or group.was_signalled()

    def stop(self) -> None:
        """Kill the process and all that it started."""
        group, self._group = self._group, None
        if group is not None:
            group.kill()


def _ends_within(process: subprocess.Popen[bytes], seconds: float) -> bool:
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.wait(seconds)
    return process.returncode is not None


def _resident(pid: int) -> int:
    total = 0
    for member in _family(pid, int(time.monotonic())):
        with contextlib.suppress(psutil.Error):
            total += member.memory_info().rss
    return total


@functools.lru_cache(maxsize=os.cpu_count())
def _family(pid: int, _second: int) -> list[psutil.Process]:
    """Listed once a second, since finding the children reads every process of the machine."""
    try:
        process = psutil.Process(pid)
        return [process, *process.children(recursive=True)]
    except psutil.Error:
        return []


def _relay(pipe: IO[bytes], inbox: queue.SimpleQueue[Any]) -> None:
    with pipe, contextlib.suppress(EOFError, pickle.UnpicklingError):
        while True:
            inbox.put(pickle.load(pipe))
    inbox.put(_GONE)
