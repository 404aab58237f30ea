"""What goes into each W&B run, as plain values."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from hawkesbench.analysis.curves import Curve
from hawkesbench.analysis.records import Record
from hawkesbench.analysis.tables import Tables
from hawkesbench.reporting.pages import columns_and_rows
from hawkesbench.reporting.summaries import leaderboard

LENGTH = "T_over_log_d"
TRAINING_STEP = "training_step"
# More lines than this cannot be told apart in a panel; the table `training` has the rest.
_DRAWN_TRIALS = 10
# What W&B shows of a table.
_MOST_ROWS = 200_000
_SUMMARY_TABLES = ("ranking", "fixed_lengths", "curves", "thresholds", "limits", "laws", "problems")


@dataclass(frozen=True)
class RunContent:
    """``subject`` says what the run is about: a later run about the same replaces it."""

    subject: str
    name: str
    job_type: str
    config: Record = field(default_factory=dict)
    history: list[Record] = field(default_factory=list)
    summary: Record = field(default_factory=dict)
    tables: dict[str, dict[str, list[Any]]] = field(default_factory=dict)
    images: dict[str, Path] = field(default_factory=dict)


def curve_run(curve: Curve, tables: Tables, trained: list[Record]) -> RunContent:
    """One curve's run. ``trained`` are those of its records that hold training curves."""
    name = run_name(curve)
    config = {**curve.labels, "curve": name, "log_d": math.log(curve.d)}
    config |= {key: curve.identity[key] for key in ("method_options", "scenario_options")}
    limits = {row["T"]: row for row in tables.limit_rows([curve])}
    history = []
    for point in curve.points.to_dict("records"):
        bounds = {key: value for key, value in limits[point["T"]].items() if key.startswith(("ceiling_", "fano_"))}
        history.append(_known(point | bounds))
    sheets = {"training": _training_table(trained)} if trained else {}
    return RunContent(name, name, "curve", config, history + _training_rows(trained), _summary(curve, tables), sheets)


def summary_run(tables: Tables, figures: Iterable[Path]) -> RunContent:
    sheets = {"leaderboard": leaderboard(tables)} | {name: getattr(tables, name) for name in _SUMMARY_TABLES}
    return RunContent(
        subject="summary of " + ", ".join(map(run_name, tables.methods)),
        name="summary",
        job_type="summary",
        tables={name: columns_and_rows(sheet[:_MOST_ROWS]) for name, sheet in sheets.items() if len(sheet)},
        images={f"figures/{path.stem}": path for path in sorted(figures)},
    )


def run_name(curve: Curve) -> str:
    return f"{curve.variant} {curve.setting} {curve.hints} d={curve.d}"


def _summary(curve: Curve, tables: Tables) -> Record:
    summary: Record = {"log_d": math.log(curve.d), "total_failed": int(curve.columns["failed"].sum())}
    for level, percent in ((0.5, "50"), (0.9, "90")):
        row = tables.threshold_rows[curve][level]
        keys = {"T": f"T{percent}", "ceiling_T": f"ceiling_T{percent}", "fano_tight_T": f"floor_T{percent}"}
        keys |= {f"T_over_log_d{end}": f"c{percent}{end}" for end in ("", "_low", "_high")}
        keys |= {column: f"T{percent}_{column}" for column in ("low", "high", "censored", "note")}
        keys |= {"best_cut_T": "best_cut_T50", "long_exact_rate": "exact_at_16_T50", "ceiling": "ceiling"}
        summary |= _known({key: row.get(column) for column, key in keys.items()})
    timed = curve.points.dropna(subset="seconds")
    if "T50" in summary and len(timed):
        summary["seconds_at_T50"] = float(timed.seconds[(timed["T"] - summary["T50"]).abs().idxmin()])
    if len(problems := Tables([curve]).problems):
        summary["problems"] = "; ".join(f"{row.trials} {row.status}: {row.reason}" for row in problems.itertuples())
    return summary


def _training_rows(records: list[Record]) -> list[Record]:
    """One row for each step, with a key for each quantity and trial."""
    rows: dict[float, Record] = defaultdict(dict)
    for record in records:
        if record["trial"] >= _DRAWN_TRIALS:
            continue
        # W&B reads a dot in a key as nesting.
        length = f"{record[LENGTH]:g}".replace(".", "_")
        trial = f"{LENGTH}_{length}_seed_{record['seed']}_trial_{record['trial']}"
        for quantity, points in record["training"].items():
            for step, value in points:
                rows[step] |= _known({f"training/{quantity}/{trial}": value})
    return [{TRAINING_STEP: step, **rows[step]} for step in sorted(rows)]


def _training_table(records: list[Record]) -> dict[str, list[Any]]:
    rows = []
    for record in records:
        for quantity, points in record["training"].items():
            rows += [[record[LENGTH], record["seed"], record["trial"], quantity, *point] for point in points]
    return {"columns": [LENGTH, "seed", "trial", "name", "step", "value"], "rows": rows[:_MOST_ROWS]}


def _known(values: dict[Any, Any]) -> Record:
    """Without what is missing, and without the star that W&B would read as a pattern in a key."""
    return {key.replace("*", "_"): value for key, value in values.items() if not pd.isna(value) and value != ""}
