"""The tables of docs/results.md, as functions of the published curves."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

import hawkesbench as hb
from hawkesbench.analysis.curves import Curve, crosses
from hawkesbench.analysis.records import CEILING
from hawkesbench.analysis.statistics import ratio
from hawkesbench.analysis.tables import Tables
from hawkesbench.reporting.summaries import length_needed, slopes, with_interval
from hawkesbench.running.leaderboard import BOTH, BROKEN, CLASS
from publish_experiments import RUNNERS, settings
from reference_plan import AT_ONE_LENGTH, CLASS_LENGTHS, CUTS, LEARNERS, METHODS, RECORDINGS, TRACKS, WILD_LENGTH

NOT_RUN = "not run"
# docs/scenarios.md says whose these are.
_BEST_KNOWN = {"spycon_ren": 0.80, "huawei_wireless": 0.58, "huawei_microwave": 0.47, "csl2023": 0.71}


def markdown(header: Sequence[str], rows: Iterable[Sequence[str]], names: int = 1) -> str:
    """Less the rows and columns of which nothing was run. The first ``names`` columns are labels."""
    table = pd.DataFrame(list(rows), columns=header)
    was_run = table.iloc[:, names:] != NOT_RUN
    table = table.loc[was_run.any(axis=1), [*header[:names], *was_run.columns[was_run.any()]]]
    if table.empty:
        return "*Not run yet.*\n"
    lines = [table.columns, ["---"] * table.shape[1], *table.to_numpy()]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def c50(curve: Curve | None) -> str:
    return length_needed(curve, curve.crossings.get(0.5)) if curve else NOT_RUN


def c50_or_count(curve: Curve | None) -> str:
    """A method that ran at one length has no c50."""
    if curve is None or len(curve.points) > 1:
        return c50(curve)
    return f"{at_length(curve, None, 'exact')} at {curve.points.T_over_log_d.iloc[0]:g}"


def over(top: Curve | None, bottom: Curve | None) -> str:
    if not (top and bottom and crosses(top) and crosses(bottom)):
        return NOT_RUN
    return with_interval(*ratio(top.crossings[0.5], bottom.crossings[0.5]), digits=2)


def at_length(curve: Curve | None, length: float | None, column: str) -> str:
    """A mean at this T / log d, or at the longest. A failure is named, and never counts as a score."""
    if curve is None:
        return NOT_RUN
    point = curve.points.iloc[-1] if length is None else curve.points.set_index("T_over_log_d").loc[length]
    if point.trials == point.failed:
        return "timed out" if point.timed_out else "failed" if point.failed else "skipped"
    if column == "exact":
        return f"{point.exact:.0f} of {point.trials:.0f}" + f", {point.failed:.0f} failed" * bool(point.failed)
    return f"{point[column]:.2f}"


class Results:
    """Each public method makes the table of its name."""

    def __init__(self, tables: Tables) -> None:
        self.tables = tables
        self.swept = settings(tables)
        self._plain = {
            (curve.method, curve.scenario, curve.hints, curve.d, curve.identity["cut"]): curve
            for curve in tables.everything
            if not curve.scenario_options
        }

    def curve(self, method: str, scenario: str, hints: str, d: int = 16, cut: str = "own") -> Curve | None:
        return self._plain.get((method, scenario, "genie" if method == CEILING else hints, d, cut))

    def wild(self) -> str:
        def row(method: str) -> list[str]:
            own, shared = (self.curve(method, "wild", "none", cut=cut) for cut in ("own", "refit"))
            exact = (at_length(curve, WILD_LENGTH, "exact") for curve in (own, shared))
            means = (at_length(own, WILD_LENGTH, name) for name in ("f1", "best_f1"))
            return [f"`{method}`", c50(own), *exact, *means, at_length(shared, WILD_LENGTH, "f1")]

        header = ["method", "c50", "exact", "exact, shared cut", "F1", "F1, best cut", "F1, shared cut"]
        ceiling = ["looser ceiling", c50(self.curve(CEILING, "wild", "none")), *[""] * 5]
        rows = [row(method) for method in METHODS[:-1] if not method.startswith("two_stage")]
        return markdown(header, [ceiling, *sorted(rows, key=lambda row: row[4], reverse=True)])

    def own_cut(self, cut: str = "own") -> str:
        rows = [["ceiling", "", *(c50(self.curve(CEILING, name, "")) for name in CLASS)]]
        with_curves = [method for method in METHODS[:-1] if method not in AT_ONE_LENGTH]
        for hints in [*BOTH, "none"]:
            for method in with_curves:
                curves = (self.curve(method, name, hints, cut=cut) for name in CLASS)
                rows.append([f"`{method}`", hints, *map(c50_or_count, curves)])
        return markdown(["method", "track", *CLASS], rows, names=2)

    def shared_cut(self) -> str:
        return self.own_cut("refit")

    def one_length(self) -> str:
        def cell(method: str, name: str, hints: str) -> str:
            own, shared = (self.curve(method, name, hints, cut=cut) for cut in CUTS)
            if own is None:
                return NOT_RUN
            figures = ((own, "exact"), (shared, "exact"), (own, "f1"))
            return "; ".join(at_length(curve, None, column) for curve, column in figures)

        rows = (
            [f"`{method}`", hints, *(cell(method, name, hints) for name in CLASS)]
            for hints in BOTH
            for method in AT_ONE_LENGTH
        )
        return markdown(["method", "track", *(f"{name}, at {CLASS_LENGTHS[name]:g}" for name in CLASS)], rows, names=2)

    def slopes(self) -> str:
        forms = [f"misfit in {form}" for form in ("log d", "sqrt d", "d")]
        rows = [
            [f"`{row['scenario']}`", f"`{row['method']}`", row["d"], row["b"], *(f"{row[one]:.1f}" for one in forms)]
            for row in slopes(self.tables).to_dict("records")
        ]
        return markdown(["scenario", "method", "d", "b", *forms], rows, names=2)

    def fano(self) -> str:
        floors = zip(("paper's floor", "tight floor"), self.tables.floors["fano", 16].values(), strict=True)
        figures = {name: f"{floor.time(0.5) / math.log(16):.3g}" for name, floor in floors}
        figures["ceiling"] = c50(self.curve(CEILING, "fano", ""))
        figures |= {f"`{method}`": c50(self.curve(method, "fano", "informed")) for method in METHODS}
        return markdown(list(figures), [list(figures.values())], names=0)

    def limit(self) -> str:
        def row(name: str) -> list[str]:
            ours, best = self.curve("bayes", name, "blind", 128), self.curve(CEILING, name, "", 128)
            paper = self.curve("two_stage", name, "informed", 128)
            return [f"`{name}`", c50(ours), c50(best), over(ours, best), over(paper, ours)]

        return markdown(
            ["scenario", "c50", "the ceiling's", "over the ceiling", "`two_stage` over it"], map(row, CLASS)
        )

    def calibration(self) -> str:
        own = [one for one in self.tables.methods if (one.method, one.cut) == ("bayes", "own")]

        def row(label: str, names: Sequence[str]) -> list[str]:
            curves = [one for one in own if one.setting in names]
            if not curves:
                return [label, *[NOT_RUN] * 4]
            stated, exact = (
                np.concatenate([one.trials.numbers[column] for one in curves])
                for column in ("graph_probability", "exact")
            )
            unsure, sure = (stated >= 0.5) & (stated < 0.95), stated >= 0.95
            cases, _, hits = np.sum([one.trials.calibration for one in curves], axis=0)[-1]
            return [
                label,
                f"{hits / cases:.3f}",
                f"{np.nanmean(stated):.2f}; {np.nanmean(exact):.2f}",
                f"{stated[unsure].mean():.2f}; {exact[unsure].mean():.2f}",
                f"{np.sum(exact[sure] == 0)} of {sure.sum()}",
            ]

        header = ["scenario", "edges above 0.9 that are true", "all graphs: stated; right", "those from 0.5 to 0.95"]
        rows = [row(f"`{name}`", [name]) for name in (*CLASS, "fano", "wild")]
        rows.append(row("the broken ones", BROKEN))
        return markdown([*header, "wrong, of those above"], rows)

    def broken(self) -> str:
        runners = [(method, hints) for method in ("bayes", "lasso_ls", "two_stage") for hints in TRACKS]
        rows = (
            [f"`{name}`", c50(self.curve(CEILING, name, "")), *(c50(self.curve(a, name, b)) for a, b in runners)]
            for name in BROKEN
        )
        return markdown(["scenario", "looser ceiling", *(f"`{a}`, {b}" for a, b in runners)], rows)

    def broken_at_one_length(self) -> str:
        runners = [(method, hints) for method in LEARNERS for hints in TRACKS]
        rows = (
            [f"`{name}`", *(at_length(self.curve(method, name, hints), None, "exact") for method, hints in runners)]
            for name in BROKEN
        )
        return markdown(["scenario", *(f"`{method}`, {hints}" for method, hints in runners)], rows)

    def recordings(self) -> str:
        curves = {(one.method, one.scenario, one.hints): one for one in self.tables.methods}

        def row(label: str, method: str, hints: str, column: str = "f1") -> list[str]:
            return [label, *(at_length(curves.get((method, name, hints)), None, column) for name in RECORDINGS)]

        rows = [row(f"`{method}`", method, "none") for method in METHODS[:-1] if not method.startswith("two_stage")]
        acyclic = [hb.load_scenario(name).hints().acyclic for name in RECORDINGS]
        for method in ("bayes", "thp"):
            label, *scores = row(f"`{method}`, told acyclic", method, "informed")
            rows.append([label, *(score if told else "" for score, told in zip(scores, acyclic, strict=True))])
        rows.append(row("predicting every edge", "bayes", "none", "f1_all_edges"))
        rows.append(
            ["best published", *(f"{_BEST_KNOWN[one]:.2f}" if one in _BEST_KNOWN else "" for one in RECORDINGS)]
        )
        return markdown(["method", *(f"`{name}`" for name in RECORDINGS)], rows)

    def experiments(self) -> str:
        rows = []
        for option, own in self.swept.items():
            for one in own:
                measured = (c50(one.curves.get(name)) for name in RUNNERS)
                rows.append([f"`{option}`", f"{one.value:g}", f"{one.planned_c50:.0f}", *measured])
        return markdown(["option", "value", "`plan`", "ceiling", "`bayes`", "`two_stage`"], rows, names=2)
