"""Redraw the manual's figures, and refill the marked tables of docs/results.md, from the published set.

python scripts/publish.py [FOLDER]
"""

import re
import sys
from dataclasses import replace
from pathlib import Path

import publish_experiments
from hawkesbench.analysis.curves import Curve, crosses
from hawkesbench.analysis.tables import model_class
from hawkesbench.files import write_whole
from hawkesbench.reporting import cell_charts, diagnostic_charts, law_charts
from hawkesbench.reporting.charts import Chart
from hawkesbench.reporting.drawing import figure_of, rendered
from hawkesbench.reporting.gallery import GAP_NODES
from hawkesbench.reporting.selection import Selection, select
from hawkesbench.running import published
from publish_tables import Results

DOCS = Path(__file__).resolve().parents[1] / "docs"
_COMPARED = ("bayes", "two_stage", "tick_lasso", "neural_granger", "lasso_ls")


def _found(curves: list[Curve | None]) -> list[Curve]:
    return [curve for curve in curves if curve and curve.crossings]


def headline(chosen: Selection, results: Results) -> list[Chart]:
    charts = []
    for scenario, hints, title in (
        ("strong", "informed", "The paper's model (strong), informed"),
        ("wild", "none", "Troubled recordings (wild), told nothing"),
    ):
        cell = _found([results.curve(method, scenario, hints) for method in _COMPARED])
        chart = cell_charts.recovery(chosen.tables, cell, chosen.looks)
        assert chart is not None
        charts.append(replace(chart, title=title, series=[one for one in chart.series if one.kind != "line"]))
    return charts


def laws(chosen: Selection) -> list[Chart]:
    tracks = {"bayes": "blind", "lasso_ls": "blind", "two_stage": "informed"}
    shown = [one for one in chosen.tables.methods if tracks.get(one.method) == one.hints and one.cut == "own"]
    charts = []
    for name in ("weak", "quiet"):
        law = law_charts.law(chosen.tables, [curve for curve in shown if curve.setting == name], chosen.looks)
        assert law is not None
        charts.append(replace(law, title=f"{name}: two_stage informed, the others blind"))
    return charts


def reliability(chosen: Selection, results: Results) -> list[Chart]:
    """Edges above, and whole graphs below."""
    cells = (("mixed", "blind"), ("fano", "informed"), ("wild", "none"))
    curves = _found([results.curve("bayes", scenario, hints) for scenario, hints in cells])
    charts = [chart for curve in curves for chart in diagnostic_charts.reliability([curve], chosen.looks)]
    return charts[::2] + charts[1::2]


def screening_gaps(results: Results) -> list[Chart]:
    curves = _found([results.curve("two_stage", name, "informed") for name in ("weak", "strong", "mixed")])
    classes = {curve.scenario: model_class(curve) for curve in filter(crosses, curves)}
    return [diagnostic_charts.screening_gap(name, own, GAP_NODES) for name, own in classes.items() if own]


def main(folder: str | Path = published.FOLDER) -> None:
    chosen = select(folder)
    results = Results(chosen.tables)
    figures = {
        "methods": figure_of(headline(chosen, results), columns=2),
        "law": figure_of(laws(chosen), columns=2),
        "reliability": figure_of(reliability(chosen, results), columns=3),
        "experiments": figure_of(publish_experiments.charts(results.swept, chosen.looks), columns=2),
        "screening_gap": figure_of(screening_gaps(results), columns=3),
    }
    for name, figure in figures.items():
        write_whole(DOCS / "figures" / f"{name}.png", rendered(figure, "png"))

    def refilled(marked: re.Match[str]) -> str:
        return f"<!-- {marked[1]} -->\n\n{getattr(results, marked[1])()}\n"

    page = DOCS / "results.md"
    text = re.sub(r"<!-- (\w+) -->\n\n(?:[|*].*\n)*\n", refilled, page.read_text("utf-8"))
    write_whole(page, text.encode())


if __name__ == "__main__":
    main(*sys.argv[1:])
