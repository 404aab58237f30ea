"""Charts that put methods side by side: in one cell (scenario, track and d), and over all cells."""

import numpy as np

from hawkesbench.analysis.curves import Curve, crosses
from hawkesbench.analysis.records import MEASURES, Measure
from hawkesbench.analysis.tables import Tables, common_length
from hawkesbench.reporting.charts import LENGTH_AXIS, RECOVERY_AXIS, SHARE_RANGE, Axis, Chart, Series
from hawkesbench.reporting.looks import FLOOR_LOOK, GUIDE_LOOK, Look

_SECONDS_AXIS = Axis("seconds for one fit", log=True)
# Records round times to this, and a logarithmic axis has no 0.
_SHORTEST_TIME = 1e-5
_MOST_RANKED = 40


def cell_title(curve: Curve) -> str:
    return f"{curve.setting}, hints={curve.hints}, d = {curve.d}"


def floor_label(curve: Curve) -> str:
    return "Fano floor" if curve.scenario == "fano" else "Fano floor (worst case over the class)"


def exact_series(curve: Curve, look: Look, label: str, x: str = "T_over_log_d") -> Series:
    points = curve.columns
    ends = points["exact_low"], points["exact_high"]
    variant = "" if curve.is_ceiling else curve.variant
    return Series("curve", label, look, points[x], points["exact_rate"], ends, variant=variant)


def recovery(tables: Tables, cell: list[Curve], looks: dict[str, Look]) -> Chart | None:
    """Exact recovery against T / log d, with the ceiling and the floor where the scenario has them."""
    series = [exact_series(curve, looks[curve.variant], curve.variant) for curve in cell if curve.crossings]
    if not series:
        return None
    first = cell[0]
    if ceiling := tables.ceilings.get((first.setting, first.d)):
        series.append(exact_series(ceiling, looks[ceiling.variant], ceiling.variant))
    floor = tables.floors.get((first.setting, first.d), {}).get("tight")
    if floor and floor.time(1) > 0:
        T = np.geomspace(max(floor.time(0.5), floor.time(1) / 3), floor.time(1), 8)
        series.append(Series("line", floor_label(first), FLOOR_LOOK, T / np.log(first.d), [*map(floor.success, T)]))
    return Chart(cell_title(first), LENGTH_AXIS, RECOVERY_AXIS, series)


def measure(cell: list[Curve], looks: dict[str, Look], name: str) -> Chart | None:
    """The mean of any metric or diagnostic against T / log d."""
    about = MEASURES.get(name, Measure(name, share=False))
    having = [curve for curve in cell if name in curve.margins and not np.isnan(curve.columns[name]).all()]
    series = [mean_series(curve, name, looks[curve.variant], curve.variant) for curve in having]
    if not series:
        return None
    if name == "f1":
        series += _trivial_f1(having)
    return Chart(cell_title(cell[0]), LENGTH_AXIS, Axis(about.title), series)


def _trivial_f1(curves: list[Curve]) -> list[Series]:
    """The F1 of predicting every edge, unless all methods are so far above it that it would only squash them."""
    trivial = np.nanmean(curves[0].columns["f1_all_edges"])
    if min(np.nanmin(curve.columns["f1"]) for curve in curves) > (1 + trivial) / 2:
        return []
    lengths = np.concatenate([curve.columns["T_over_log_d"] for curve in curves])
    return [Series("line", "predicting every edge", GUIDE_LOOK, [lengths.min(), lengths.max()], [trivial, trivial])]


def mean_series(curve: Curve, name: str, look: Look, label: str) -> Series:
    ends = _ends(curve, name)
    return Series("curve", label, look, curve.columns["T_over_log_d"], curve.columns[name], ends, variant=curve.variant)


def cost_of_recovery(tables: Tables, cell: list[Curve], looks: dict[str, Look]) -> Chart | None:
    """The length that each method needs, against the time of one fit at that length."""
    series = []
    for curve in filter(crosses, cell):
        timed = ~np.isnan(curve.columns["seconds"])
        if not timed.any():
            continue
        half = tables.threshold_rows[curve][0.5]
        times = np.maximum([curve.columns["seconds"], *_ends(curve, "seconds")], _SHORTEST_TIME)[:, timed]
        seconds, *ends = (np.interp([half["T"]], curve.columns["T"][timed], row) for row in times)
        y_ends = [half["T_over_log_d_low"]], [half["T_over_log_d_high"]]
        name = curve.variant
        series.append(
            Series("points", name, looks[name], seconds, [half["T_over_log_d"]], y_ends, (ends[0], ends[1]), name)
        )
    y = Axis("length needed, c50 (lower is better)", log=True)
    return Chart(cell_title(cell[0]), _SECONDS_AXIS, y, series) if series else None


def cost_at_length(cell: list[Curve], looks: dict[str, Look]) -> Chart | None:
    """F1 against the time of one fit, at the length that most methods share."""
    length = common_length(cell)
    series = []
    for curve in cell:
        at = (curve.columns["T_over_log_d"] == length) & ~np.isnan(curve.columns["seconds"])
        if at.any():
            times = np.maximum([curve.columns["seconds"], *_ends(curve, "seconds")], _SHORTEST_TIME)
            seconds, shortest, longest = times[:, at]
            low, high = _ends(curve, "f1")
            name = curve.variant
            f1 = curve.columns["f1"][at]
            series.append(
                Series("points", name, looks[name], seconds, f1, (low[at], high[at]), (shortest, longest), name)
            )
    if not series:
        return None
    count = sum(bool(curve.crossings) for curve in cell)
    title = cell_title(cell[0]) + (f"; {len(series)} of {count} ran this length" if len(series) < count else "")
    return Chart(title, _SECONDS_AXIS, Axis(f"F1 at T / log d = {length:g}"), series)


def ranking(tables: Tables, looks: dict[str, Look]) -> Chart | None:
    """The win rates of the overall ranking, best at the top."""
    rows = tables.ranking[:_MOST_RANKED].to_dict("records")
    if not rows:
        return None
    series = []
    for place, row in enumerate(rows):
        ends = [row["win_rate_low"]], [row["win_rate_high"]]
        name = row["variant"]
        series.append(Series("points", "", looks[name], [row["win_rate"]], [-place], x_ends=ends, variant=name))
    settings = sorted({setting for (setting, *_), cell in tables.cells.items() if len(cell) > 1})
    scope = ", ".join(settings) if len(settings) <= 4 else f"{len(settings)} scenarios"
    names = {float(-place): row["variant"] for place, row in enumerate(rows)}
    x = Axis("share of contests won", span=SHARE_RANGE)
    return Chart(f"Ranking over {scope}", x, Axis("", span=(0.4 - len(rows), 0.6), ticks=names), series)


def _ends(curve: Curve, name: str) -> tuple[np.ndarray, np.ndarray]:
    mean, margin = curve.columns[name], curve.margins[name]
    if name == "seconds":
        # The interval of the logarithm, to first order, since times are drawn on such an axis.
        factor = np.exp(margin / np.maximum(mean, _SHORTEST_TIME))
        return mean / factor, mean * factor
    if name in MEASURES and MEASURES[name].share:
        return np.maximum(mean - margin, 0), np.minimum(mean + margin, 1)
    return mean - margin, mean + margin
