"""The look that all figures share."""

import math
from collections.abc import Iterable
from typing import Any

import matplotlib
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10,
    "font.size": 9,
    "legend.fontsize": 8,
    "legend.frameon": False,
    "lines.markersize": 3.5,
}


def panels(titles: list[str], columns: int = 3, height: float = 3.2) -> tuple[Figure, list[Axes]]:
    """A grid of titled panels, with room for a legend on the right."""
    columns = min(columns, len(titles))
    rows = math.ceil(len(titles) / columns)
    figure = Figure(figsize=((3.7 if columns > 2 else 4.6) * columns + 2.0, height * rows), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, place + 1, title=title) for place, title in enumerate(titles)]


def add_legend(figure: Figure) -> Figure:
    entries = {
        label: handle for axes in figure.axes for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    figure.legend(entries.values(), entries.keys(), loc="outside right upper")
    return figure


def colours(names: Iterable[Any]) -> dict[Any, Any]:
    distinct = sorted(set(names))
    palette = matplotlib.colormaps["tab10" if len(distinct) <= 10 else "tab20"]
    return {name: palette(place % palette.N) for place, name in enumerate(distinct)}


def log_axis(axes: Axes, which: str) -> None:
    """A logarithmic axis with plain numbers, for data that is already drawn."""
    axes.set(**{f"{which}scale": "log"})
    axis, (low, high) = getattr(axes, f"{which}axis"), getattr(axes, f"get_{which}lim")()
    span = high / low
    steps = (1, 1.5, 2, 3, 5, 7) if span < 8 else (1, 2, 5) if span < 100 else (1,)
    axis.set_major_locator(ticker.LogLocator(subs=steps))
    axis.set_major_formatter(ticker.StrMethodFormatter("{x:g}"))
    axis.set_minor_locator(ticker.NullLocator())
