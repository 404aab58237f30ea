"""Every figure that a selection supports, by kind. The page, the files and the public functions all draw from here."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from hawkesbench.analysis.curves import Curve, grouped
from hawkesbench.analysis.tables import model_class
from hawkesbench.reporting import cell_charts, diagnostic_charts, law_charts
from hawkesbench.reporting.charts import Chart
from hawkesbench.reporting.selection import Selection

# The exact covariance of a network takes d^3 steps, and its gap changes little beyond this size.
GAP_NODES = 48
_MOST_GAPS = 4


class Panel(NamedTuple):
    """A chart, the name of the figure that it is part of, and the scenario, track and d that it shows, if one."""

    figure: str
    place: tuple[str] | tuple[str, str] | tuple[str, str, int] | tuple[()]
    chart: Chart


def recovery(chosen: Selection) -> Iterator[Panel]:
    return _by_cell(chosen, lambda cell: cell_charts.recovery(chosen.tables, cell, chosen.looks))


def ranking(chosen: Selection) -> Iterator[Panel]:
    if chart := cell_charts.ranking(chosen.tables, chosen.looks):
        yield Panel("", (), chart)


def cost(chosen: Selection) -> Iterator[Panel]:
    return _by_cell(chosen, lambda cell: cell_charts.cost_at_length(cell, chosen.looks))


def cost_of_recovery(chosen: Selection) -> Iterator[Panel]:
    return _by_cell(chosen, lambda cell: cell_charts.cost_of_recovery(chosen.tables, cell, chosen.looks))


def measure(chosen: Selection, name: str = "f1") -> Iterator[Panel]:
    return _by_cell(chosen, lambda cell: cell_charts.measure(cell, chosen.looks, name))


def law(chosen: Selection) -> Iterator[Panel]:
    return _by_track(chosen, lambda curves: [law_charts.law(chosen.tables, curves, chosen.looks)])


def growth(chosen: Selection) -> Iterator[Panel]:
    return _by_track(chosen, lambda curves: law_charts.growth_forms(chosen.tables, curves, chosen.looks))


def sizes(chosen: Selection) -> Iterator[Panel]:
    return _by_track(chosen, lambda curves: law_charts.sizes_together(curves, chosen.looks))


def against(chosen: Selection) -> Iterator[Panel]:
    for option, charts in law_charts.dependences(chosen.tables.methods, chosen.looks).items():
        yield from (Panel(option, (), chart) for chart in charts)


def reliability(chosen: Selection) -> Iterator[Panel]:
    return _by_track(chosen, lambda curves: diagnostic_charts.reliability(curves, chosen.looks))


def losses(chosen: Selection) -> Iterator[Panel]:
    return _by_cell(chosen, lambda cell: diagnostic_charts.losses(cell, chosen.looks))


def screening_gap(chosen: Selection) -> Iterator[Panel]:
    """For the first few scenarios within the paper's class on which some method screens."""
    screeners = [
        curve
        for curve in chosen.tables.methods
        if (curve.setting, curve.d) in chosen.tables.floors
        and curve.scenario != "fano"
        and not np.isnan(curve.columns["lost_in_screening"]).all()
    ]
    for setting, curves in list(grouped(screeners, lambda curve: curve.setting).items())[:_MOST_GAPS]:
        if scenario := model_class(curves[0]):
            d = max(min(max(curve.d for curve in curves), GAP_NODES), scenario.k + 1)
            yield Panel("", (setting,), diagnostic_charts.screening_gap(setting, scenario, d))


# In the order of their importance.
KINDS: dict[str, Callable[[Selection], Iterator[Panel]]] = {
    "ranking": ranking,
    "recovery": recovery,
    "against": against,
    "cost_of_recovery": cost_of_recovery,
    "cost": cost,
    "law": law,
    "f1": measure,
    "sizes": sizes,
    "growth": growth,
    "reliability": reliability,
    "losses": losses,
    "screening_gap": screening_gap,
}


def all_panels(chosen: Selection) -> dict[str, list[Panel]]:
    return {kind: list(make(chosen)) for kind, make in KINDS.items()}


def _by_cell(chosen: Selection, chart_of: Callable[[list[Curve]], Chart | None]) -> Iterator[Panel]:
    for (setting, hints, d), cell in chosen.tables.cells.items():
        if chart := chart_of(cell):
            yield Panel(f"{setting}-{hints}", (setting, hints, d), chart)


def _by_track(chosen: Selection, charts_of: Callable[[list[Curve]], Iterable[Chart | None]]) -> Iterator[Panel]:
    for (setting, hints), curves in chosen.tracks.items():
        yield from (Panel(f"{setting}-{hints}", (setting, hints), chart) for chart in charts_of(curves) if chart)
