"""Redraw the manual's figures, and refill the marked tables of docs/results.md, from the reference result set.

python scripts/publish.py [FOLDER]
"""

import math
import re
import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from hawkesbench.analysis.curves import Curve, crosses
from hawkesbench.analysis.statistics import interval, ratio
from hawkesbench.analysis.tables import Tables, model_class
from hawkesbench.reporting import diagnostic_charts, law_charts
from hawkesbench.reporting.drawing import figure_of, rendered
from hawkesbench.reporting.files import write_whole
from hawkesbench.reporting.gallery import GAP_NODES
from hawkesbench.reporting.selection import Selection, select
from hawkesbench.reporting.summaries import slopes, with_interval
from reference import BROKEN, CLASS, FAST, PUBLISHED, SLOW, TRIVIAL

DOCS = PUBLISHED.parent


def markdown(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, ["---"] * len(header), *rows])


def c50(curve: Curve) -> str:
    if crosses(curve):
        half = curve.crossings[0.5]
        return with_interval(*(T / math.log(curve.d) for T in (half.T, *interval(half.draws))))
    return f"none; F1 {curve.points.f1.max():.2f}" if curve.crossings else "skipped"


def over(top: Curve, bottom: Curve) -> str:
    return with_interval(*ratio(top.crossings[0.5], bottom.crossings[0.5]), digits=2)


def texts(tables: Tables) -> dict[str, str]:
    # The page's tables are of each method's default cut.
    tables = tables.narrowed([curve for curve in tables.methods if curve.cut != "refit"])
    at = {(curve.method, curve.scenario, curve.hints, curve.d): curve for curve in tables.everything}
    runners = [(name, hints) for hints in ("informed", "blind") for name in FAST + SLOW + TRIVIAL]
    runners = [("genie_ceiling", "genie"), *(one for one in runners if one != ("two_stage", "blind"))]
    laws = {(row["method"], row["hints"], row["scenario"]): row for row in slopes(tables).to_dict("records")}
    sloped = [one for one in runners if (*one, "weak") in laws]

    def target(scenario: str) -> list[str]:
        ours, best = at["bayes", scenario, "blind", 128], tables.ceilings[scenario, 128]
        last = ours.points.iloc[-1]
        long_run = f"{last.exact:.0f} of {last.trials:.0f} at {last['T'] / ours.crossings[0.5].T:.1f} T50"
        paper = at["two_stage", scenario, "informed", 128]
        return [f"`{scenario}`", c50(ours), c50(best), over(ours, best), over(paper, ours), long_run]

    def law(key: tuple[str, str, str]) -> str:
        return f"{laws[key]['b']}, d to {laws[key]['d'].split()[-1]}" if key in laws else ""

    def broken(scenario: str) -> list[str]:
        curves = [at[name, scenario, "informed", 16] for name in [*FAST, *SLOW, "correlation"]]
        return [f"`{scenario}`", *map(c50, curves), c50(at["bayes", scenario, "none", 16])]

    forms = ("log d", "sqrt d", "d")
    floor = tables.floors["fano", 16]
    return {
        "board": markdown(
            ["method", "hints", *CLASS],
            ([f"`{name}`", hints, *(c50(at[name, one, hints, 32]) for one in CLASS)] for name, hints in runners),
        ),
        "slopes": markdown(
            ["method", "hints", *CLASS],
            ([f"`{name}`", hints, *(law((name, hints, one)) for one in CLASS)] for name, hints in sloped),
        ),
        "forms": markdown(
            ["method", "scenario", *forms],
            (
                [f"`{key[0]}`", f"`{key[2]}`", *(f"{row[f'misfit in {form}']:.1f}" for form in forms)]
                for key, row in laws.items()
                if row["d"].endswith("2048")
            ),
        ),
        "bayes": markdown(
            ["scenario", "c50", "the ceiling's", "over the ceiling", "`two_stage` over it", "exact"], map(target, CLASS)
        ),
        "decay": markdown(
            [*CLASS], [[over(at["bayes", one, "none", 16], at["bayes", one, "blind", 16]) for one in CLASS]]
        ),
        "broken": markdown(["scenario", *FAST, *SLOW, "correlation", "bayes, told nothing"], map(broken, BROKEN)),
        "fano": markdown(
            ["paper's floor", "tight floor", "ceiling", *FAST, *SLOW],
            [
                [
                    *(f"{one.time(0.5) / math.log(16):.3g}" for one in floor.values()),
                    c50(tables.ceilings["fano", 16]),
                    *(c50(at[name, "fano", "informed", 16]) for name in FAST + SLOW),
                ]
            ],
        ),
    }


def draw(chosen: Selection) -> None:
    def on_its_track(curve: Curve) -> bool:
        return curve.hints == ("informed" if curve.method == "two_stage" else "blind")

    shown = [
        curve for curve in chosen.tables.methods if crosses(curve) and on_its_track(curve) and curve.cut != "refit"
    ]
    laws = []
    for name in ("weak", "mixed"):
        law = law_charts.law(chosen.tables, [curve for curve in shown if curve.scenario == name], chosen.looks)
        assert law is not None
        laws.append(replace(law, title=f"{name}: two_stage informed, the others blind"))
    flagship = [curve for curve in shown if (curve.method, curve.d) == ("bayes", 128)]
    reliability = [chart for curve in flagship for chart in diagnostic_charts.reliability([curve], chosen.looks)]
    classes = {curve.scenario: model_class(curve) for curve in flagship if curve.scenario != "quiet"}
    gaps = [diagnostic_charts.screening_gap(name, own, GAP_NODES) for name, own in classes.items() if own]
    figures = {
        "law": figure_of(laws, columns=2),
        "reliability": figure_of(reliability[::2] + reliability[1::2], columns=len(flagship)),
        "screening_gap": figure_of(gaps, columns=len(gaps)),
    }
    for name, figure in figures.items():
        write_whole(DOCS / "figures" / f"{name}.png", rendered(figure, "png"))


def main(folder: str | Path = PUBLISHED) -> None:
    chosen = select(folder)
    draw(chosen)
    page = DOCS / "results.md"
    text = page.read_text("utf-8")
    for name, table in texts(chosen.tables).items():
        text = re.sub(rf"(<!-- {name} -->\n)\n*(\|.*\n)*\n*", rf"\g<1>\n{table}\n", text)
    write_whole(page, text.encode())


if __name__ == "__main__":
    main(*sys.argv[1:])
