"""One tuning protocol for every method."""

from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from hawkesbench.analysis.curves import Curve, curves_of
from hawkesbench.analysis.records import Record
from hawkesbench.errors import InputError
from hawkesbench.running import transition
from hawkesbench.running.draws import Trial
from hawkesbench.running.job import Job, locate
from hawkesbench.running.runner import Runner


@dataclass(frozen=True)
class Tuned:
    """Every setting tried, on calibration seeds; then the default and the best, measured on the reported seeds."""

    settings: pd.DataFrame
    options: dict[str, Any]
    default: Curve
    best: Curve
    records: list[Record]


def tune(job: Job, budget: int, trials: int) -> Tuned:
    """Search one option at a time through the method's `search_space`, trying ``budget`` settings at most.

    Each setting gets the same ``trials`` calibration trials, at and just below the default's transition.
    """
    cell, protocol = job.cell, job.protocol
    assert cell.method is not None
    method = cell.method
    with closing(Runner(cell, protocol)) as runner:
        centre, top = locate(runner)
    if not any(record["status"] == "ok" for record in runner.used.values()):
        raise InputError(f"{method.name} cannot be tuned here: {next(iter(runner.used.values()))['reason']}")
    assert runner.method is not None
    space = runner.method.search_space(runner.scenario.hints().on_track(cell.hints))
    step = top - transition.STEPS_PER_DOUBLING if centre is None else centre
    calibration = [
        Trial("tune", protocol.seed, transition.lattice(step - number % 2), number) for number in range(trials)
    ]
    merits: dict[str, tuple[float, float]] = {}

    def variant(options: dict[str, Any]) -> Job:
        return replace(job, cell=replace(cell, method=replace(method, options={**method.options, **options})))

    def merit(options: dict[str, Any]) -> tuple[float, float]:
        candidate = variant(options).cell
        name = candidate.identity["method_changes"]
        if name not in merits and len(merits) < budget:
            with closing(Runner(candidate, protocol)) as calibrator:
                records = calibrator.run(calibration)
            exact, rows = np.mean([[record.get("exact", 0), record.get("rows_exact", 0)] for record in records], axis=0)
            merits[name] = (exact, rows)
        return merits.get(name, (-1, -1))

    best: dict[str, Any] = {}
    while True:
        former = best
        for option, values in space.items():
            best = max([best, *({**best, option: value} for value in values)], key=merit)
        if best is former:
            break
    measured = [variant(options).run() for options in ({}, best)]
    default, tuned = (
        next(curve for curve in curves_of(pd.DataFrame(part)) if not curve.is_ceiling) for part in measured
    )
    settings = pd.DataFrame(
        [(name or "defaults", *values) for name, values in merits.items()],
        columns=["options", "exact_rate", "rows_exact"],
    )
    return Tuned(settings, best, default, tuned, measured[0] + measured[1])
