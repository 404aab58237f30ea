"""The report's page: what ``report.html`` and ``report.js`` are given."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from hawkesbench.analysis.curves import Curve, crosses, grouped
from hawkesbench.analysis.records import MEASURES, OLD_REFIT, Measure, Record
from hawkesbench.analysis.tables import NAMES, Tables, common_length
from hawkesbench.reporting import summaries
from hawkesbench.reporting.charts import LENGTH_AXIS, Axis, Chart, Numbers
from hawkesbench.reporting.gallery import Panel
from hawkesbench.reporting.pages import write_page
from hawkesbench.reporting.selection import Selection
from hawkesbench.reporting.terminal import problem_groups

# Nobody reads more on a page; problems.csv has them all.
_MOST_PROBLEMS = 200
_COUNTS = ("T_over_log_d", "trials", "failed", "exact")


def write_report_page(path: Path, chosen: Selection, panels: dict[str, list[Panel]]) -> None:
    tables = chosen.tables
    variants = sorted({curve.variant for curve in tables.methods})
    first_cell = max(tables.cells.values(), key=_interest)
    data = {
        "start": first_cell[0].cell,
        "variants": variants,
        "looks": [chosen.looks[name]._asdict() for name in variants],
        # The page draws F1 itself, like any other metric.
        "charts": {kind: [_panel(panel) for panel in own] for kind, own in panels.items() if kind != "f1"},
        "tables": _tables(tables),
        "lengthAxis": _axis(LENGTH_AXIS),
        **_points(tables),
    }
    problems = problem_groups(tables.problems) if len(tables.problems) else tables.problems
    write_page(
        path,
        "report.html",
        data,
        variants={name: chosen.looks[name] for name in variants},
        ranking=summaries.ranking(tables),
        problems=problems.loc[:, (problems != "").any()][:_MOST_PROBLEMS],
        problem_count=len(problems),
        files=[f"{name}.csv" for name in NAMES if len(getattr(tables, name))],
        remarks=chosen.remarks,
        old_refit=any(curve.cut == OLD_REFIT for curve in tables.methods),
    )


def _interest(cell: list[Curve]) -> tuple[int, int, int]:
    """The page opens on the cell where most methods can be compared."""
    return sum(map(crosses, cell)), sum(bool(curve.crossings) for curve in cell), cell[0].d


def _tables(tables: Tables) -> dict[str, list[Record]]:
    """Rows, each with the place and the method that it is shown with."""

    def entry(curve: Curve, place: tuple[Any, ...], row: Record, drop: tuple[str, ...]) -> Record:
        cells = {name: value for name, value in row.items() if name not in drop}
        cells["options"] = curve.method_options
        return {"place": place, "variant": "" if curve.is_ceiling else curve.variant, "cells": cells}

    whole = ("scenario", "hints", "d")
    board = [entry(one, one.cell, summaries.leaderboard_row(tables, one), whole) for one in summaries.ranked(tables)]
    cuts = [entry(one, one.cell, row, whole) for cell in tables.cells.values() for one, row in summaries.cut_rows(cell)]
    slopes = []
    for curves, fits in tables.fitted_laws.values():
        place = curves[0].cell[:1] if curves[0].is_ceiling else curves[0].cell[:2]
        slopes.append(entry(curves[0], place, summaries.slope_row(curves, fits), whole[:2]))
    return {"leaderboard": board, "cuts": cuts, "slopes": slopes}


def _points(tables: Tables) -> Record:
    """The columns of ``curves.csv``, and which of their rows belong to which curve."""
    measures = []
    for name in tables.margins:
        if tables.curves[name].notna().any():
            about = MEASURES.get(name, Measure(name, share=False))
            numbers = {"mean": _rounded(tables.curves[name], 4), "margin": _rounded(tables.margins[name], 2)}
            measures.append(about._asdict() | numbers)
    ends = np.cumsum([len(curve.columns["T"]) for curve in tables.methods]).tolist()
    rows = {curve: range_ for curve, *range_ in zip(tables.methods, [0, *ends], ends, strict=False)}
    cells = []
    for place, cell in grouped(summaries.ranked(tables), lambda curve: curve.cell).items():
        curves = [{"variant": curve.variant, "cut": curve.cut, "rows": rows[curve]} for curve in cell]
        cells.append({"place": place, "length": common_length(cell), "curves": curves})
    return {"measures": measures, "counts": {name: tables.curves[name].tolist() for name in _COUNTS}, "cells": cells}


def _panel(panel: Panel) -> Record:
    """The chart travels as text, which takes a tenth of the memory, and is parsed only when it is shown."""
    return {"place": panel.place, "json": json.dumps(_chart(panel.chart), separators=(",", ":"))}


def _chart(chart: Chart) -> Record:
    series = []
    for one in chart.series:
        entry = {"kind": one.kind, "label": one.label, "variant": one.variant, "look": one.look._asdict()}
        for axis, values, ends in (("x", one.x, one.x_ends), ("y", one.y, one.y_ends)):
            if ends is None:
                entry[axis] = _rounded(values, 4)
            else:
                entry[axis], *entry[f"{axis}Ends"] = _rounded([values, *ends], 4)
        series.append(entry)
    return {"title": chart.title, "x": _axis(chart.x), "y": _axis(chart.y), "series": series}


def _axis(axis: Axis) -> Record:
    return {"title": axis.title, "log": axis.log, "span": axis.span, "ticks": list(axis.ticks.items())}


def _rounded(values: Numbers | list[Numbers], digits: int) -> list[Any]:
    """To significant digits, which is what keeps the page small; None for what is missing."""
    numbers = np.asarray(values, float)
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        scale = 10 ** (digits - 1 - np.floor(np.log10(np.abs(numbers) + (numbers == 0))))
        rounded = np.round(numbers * scale) / scale
    plain = rounded.astype(object)
    plain[~np.isfinite(rounded)] = None
    return plain.tolist()
