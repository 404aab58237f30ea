"""Time hawkesbench beside its peers on the same inputs, check that the answers agree, and record peak memory.

    python scripts/benchmark.py [CASE ...]

It needs Linux, the `peers` extra, and an otherwise idle machine. Each side runs in a fresh process, after a
warm-up on a tiny input. Memory is the peak above what the process held when the clock started.
"""

import argparse
import math
import multiprocessing
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import hawkesbench as hb
import peers
from hawkesbench.scenarios.paper_class import PaperClass

HINTS, BLIND = PaperClass().hints(), hb.Hints(beta=1.0)


class Timing(NamedTuple):
    seconds: float
    megabytes: float
    answer: Any

    def __str__(self) -> str:
        return f"{self.seconds:.3g} s, {self.megabytes:.0f} MB"


def network(d: int, scenario: str = "weak") -> hb.Network:
    source = hb.load_scenario(scenario)
    assert isinstance(source, PaperClass)
    return source.network(d, np.random.default_rng(d))


def _megabytes(field: str) -> float:
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1e3


def _time(work: Callable[..., Any], d: int, T: float, scenario: str, on_events: bool) -> Timing:
    def arguments(size: int, length: float) -> tuple[Any, ...]:
        return (hb.simulate(network(size, scenario), length, 0),) if on_events else (network(size, scenario), length)

    work(*arguments(12, 300.0))
    inputs, seconds = arguments(d, T), list[float]()
    Path("/proc/self/clear_refs").write_text("5")
    before = _megabytes("VmRSS")
    while sum(seconds) < 4 and len(seconds) < 15:
        start = time.perf_counter()
        answer = work(*inputs)
        seconds.append(time.perf_counter() - start)
    return Timing(float(np.median(seconds)), _megabytes("VmHWM") - before, answer)


