"""One progress bar, fed by the INFO records of the "hawkesbench" logger."""

import contextlib
import logging
import re
import sys
import threading
from collections.abc import Iterator
from typing import Any, ClassVar

from numba.core import event
from tqdm import tqdm

from hawkesbench.machine import refresh_seconds

# A run that ends sooner needs no bar.
_QUIET_SECONDS = 1.5


class Stage:
    """Given as a record's ``extra``, each says which percentages of a typical run lie ahead."""

    READ: ClassVar = {"span": (0, 10)}
    FIT: ClassVar = {"span": (10, 85)}
    CHECK: ClassVar = {"span": (85, 88)}
    PAGE: ClassVar = {"span": (88, 100)}


@contextlib.contextmanager
def progress_bar() -> Iterator[None]:
    """On standard error, once a run has taken a while. It also says so when Numba has to compile."""
    log, done = logging.getLogger("hawkesbench"), threading.Event()
    layout = "{percentage:3.0f}%|{bar:20}| {elapsed} {desc}"
    seconds = refresh_seconds()
    with tqdm(total=100, bar_format=layout, delay=_QUIET_SECONDS, mininterval=seconds, miniters=0, leave=False) as bar:
        handler, level = _Bar(bar), log.level

        def tick() -> None:
            while not done.wait(seconds):
                bar.update(0)

        ticker = threading.Thread(target=tick, daemon=True)
        log.addHandler(handler)
        log.setLevel(logging.INFO)
        ticker.start()
        try:
            with event.install_listener("numba:compile", _Compiling(bar)):
                yield
        finally:
            done.set()
            ticker.join()
            log.removeHandler(handler)
            log.setLevel(level)


class _Bar(logging.Handler):
    def __init__(self, bar: tqdm) -> None:
        super().__init__(logging.INFO)
        self._bar, self._span = bar, (0, 100)

    def emit(self, record: logging.LogRecord) -> None:
        """Nobody knows how many steps a method will take, so each goes a part of the way that is left."""
        message = record.getMessage()
        if record.levelno > logging.INFO:
            self._bar.write(message, file=sys.stderr)
            return
        self._span = getattr(record, "span", self._span)
        start, end = self._span
        reached = start if hasattr(record, "span") else self._bar.n + (end - self._bar.n) / 12
        if (counted := re.search(r"(\d+) of (\d+)$", message)) and 0 < int(counted[1]) <= int(counted[2]):
            reached = max(self._bar.n, start + (end - start) * 0.8 * int(counted[1]) / int(counted[2]))
        self._bar.set_description_str(message, refresh=False)
        self._bar.update(max(reached - self._bar.n, 0))


class _Compiling(event.Listener):
    def __init__(self, bar: tqdm) -> None:
        self._bar, self._said = bar, False

    def on_start(self, _: Any) -> None:
        if not self._said:
            self._said = True
            self._bar.clear()
            print("Compiling for this machine, which takes a while. Later runs reuse the result.", file=sys.stderr)

    def on_end(self, _: Any) -> None:
        return
