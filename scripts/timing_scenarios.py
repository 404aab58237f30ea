"""Time the simulators of the scenarios outside the paper's model, and the looser ceiling.

python scripts/timing_scenarios.py
"""

import math
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

import hawkesbench as hb
from hawkesbench.theory.ceiling import ceiling_rows


def _timed(work: Callable[[], Any]) -> tuple[Any, float]:
    """The result, and the CPU time: all of this runs on one core."""
    start = time.process_time()
    result = work()
    return result, time.process_time() - start


def _speed(name: str, d: int, T: float, trials: int = 1, **options: Any) -> str:
    scenario = hb.load_scenario(name, **options)
    scenario.draw(8, 1.0, np.random.default_rng(0))
    counts, seconds = _timed(lambda: [len(scenario.draw(d, T, np.random.default_rng(s)).events) for s in range(trials)])
    millions = sum(counts) / seconds / 1e6
    return f"{name}, d = {d}, T = {T:.3g}: {seconds / trials:.2g} s a trial, {millions:.2g} million events a second"


def families() -> Iterator[str]:
    for d in (16, 64):
        yield _speed("wild", d, 64_000 * math.log(d), trials=6)
    yield "with every trouble on, " + _speed("wild", 16, 30_000, chance=1.0)
    for d in (16, 64):
        yield _speed("spiking", d, 1800)
    yield _speed("aftershocks", 64, 200_000)


def inhibition() -> Iterator[str]:
    """Beside tick, on the same networks."""
    from tick.hawkes import SimuHawkesExpKernels

    scenario = hb.load_scenario("inhibition")
    scenario.draw(8, 1.0, np.random.default_rng(0))
    for d, T in ((4, 100_000.0), (64, 1000.0)):
        instance, ours = _timed(partial(scenario.draw, d, T, np.random.default_rng(0)))
        peer = SimuHawkesExpKernels(instance.ratios.toarray(), 1.0, np.ones(d), T, seed=1, verbose=False)
        peer.threshold_negative_intensity(True)
        _, theirs = _timed(peer.simulate)
        tick = f"tick {peer.n_total_jumps} in {theirs:.2g} s"
        yield f"inhibition, d = {d}: {len(instance.events)} events in {ours:.2g} s; {tick}"
    yield _speed("inhibition", 10_000, 300)


def looser_ceiling() -> Iterator[str]:
    wild = hb.load_scenario("wild")
    ceiling_rows(wild, wild.draw(8, 10.0, np.random.default_rng(0)))
    for d in (16, 64):
        instances = [wild.draw(d, 700 * math.log(d), np.random.default_rng(seed)) for seed in range(4)]
        seconds = sum(_timed(partial(ceiling_rows, wild, instance))[1] for instance in instances)
        yield f"the looser ceiling on wild, d = {d}: {seconds / 4:.2g} s a trial"


if __name__ == "__main__":
    for case in (families, inhibition, looser_ceiling):
        for line in case():
            print(line, flush=True)
