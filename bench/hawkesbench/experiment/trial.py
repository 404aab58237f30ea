"""Running trials: the part that happens inside a worker."""

import time
import traceback
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from hawkesbench.errors import InputError, Skip
from hawkesbench.experiment.cell import Cell, Trial
from hawkesbench.experiment.method import Estimate, Method
from hawkesbench.experiment.metrics import score
from hawkesbench.experiment.store import Record
from hawkesbench.model.events import Events
from hawkesbench.model.hints import Hints
from hawkesbench.model.paper_class import PaperClass
from hawkesbench.model.scenario import Instance, Scenario

FITTING = "fitting"
_prepared: set[str] = set()


class Invalid(InputError):
    """A method broke the contract."""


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


def checked_recover(method: Method, events: Events, hints: Hints) -> tuple[Estimate, float]:
    """The estimate and the seconds that it took, or `Invalid` if the method broke the contract."""
    d, before = events.d, _checksum(events)
    start = time.perf_counter()
    estimate = method.recover(events, hints)
    seconds = time.perf_counter() - start
    if _checksum(events) != before:
        raise Invalid("the method altered its input")
    if not isinstance(estimate, Estimate):
        raise Invalid(f"recover returned {type(estimate).__name__}, not an Estimate")
    if estimate.edges.shape != (d, d):
        raise Invalid(f"edges has shape {estimate.edges.shape}, not ({d}, {d})")
    return estimate, seconds


def explain(error: BaseException) -> str:
    """One line with the cause and the place, and no path of this machine."""
    if isinstance(error, InputError):
        return str(error)
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {str(error)[:300]} ({Path(frame.filename).name}, line {frame.lineno})"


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
    return {"seconds": round(seconds, 5), **score(estimate, instance.edges, instance.unscored, instance.target)}


def _genie(scenario: Scenario, instance: Instance) -> Record:
    from hawkesbench.theory.genie import genie_rows

    law, start = scenario.law(), time.perf_counter()
    assert law is not None
    right = genie_rows(instance, law)
    return {
        "seconds": round(time.perf_counter() - start, 5),
        "exact": bool(right.all()),
        "rows_exact": float(right.mean()),
    }


def _checksum(events: Events) -> tuple[Any, ...]:
    """The arrays are read-only, but PyTorch and compiled code can write to them all the same."""
    arrays = (events.times, events.nodes, np.empty(0) if events.x0 is None else events.x0)
    # Integer sums are exact and run at the speed of memory; the strided one also notices a reordering.
    words = [array.view(f"u{array.itemsize}") for array in arrays]
    return events.d, events.T, *(int(part.sum(dtype=part.dtype)) for array in words for part in (array, array[::37]))
