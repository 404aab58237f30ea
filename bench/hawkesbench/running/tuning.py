"""One tuning protocol for every method."""

import itertools
import math
import os
import random
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml
from pydantic_core import to_jsonable_python

from hawkesbench.analysis.curves import Curve, curves_of
from hawkesbench.analysis.records import Record
from hawkesbench.errors import InputError
from hawkesbench.running import transition
from hawkesbench.running.cell import Choice
from hawkesbench.running.draws import Trial
from hawkesbench.running.job import Job, locate
from hawkesbench.running.runner import Runner

Options = dict[str, Any]
_PRESET_HEADING = "# Tuned by `hawkesbench tune`"
# Optuna likes to propose its best setting again. After so many repeats in a row, an untried one is drawn for it.
_MAX_REPEATS = 5


@dataclass(frozen=True)
class Tuned:
    """Every setting tried, on calibration seeds; then the default and the best, measured on the reported seeds."""

    settings: pd.DataFrame
    options: Options
    default: Curve
    best: Curve
    records: list[Record]


def tune(job: Job, budget: int, trials: int) -> Tuned:
    """Search the method's `search_space` with Optuna, trying ``budget`` settings at most, the defaults first.

    Each setting gets the same ``trials`` calibration trials, at and just below the default's transition. Options
    that the job already sets are held fixed.
    """
    job = replace(job, protocol=replace(job.protocol, long_trials=0))
    calibration, space, defaults = _prepare(job, trials)
    rows, records = [], []

    def merit(options: Options) -> float:
        try:
            cell = _variant(job, options).cell
            name = cell.identity["method_changes"] or "defaults"
        except InputError:
            return -1  # The method refuses this combination of options.
        with closing(Runner(cell, job.protocol)) as runner:
            outcomes = runner.run(calibration)
        exact, right = (np.mean([record.get(key, 0) for record in outcomes]) for key in ("exact", "rows_exact"))
        rows.append({"options": name, "exact_rate": exact, "rows_exact": right})
        return exact + right / (trials + 1)  # The share of right rows only breaks ties.

    best = search(space, defaults, merit, budget, job.protocol.seed)
    curves = []
    for options in ({}, best):
        records += (measured := _variant(job, options).run())
        curves.append(next(curve for curve in curves_of(pd.DataFrame(measured)) if not curve.is_ceiling))
    return Tuned(pd.DataFrame(rows), best, curves[0], curves[1], records)


def search(
    space: dict[str, list[Any]], defaults: Options, merit: Callable[[Options], float], budget: int, seed: int
) -> Options:
    """The changes from the defaults with the highest merit, of ``budget`` settings. Ties go to the earlier."""
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    axes = {name: _axis(values, defaults[name]) for name, values in space.items()}
    sampler = optuna.samplers.TPESampler(seed=seed, n_startup_trials=max(2, budget // 4))
    study = optuna.create_study(direction="maximize", sampler=sampler)
    study.enqueue_trial({name: values.index(defaults[name]) for name, values in axes.items()})
    merits: dict[tuple[int, ...], float] = {}
    rng, repeats = random.Random(seed), 0

    def changes(places: tuple[int, ...]) -> Options:
        chosen = {name: axes[name][place] for name, place in zip(axes, places, strict=True)}
        return {name: value for name, value in chosen.items() if value != defaults[name]}

    while len(merits) < min(budget, math.prod(map(len, axes.values()))):
        if repeats >= _MAX_REPEATS:
            draws = (tuple(rng.randrange(len(values)) for values in axes.values()) for _ in itertools.count())
            study.enqueue_trial(dict(zip(axes, next(places for places in draws if places not in merits), strict=True)))
        proposal = study.ask()
        places = tuple(_propose(proposal, name, values) for name, values in axes.items())
        repeats = repeats + 1 if places in merits else 0
        if places not in merits:
            merits[places] = merit(changes(places))
        study.tell(proposal, merits[places])
    return changes(max(merits, key=merits.__getitem__))


def save_preset(job: Job, options: Options, path: Path) -> None:
    """Write the job's method with these options as a preset, under the name of its file."""
    method = _method(job)
    plugin = os.path.relpath(method.plugin, path.resolve().parent) if method.plugin.endswith(".py") else method.plugin
    settings = to_jsonable_python({"plugin": plugin, "label": path.stem, **method.options, **options})
    cell = job.cell
    heading = f"{_PRESET_HEADING} on {cell.scenario.name}, d = {cell.d}, hints={cell.hints}, cut={cell.cut}.\n"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(heading + yaml.safe_dump(settings, sort_keys=False), "utf-8")


def check_preset_path(path: Path) -> None:
    if path.suffix != ".yaml":
        raise InputError(f"the best setting is saved as a .yaml file, which {path} is not")
    if path.exists() and not path.read_bytes().startswith(_PRESET_HEADING.encode()):
        raise InputError(f"{path} exists, and `tune` did not write it: choose another name with --save")


def _prepare(job: Job, trials: int) -> tuple[list[Trial], dict[str, list[Any]], Options]:
    """The calibration trials, the space of the options that are free, and their defaults."""
    with closing(Runner(job.cell, job.protocol)) as runner:
        centre, top = locate(runner)
    if not any(record["status"] == "ok" for record in runner.used.values()):
        raise InputError(f"{_method(job).name} cannot be tuned here: {next(iter(runner.used.values()))['reason']}")
    step = top - transition.STEPS_PER_DOUBLING if centre is None else centre
    calibration = [Trial("tune", job.protocol.seed, transition.lattice(step - n % 2), n) for n in range(trials)]
    method = _method(job).load()
    space = method.search_space(runner.scenario.hints().on_track(job.cell.hints))
    if unknown := [name for name in space if not hasattr(method, name)]:
        raise InputError(f"the search space of {_method(job).name} has {unknown[0]!r}, which is not one of its options")
    free = {name: list(values) for name, values in space.items() if name not in _method(job).options}
    return calibration, free, {name: getattr(method, name) for name in free}


def _method(job: Job) -> Choice:
    assert job.cell.method is not None
    return job.cell.method


def _variant(job: Job, options: Options) -> Job:
    method = replace(_method(job), options=_method(job).options | options)
    return replace(job, cell=replace(job.cell, method=method))


def _axis(values: list[Any], default: Any) -> list[Any]:
    distinct = [value for place, value in enumerate([*values, default]) if value not in values[:place]]
    return sorted(distinct) if _is_ordered(distinct) else distinct


def _is_ordered(values: list[Any]) -> bool:
    return all(isinstance(value, int | float) for value in values)


def _propose(proposal: Any, name: str, values: list[Any]) -> int:
    """The place of a value. Among numbers, Optuna then knows which are neighbours."""
    if _is_ordered(values):
        return proposal.suggest_int(name, 0, len(values) - 1)
    return proposal.suggest_categorical(name, range(len(values)))