def timed(work: Callable[..., Any], d: int, T: float, scenario: str = "weak", on_events: bool = True) -> Timing:
    """The median time of ``work(events)``, or of ``work(network, T)``."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_time, work, d, T, scenario, on_events).result()


def versus(name: str, ours: Timing, theirs: Timing, agreement: str) -> str:
    return f"{name}: {ours} against {theirs}: {theirs.seconds / ours.seconds:.3g} times as fast; {agreement}"


def _count(source: hb.Network, T: float) -> int:
    return len(hb.simulate(source, T, seed=1))


def _recover(name: str, hints: hb.Hints, events: hb.Events, **options: Any) -> hb.Estimate:
    return hb.load_method(name, **options).recover(events, hints)


def _wrong(timing: Timing, d: int, scenario: str = "weak") -> str:
    return f"{(timing.answer.edges != network(d, scenario).edges).nnz} wrong edges"


def simulate() -> Iterator[str]:
    ours = timed(_count, 100, 1000.0, on_events=False)
    for name, peer in (("tick", peers.tick_simulate), ("hawkes-rs", peers.rust_simulate)):
        theirs = timed(peer, 100, 1000.0, on_events=False)
        yield versus(f"d = 100, T = 1000, {name}", ours, theirs, f"{ours.answer} and {theirs.answer} events")
    large = timed(_count, 10_000, 1000.0, on_events=False)
    rates = [side.answer / side.seconds / 1e6 for side in (ours, large)]
    yield f"million events a second: {rates[0]:.1f} at d = 100, {rates[1]:.1f} at d = 10,000 ({large})"


def two_stage() -> Iterator[str]:
    options: dict[str, Any] = {"h": 0.04, "R": 10.0, "m": 6}
    ours = timed(partial(_recover, "two_stage", HINTS, **options), 1024, 5000.0)
    theirs = timed(partial(peers.dense_two_stage, hints=HINTS, **options), 1024, 5000.0)
    differ = (ours.answer.edges.toarray() != theirs.answer).sum()
    yield versus("d = 1024, T = 5000, dense BLAS", ours, theirs, f"{differ} edges differ")


def _lasso_from_rest(events: hb.Events, penalty: float) -> np.ndarray:
    # tick cannot be given X(0).
    return _recover("lasso_ls", BLIND, events.without_x0(), penalty=penalty).weights.toarray()


def lasso_ls() -> Iterator[str]:
    ours = timed(partial(_lasso_from_rest, penalty=100.0), 100, 1000.0)
    theirs = timed(partial(peers.tick_least_squares, beta=1.0, penalty=100.0), 100, 1000.0)
    gap = np.abs(ours.answer - theirs.answer).max()
    yield versus("d = 100, T = 1000, tick", ours, theirs, f"weights up to {ours.answer.max():.2f} differ by {gap:.1g}")


def bayes() -> Iterator[str]:
    flagship = partial(_recover, "bayes", BLIND)
    ours, theirs = timed(flagship, 100, 2000.0), timed(partial(peers.tick_cold_lasso, beta=1.0), 100, 2000.0)
    kept = (theirs.answer[ours.answer.edges.toarray()] > 0).mean()
    yield versus("d = 100, T = 2000, tick", ours, theirs, f"{kept:.0%} of our edges are nonzero in tick's fit")
    ours, theirs = timed(flagship, 1024, 3000.0), timed(partial(_recover, "two_stage", HINTS), 1024, 3000.0)
    yield versus("d = 1024, T = 3000, two_stage", ours, theirs, f"{_wrong(ours, 1024)} and {_wrong(theirs, 1024)}")


def neural_granger() -> Iterator[str]:
    for d in (64, 256):
        timing = timed(partial(_recover, "neural_granger", BLIND), d, 1200 * math.log(d))
        yield f"d = {d}, T / log d = 1200: {timing}; {_wrong(timing, d)}"


def _whole_trial(name: str, hints: hb.Hints, source: hb.Network, T: float) -> hb.Estimate:
    return _recover(name, hints, hb.simulate(source, T, seed=1))


def large() -> Iterator[str]:
    for name, hints in (("bayes", BLIND), ("two_stage", HINTS)):
        for d, length in ((10_000, 500), (32_768, 520)):
            timing = timed(partial(_whole_trial, name, hints), d, length * math.log(d), on_events=False)
            yield f"simulate and {name}, d = {d:,}, T / log d = {length}: {timing}; {_wrong(timing, d)}"


def shapes() -> Iterator[str]:
    """Other scenarios, sizes that fill no tile, and ten times the T."""
    sizes = [("weak", 8, 2e3), ("weak", 130, 3e3), ("weak", 130, 3e4), ("quiet", 333, 6e3), ("strong", 333, 6e3)]
    for scenario, d, T in sizes:
        hints = hb.load_scenario(scenario).hints()
        timings = {"simulate": timed(_count, d, T, scenario, on_events=False)}
        timings |= {name: timed(partial(_recover, name, hints), d, T, scenario) for name in ("two_stage", "bayes")}
        sides = "; ".join(f"{name} {timing}" for name, timing in timings.items())
        yield f"{scenario}, d = {d}, T = {T:g}, {timings['simulate'].answer} events: {sides}"


def _command(*arguments: str) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "hawkesbench", *arguments], capture_output=True, check=False)
    return time.perf_counter() - start


def sweep() -> Iterator[str]:
    spans = []
    for workers in (1, 2):
        with tempfile.TemporaryDirectory() as out:
            cell = ["method=bayes", "d=16", "T_over_log_d=600", "trials=1000", "ceiling_up_to=0"]
            whole = _command("run", *cell, f"workers={workers}", f"out={out}")
            records = hb.load_results(out).sort_values("finished")
        spans.append(records.finished.iloc[-1] - records.finished.iloc[0])
        work = (records.seconds + records.simulate_seconds).iloc[1:].sum() / workers
        yield (
            f"1,000 trials, {workers} workers: {spans[-1]:.3g} s from first to last, {spans[-1] / work - 1:.1%} above "
            f"their simulate and fit times; {whole:.3g} s with start-up, report and W&B"
        )
    yield f"two workers are {spans[0] / spans[1]:.2f} times as fast"


def commands() -> Iterator[str]:
    for arguments in (["--help"], ["run", "trails=3"], ["run", "-m", "method=bayes,two_stage", "scenario.alpha=0.6"]):
        yield f"{' '.join(arguments)}: {np.median([_command(*arguments) for _ in range(5)]):.2f} s"
    yield f"plan, d = 1000: {_command('plan', '--d', '1000', '--k', '2', '--theta-min', '0.2'):.2f} s"
    events = hb.simulate(network(400), 600.0, seed=0)
    with tempfile.TemporaryDirectory() as folder:
        pd.DataFrame({"time": events.times, "node": events.nodes}).to_csv(f"{folder}/events.csv", index=False)
        seconds = _command("recover", f"{folder}/events.csv", "--out", f"{folder}/edges.csv")
        found = len(pd.read_csv(f"{folder}/edges.csv"))
    yield f"recover, 400 nodes, {len(events)} events: {seconds:.3g} s, {found} edges"


def main() -> None:
    every = (simulate, two_stage, lasso_ls, bayes, neural_granger, large, shapes, sweep, commands)
    cases = {case.__name__: case for case in every}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"default: all of {', '.join(cases)}")
    chosen = parser.parse_args().cases
    if unknown := set(chosen) - set(cases):
        parser.error(f"no case is called {unknown.pop()}")
    for name in chosen or cases:
        for line in cases[name]():
            print(f"{name:15}{line}", flush=True)


if __name__ == "__main__":
    main()
