"""The report of a sweep: tables, figures and one page."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import matplotlib
from matplotlib.figure import Figure

from hawkesbench.analysis.curves import curves_of
from hawkesbench.analysis.tables import Tables, crosses, grouped, model_class
from hawkesbench.errors import InputError
from hawkesbench.reporting import curve_figures, diagnostic_figures, law_figures
from hawkesbench.reporting.files import png, write_csv, write_whole
from hawkesbench.reporting.pages import write_page
from hawkesbench.reporting.panels import STYLE
from hawkesbench.reporting.summaries import leaderboard, slopes
from hawkesbench.running.cell import digest
from hawkesbench.running.store import load_results

_GAP_NODES = 48
_DRAWN = re.compile(r"(law|growth|by_T_over_log_d|by_T|f1|losses|against|reliability|screening_gap)(-.*)?\.png")


class Picture(NamedTuple):
    section: str
    name: str
    caption: str
    image: bytes


def load_tables(folders: list[Path]) -> Tables:
    tables = Tables(curves_of(load_results(*folders)))
    if not tables.methods:
        raise InputError(f"{', '.join(map(str, folders))} holds no reported trial of any method yet")
    return tables


def write_report(tables: Tables, folder: Path) -> Path:
    """Write the report into ``folder``, and return the path of its page."""
    for name in ("curves", "thresholds", "limits", "laws", "comparisons", "problems"):
        if len(table := getattr(tables, name)):
            write_csv(folder / f"{name}.csv", table)
        else:
            (folder / f"{name}.csv").unlink(missing_ok=True)
    with matplotlib.rc_context(STYLE):
        pictures = [
            Picture(section, _file_name(name), caption, png(figure))
            for section, name, caption, figure in _figures(tables)
        ]
    for picture in pictures:
        write_whole(folder / "figures" / picture.name, picture.image)
    for path in folder.glob("figures/*.png"):
        if _DRAWN.fullmatch(path.name) and path.name not in {picture.name for picture in pictures}:
            path.unlink(missing_ok=True)
    page = folder / "index.html"
    write_page(
        page, "report.html", tables=tables, leaderboard=leaderboard(tables), slopes=slopes(tables), pictures=pictures
    )
    return page


def _figures(tables: Tables) -> Iterator[tuple[str, str, str, Figure]]:
    """Each figure that the results can support: its section, its name, its caption and itself."""
    completed = [curve for curve in tables.methods if curve.crossings]
    for (setting, hints), curves in grouped(completed, lambda curve: (curve.setting, curve.hints)).items():
        section = f"{setting}, {hints}"
        crossing = list(filter(crosses, curves))
        if len({curve.d for curve in crossing}) > 1:
            yield "The law", f"law-{section}", "", law_figures.scaling(tables, {section: crossing})
        if spanning := [
            c for group in grouped(crossing, lambda c: c.variant).values() if len(group) > 2 for c in group
        ]:
            yield section, f"growth-{section}", "Three forms of growth in d.", law_figures.growth_forms(spanning)
        caption = "Bands are 95% Wilson intervals. Under the law, the curves for different d draw together."
        yield section, f"by_T_over_log_d-{section}", caption, curve_figures.recovery(tables, curves, "T_over_log_d")
        yield section, f"by_T-{section}", "The same against T.", curve_figures.recovery(tables, curves, "T")
        if (setting, curves[0].d) not in tables.floors:
            yield section, f"f1-{section}", "F1 against the length observed.", curve_figures.f1_by_length(curves)
        elif screened := [curve for curve in curves if curve.points.lost_in_screening.notna().any()]:
            yield section, f"losses-{section}", "Where trials were lost.", diagnostic_figures.losses(screened)
    for option, figure in law_figures.dependences(completed):
        yield "The law", f"against-{option}", "", figure
    within = [curve for curve in completed if (curve.setting, curve.d) in tables.floors]
    if stated := [
        curve for curve in within if "calibration" in curve.records and curve.records.calibration.notna().any()
    ]:
        caption = "Calibrated probabilities lie on the diagonal. Scenarios within the paper's class only."
        yield "Diagnostics", "reliability", caption, diagnostic_figures.reliability(stated)
    screeners = [curve for curve in within if curve.points.lost_in_screening.notna().any() and curve.scenario != "fano"]
    classes = {c.setting: (own, max(min(c.d, _GAP_NODES), own.k + 1)) for c in screeners if (own := model_class(c))}
    if classes:
        caption = "Proposition A.3, from the exact covariance: once it closes, m = k fails on some networks."
        yield "Diagnostics", "screening_gap", caption, diagnostic_figures.screening_gaps(classes)


def _file_name(name: str) -> str:
    plain = re.sub(r"[^\w.=-]+", "-", name, flags=re.ASCII)
    # Names that lost characters must still differ.
    return (plain if plain == name.replace(", ", "-") else f"{plain[:100]}-{digest(name).hex()[:6]}") + ".png"
