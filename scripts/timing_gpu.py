"""Each method that takes a device, on a GPU and on the same machine's processor; then one trial of 100,000 nodes.

python scripts/timing_gpu.py [CASE ...]
"""

import math
import resource
import sys
import time
from collections.abc import Iterator

import numpy as np
import torch

import hawkesbench as hb
from hawkesbench.plugins.calling import checked_recover


def _instance(d: int, length: float) -> hb.Instance:
    return hb.load_scenario("weak").draw(d, length * math.log(d), np.random.default_rng(d))


def _fit(name: str, device: str, instance: hb.Instance) -> tuple[hb.Estimate, float, str]:
    method = hb.load_method(name, device=device)
    method.prepare()
    hints = hb.load_scenario("weak").hints().on_track("informed" if name == "two_stage" else "blind")
    torch.cuda.reset_peak_memory_stats()
    estimate, seconds = checked_recover(method, instance.events, hints)[:2]
    held = f", {torch.cuda.max_memory_allocated() / 1e9:.1f} GB there" * (device == "cuda")
    return estimate, seconds, f"{device} {seconds:.3g} s{held}, {(estimate.edges != instance.edges).nnz} wrong"


def _versus(names: list[str], d: int, length: float) -> Iterator[str]:
    instance = _instance(d, length)
    for name in names:
        (plain, theirs, on_cpu), (found, ours, on_gpu) = (_fit(name, device, instance) for device in ("cpu", "cuda"))
        differ = (plain.edges != found.edges).nnz
        yield f"{name}, d = {d:,}: {on_gpu}; {on_cpu}; {theirs / ours:.2g} times as fast; {differ} pairs differ"


def passes() -> Iterator[str]:
    for d in (128, 2048):
        yield from _versus(["bayes", "two_stage", "lasso_ls"], d, 520)
    yield from _versus(["bayes", "two_stage"], 10_000, 520)


def learned() -> Iterator[str]:
    yield from _versus(["neural_granger", "nphc", "cause", "attention"], 16, 700)
    yield from _versus(["neural_granger", "nphc"], 256, 1200)


def largest() -> Iterator[str]:
    start = time.perf_counter()
    instance = _instance(100_000, 520)
    yield f"d = 100,000: {len(instance.events):,} events drawn in {time.perf_counter() - start:.0f} s"
    line = _fit("bayes", "cuda", instance)[2]
    yield f"bayes: {line}; {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.0f} GB on the host"


if __name__ == "__main__":
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}, {hb.kernels.thread_count()} cores")
    for case in (passes, learned, largest):
        if len(sys.argv) == 1 or case.__name__ in sys.argv:
            for line in case():
                print(f"{case.__name__:10}{line}", flush=True)
