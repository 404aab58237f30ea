"""What the reader of each format returns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from hawkesbench.errors import InputError
from hawkesbench.reading.cells import as_text, label

# Enough to tell what each column holds.
HEAD_ROWS = 1000


@dataclass(frozen=True, eq=False)
class Windows:
    """Stretches in which every node was watched, each with the number of its sequence; sorted by both."""

    sequences: np.ndarray
    starts: np.ndarray
    ends: np.ndarray


@dataclass(frozen=True, eq=False)
class Table:
    """Rows of a user's values. The index names each row for messages.

    Attributes:
        frame: All rows; or, with ``load``, the first `HEAD_ROWS`, from which the columns to load are chosen.
        load: Gives all rows of the columns at these places.
        delimiter, has_header: Of a file of text.
        settled: The format itself says that the columns are time, node and perhaps sequence.
        in_trains: The rows are one node's times after another's.
        of_cells: The format is one for the spikes of nerve cells.
        nodes, sequences: Those that are known to exist, even with no row.
        unit, ticks: The unit of time if the format gives it, and how many of the file's numbers make one.
        windows: In that unit, if the format gives them.
        notes: Sentences for the summary.
    """

    frame: pd.DataFrame
    load: Callable[[list[int]], pd.DataFrame] | None = None
    delimiter: str = ""
    has_header: bool = False
    settled: bool = False
    in_trains: bool = False
    of_cells: bool = False
    nodes: Sequence[object] = ()
    sequences: Sequence[object] = ()
    unit: str | None = None
    ticks: float = 1
    windows: Windows | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def names(self) -> list[object]:
        return list(self.frame.columns)

    def columns(self, places: Sequence[int]) -> dict[int, pd.Series]:
        """All rows of these columns, by place."""
        distinct = sorted(set(places))
        frame = self.load(distinct) if self.load else self.frame.iloc[:, distinct]
        return {place: frame.iloc[:, number] for number, place in enumerate(distinct)}

    def whole(self) -> pd.DataFrame:
        return self.load(list(range(len(self.names)))) if self.load else self.frame


def numbered(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.set_axis(pd.RangeIndex(1, len(frame) + 1))


def stacked(parts: Sequence[Any], owners: Sequence[str]) -> Any:
    """Columns or frames one below the other, each row named by its own number and its owner."""
    sizes = [len(part) for part in parts]
    rows = np.concatenate([np.asarray(part.index, np.int32) for part in parts])
    owner_codes = np.repeat(np.arange(len(parts), dtype=np.int32), sizes)
    levels = [pd.RangeIndex(rows.max(initial=0) + 1), pd.Index(owners, dtype=object)]
    index = pd.MultiIndex(levels, [rows, owner_codes], verify_integrity=False)
    return pd.concat([part for part in parts if len(part)] or parts[:1], ignore_index=True).set_axis(index)


def from_trains(names: Sequence[object], trains: Sequence[Any], owners: Sequence[str] = (), **known: Any) -> Table:
    """A table from one column or array of times for each node."""
    labels = [label(name) for name in names]
    if len(set(labels)) < len(labels):
        raise InputError(f"two nodes are both called {max(labels, key=labels.count)!r}: rename one")
    parts = [train if isinstance(train, pd.Series) else train_cells(train) for train in trains]
    notes = known.pop("notes", [])
    parts = _without_empty_ends(parts, notes)
    if len({types.is_numeric_dtype(part) for part in parts if len(part)}) > 1:
        parts = [as_text(part) for part in parts]
    times = stacked(parts, owners or [f"node {name}" for name in labels])
    nodes = pd.Categorical.from_codes(times.index.codes[1], pd.Index(labels, dtype=object))
    frame = pd.DataFrame({"time": times.array, "node": nodes}, index=times.index, copy=False)
    return Table(frame, settled=True, in_trains=True, nodes=labels, notes=notes, **known)


def train_cells(times: Any) -> pd.Series:
    array = np.asarray(times)
    if array.size != max(array.shape, default=1) and array.size:
        raise InputError(f"a node's times must be one row or column, not an array of shape {array.shape}")
    native = array.ravel().astype(array.dtype.newbyteorder("="), copy=False)
    return pd.Series(native, pd.RangeIndex(1, array.size + 1), copy=False)


def _without_empty_ends(parts: list[pd.Series], notes: list[str]) -> list[pd.Series]:
    """Trains that were made equally long with NaN. Anywhere else, NaN is an error."""
    if len(parts) < 2 or len({len(part) for part in parts}) > 1 or not len(parts[0]):
        return parts
    lengths = [int(np.flatnonzero(~is_nan(part)).max(initial=-1)) + 1 for part in parts]
    if padding := len(parts) * len(parts[0]) - sum(lengths):
        notes.append(f"Padding: {padding:,} empty values at the ends of the nodes' trains were left out.")
    return [part.iloc[:length] for part, length in zip(parts, lengths, strict=True)]


def is_nan(cells: pd.Series) -> np.ndarray:
    if not types.is_string_dtype(cells.dtype):
        return cells.isna().to_numpy(bool)
    return as_text(cells).isin(["", "nan", "NaN", "NAN", "NA", "NaT", "#N/A"]).to_numpy(bool)
