"""Tables as people read them: for the terminal, the page, LaTeX and W&B. A cell with no figure says why."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from hawkesbench.analysis.contests import merit
from hawkesbench.analysis.curves import Curve, crosses, extra_names, grouped
from hawkesbench.analysis.records import Record
from hawkesbench.analysis.statistics import Crossing, Threshold, ratio
from hawkesbench.analysis.tables import Tables
from hawkesbench.analysis.thresholds import LONG_RUN, NEAR

if TYPE_CHECKING:
    from hawkesbench.running.tuning import Tuned

NAMES = ["scenario", "hints", "d", "method", "options", "cut"]
_AT_FIXED_LENGTH = {"f1": "F1", "best_f1": "best cut F1", "auroc": "AUROC", "shd": "SHD", "seconds": "seconds"}


def with_interval(value: float, low: float, high: float, *, digits: int = 0) -> str:
    """An end that lies outside the measured range is shown as a question mark."""

    def shown(number: float) -> str:
        if math.isnan(number):
            return "?"
        return f"{number:.3g}" if digits == 0 and abs(number) < 100 else f"{number:.{digits}f}"

    return "" if math.isnan(value) else f"{shown(value)} ({shown(low)} to {shown(high)})"


def length_needed(curve: Curve, crossing: Crossing | Threshold | None) -> str:
    """A crossing as T / log d, or on which side of the measured lengths it lies."""
    points = curve.columns
    if crossing is None:
        return "skipped"
    if crossing.found:
        threshold = crossing.threshold if isinstance(crossing, Crossing) else crossing
        return with_interval(*(T / math.log(curve.d) for T in threshold))
    if points["failed"].sum() == points["trials"].sum():
        return "failed"
    lengths = points["T_over_log_d"][points["trials"] > 0]
    return f"under {lengths[0]:g}" if crossing.T == 0 else f"not by {lengths[-1]:g}"


def ranked(tables: Tables) -> list[Curve]:
    """The curves in the leaderboard's order: best first within a scenario, track and d."""
    return [curve for cell in tables.cells.values() for curve in sorted(cell, key=merit)]


def leaderboard(tables: Tables) -> pd.DataFrame:
    """One row for each curve."""
    return pd.DataFrame(leaderboard_row(tables, curve) for curve in ranked(tables))


def leaderboard_row(tables: Tables, curve: Curve) -> Record:
    row = _names(curve)
    thresholds = tables.threshold_rows[curve]
    for name, level in (("c50", 0.5), ("c90", 0.9)):
        row[name] = length_needed(curve, curve.crossings.get(level)) + " censored" * thresholds[level]["censored"]
    half = thresholds[0.5]
    row["best cut c50"] = length_needed(curve, curve.best_cut)
    row["over ceiling"] = "no ceiling" if crosses(curve) else "no T50"
    if "over_ceiling" in half:
        over = with_interval(half["over_ceiling"], half["over_ceiling_low"], half["over_ceiling_high"], digits=2)
        row["over ceiling"] = over + " of the looser one" * half["ceiling"].startswith("looser")
    row["exact at 16 T50"] = "no T50" if not crosses(curve) else "skipped" if curve.long else "not run"
    if "long_trials" in half:
        row["exact at 16 T50"] = _long_run(half)
    highest = np.fmax.reduce(curve.columns["f1"])
    row["highest F1"] = "no result" if np.isnan(highest) else f"{highest:.3f}"
    times = curve.columns["seconds"][~np.isnan(curve.columns["seconds"])]
    row["seconds"] = f"{np.median(times):.2g}" if len(times) else "not timed"
    return row | {"trials": half["trials"], "failed": int(curve.columns["failed"].sum())}


def cuts(tables: Tables) -> pd.DataFrame:
    """For each method that was refitted: c50 by its own rule, by the shared refit, and at the best cut."""
    return pd.DataFrame(row for cell in tables.cells.values() for _, row in cut_rows(cell))


def cut_rows(cell: list[Curve]) -> list[tuple[Curve, Record]]:
    rows = []
    for group in grouped(cell, lambda curve: (curve.method, curve.method_options)).values():
        by_cut = {curve.cut: curve for curve in group}
        if "refit" in by_cut:
            scorer = by_cut.get("own", by_cut["refit"])
            row = {name: value for name, value in _names(scorer).items() if name != "cut"}
            for cut in ("own", "refit"):
                curve = by_cut.get(cut)
                row[f"{cut} c50"] = length_needed(curve, curve.crossings.get(0.5)) if curve else "not run"
            rows.append((scorer, row | {"best cut c50": length_needed(scorer, scorer.best_cut)}))
    return rows


