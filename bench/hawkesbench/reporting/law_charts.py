"""Charts of how the length needed depends on d, and on any other swept option."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np

from hawkesbench.analysis.curves import Curve, crosses, grouped
from hawkesbench.analysis.tables import FORMS, Tables
from hawkesbench.reporting.cell_charts import exact_series, floor_label
from hawkesbench.reporting.charts import LENGTH_AXIS, RECOVERY_AXIS, Axis, Chart, Series
from hawkesbench.reporting.looks import DASHES, FLOOR_LOOK, MARKERS, Look

T50_AXIS = Axis("length needed, T50")
# Two values of an option are a comparison, and three begin to be a trend.
_FEWEST_VALUES = 3


def track_title(curves: list[Curve]) -> str:
    return f"{curves[0].setting}, hints={' or '.join(sorted({curve.hints for curve in curves}))}"


def law(tables: Tables, curves: list[Curve], looks: dict[str, Look]) -> Chart | None:
    """T50 against log d for one scenario, with the fitted law, the ceiling and the floor."""
    crossing = list(filter(crosses, curves))
    sizes = sorted({curve.d for curve in crossing})
    if len(sizes) < 2:
        return None
    setting = curves[0].setting
    ceilings = [best for d in sizes if (best := tables.ceilings.get((setting, d))) and crosses(best)]
    series = []
    for name, own in grouped([*crossing, *ceilings], lambda curve: curve.variant).items():
        d = [curve.d for curve in own]
        series.append(thresholds(d, own, name, looks[name]))
        if fitted := tables.fitted_laws.get((setting, own[0].hints, name)):
            fit = fitted[1]["log d"]
            series.append(
                Series("line", "", looks[name], d, fit["a"] + fit["b"] * np.log(d), variant=series[-1].variant)
            )
    if (setting, sizes[0]) in tables.floors:
        floor = [tables.floors[setting, d]["tight"].time(0.5) for d in sizes]
        series.append(Series("line", floor_label(curves[0]), FLOOR_LOOK, sizes, floor))
    return Chart(track_title(curves), _size_axis(sizes), T50_AXIS, series)


def growth_forms(tables: Tables, curves: list[Curve], looks: dict[str, Look]) -> list[Chart]:
    """For each method with a law: its T50, and the best fits in log d, in the square root of d and in d."""
    charts = []
    for name, (first, *_) in grouped(curves, lambda curve: curve.variant).items():
        if fitted := tables.fitted_laws.get((first.setting, first.hints, name)):
            own, fits = fitted
            sizes = [curve.d for curve in own]
            fine = np.geomspace(min(sizes), max(sizes), 16)
            series = [thresholds(sizes, own, "", looks[name])]
            for dash, (form, fit) in zip(DASHES, fits.items(), strict=False):
                line = fit["a"] + fit["b"] * FORMS[form](fine)
                series.append(Series("line", f"a + b {form}", Look("#888888", dash=dash), fine, line, variant=name))
            charts.append(Chart(f"{name} on {track_title(own)}", _size_axis(sizes), T50_AXIS, series))
    return charts


def sizes_together(curves: list[Curve], looks: dict[str, Look]) -> list[Chart]:
    """For each method, its curves at every d. Under the law they draw together."""
    charts = []
    for name, own in grouped((curve for curve in curves if curve.crossings), lambda curve: curve.variant).items():
        if len(own) > 1:
            series = [
                exact_series(curve, numbered(looks[name], place), f"d = {curve.d}") for place, curve in enumerate(own)
            ]
            charts.append(Chart(f"{name} on {track_title(own)}", LENGTH_AXIS, RECOVERY_AXIS, series))
    return charts


def numbered(look: Look, number: int) -> Look:
    """One of several looks in a method's colour."""
    return Look(look.colour, MARKERS[number % len(MARKERS)], DASHES[number % len(DASHES)])


def dependences(curves: list[Curve], looks: dict[str, Look]) -> dict[str, list[Chart]]:
    """For each numeric option that takes three or more values with the rest fixed, charts of T50 against it."""
    lines: dict[tuple[str, str], dict[tuple[str, str], list[tuple[float, Curve]]]] = defaultdict(dict)
    for curve in filter(crosses, curves):
        changed = _changed_options(curve)
        for option, value in _all_options(curve).items():
            if isinstance(value, int | float) and not isinstance(value, bool) and value > 0:
                # An option that only follows this one, as mu_max may follow mu_min, is not a further difference.
                rest = [f"{key}={other}" for key, other in changed.items() if key != option and other != value]
                label = " ".join([curve.method, *rest, *([] if curve.cut == "own" else [f"({curve.cut})"])])
                title = f"{curve.scenario}, hints={curve.hints}, d = {curve.d}"
                lines[option, title].setdefault((curve.method, label), []).append((value, curve))
    charts = defaultdict(list)
    for (option, title), own in lines.items():
        series: list[Series] = []
        for (_, label), line in own.items():
            if len({value for value, _ in line}) >= _FEWEST_VALUES:
                values, members = zip(*sorted(line, key=lambda pair: pair[0]), strict=True)
                look = numbered(looks[members[0].variant], len(series))
                series.append(replace(thresholds(list(values), list(members), label, look), kind="curve", variant=""))
        if series:
            charts[option].append(Chart(title, Axis(option, log=True), replace(T50_AXIS, log=True), series))
    return dict(charts)


def _all_options(curve: Curve) -> dict[str, Any]:
    options: dict[str, Any] = {}
    for kind in ("method", "scenario"):
        options |= {f"{kind}.{key}": value for key, value in curve.identity[f"{kind}_options"].items()}
    return options


def _changed_options(curve: Curve) -> dict[str, Any]:
    """Those in the curve's labels, which also name its edition."""
    options = _all_options(curve)
    changed = {}
    for kind, text in (("method", curve.method_options), ("scenario", curve.scenario_options)):
        for part in text.split():
            name, _, value = part.partition("=")
            changed[f"{kind}.{name}"] = options.get(f"{kind}.{name}", value)
    return changed


def _size_axis(sizes: list[int]) -> Axis:
    return Axis("number of nodes, d", log=True, ticks={d: str(d) for d in sizes})


def thresholds(x: list[Any], curves: list[Curve], label: str, look: Look) -> Series:
    T, low, high = np.array([curve.crossings[0.5].threshold for curve in curves]).T
    variant = "" if curves[0].is_ceiling else curves[0].variant
    return Series("points", label, look, x, T, (low, high), variant=variant)
