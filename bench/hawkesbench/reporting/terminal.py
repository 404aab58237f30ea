"""What ``run`` and ``report`` print."""

import re

import pandas as pd

from hawkesbench.analysis.tables import Tables
from hawkesbench.reporting import summaries

# Beyond this a table scrolls out of sight, and the page serves better.
_MOST_ROWS = 60


def terminal_summary(tables: Tables, shown: set[str] | None = None) -> str:
    """The tables of the curves whose keys are ``shown``, or of all."""
    if shown is not None and any(curve.key not in shown for curve in tables.methods):
        tables = tables.narrowed([curve for curve in tables.methods if curve.key in shown])
    if not tables.methods:
        return "No trial of this sweep is stored."
    parts = {}
    if len(tables.curves) <= _MOST_ROWS * 2 // 3:
        figures = ["T_over_log_d", "trials", "failed", "exact_rate", "f1", "f1_all_edges", "auroc"]
        parts["Exact recovery"] = tables.curves[[*summaries.NAMES, *figures]]
    if len(tables.methods) <= _MOST_ROWS:
        parts["T / log d at 50% and 90% exact recovery, with 95% intervals"] = summaries.leaderboard(tables)
        parts["T50 = a + b log d"] = summaries.slopes(tables)
    parts["Overall ranking, with 95% intervals"] = summaries.ranking(tables)[:_MOST_ROWS]
    texts = [f"{title}\n{summaries.text_table(table)}" for title, table in parts.items() if len(table)]
    if len(tables.methods) > _MOST_ROWS:
        texts.append(f"The leaderboard of all {len(tables.methods):,} curves is on the page and in thresholds.csv.")
    if len(tables.problems):
        texts.append(f"Failed and skipped trials\n{_problems(tables.problems, with_replays=shown is None)}")
    # A plugin's message must not steer the terminal.
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", "\n\n".join(texts))


def problem_groups(problems: pd.DataFrame) -> pd.DataFrame:
    """One row for each method, status and place of origin, over all cells."""
    place = problems.origin.where(problems.origin != "", problems.reason).rename("place")
    groups = problems.groupby(["method", "options", "cut", "status", place], sort=False)
    table = groups.agg(
        trials=("trials", "sum"),
        scenarios=("scenario", lambda names: ", ".join(names.unique())),
        **{name: (name, "first") for name in ("reason", "origin", "fault", "replay")},
    )
    return table.reset_index().drop(columns="place").sort_values("status", key=lambda status: status == "skipped")


def _problems(problems: pd.DataFrame, with_replays: bool) -> str:
    """A sweep prints the replays of its failures itself, with those of its pilots."""
    groups = problem_groups(problems)
    lines = []
    for row in groups[:_MOST_ROWS].to_dict("records"):
        name = f"{row['method']} {row['options']}".strip()
        blame = f" (a fault of the {row['fault']}, not of the method)" if row["fault"] else ""
        lines.append(f"{name}, cut={row['cut']}, on {row['scenarios']}: {row['trials']} {row['status']}{blame}")
        lines.append(f"    {row['reason']}")
        if with_replays:
            lines += [
                f"    {label}: {row[key]}" for key, label in (("origin", "from"), ("replay", "replay")) if row[key]
            ]
    if len(groups) > _MOST_ROWS:
        lines.append(f"and {len(groups) - _MOST_ROWS:,} more causes, in problems.csv")
    return "\n".join(lines)
