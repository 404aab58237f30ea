"""The report of a sweep: tables, figures and one page."""

import re
from collections import defaultdict
from pathlib import Path

from hawkesbench.analysis.tables import NAMES, Tables
from hawkesbench.files import write_text, write_whole
from hawkesbench.reporting import gallery, latex
from hawkesbench.reporting.charts import Chart
from hawkesbench.reporting.drawing import figure_of, rendered
from hawkesbench.reporting.report_page import write_report_page
from hawkesbench.reporting.selection import Selection
from hawkesbench.reporting.spreadsheets import write_csv
from hawkesbench.running.draws import digest

# A panel takes about a fifth of a second. The page has them all, so only so many are drawn unasked.
_PANELS_UNASKED = 40
_MOST_PANELS_IN_FIGURE = 12
# The kinds of figure that this release or the first one writes.
_DRAWN = re.compile(rf"({'|'.join(gallery.KINDS)}|by_T_over_log_d|by_T)(-.*)?")


def write_report(chosen: Selection, folder: Path, file_format: str | None = None) -> int:
    """Write the report into ``folder``. Returns how many figures were left undrawn.

    With a ``file_format``, every figure is drawn in it, and the tables are also written as LaTeX.
    """
    for name in NAMES:
        if len(table := getattr(chosen.tables, name)):
            write_csv(folder / f"{name}.csv", table)
        else:
            (folder / f"{name}.csv").unlink(missing_ok=True)
    panels = gallery.all_panels(chosen)
    write_report_page(folder / "index.html", chosen, panels)
    if file_format:
        _write_latex(chosen.tables, folder / "tables")
    return write_figures(panels, folder / "figures", file_format)


def write_figures(panels: dict[str, list[gallery.Panel]], folder: Path, file_format: str | None = None) -> int:
    figures = _figures(panels)
    drawn = figures if file_format else _within_budget(figures)
    _replace_files(drawn, folder, file_format or "png")
    return len(figures) - len(drawn)


def _figures(panels: dict[str, list[gallery.Panel]]) -> dict[str, list[Chart]]:
    groups = defaultdict(list)
    for kind, own in panels.items():
        for panel in own:
            groups[f"{kind}-{panel.figure}".removesuffix("-")].append(panel.chart)
    figures = {}
    for name, charts in groups.items():
        for number, first in enumerate(range(0, len(charts), _MOST_PANELS_IN_FIGURE), 1):
            part = name if number == 1 else f"{name}-{number}"
            figures[_file_name(part)] = charts[first : first + _MOST_PANELS_IN_FIGURE]
    return figures


def _within_budget(figures: dict[str, list[Chart]]) -> dict[str, list[Chart]]:
    kept = {}
    spent = 0.0
    for name, charts in figures.items():
        # Ten lines cost about as much as the axes that hold them.
        spent += sum(max(1, len(chart.series) / 10) for chart in charts)
        if spent > _PANELS_UNASKED:
            break
        kept[name] = charts
    return kept


def _replace_files(figures: dict[str, list[Chart]], folder: Path, file_format: str) -> None:
    for name, charts in figures.items():
        write_whole(folder / f"{name}.{file_format}", rendered(figure_of(charts), file_format))
    for path in folder.glob(f"*.{file_format}"):
        if _DRAWN.fullmatch(path.stem) and path.stem not in figures:
            path.unlink(missing_ok=True)


def _write_latex(tables: Tables, folder: Path) -> None:
    for name, summary in latex.TABLES.items():
        if len(table := summary(tables)):
            write_text(folder / f"{name}.tex", latex.tabular(table))
        else:
            (folder / f"{name}.tex").unlink(missing_ok=True)


def _file_name(name: str) -> str:
    plain = re.sub(r"[^\w.=-]+", "-", name, flags=re.ASCII)[:100]
    # Names that lost characters must still differ.
    return plain if plain == name.replace(" ", "-") else f"{plain}-{digest(name).hex()[:6]}"
