"""Time ``hawkesbench recover`` from file to page, apart from the fit. Each case runs in a process of its own."""

import logging
import multiprocessing
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv, parquet

import hawkesbench as hb

_RATE, _RATIO, _BETA, _PARENTS = 4.0, 0.1, 200.0, 3
# It stands in for a fit that would take minutes, so that the page has as many edges to draw as after one.
_TOLD_THE_GRAPH = """
from pathlib import Path
import numpy as np
import hawkesbench as hb

class Told(hb.Method):
    takes_ties = True
    def recover(self, events, hints):
        theta = np.load(Path(__file__).with_name("theta.npy"))
        return hb.Estimate(theta, weights=theta, probabilities=theta > 0, beta={beta})
"""


def _alone(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def _peak_bytes() -> float:
    return 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def write_spikes(folder: Path, d: int, events: float, names: list[str]) -> None:
    rng, theta = np.random.default_rng(0), np.zeros((d, d))
    for target in range(d):
        theta[target, rng.choice(d, _PARENTS, replace=False)] = _RATIO * _BETA
    np.save(folder / "theta.npy", theta)
    spikes = hb.simulate(hb.Network(_RATE * (1 - _PARENTS * _RATIO), theta, _BETA), events / d / _RATE, seed=0)
    labels = pa.array([f"cell{node}" for node in range(d)])
    table = pa.table({"time": spikes.times.round(6), "node": labels.take(spikes.nodes)})
    for name in names:
        (parquet.write_table if name.endswith(".parquet") else csv.write_csv)(table, folder / name)


def _read(path: Path) -> tuple[int, float, float]:
    read, before, start = hb.read_events, _peak_bytes(), time.perf_counter()
    events = len(read(path))
    return events, time.perf_counter() - start, (_peak_bytes() - before) / events


def _to_page(path: Path, method: str) -> tuple[int, float, float, float]:
    """The edges, the seconds of the fit and of all else, and the bytes of the page."""
    marks: list[float] = []

    class Stages(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if hasattr(record, "span"):
                marks.append(time.perf_counter())

    logging.getLogger("hawkesbench").addHandler(Stages())
    logging.getLogger("hawkesbench").setLevel(logging.INFO)
    start = time.perf_counter()
    recovery = hb.recover(path, method)
    page = recovery.save(path.with_name("edges.csv"))[2]
    fit = marks[2] - marks[1]
    return len(recovery.edges), fit, time.perf_counter() - start - fit, page.stat().st_size


def _page_line(what: str, path: Path, method: str) -> str:
    edges, fit, rest, size = _alone(_to_page, path, method)
    return f"recover, {what}, {edges} edges: {rest:.1f} s apart from the fit ({fit:.1f} s); page {size / 1e6:.1f} MB"


def small_file() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as name:
        write_spikes(Path(name), 5, 2000, ["in.csv"])
        for _ in range(2):
            start = time.perf_counter()
            command = [sys.executable, "-m", "hawkesbench", "recover", "in.csv"]
            subprocess.run(command, cwd=name, check=True, capture_output=True)
        yield f"recover, 2,000 events, the whole command once compiled: {time.perf_counter() - start:.1f} s"


def fifty_cells() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as name:
        write_spikes(Path(name), 50, 6e5, ["in.csv"])
        yield _page_line("50 cells and 600,000 spikes", Path(name, "in.csv"), "bayes")


def four_hundred_nodes() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as name:
        folder, files = Path(name), ["in.csv", "in.parquet"]
        _alone(write_spikes, folder, 400, 1e7, files)
        for file in files:
            events, seconds, size = _alone(_read, folder / file)
            yield f"reading {events:,} events from {file}: {seconds:.1f} s, {size:.0f} bytes an event at the peak"
        (folder / "told.py").write_text(_TOLD_THE_GRAPH.format(beta=_BETA))
        yield _page_line("400 nodes and 10 million events, graph given", folder / "in.csv", str(folder / "told.py"))


def at_the_limit() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as name:
        _alone(write_spikes, Path(name), 400, 2.99e7, ["in.csv"])
        events, seconds, size = _alone(_read, Path(name, "in.csv"))
        yield f"reading {events:,} events from in.csv: {seconds:.1f} s, {size:.0f} bytes an event at the peak"


if __name__ == "__main__":
    for case in (small_file, fifty_cells, four_hundred_nodes, at_the_limit):
        if len(sys.argv) == 1 or case.__name__ in sys.argv:
            for line in case():
                print(line, flush=True)
