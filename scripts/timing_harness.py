"""What the harness itself costs.

python scripts/timing_harness.py
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

from hawkesbench.running.cell import Choice
from hawkesbench.running.job import Job, Lengths
from hawkesbench.running.protocol import Protocol

_KEY = """
import time
from hawkesbench.running.cell import Cell, Choice
cell = Cell(Choice("method", "bayes"), Choice("scenario", "weak"), "informed", 16)
cell.method.load(), cell.scenario.load()
start = time.perf_counter()
cell.identity
print(time.perf_counter() - start)
"""


def _job(method: str, d: int, lengths: Lengths, protocol: Protocol) -> Job:
    return Job.checked(Choice("method", method), Choice("scenario", "weak"), "informed", d, lengths, protocol)


def first_key() -> Iterator[str]:
    seconds = float(subprocess.check_output([sys.executable, "-c", _KEY]))
    yield f"hashing the code behind a sweep's first curve: {seconds:.2f} s"


def overhead(trials: int = 2000) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as out:
        _job("no_edges", 4, [10.0], Protocol(out, trials=2, ceiling_up_to=0, workers=1)).run()
        for what in ("drawing, scoring and storing a tiny trial", "reusing it"):
            start = time.perf_counter()
            _job("no_edges", 4, [20.0], Protocol(out, trials=trials, ceiling_up_to=0, workers=1)).run()
            yield f"{what}: {1e3 * (time.perf_counter() - start) / trials:.2f} ms"


def long_trials() -> Iterator[str]:
    for method in ("bayes", "two_stage", "tick_lasso"):
        with tempfile.TemporaryDirectory() as out:
            records = _job(method, 8, "auto", Protocol(out, ceiling_up_to=0)).run()
        seconds = {True: 0.0, False: 0.0}
        for record in records:
            seconds[record["phase"] == "long"] += record.get("seconds", 0) + record.get("simulate_seconds", 0)
        yield f"{method}, d = 8: trials at 16 T50 add {seconds[True] / seconds[False]:.0%} to {seconds[False]:.1f} s"


if __name__ == "__main__":
    for case in (first_key, overhead, long_trials):
        print(*case(), sep="\n", flush=True)
