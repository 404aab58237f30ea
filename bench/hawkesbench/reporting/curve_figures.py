"""Recovery against the length of observation."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hawkesbench.analysis.curves import Curve
from hawkesbench.analysis.tables import Tables, grouped
from hawkesbench.reporting.panels import add_legend, colours, log_axis, panels

_AXIS_NAMES = {"T": "T", "T_over_log_d": "T / log d"}


def floor_label(curve: Curve) -> str:
    return "Fano floor" if curve.scenario == "fano" else "Fano floor (worst case\nover the class)"


def recovery(tables: Tables, curves: list[Curve], x: str) -> Figure:
    """One panel for each method and a colour for each d, with Wilson intervals and the two limits."""
    groups, colour = grouped(curves, lambda curve: curve.variant), colours(curve.d for curve in curves)
    figure, grid = panels(list(groups))
    for axes, group in zip(grid, groups.values(), strict=True):
        for curve in group:
            points, own = curve.points, colour[curve.d]
            axes.plot(points[x], points.exact_rate, "o-", color=own, label=f"d = {curve.d}")
            axes.fill_between(points[x], points.exact_low, points.exact_high, color=own, alpha=0.12, linewidth=0)
            _limits(axes, tables, curve, x, own)
            if points.target_exact.notna().any():
                axes.plot(points[x], points.target_exact, "x-.", color=own, linewidth=0.8)
                axes.plot([], [], "x-.", color="grey", label="target row alone")
        axes.set(xlabel=_AXIS_NAMES[x], ylabel="exact-recovery rate", ylim=(-0.03, 1.03))
    _share_lengths(grid)
    return add_legend(figure)


def f1_by_length(curves: list[Curve]) -> Figure:
    """F1 against T, one panel for each d, beside the score of predicting every edge."""
    groups, colour = grouped(curves, lambda curve: curve.d), colours(curve.variant for curve in curves)
    figure, grid = panels([f"d = {d}" for d in groups])
    for axes, group in zip(grid, groups.values(), strict=True):
        for curve in group:
            axes.plot(curve.points["T"], curve.points.f1, "o-", color=colour[curve.variant], label=curve.variant)
        axes.axhline(
            np.nan_to_num(group[0].points.f1_all_edges.mean()),
            color="grey",
            linestyle=":",
            label="predicting every edge",
        )
        axes.set(xlabel="T", ylabel="F1", ylim=(-0.03, 1.03))
    _share_lengths(grid)
    return add_legend(figure)


def _limits(axes: Axes, tables: Tables, curve: Curve, x: str, colour: object) -> None:
    key = (curve.setting, curve.d)
    if key in tables.ceilings:
        points = tables.ceilings[key].points
        axes.plot(points[x], points.exact_rate, "--", color=colour, linewidth=0.9)
        axes.plot([], [], "--", color="grey", label="genie ceiling")
    floor = tables.floors.get(key, {}).get("tight")
    if floor and floor.time(1) > 0:
        T = np.geomspace(max(floor.time(0.5), floor.time(1) / 3), floor.time(1), 12)
        axes.plot(T / (1 if x == "T" else np.log(curve.d)), [floor.success(t) for t in T], ":", color=colour)
        axes.plot([], [], ":", color="grey", label=floor_label(curve))


def _share_lengths(grid: list[Axes]) -> None:
    ends = np.array([axes.dataLim.intervalx for axes in grid])
    ends = ends[np.isfinite(ends) & (ends > 0)]
    for axes in grid if len(ends) else ():
        axes.set_xlim(ends.min() / 1.1, ends.max() * 1.1)
        log_axis(axes, "x")
