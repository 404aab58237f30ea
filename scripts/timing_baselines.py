"""What each method and the lent decay cost, and what the learned baselines reach.

python scripts/timing_baselines.py [CASE ...]
"""

import sys
import time
from collections.abc import Iterator

import numpy as np
from sklearn.metrics import roc_auc_score

import hawkesbench as hb
from hawkesbench.plugins.calling import checked_recover
from hawkesbench.running.cell import Choice
from reference_plan import CLASS_LENGTHS, METHODS, PAPERS, WILD_LENGTH

# Each T gives about 50,000 events at d = 16.
_LEARNED = [("cause", "weak", 1880.0), ("cause", "inhibition", 3300.0), ("attention", "weak", 1880.0)]
# A fit is repeated until this many seconds are spent, so that quick ones are not timed on one run.
_SECONDS_EACH = 2.0


def _median_seconds(method: hb.Method, events: hb.Events, hints: hb.Hints) -> float:
    times: list[float] = []
    while sum(times) < _SECONDS_EACH:
        times.append(checked_recover(method, events, hints)[1])
    return float(np.median(times))


def every_method() -> Iterator[str]:
    """On one trial each of two cells of the leaderboard."""
    weak, wild = hb.load_trial("weak", 16, CLASS_LENGTHS["weak"]), hb.load_trial("wild", 16, WILD_LENGTH)
    informed = hb.load_scenario("weak").hints()
    yield f"seconds on weak, informed ({len(weak.events):,} events), and on wild, told nothing ({len(wild.events):,})"
    for name in METHODS[:-1]:
        method = Choice.named("method", name).load()
        method.prepare()
        tasks = [(weak.events, informed)] + [(wild.events, hb.Hints())] * (name not in PAPERS)
        yield f"{name}: " + "; ".join(f"{_median_seconds(method, *task):.2g}" for task in tasks)


def learned(seed: int = 0) -> Iterator[str]:
    """The target is an AUROC of 0.9 in under a minute."""
    for name, scenario, T in _LEARNED:
        instance = hb.load_scenario(scenario).draw(16, T, np.random.default_rng(seed))
        method = hb.load_method(name)
        method.prepare()
        wall, cpu = time.perf_counter(), time.process_time()
        estimate = method.recover(instance.events, hb.Hints(beta=1.0))
        seconds = f"{time.perf_counter() - wall:.0f} s ({time.process_time() - cpu:.0f} s of CPU)"
        auroc = roc_auc_score(instance.edges.toarray().ravel(), estimate.scores.toarray().ravel())
        yield f"{name} on {scenario}, d = 16, {len(instance.events):,} events: AUROC {auroc:.3f} in {seconds}"


def lent_decay() -> Iterator[str]:
    hb.kernels.estimate_decay(hb.load_scenario("weak").draw(8, 4000.0, np.random.default_rng(0)).events)
    for d in (16, 256):
        events = hb.load_scenario("weak").draw(d, 5000.0, np.random.default_rng(0)).events
        start = time.perf_counter()
        beta = hb.kernels.estimate_decay(events)
        yield f"estimate_decay, d = {d}, {len(events):,} events: {beta:.2f} in {time.perf_counter() - start:.2f} s"


if __name__ == "__main__":
    for case in (every_method, learned, lent_decay):
        if len(sys.argv) == 1 or case.__name__ in sys.argv:
            for line in case():
                print(line, flush=True)
