"""Running trials: the part that happens inside a worker."""

import time
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from hawkesbench.analysis.metrics import score_trial
from hawkesbench.analysis.records import Record
from hawkesbench.errors import Skip, explain
from hawkesbench.plugins.calling import Invalid, checked_recover
from hawkesbench.plugins.method import Method
from hawkesbench.plugins.scenario import Instance, Scenario
from hawkesbench.running.cell import Cell, Trial
from hawkesbench.scenarios.paper_class import PaperClass
from hawkesbench.theory.ceiling import ceiling_rows

FITTING = "fitting"
_prepared: set[str] = set()


def run_trials(cell: Cell, trials: list[Trial]) -> Iterator[Record | str]:
    """For each trial: `FITTING` when the method's clock starts, if it gets that far, and then the outcome."""
    method = scenario = None
    for trial in trials:
        outcome: Record = {}
        try:
            if scenario is None:
                method, scenario = cell.method.load() if cell.method else None, cell.scenario.load()
            if cell.identity["curve"] not in _prepared:
                _prepare(method)
                _prepared.add(cell.identity["curve"])
            rng, seed = trial.seeds(cell)
            start = time.perf_counter()
            instance = scenario.draw(cell.d, trial.T(cell.d), rng)
            outcome.update(simulate_seconds=round(time.perf_counter() - start, 5), events=len(instance.events))
            yield FITTING
            outcome.update(
                _fit(replace(method, seed=seed), scenario, cell, instance) if method else _genie(scenario, instance)
            )
            outcome["status"] = "ok"
        except Skip as skip:
            outcome.update(status="skipped", reason=str(skip))
        except (Exception, SystemExit) as error:
            status = (
                "invalid" if isinstance(error, Invalid) else "memory" if isinstance(error, MemoryError) else "error"
            )
            outcome.update(status=status, reason=explain(error))
        instance = None
        yield outcome


def _prepare(method: Method | None) -> None:
    """Load or compile everything before any clock starts."""
    for scenario in (PaperClass(), PaperClass(w_max=2)):
        sample = scenario.draw(4, 20.0, np.random.default_rng(0))
        if method is None:
            _genie(scenario, sample)
    if method is not None:
        method.prepare()


def _fit(method: Method, scenario: Scenario, cell: Cell, instance: Instance) -> Record:
    events = instance.events.without_x0() if cell.hints == "none" else instance.events
    estimate, seconds = checked_recover(method, events, scenario.hints().on_track(cell.hints))
    return {"seconds": round(seconds, 5), **score_trial(estimate, instance)}


def _genie(scenario: Scenario, instance: Instance) -> Record:
    start = time.perf_counter()
    right = ceiling_rows(scenario, instance)
    return {
        "seconds": round(time.perf_counter() - start, 5),
        "exact": bool(right.all()),
        "rows_exact": float(right.mean()),
    }
