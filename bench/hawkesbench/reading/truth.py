"""Reading a known graph, to score a recovery against."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np
from scipy import sparse

from hawkesbench.errors import InputError
from hawkesbench.reading.columns import column, label, matches
from hawkesbench.reading.delimited import read_delimited
from hawkesbench.reading.sources import load_arrays
from hawkesbench.reading.times import Spelling, parse_numbers

Rows = Literal["source", "target"]
Pairs = list[tuple[str, str]]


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


def _from_table(path: Path, labels: Sequence[str], encoding: str) -> Pairs:
    table = read_delimited(path, encoding, {"source": "source", "target": "target"})
    names, known = list(table.columns), set(labels)
    for place in matches(names, "weight", "weight")[:1]:
        table = table[parse_numbers(table.iloc[:, place], Spelling()) != 0]
    sides = [table.iloc[:, column(names, side, side)].map(label) for side in ("source", "target")]
    # Our own edges.csv guards labels such as =A1 with an apostrophe.
    sources, targets = ([name if name in known else name.removeprefix("'") for name in side] for side in sides)
    if "" in sources + targets:
        raise InputError(
            f"row {table.index[(sources + targets).index('') % len(table)]} of {path} lacks a source or a target"
        )
    return list(zip(sources, targets, strict=True))


def _from_matrix(path: Path, matrix: np.ndarray, labels: Sequence[str], rows: Rows | None) -> Pairs:
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"{path} must hold one square matrix")
    if rows is None:
        raise InputError(f"{path} is a matrix, which can be read either way: give --truth-rows source or target")
    indices = [str(number) for number in range(len(matrix))]
    names = indices if set(labels) <= set(indices) else labels
    if len(names) != len(matrix):
        raise InputError(f"{path} has {len(matrix)} nodes, but the recording has {len(labels)}")
    pairs = np.argwhere(np.nan_to_num(matrix if rows == "source" else matrix.T) != 0)
    return [(names[source], names[target]) for source, target in pairs]
