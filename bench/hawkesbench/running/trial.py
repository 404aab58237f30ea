"""Running trials: the part that happens inside a worker."""

import os
import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from hawkesbench.analysis.records import Record
from hawkesbench.model.events import Events
from hawkesbench.model.hints import Hints
from hawkesbench.plugins import training
from hawkesbench.plugins.estimate import Estimate
from hawkesbench.plugins.method import Method
from hawkesbench.plugins.scenario import Instance, Scenario
from hawkesbench.running.cell import Cell
from hawkesbench.running.draws import Trial
from hawkesbench.running.estimates import KEPT_PHASES, packed
from hawkesbench.running.failures import Stage, outcome_of
from hawkesbench.running.fitting import fit, judge
from hawkesbench.running.measuring import measured
from hawkesbench.scenarios.paper_class import PaperClass
from hawkesbench.theory.ceiling import ceiling_rows

_prepared: set[str] = set()


@dataclass
class Attempt:
    """One trial as it proceeds. Whatever stops it, ``outcome`` holds what was learned by then.

    Attributes:
        strict: An error in a metric plugin is raised, and not just noted.
    """

    cell: Cell
    trial: Trial
    strict: bool = False
    outcome: Record = field(default_factory=dict)
    instance: Instance | None = None
    estimate: Estimate | None = None

    def stages(self) -> Iterator[Stage]:
        """Run the trial, naming each stage as it begins."""
        cell = self.cell
        yield "preparing"
        method = cell.method.load() if cell.method else None
        if method is not None and repr(cell.method) not in _prepared:
            method.prepare()
            _prepared.add(repr(cell.method))
        yield "scenario"
        scenario = cell.scenario.load()
        _warm_up(
            ceiling=method is None, helps=cell.cut == "refit" or scenario.hints().on_track(cell.hints).beta is None
        )
        start = time.perf_counter()
        self.instance = instance = self.trial.draw(scenario, cell.scenario.name, cell.d)
        self.outcome.update(simulate_seconds=_since(start), events=len(instance.events))
        yield "fitting"
        if method is None:
            self.outcome.update(_genie(scenario, instance), status="ok")
            return
        self.estimate = self._fit(method, scenario, instance)
        yield "metrics"
        self.outcome.update(judge(self.estimate, instance, scenario.hints().on_track(cell.hints)), status="ok")
        self.outcome.update(measured({}, cell.metrics, cell.metric_codes, self.estimate, instance, self.strict))

    def _fit(self, method: Method, scenario: Scenario, instance: Instance) -> Estimate:
        cell = self.cell
        seeded = replace(method, seed=self.trial.method_seed(cell.scenario.name, cell.d))
        with training.listening() as curves:
            try:
                estimate, seconds = fit(seeded, scenario, instance, cell.hints, cell.cut)
            finally:
                if curves:
                    self.outcome["training"] = curves
        self.outcome["seconds"] = round(seconds, 5)
        return estimate


def run_trials(cell: Cell, trials: list[Trial], keep: bool) -> Iterator[Stage | Record]:
    """For each trial: each stage that it reaches, and then its outcome; with its ``estimate`` if that is to be kept."""
    process = os.getpid()
    for trial in trials:
        attempt = Attempt(cell, trial)
        try:
            yield from attempt.stages()
            if keep and attempt.estimate and trial.phase in KEPT_PHASES:
                attempt.outcome["estimate"] = packed(attempt.estimate)
        except (Exception, SystemExit, KeyboardInterrupt) as error:
            if os.getpid() != process:
                raise  # A child that the plugin forked ends as it would in any program.
            attempt.outcome.update(outcome_of(error))
        yield attempt.outcome


class _RanksAll(Method):
    def recover(self, events: Events, hints: Hints) -> Estimate:
        return Estimate(scores=np.ones((events.d, events.d)))


@cache
def _warm_up(ceiling: bool, helps: bool) -> None:
    """Load or compile the harness's kernels before any clock starts. It ``helps`` by lending a decay or refitting."""
    for scenario in (PaperClass(), PaperClass(w_max=2)):
        sample = scenario.draw(4, 20.0, np.random.default_rng(0))
        if ceiling:
            _genie(scenario, sample)
        elif helps:
            fit(_RanksAll(), scenario, sample, "none", "refit")


def _genie(scenario: Scenario, instance: Instance) -> Record:
    start = time.perf_counter()
    right = ceiling_rows(scenario, instance)
    return {"seconds": _since(start), "exact": bool(right.all()), "rows_exact": float(right.mean())}


def _since(start: float) -> float:
    return round(time.perf_counter() - start, 5)