def ranking(tables: Tables) -> pd.DataFrame:
    rows = []
    for row in tables.ranking.to_dict("records"):
        rank = with_interval(row["rank"], row["rank_low"], row["rank_high"])
        won = with_interval(row["win_rate"], row["win_rate_low"], row["win_rate_high"], digits=2)
        names = {name: row[name] for name in ("method", "options", "cut")}
        rows.append({"rank": rank, **names, "contests won": won, "scenarios": row["scenarios"], "cells": row["cells"]})
    return pd.DataFrame(rows)


def fixed_lengths(tables: Tables) -> pd.DataFrame:
    """Methods at the length that most of a cell's curves share, which also serves those too slow for a transition."""
    own_metrics = [name for name in extra_names(tables.methods) if not name.startswith("diagnostics.")]
    titles = _AT_FIXED_LENGTH | {name: name for name in own_metrics}
    rows = []
    for point in tables.fixed_lengths.to_dict("records"):
        row = {name: point[name] for name in NAMES} | {"T / log d": f"{point['T_over_log_d']:g}"}
        row["exact"] = f"{point['exact']} of {point['trials']}" + f", {point['failed']} failed" * bool(point["failed"])
        absent = "skipped" if not point["trials"] else "failed" if point["failed"] == point["trials"] else "not given"
        for name, title in titles.items():
            row[title] = _with_margin(point[name], point[f"{name}_margin"]) or absent
        rows.append(row)
    return pd.DataFrame(rows)


def slopes(tables: Tables) -> pd.DataFrame:
    """The law's slope for each method, and how well each form of growth fits."""
    return pd.DataFrame(slope_row(*fitted) for fitted in tables.fitted_laws.values())


def slope_row(curves: list[Curve], fits: dict[str, dict[str, float]]) -> Record:
    row = _names(curves[0]) | {"d": f"{curves[0].d} to {curves[-1].d}"}
    law = fits["log d"]
    row |= {name: with_interval(law[name], law[f"{name}_low"], law[f"{name}_high"]) for name in "ba"}
    return row | {f"misfit in {form}": fit["misfit"] for form, fit in fits.items()}


def tuning_summary(tuned: Tuned) -> str:
    lines = ["On calibration seeds", text_table(tuned.settings), "", "On the reported seeds"]
    distinct = {curve.key: curve for curve in (tuned.default, tuned.best)}
    lines.append(text_table(leaderboard(Tables(list(distinct.values())))))
    if not tuned.options:
        lines.append("No setting beat the defaults." if len(tuned.settings) > 1 else "The method has no search space.")
    elif crosses(tuned.default) and crosses(tuned.best):
        gap = with_interval(*ratio(tuned.default.crossings[0.5], tuned.best.crossings[0.5]), digits=2)
        lines.append(f"T50 of the defaults over that of the best setting: {gap}")
    return "\n".join(lines)


def text_table(table: pd.DataFrame) -> str:
    """Without the columns that hold no figure at all."""
    says_nothing = table.isna() | table.isin(["", "no T50", "no ceiling", "not run", "not given"])
    return table.loc[:, ~says_nothing.all()].to_string(index=False, na_rep="", float_format="{:.4g}".format)


def _long_run(half: Record) -> str:
    """More trials can move T50 after the long run was placed; then its true multiple is said."""
    multiple = half["long_T"] / half["T"]
    elsewhere = "" if 1 / NEAR <= multiple / LONG_RUN <= NEAR else f", at {multiple:.0f} T50"
    return f"{half['long_exact_rate']:.0%} of {half['long_trials']}{elsewhere}"


def _names(curve: Curve) -> dict[str, Any]:
    return {name: curve.labels[name] for name in NAMES}


def _with_margin(mean: float, margin: float) -> str:
    if math.isnan(mean):
        return ""
    shown = f"{mean:.0f}" if 100 <= abs(mean) < 1e6 else f"{mean:.3g}"
    return shown if math.isnan(margin) else f"{shown} ± {float(f'{margin:.2g}'):g}"
