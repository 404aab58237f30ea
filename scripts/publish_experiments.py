"""The named experiments, as a table and a figure: c50 against one option, beside the ceiling and `plan`."""

import math
from dataclasses import dataclass, replace

from hawkesbench.analysis.curves import Curve, crosses, grouped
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
    """One value of the swept option, each runner's curve there, and the T50 that `plan` forecasts for `bayes`."""

    value: float
    curves: dict[str, Curve]
    planned: float
    planned_c50: float

    @classmethod
    def of(cls, value: float, curves: list[Curve]) -> Setting:
        d, options = curves[0].d, curves[0].identity["scenario_options"]
        T = plan(d, options["k"], options["alpha"], options["mu_min"], options["beta"], success=0.5).T
        return cls(value, {curve.method: curve for curve in curves}, T, T / math.log(d))


def settings(tables: Tables) -> dict[str, list[Setting]]:
    """For each swept option, its published settings in order."""
    return {option: _sweep(tables, name, option) for name, option in EXPERIMENTS.items()}


def _sweep(tables: Tables, experiment: str, option: str) -> list[Setting]:
    keys = {published.curve_key(job.cell.identity) for job in experiment_jobs(experiment, Protocol())}
    curves = (curve for curve in tables.everything if curve.key in keys)
    by_value = grouped(curves, lambda curve: curve.identity["scenario_options"][option])
    return [Setting.of(value, by_value[value]) for value in sorted(by_value)]


def charts(swept: dict[str, list[Setting]], looks: dict[str, Look]) -> list[Chart]:
    drawn = []
    for option, own in swept.items():
        values = [one.value for one in own]
        series = [Series("line", "plan", GUIDE_LOOK, values, [one.planned for one in own])]
        for runner in RUNNERS:
            measured = {one.value: curve for one in own if (curve := one.curves.get(runner)) and crosses(curve)}
            if curves := list(measured.values()):
                series.append(thresholds(list(measured), curves, curves[0].variant, looks[curves[0].variant]))
        drawn.append(Chart("", Axis(option, log=True), replace(T50_AXIS, log=True), series))
    return drawn
