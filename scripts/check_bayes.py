"""Measure `bayes` off the paper's model, on the reported seeds. docs/bayes.md has the figures.

python scripts/check_bayes.py [CASE ...]
"""

import argparse
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

import hawkesbench as hb
from hawkesbench.analysis.metrics import score_trial
from hawkesbench.plugins.calling import checked_recover

_SURE = 0.95


def point(
    scenario: str,
    d: int,
    length: float,
    trials: int,
    method: str = "bayes",
    hints: hb.Hints | None = None,
    hide_inputs: bool = False,
    **options: Any,
) -> str:
    """One line on these trials. By default the method is told nothing."""
    solver, records = hb.load_method(method), []
    for trial in range(trials):
        instance = hb.load_trial(scenario, d, length, trial, hints="none", **options)
        events = instance.events
        if hide_inputs:
            events = hb.Events(events.times, events.nodes, events.d, events.T)
        estimate = checked_recover(solver, events, hints or hb.Hints())[0]
        record = score_trial(estimate, instance)
        if estimate.probabilities is not None:
            unscored = False if instance.unscored is None else instance.unscored.toarray() != 0
            sure = (estimate.probabilities.toarray() > _SURE) & np.logical_not(unscored)
            record.update(sure=sure.sum(), sure_and_true=np.sum(sure & (instance.edges.toarray() != 0)))
        records.append(record)
    table = pd.DataFrame(records)
    exact = table.exact & (table.exact_signed.fillna(True) if "exact_signed" in table else True)
    line = f"{method} on {scenario} {options or ''} d = {d}, T / log d = {length:g}: {exact.sum()} of {trials} exact"
    line += f", F1 {table.f1.mean():.3f} (best cut {table.best_f1.mean():.3f})"
    if "sure" not in table:
        return line
    yes = table.graph_probability >= _SURE
    line += f"; stated {table.graph_probability.mean():.2f}; {yes.sum()} at {_SURE}, {(yes & ~exact).sum()} wrongly"
    return f"{line}; {table.sure_and_true.sum()} of {table.sure.sum()} sure edges true"


def wild() -> Iterator[str]:
    yield point("wild", 16, 112_000, 20)


def wild_64() -> Iterator[str]:
    for length, trials in ((4000, 12), (32_000, 10), (128_000, 10)):
        yield point("wild", 64, length, trials)
    for method in ("lasso_ls", "tspe"):
        yield point("wild", 64, 10_000, 10, method)


def unlisted() -> Iterator[str]:
    """A stimulus at irregular times, of which the method is not told."""
    stimulus: dict[str, Any] = {"hide_inputs": True, "stimulus": True, "stimulus_given": True}
    for k, length in ((0, 8000), (4, 8000), (4, 32_000)):
        yield point("wild", 16, length, 20, k=k, chance=0, **stimulus)
    yield point("wild", 16, 12_000, 20, sites=False, sequences=False, gaps=False, **stimulus)


def small_groups() -> Iterator[str]:
    """No edges, and a hidden parent of two to four nodes. Its strength and time scale, d and T are random."""
    solver, clean, sure_but_wrong, trials = hb.load_method("bayes"), 0, 0, 60
    for trial in range(trials):
        rng = np.random.default_rng(trial)
        d, beta = int(rng.choice([8, 16])), 10 ** rng.uniform(-1, 0.5)
        children = rng.integers(2, 5)
        theta = np.zeros((d + 1, d + 1))
        theta[:children, d] = beta * rng.uniform(0.5, 3, children)
        network = hb.Network(np.append(rng.uniform(0.1, 0.6, d), rng.uniform(0.03, 0.2)), theta, beta)
        events = hb.simulate(network, float(rng.choice([4000, 16_000, 64_000])), seed=trial)
        estimate = solver.recover(events.only(np.arange(d + 1) < d), hb.Hints())
        has_edges = estimate.edges.nnz > estimate.edges.diagonal().sum()
        clean += not has_edges
        sure_but_wrong += has_edges and (estimate.graph_probability or 0) >= _SURE
    yield f"bayes on small groups: {clean} of {trials} with no edge between nodes; {sure_but_wrong} sure, but wrong"


def no_edges() -> Iterator[str]:
    for scenario, length, trials in (
        ("wild", 1000, 60),
        ("wild", 64_000, 40),
        ("spiking", 50, 20),
        ("spiking", 2000, 20),
    ):
        yield point(scenario, 16, length, trials, k=0)


def spiking() -> Iterator[str]:
    for length in (100, 400):
        for method in ("bayes", "tspe"):
            yield point("spiking", 16, length, 20, method)
    yield point("aftershocks", 36, 2000, 10)


def main() -> None:
    cases = {case.__name__: case for case in (wild, wild_64, unlisted, small_groups, no_edges, spiking)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"default: all of {', '.join(cases)}")
    for name in parser.parse_args().cases or cases:
        for line in cases[name]():
            print(line, flush=True)


if __name__ == "__main__":
    main()
