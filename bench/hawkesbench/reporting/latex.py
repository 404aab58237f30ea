"""Tables for a paper."""

import re
from collections.abc import Callable

import pandas as pd

from hawkesbench.analysis.tables import Tables
from hawkesbench.reporting import summaries

_PLACE = ["scenario", "hints", "d"]
_ESCAPES = str.maketrans(
    {
        **{letter: f"\\{letter}" for letter in "&%$#_{}"},
        **{letter: f"{{{letter}}}" for letter in "[]*"},  # After a line's end they would be read as its options.
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
    }
)


def _only(summary: Callable[[Tables], pd.DataFrame], *figures: str) -> Callable[[Tables], pd.DataFrame]:
    """As many of a summary's columns as fit on a page."""
    return lambda tables: summary(tables).filter([*summaries.NAMES, *figures])


TABLES: dict[str, Callable[[Tables], pd.DataFrame]] = {
    "leaderboard": _only(summaries.leaderboard, "c50", "c90", "best cut c50", "exact at 16 T50"),
    "ranking": summaries.ranking,
    "fixed_lengths": _only(summaries.fixed_lengths, "T / log d", "exact", "F1", "AUROC", "SHD", "seconds"),
    "cuts": summaries.cuts,
    "slopes": _only(summaries.slopes, "b", "a"),
}


def tabular(table: pd.DataFrame) -> str:
    """Rows of one scenario, track and d stand under one heading, which keeps the table narrow."""
    place = [name for name in _PLACE if name in table]
    columns = [name for name in table if name not in place and (table[name] != "").any()]
    lines = [rf"\begin{{tabular}}{{{'l' * len(columns)}}}", r"\toprule", _row(columns)]
    for values, rows in table.groupby(place, sort=False) if place else [((), table)]:
        lines.append(r"\midrule")
        if heading := ", ".join(f"{name} {value}" for name, value in zip(place, values, strict=True)):
            lines.append(rf"\multicolumn{{{len(columns)}}}{{l}}{{\emph{{{_escaped(heading)}}}}} \\")
        lines += [_row(row) for row in rows[columns].to_numpy(object).tolist()]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])


def _row(cells: list[object]) -> str:
    return " & ".join(_escaped(f"{cell:.3g}" if isinstance(cell, float) else str(cell)) for cell in cells) + r" \\"


def _escaped(text: str) -> str:
    return re.sub(r"[\x00-\x20\x7f]+", " ", text).translate(_ESCAPES)
