"""Reading an outside program's answer to one trial: a table with a row for each pair."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from hawkesbench.errors import InputError
from hawkesbench.plugins.estimate import Cut, Estimate
from hawkesbench.reading.columns import plain
from hawkesbench.reading.delimited import read_delimited
from hawkesbench.reading.layout import Spelling
from hawkesbench.reading.numbers import parse_numbers

_COLUMNS = ("source", "target", "edge", "weight", "score", "probability")
_PLURALS = {f"{name}s": name for name in _COLUMNS} | {"probabilities": "probability"}
_TRUTH_VALUES = {"true": "1", "false": "0"}


def read_answer(path: Path, d: int, cut: Cut, encoding: str = "utf-8-sig") -> Estimate:
    """A pair is an edge if its ``edge`` is 1; without that column, if its ``weight`` is not 0; else if it is listed."""
    table = read_delimited(path, encoding, {"source": "source", "target": "target"})
    try:
        rows = _numbers(table)
        _check_pairs(rows, d)
        return _estimate(rows.drop_duplicates(), d, cut)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _numbers(table: pd.DataFrame) -> pd.DataFrame:
    if len(table):
        table = table.loc[:, (table != "").any().to_numpy()]
    names = [_PLURALS.get(plain(name), plain(name)) for name in table.columns]
    spelling = Spelling(delimiter=table.attrs.get("delimiter", ""))
    columns = {}
    for name in _COLUMNS:
        if names.count(name) > 1:
            raise InputError(f"there are two columns called {name}")
        if name in names:
            cells = table.iloc[:, names.index(name)]
            cells = cells.str.lower().replace(_TRUTH_VALUES) if name == "edge" else cells
            columns[name] = parse_numbers(cells, spelling) if len(cells) else np.empty(0)
        elif name in ("source", "target"):
            found = ", ".join(repr(str(column)[:40]) for column in table.columns[:10])
            raise InputError(f"the first line must name the columns source and target, but has {found}")
    # R writes the numbers of the rows under an empty name.
    if not {"edge", "weight"} & set(names) and (unknown := [name for name in names if name and name not in _COLUMNS]):
        raise InputError(f"the column {unknown[0]} may decide the edges: call it edge, weight or score, or add edge")
    return pd.DataFrame(columns, index=table.index, dtype=float)


def _check_pairs(rows: pd.DataFrame, d: int) -> None:
    for side in ("source", "target"):
        if len(stray := rows[side][~rows[side].isin(np.arange(d))]):
            raise InputError(
                f"line {stray.index[0]} has the {side} {stray.iloc[0]:g}, but the nodes are numbered from 0 to {d - 1}"
            )
    if "edge" in rows and len(odd := rows.edge[~rows.edge.isin([0, 1])]):
        raise InputError(f"line {odd.index[0]} has the edge {odd.iloc[0]:g}, which must be 1 or 0")
    distinct = rows.drop_duplicates()
    if (again := distinct.duplicated(["source", "target"])).any():
        raise InputError(f"line {again.idxmax()} lists a pair again, with other values")


def _estimate(rows: pd.DataFrame, d: int, cut: Cut) -> Estimate:
    pairs = rows.target.to_numpy(int), rows.source.to_numpy(int)

    def matrix(name: str) -> sparse.csr_array | None:
        return sparse.csr_array((rows[name].to_numpy(), pairs), shape=(d, d)) if name in rows else None

    if "edge" not in rows:
        if "weight" not in rows and len(rows) and {"score", "probability"} & set(rows) and cut == "own":
            raise InputError("it ranks pairs but does not say which are edges: add a column edge, or give --cut refit")
        rows = rows.assign(edge=rows.weight != 0 if "weight" in rows else True)
    return Estimate(
        matrix("edge"), scores=matrix("score"), weights=matrix("weight"), probabilities=matrix("probability")
    )
