"""Reading what is known of the graph: all of it, to score a recovery against, or some pairs, to fit with."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from hawkesbench.errors import InputError
from hawkesbench.reading.arrays import load_arrays
from hawkesbench.reading.cells import as_text, label, listing, refuse, row_name
from hawkesbench.reading.columns import column, matches
from hawkesbench.reading.layout import Layout, Spelling
from hawkesbench.reading.numbers import parse_numbers
from hawkesbench.reading.sources import opened

Rows = Literal["source", "target"]
Pairs = list[tuple[str, str]]
Places = tuple[tuple[int, int], ...]
_VERDICTS = {"true": "1", "yes": "1", "false": "0", "no": "0"}


def read_truth(
    path: Path, labels: Sequence[str], rows: Rows | None = None, encoding: str = "utf-8-sig"
) -> tuple[sparse.csr_array, sparse.csr_array]:
    """The true edges and the unscored pairs, which include every self-loop; both ``[target, source]``.

    Nodes that only the truth knows come after ``labels``, so that their edges count as missed.
    """
    unknown: Pairs = []
    if path.suffix.lower() not in (".npy", ".npz"):
        edges = _from_table(path, labels, encoding)
    elif "marked_edges" in (arrays := load_arrays(path)):
        marked = [(str(int(source)), str(int(target)), value) for source, target, value in arrays["marked_edges"]]
        edges = [(source, target) for source, target, value in marked if value != 0 and not np.isnan(value)]
        unknown = [(source, target) for source, target, value in marked if np.isnan(value)]
    else:
        edges = _from_matrix(path, arrays.get("", np.empty(0)), labels, rows)
    named = {name for pair in edges + unknown for name in pair}
    if named and not named & set(labels):
        raise InputError(
            f"{path} names none of the recording's nodes: it has {min(named)!r}, the recording {labels[0]!r}"
        )
    place = {name: number for number, name in enumerate([*labels, *sorted(named - set(labels))])}

    def matrix(pairs: Pairs) -> sparse.csr_array:
        targets, sources = (np.array([place[pair[side]] for pair in pairs], int) for side in (1, 0))
        return sparse.csr_array((np.ones(len(pairs), bool), (targets, sources)), shape=(len(place), len(place)))

    return matrix(edges), matrix(unknown + [(name, name) for name in place])


def read_known(source: Any, labels: Sequence[str], encoding: str, acyclic: bool) -> tuple[Places, Places]:
    """The ``(target, source)`` pairs that a table of source, target and edge calls edges, and those it rules out."""
    try:
        table = _edge_table(source, encoding)
        cells = as_text(table.iloc[:, column(list(table.columns), "edge", "edge")])
        verdicts = pd.to_numeric(cells.str.lower().replace(_VERDICTS), errors="coerce")
        if not verdicts.isin([0, 1]).all():
            refuse(cells, ~verdicts.isin([0, 1]), "is neither 1 nor 0")
        pairs = _pairs(table, labels)
        if strangers := sorted({name for pair in pairs for name in pair} - set(labels)):
            raise InputError(f"the recording has no node {listing(map(repr, strangers))}")
        edges, others = (
            {pair for pair, verdict in zip(pairs, verdicts, strict=True) if verdict == wanted} for wanted in (1, 0)
        )
        if both := edges & others:
            raise InputError("{!r} to {!r} is given both as an edge and as none".format(*min(both)))
    except InputError as error:
        raise InputError(f"--known: {error}") from None
    place = {name: number for number, name in enumerate(labels)}
    known, forbidden = (
        tuple(sorted((place[target], place[source]) for source, target in own)) for own in (edges, others)
    )
    if acyclic and known:
        graph = sparse.csr_array((np.ones(len(known)), tuple(np.array(known, np.int32).T)), (len(labels), len(labels)))
        if connected_components(graph, connection="strong")[0] < len(labels):
            raise InputError("the edges of --known form a cycle, which --acyclic rules out")
    return known, forbidden


def _edge_table(source: Any, encoding: str) -> pd.DataFrame:
    with opened(source, Layout(encoding=encoding), {"source": "source", "target": "target"}) as table:
        return table.whole()


def _from_table(path: Path, labels: Sequence[str], encoding: str) -> Pairs:
    table = _edge_table(path, encoding)
    for name in ("weight", "edge"):
        for place in matches(table.columns, name, name)[:1]:
            cells = as_text(table.iloc[:, place])
            table = table[parse_numbers(cells.mask(cells == "", "1"), Spelling()) != 0]
    return _pairs(table, labels)


def _pairs(table: pd.DataFrame, labels: Sequence[str]) -> Pairs:
    names, known = list(table.columns), set(labels)
    sides = [
        table.iloc[:, column(names, side, side)].astype(object).fillna("").map(label) for side in ("source", "target")
    ]
    # Our own edges.csv guards labels such as =A1 with an apostrophe.
    sources, targets = ([name if name in known else name.removeprefix("'") for name in side] for side in sides)
    if "" in sources + targets:
        raise InputError(
            f"{row_name(table.index, (sources + targets).index('') % len(table))} lacks a source or a target"
        )
    return list(zip(sources, targets, strict=True))


def _from_matrix(path: Path, matrix: np.ndarray, labels: Sequence[str], rows: Rows | None) -> Pairs:
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or matrix.dtype.kind not in "biuf":
        raise InputError(f"{path} must hold one square matrix")
    if rows is None:
        raise InputError(f"{path} is a matrix, which can be read either way: give --truth-rows source or target")
    indices = [str(number) for number in range(len(matrix))]
    names = indices if set(labels) <= set(indices) else labels
    if len(names) != len(matrix):
        raise InputError(f"{path} has {len(matrix)} nodes, but the recording has {len(labels)}")
    pairs = np.argwhere(np.nan_to_num(matrix if rows == "source" else matrix.T) != 0)
    return [(names[source], names[target]) for source, target in pairs]
