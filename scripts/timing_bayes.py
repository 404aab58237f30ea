"""`bayes` at the size of real recordings: from file to page, and beside its peers.

python scripts/timing_bayes.py [CASE ...]
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

import hawkesbench as hb
from hawkesbench.plugins.calling import checked_recover


def _events(scenario: str, d: int, T: float, **options: float) -> hb.Events:
    return hb.load_scenario(scenario, **options).draw(d, T, np.random.default_rng(0)).events


def _file_to_page(events: hb.Events, **variables: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        csv.write_csv(pa.table({"time": events.times, "node": events.nodes}), Path(folder, "in.csv"))
        command = [sys.executable, "-m", "hawkesbench", "recover", "in.csv"]
        quiet = subprocess.DEVNULL
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, env=os.environ | variables, stdout=quiet, stderr=quiet)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        assert status == 0
        edges = len(Path(folder, "edges.csv").read_text().splitlines()) - 1
    return f"{events.d} nodes, {len(events):,} events: {seconds:.1f} s, {usage.ru_maxrss / 1e6:.2f} GB, {edges} edges"


def _seconds(method: hb.Method, events: hb.Events, hints: hb.Hints) -> float:
    return checked_recover(method, events, hints)[1]


def _against(peer: str, events: hb.Events) -> str:
    methods = [hb.load_method(name) for name in ("bayes", peer)]
    for method in methods:
        method.prepare()
    ours, theirs = (_seconds(method, events, hb.Hints()) for method in methods)
    size = f"{events.d} nodes, {len(events):,} events"
    return f"{size}: {ours:.1f} s against {peer}'s {theirs:.1f} s: {theirs / ours:.2g} times as fast"


def small_file() -> Iterator[str]:
    events = _events("weak", 5, 400.0, alpha=0.3)
    with tempfile.TemporaryDirectory() as cache:
        yield f"first run, {_file_to_page(events, NUMBA_CACHE_DIR=cache)}"
        yield f"next run, {_file_to_page(events, NUMBA_CACHE_DIR=cache)}"


def spikes() -> Iterator[str]:
    events = _events("spiking", 50, 2250.0)
    _file_to_page(_events("spiking", 8, 100.0))
    yield _file_to_page(events)
    yield _against("tspe", events)


def drift() -> Iterator[str]:
    yield _file_to_page(_events("drifting", 400, 15_000.0))


def most_events() -> Iterator[str]:
    """Just under the limit that `recover` states."""
    for d, T in ((32, 550_000.0), (400, 44_000.0)):
        yield _file_to_page(_events("drifting", d, T))


def many_cells() -> Iterator[str]:
    for seconds in (300.0, 1800.0):
        yield _against("tspe", _events("spiking", 400, seconds))


def alarms() -> Iterator[str]:
    yield _against("thp", _events("sites", 18, 3e5, sites=40, mu_min=0.003, mu_max=0.003))


def check() -> Iterator[str]:
    """What it costs to check the paper's model, told the decay."""
    methods = [hb.load_method("bayes", flexible=flexible) for flexible in (True, False)]
    methods[0].prepare()
    for scenario, T in (("weak", 1650.0), ("quiet", 2400.0), ("strong", 3450.0), ("mixed", 15_000.0)):
        events = _events(scenario, 128, T)
        times = [[_seconds(method, events, hb.Hints(beta=1.0)) for method in methods] for _ in range(15)]
        checked, plain = 1000 * np.median(times, axis=0)
        yield f"{scenario}, d = 128: {checked:.0f} ms against {plain:.0f} ms unchecked: {checked / plain:.2f} times"


if __name__ == "__main__":
    for case in (small_file, spikes, drift, most_events, many_cells, alarms, check):
        if len(sys.argv) == 1 or case.__name__ in sys.argv:
            for line in case():
                print(f"{case.__name__:12}{line}", flush=True)
