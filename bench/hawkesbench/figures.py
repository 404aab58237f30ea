"""The report's figures and tables, for your own paper: ``hawkesbench.figures``.

Each function takes ``results``: a result folder, several, or a table from `load_results`. The keywords ``methods``,
``scenario``, ``hints`` and ``d`` narrow them to one value or a list, and ``all_versions=True`` keeps earlier edits
of a plugin. A figure is a matplotlib `Figure`, one journal column wide; with more than three panels it is two wide.
"""

from collections.abc import Iterable
from typing import Any

from matplotlib.figure import Figure

from hawkesbench.errors import InputError
from hawkesbench.plugins.registry import suggest
from hawkesbench.reporting import gallery, latex
from hawkesbench.reporting.drawing import figure_of
from hawkesbench.reporting.selection import Results, select

__all__ = ["cost", "cost_of_recovery", "latex_table", "law", "metric", "ranking", "recovery", "reliability"]
# Twelve rows of two, which is already several pages tall.
_MOST_PANELS = 24


def recovery(results: Results, **filters: Any) -> Figure:
    """Exact recovery against T / log d, with the methods together: a panel for each scenario, track and d."""
    return _figure(gallery.recovery(select(results, **filters)), "every trial was skipped")


def ranking(results: Results, **filters: Any) -> Figure:
    """The overall ranking, with its intervals."""
    return _figure(gallery.ranking(select(results, **filters)), "a ranking needs two methods in one cell")


def cost(results: Results, **filters: Any) -> Figure:
    """F1 against the time of one fit, at the length that most methods share."""
    return _figure(gallery.cost(select(results, **filters)), "no trial was timed")


def cost_of_recovery(results: Results, **filters: Any) -> Figure:
    """The length that each method needs, against the time of one fit at that length."""
    return _figure(gallery.cost_of_recovery(select(results, **filters)), "no timed curve has a T50")


def metric(results: Results, name: str = "f1", **filters: Any) -> Figure:
    """The mean of a metric, a plugin's metric or ``diagnostics.NAME``, against T / log d."""
    chosen = select(results, **filters)
    known = list(chosen.tables.margins)
    hint = "" if name in known else suggest(name, known)
    return _figure(gallery.measure(chosen, name), f"no trial has the metric {name!r}.{hint}")


def law(results: Results, **filters: Any) -> Figure:
    """T50 against log d, with the fitted line wherever four or more d cross."""
    return _figure(gallery.law(select(results, **filters)), "the law needs a T50 at two or more values of d")


def reliability(results: Results, **filters: Any) -> Figure:
    """How often stated probabilities came true."""
    return _figure(gallery.reliability(select(results, **filters)), "no method stated enough probabilities")


def latex_table(results: Results, name: str = "leaderboard", **filters: Any) -> str:
    """A ``tabular`` for the booktabs package: "leaderboard", "ranking", "fixed_lengths", "cuts" or "slopes"."""
    if name not in latex.TABLES:
        raise InputError(f"no table is called {name!r}.{suggest(name, list(latex.TABLES))}")
    table = latex.TABLES[name](select(results, **filters).tables)
    if table.empty:
        raise InputError(f"these results give no row of the table {name}")
    return latex.tabular(table)


def _figure(panels: Iterable[gallery.Panel], why_empty: str) -> Figure:
    charts = [panel.chart for panel in panels]
    if not charts:
        raise InputError(f"there is nothing to draw: {why_empty}")
    if len(charts) > _MOST_PANELS:
        raise InputError(
            f"that is {len(charts)} panels: choose a scenario, hints or d, to leave {_MOST_PANELS} at most"
        )
    return figure_of(charts)
