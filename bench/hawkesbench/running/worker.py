"""A child process for code that may crash, hang or exhaust memory."""

import contextlib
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

_THREAD_VARIABLES = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS")
_POLL_SECONDS = 0.05
_GONE = object()


class WorkerLost(Exception):
    """The worker is no more. ``status`` is "timeout", "memory" or "crashed"."""

    def __init__(self, status: str, reason: str) -> None:
        super().__init__(reason)
        self.status = status


class Worker:
    """Runs generator functions in a process that is started on demand, and again after it is lost."""

    def __init__(self, threads: int) -> None:
        self.threads = threads
        self._process: subprocess.Popen[bytes] | None = None
        self._inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def start(self, function: Callable[..., Iterator[Any]], *arguments: Any) -> None:
        """Begin ``function(*arguments)``. Collect each value that it yields with `receive`."""
        if self._process is None or self._process.poll() is not None:
            # Its own session keeps Ctrl-C from looking like a method's crash. -P keeps the user's folder off the path.
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env={**os.environ, **dict.fromkeys(_THREAD_VARIABLES, str(self.threads))},
                start_new_session=True,
            )
            self._inbox = queue.SimpleQueue()
            threading.Thread(target=_relay, args=(self._process.stdout, self._inbox), daemon=True).start()
        assert self._process.stdin is not None
        with contextlib.suppress(BrokenPipeError):
            self._process.stdin.write(pickle.dumps((function, arguments)))
            self._process.stdin.flush()

    def receive(self, seconds: float, memory: float = float("inf")) -> Any:
        """The next value. Past either limit, the worker is killed and `WorkerLost` is raised."""
        process, deadline = self._process, time.monotonic() + seconds
        if process is None:
            raise WorkerLost("crashed", "the process was stopped")
        while True:
            with contextlib.suppress(queue.Empty):
                value = self._inbox.get(timeout=min(_POLL_SECONDS, seconds))
                if value is not _GONE:
                    return value
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(1)
                lost = WorkerLost("crashed", _obituary(process.returncode))
                break
            if time.monotonic() > deadline:
                lost = WorkerLost("timeout", f"no result within {seconds:g} s")
                break
            if _resident(process.pid) > memory:
                lost = WorkerLost("memory", f"used more than {memory / 1e9:.3g} GB")
                break
        self.stop()
        raise lost

    def stop(self) -> None:
        """Kill the process and all that it started."""
        process, self._process = self._process, None
        if process is not None:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            with contextlib.suppress(BrokenPipeError):
                process.stdin and process.stdin.close()


def _obituary(code: int | None) -> str:
    if code is not None and code < 0:
        return f"the process died of {signal.Signals(-code).name}"
    return f"the process exited with status {code}"


def _resident(pid: int) -> int:
    try:
        process = psutil.Process(pid)
        return sum(member.memory_info().rss for member in [process, *process.children(recursive=True)])
    except psutil.Error:
        return 0


def _relay(pipe: IO[bytes], inbox: queue.SimpleQueue[Any]) -> None:
    with pipe, contextlib.suppress(EOFError, pickle.UnpicklingError):
        while True:
            inbox.put(pickle.load(pipe))
    inbox.put(_GONE)


def _serve() -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # Whatever a method reads or prints must stay out of the pipes.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def listen() -> None:
        try:
            _relay(requests, inbox)
        finally:
            os.killpg(0, signal.SIGKILL)  # The parent is gone, even if by kill -9.

    threading.Thread(target=listen, daemon=True).start()
    while (request := inbox.get()) is not _GONE:
        function, arguments = request
        for value in function(*arguments):
            replies.write(pickle.dumps(value))
            replies.flush()


if __name__ == "__main__":
    _serve()
