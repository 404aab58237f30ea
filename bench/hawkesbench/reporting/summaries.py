"""Tables as people read them: for the terminal, the page and W&B."""

import numpy as np
import pandas as pd

from hawkesbench.analysis.statistics import ratio
from hawkesbench.analysis.tables import Tables, crosses
from hawkesbench.running.tuning import Tuned

_NAMES = ["scenario", "hints", "d", "method", "options"]
_MOST_POINTS = 40


def with_interval(value: float, low: float, high: float, *, digits: int = 0) -> str:
    """An end that lies outside the measured range is shown as a question mark."""
    if pd.isna(value):
        return ""
    middle, *ends = (
        "?" if pd.isna(x) else f"{x:.3g}" if digits == 0 and abs(x) < 100 else f"{x:.{digits}f}"
        for x in (value, low, high)
    )
    return f"{middle} ({ends[0]} to {ends[1]})"


def leaderboard(tables: Tables) -> pd.DataFrame:
    """One row for each curve, best first within a scenario, track and d."""
    rows, thresholds = [], tables.thresholds.to_dict("records")
    for curve, half, most in zip(tables.methods, thresholds[::2], thresholds[1::2], strict=True):
        row = {name: half[name] for name in _NAMES} | {"order": half["T"], "setting": curve.setting}
        for name, own in (("c50", half), ("c90", most)):
            row[name] = with_interval(*(own[end] / np.log(curve.d) for end in ("T", "low", "high")))
            row[name] = (row[name] or ("not crossed" if curve.crossings else "skipped")) + " censored" * own["censored"]
        row["over ceiling"] = with_interval(
            *(half.get(f"over_ceiling{end}", np.nan) for end in ("", "_low", "_high")), digits=2
        )
        row["separable c50"] = (
            "" if pd.isna(half.get("separable_T")) else f"{half['separable_T'] / np.log(curve.d):.0f}"
        )
        row.update({"best F1": curve.points.f1.max(), "seconds": curve.points.seconds.median()})
        rows.append(row | {"trials": half["trials"], "failed": int(curve.points.failed.sum())})
    board = pd.DataFrame(rows).sort_values(
        ["setting", "hints", "d", "order", "best F1"], ascending=[*[True] * 4, False]
    )
    return board.drop(columns=["order", "setting"])


def slopes(tables: Tables) -> pd.DataFrame:
    """The law's slope for each method, and how well each form of growth fits."""
    rows: dict[tuple[str, ...], dict[str, object]] = {}
    for law in tables.laws.to_dict("records"):
        row = rows.setdefault(tuple(law[name] for name in _NAMES), {name: law[name] for name in _NAMES})
        if law["form"] == "log d":
            row.update({name: with_interval(*(law[name + end] for end in ("", "_low", "_high"))) for name in "ba"})
        row[f"misfit in {law['form']}"] = law["misfit"]
    return pd.DataFrame(list(rows.values()))


def terminal_summary(tables: Tables, shown: set[str] | None = None) -> str:
    if shown is not None:
        tables = Tables([curve for curve in tables.everything if curve.key in shown or curve.is_ceiling])
    if not tables.methods:
        return "No trial of this sweep is stored."
    points = tables.curves[[*_NAMES, "T_over_log_d", "trials", "failed", "exact_rate", "f1", "f1_all_edges"]]
    parts = {
        "Exact recovery": points if len(points) <= _MOST_POINTS else points[:0],
        "T / log d at 50% and 90% exact recovery, with 95% intervals": leaderboard(tables),
        "T50 = a + b log d": slopes(tables),
        "Failed and skipped trials": tables.problems,
    }
    return "\n\n".join(f"{title}\n{_text(table)}" for title, table in parts.items() if len(table))


def tuning_summary(tuned: Tuned) -> str:
    lines = ["On calibration seeds", _text(tuned.settings), "", "On the reported seeds"]
    lines.append(_text(leaderboard(Tables(list({curve.key: curve for curve in (tuned.default, tuned.best)}.values())))))
    if not tuned.options:
        lines.append("No setting beat the defaults." if len(tuned.settings) > 1 else "The method has no search space.")
    elif crosses(tuned.default) and crosses(tuned.best):
        gap = with_interval(*ratio(tuned.default.crossings[0.5], tuned.best.crossings[0.5]), digits=2)
        lines.append(f"T50 of the defaults over that of the best setting: {gap}")
    return "\n".join(lines)


def _text(table: pd.DataFrame) -> str:
    filled = table.loc[:, (table.notna() & (table != "")).any()]
    return filled.to_string(index=False, na_rep="", float_format="{:.4g}".format)
