"""T50 against d, and against any other swept option."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hawkesbench.analysis.curves import Curve
from hawkesbench.analysis.statistics import fit_law, interval
from hawkesbench.analysis.tables import FORMS, Tables, crosses, grouped
from hawkesbench.reporting.curve_figures import floor_label
from hawkesbench.reporting.panels import add_legend, colours, log_axis, panels


def scaling(tables: Tables, groups: dict[str, list[Curve]]) -> Figure:
    """T50 against log d in one titled panel for each group, with the fitted law, the ceiling and the floor."""
    figure, grid = panels(list(groups), height=4.0)
    colour = colours(curve.variant for group in groups.values() for curve in group)
    for axes, group in zip(grid, groups.values(), strict=True):
        setting, sizes = group[0].setting, sorted({curve.d for curve in group})
        series = grouped(group, lambda curve: curve.variant)
        series["genie ceiling"] = [best for d in sizes if (best := tables.ceilings.get((setting, d))) and crosses(best)]
        for name, curves in series.items():
            x, own = np.log([curve.d for curve in curves]), colour.get(name, "black")
            _thresholds(axes, x, curves, name, own, "o" if name in colour else "_")
            if len(curves) > 1:
                law = fit_law(x, [curve.crossings[0.5] for curve in curves])
                axes.plot(x, law["a"] + law["b"] * x, "-" if name in colour else "--", color=own, linewidth=1)
        if (setting, sizes[0]) in tables.floors:
            floor = [tables.floors[setting, d]["tight"].time(0.5) for d in sizes]
            axes.plot(np.log(sizes), floor, ":", color="black", label=floor_label(group[0]))
        axes.set(xlabel="d (the axis is log d)", ylabel="T50", ylim=(0, None))
        axes.set_xticks(np.log(sizes), map(str, sizes))
    return add_legend(figure)


def growth_forms(curves: list[Curve]) -> Figure:
    """Each method's T50 with the best fits in log d, in the square root of d and in d."""
    groups = grouped(curves, lambda curve: curve.variant)
    figure, grid = panels(list(groups))
    for axes, group in zip(grid, groups.values(), strict=True):
        d = np.array([curve.d for curve in group])
        _thresholds(axes, d, group, "measured", "black", "o")
        fine = np.geomspace(d.min(), d.max(), 50)
        for form, function in FORMS.items():
            law = fit_law(function(d), [curve.crossings[0.5] for curve in group])
            axes.plot(fine, law["a"] + law["b"] * function(fine), linewidth=1, label=f"a + b {form}")
        axes.set(xlabel="d", ylabel="T50")
        log_axis(axes, "x")
    return add_legend(figure)


def dependences(curves: list[Curve]) -> Iterator[tuple[str, Figure]]:
    """For each numeric option that takes three or more values with the rest fixed, its name and T50 against it."""
    series: dict[str, dict[str, list[tuple[float, Curve]]]] = {}
    for curve in filter(crosses, curves):
        options = _changed_options(curve)
        for name, value in _all_options(curve).items():
            if isinstance(value, int | float) and not isinstance(value, bool) and value > 0:
                # An option that only follows this one, as mu_max may follow mu_min, is not a further difference.
                rest = [f"{key}={other}" for key, other in options.items() if key != name and other != value]
                label = " ".join([curve.method, curve.scenario, curve.hints, f"d={curve.d}", *rest])
                series.setdefault(name, {}).setdefault(label, []).append((value, curve))
    for name, lines in series.items():
        lines = {label: line for label, line in lines.items() if len({value for value, _ in line}) >= 3}
        if lines:
            figure, (axes,) = panels([f"T50 against {name}"], height=3.8)
            figure.set_figwidth(8.5)
            for label, colour in colours(lines).items():
                values, own = zip(*sorted(lines[label], key=lambda pair: pair[0]), strict=True)
                _thresholds(axes, np.array(values), list(own), label, colour, "o-")
            axes.set(xlabel=name, ylabel="T50")
            log_axis(axes, "x")
            log_axis(axes, "y")
            yield name, add_legend(figure)


def _all_options(curve: Curve) -> dict[str, Any]:
    record = curve.records.iloc[0]
    return {
        f"{kind}.{key}": value for kind in ("method", "scenario") for key, value in record[f"{kind}_options"].items()
    }


def _changed_options(curve: Curve) -> dict[str, Any]:
    labels = {"method": curve.method_options, "scenario": curve.scenario_options}
    changed = {f"{kind}.{part.split('=')[0]}": part for kind, text in labels.items() for part in text.split()}
    return {key: _all_options(curve).get(key, part) for key, part in changed.items()}


def _thresholds(axes: Axes, x: np.ndarray, curves: list[Curve], label: str, colour: Any, style: str) -> None:
    if curves:
        T = np.array([curve.crossings[0.5].T for curve in curves])
        ends = np.array([interval(curve.crossings[0.5].draws) for curve in curves]).T
        axes.errorbar(x, T, np.abs(ends - T), fmt=style, color=colour, label=label, elinewidth=0.8)
