"""The named experiments, as a table and a figure: c50 against one option, beside the ceiling and `plan`."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

from hawkesbench.analysis.curves import Curve, crosses
from hawkesbench.analysis.records import CEILING
from hawkesbench.analysis.tables import Tables
from hawkesbench.reporting.charts import Axis, Chart, Series
from hawkesbench.reporting.law_charts import T50_AXIS, thresholds
from hawkesbench.reporting.looks import GUIDE_LOOK, Look
from hawkesbench.running import published
from hawkesbench.running.planning import plan
from hawkesbench.running.protocol import Protocol
from reference_plan import EXPERIMENTS, experiment_jobs

RUNNERS = (CEILING, "bayes", "two_stage")


@dataclass(frozen=True)
class Setting:
    """One value of the swept option, and each runner's curve there."""

    value: float
    curves: dict[str, Curve]

    @property
    def _any_curve(self) -> Curve:
        return next(iter(self.curves.values()))

    @cached_property
    def planned(self) -> float:
        """The T50 that `plan` forecasts for `bayes`."""
        d, options = self._any_curve.d, self._any_curve.identity["scenario_options"]
        return plan(d, options["k"], options["alpha"], options["mu_min"], options["beta"], success=0.5).T

    @property
    def planned_c50(self) -> float:
        return self.planned / math.log(self._any_curve.d)


def settings(tables: Tables) -> dict[str, list[Setting]]:
    """For each swept option, its published settings in order."""
    by_key = {curve.key: curve for curve in tables.everything}
    found = {}
    for name, option in EXPERIMENTS.items():
        by_value: dict[float, dict[str, Curve]] = {}
        for job in experiment_jobs(name, Protocol()):
            if curve := by_key.get(published.curve_key(job.cell.identity)):
                by_value.setdefault(curve.identity["scenario_options"][option], {})[curve.method] = curve
        found[option] = [Setting(value, by_value[value]) for value in sorted(by_value)]
    return found


def charts(tables: Tables, looks: dict[str, Look]) -> list[Chart]:
    drawn = []
    for option, own in settings(tables).items():
        values = [one.value for one in own]
        series = [Series("line", "plan", GUIDE_LOOK, values, [one.planned for one in own])]
        for runner in RUNNERS:
            measured = {one.value: curve for one in own if (curve := one.curves.get(runner)) and crosses(curve)}
            curves = list(measured.values())
            series.append(thresholds(list(measured), curves, curves[0].variant, looks[curves[0].variant]))
        drawn.append(Chart("", Axis(option, log=True), replace(T50_AXIS, log=True), series))
    return drawn
