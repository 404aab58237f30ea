"""Charts on paper, at the width of a journal's column."""

import io
import math
import textwrap
import warnings

import matplotlib
import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from hawkesbench.reporting.charts import Axis, Chart, Numbers, Series

# A column of a two-column journal, a panel of about the golden ratio, and a line of the legend.
COLUMN_INCHES = 3.4
_PANEL_INCHES = 2.15
_LINE_INCHES = 0.15
# What fits on one page.
_MOST_IN_A_COLUMN = 3
_MOST_IN_LEGEND = 40
# The smallest text is then 7 points, which journals still accept.
_POINTS = 7.5
# About this many letters fill a column.
_LETTERS = 54
# The room of a legend's sample line, and the longest label that leaves room for two columns.
_SAMPLE_LETTERS = 8
_LEGEND_LETTERS = 23
_MARKERS = {
    "circle": "o",
    "square": "s",
    "diamond": "D",
    "triangle-up": "^",
    "triangle-down": "v",
    "cross": "P",
    "x": "X",
}
_DASHES = {"solid": "-", "dash": "--", "dashdot": "-.", "dot": ":"}


def figure_of(charts: list[Chart], columns: int | None = None) -> Figure:
    """One panel for each chart, over one legend. Up to three panels fill a column, and more fill two."""
    columns = columns or (1 if len(charts) <= _MOST_IN_A_COLUMN else 2)
    rows = math.ceil(len(charts) / columns)
    labelled = {series.label: series for chart in charts for series in chart.series if series.label}
    entries = list(labelled.values())[:_MOST_IN_LEGEND]
    labels = [_text(series.label, _LEGEND_LETTERS) for series in entries]
    widest = max((len(line) for label in labels for line in label.splitlines()), default=0)
    legend_columns = max(1, (_LETTERS + _SAMPLE_LETTERS) * columns // (widest + _SAMPLE_LETTERS))
    legend_lines = math.ceil(sum(1 + label.count("\n") for label in labels) / legend_columns)
    panel = max(_PANEL_INCHES, 0.7 + _LINE_INCHES * len(charts[0].y.ticks))
    figure = Figure((COLUMN_INCHES * columns, panel * rows + _LINE_INCHES * legend_lines), layout="constrained")
    for place, chart in enumerate(charts, 1):
        _draw(figure.add_subplot(rows, columns, place), chart)
    if entries:
        spacing = {"columnspacing": 1.0, "handletextpad": 0.5, "labelspacing": 0.35, "borderpad": 0.1}
        figure.legend(
            [Line2D([], [], **_style(series)) for series in entries],
            labels,
            loc="outside lower center",
            ncols=legend_columns,
            fontsize=_POINTS - 0.5,
            frameon=False,
            **spacing,
        )
    return figure


def rendered(figure: Figure, file_format: str) -> bytes:
    """The figure's file. Fonts are embedded as TrueType, since publishers refuse Type 3."""
    buffer = io.BytesIO()
    with matplotlib.rc_context({"pdf.fonttype": 42}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure.savefig(buffer, format=file_format, dpi=180)
    return buffer.getvalue()


def _draw(axes: Axes, chart: Chart) -> None:
    for series in chart.series:
        x, y = np.asarray(series.x, float), np.asarray(series.y, float)
        colour = series.look.colour
        axes.plot(x, y, label=_text(series.label), **_style(series))
        if series.y_ends is not None and series.kind == "curve" and len(x) > 1:
            axes.fill_between(x, *_known(series.y_ends, y), color=colour, alpha=chart.band_opacity, linewidth=0)
        elif series.y_ends is not None:
            axes.vlines(x, *_known(series.y_ends, y), color=colour, linewidth=0.7)
        if series.x_ends is not None:
            axes.hlines(y, *_known(series.x_ends, x), color=colour, linewidth=0.7)
    axes.set_title(_text(chart.title, _LETTERS - 8 - max(map(len, chart.y.ticks.values()), default=0) // 2))
    axes.title.set_fontsize(_POINTS + 0.5)
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(labelsize=_POINTS - 0.5, length=2.5)
    _scale(axes, "x", chart.x)
    _scale(axes, "y", chart.y)


def _scale(axes: Axes, which: str, wanted: Axis) -> None:
    axis = getattr(axes, f"{which}axis")
    axis.set_label_text(_text(wanted.title), fontsize=_POINTS)
    if wanted.span:
        axes.set(**{f"{which}lim": wanted.span})
    if wanted.log:
        axes.set(**{f"{which}scale": "log"})
        low, high = axis.get_view_interval()
        steps = (1, 1.5, 2, 3, 5, 7) if high / low < 12 else (1, 2, 5) if high / low < 100 else (1,)
        axis.set_major_locator(ticker.MaxNLocator(4) if high / low < 2.5 else ticker.LogLocator(subs=steps))
        axis.set_major_formatter(ticker.StrMethodFormatter("{x:g}"))
        axis.set_minor_locator(ticker.NullLocator())
    if wanted.ticks:
        axis.set_ticks(list(wanted.ticks), [_text(name, _LETTERS // 2) for name in wanted.ticks.values()])


def _style(series: Series) -> dict:
    return {
        "color": series.look.colour,
        "marker": "" if series.kind == "line" else _MARKERS[series.look.marker],
        "linestyle": "" if series.kind == "points" else _DASHES[series.look.dash],
        "linewidth": 1.0,
        "markersize": 4 if series.kind == "points" else 3,
        "markeredgewidth": 0.3,
    }


def _known(ends: tuple[Numbers, Numbers], middle: np.ndarray) -> np.ndarray:
    """An end beyond the measured range is not drawn, but the other one is."""
    both = np.array(ends, float)
    return np.where(np.isnan(both), middle, both)


def _text(text: str, width: int = _LETTERS) -> str:
    """Wrapped, and with no dollar sign left for matplotlib to read as mathematics."""
    return textwrap.fill(text, max(width, 12), max_lines=5).replace("$", r"\$")
