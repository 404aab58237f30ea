"""Tables with a column for each node, which holds its times or its counts in bins."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from hawkesbench.errors import InputError
from hawkesbench.reading.cells import as_text, is_blank, label
from hawkesbench.reading.columns import matches, plain
from hawkesbench.reading.joined_times import joined, time_columns
from hawkesbench.reading.layout import Layout
from hawkesbench.reading.numbers import look_numeric
from hawkesbench.reading.padding import padding_rows
from hawkesbench.reading.table import HEAD_ROWS, Table, from_trains, is_nan
from hawkesbench.reading.times import parse_times


def as_long(table: Table, layout: Layout) -> Table:
    """A table with a row for each event or bin: this one, unless it is said to be wide or can only be."""
    if layout.wide is None and (layout.node or layout.grid or matches(table.names, "node", None)):
        return table
    try:
        time_places = list(time_columns(table.frame.iloc[:HEAD_ROWS], layout.time).values())
    except InputError:
        if layout.time:
            raise
        time_places = []
    if layout.wide == "counts" or (layout.wide is None and time_places and _holds_counts(table, time_places, layout)):
        return _from_counts(table, time_places, layout)
    if layout.wide == "times" or (
        not matches(table.names, "time", None) and not time_places and _may_hold_times(table)
    ):
        frame = table.whole()
        trains = _from_times(frame, table)
        if layout.wide or _are_trains(trains, layout):
            return trains
    return table


def _is_index(cells: pd.Series) -> bool:
    """The unnamed column of row numbers that pandas and R write."""
    return (
        plain(cells.name) in ("", "index", "unnamed_0")
        and (np.diff(pd.to_numeric(cells.iloc[:50], errors="coerce").astype(float)) == 1).all()
    )


def _may_hold_times(table: Table) -> bool:
    head = table.frame.iloc[:20]
    texts = [as_text(head.iloc[:, place][~is_nan(head.iloc[:, place])]) for place in range(min(head.shape[1], 50))]
    return len(texts) > 1 and all(text.str.contains(r"^[-+.]?\d").all() for text in texts)


def _from_times(frame: pd.DataFrame, table: Table) -> Table:
    columns = [frame.iloc[:, place] for place in range(frame.shape[1])]
    columns = [cells for cells in columns if not _is_index(cells) and (label(cells.name) or not is_blank(cells).all())]
    names = [label(cells.name) for cells in columns]
    if "" in names or any(re.fullmatch(r"-?\d+[.,]\d+(e[-+]\d+)?", name) for name in names):
        raise InputError("each column of times needs its node's name in the first row")
    trains = [_filled(cells) for cells in columns]
    notes = [*table.notes, f"Each of the {len(names):,} columns was read as the times of one node."]
    return from_trains(names, trains, [f"column {name}" for name in names], delimiter=table.delimiter, notes=notes)


def _filled(cells: pd.Series) -> pd.Series:
    """A column may end early, or have a value only in its own node's rows. A few holes stay, to be refused."""
    filled = ~is_nan(cells)
    length = int(np.flatnonzero(filled).max(initial=-1)) + 1
    return cells.iloc[:length] if filled.sum() > 0.95 * length else cells[filled]


def _are_trains(table: Table, layout: Layout) -> bool:
    """Whether the columns overlap in time and are unlike a table's attributes, such as a start and an end."""
    if len(table.nodes) < 2 or table.frame.empty:
        return False
    spelling = layout.spelling(table.delimiter)
    values = parse_times(
        table.frame["time"], replace(spelling, time_format="number") if look_numeric(table.frame["time"]) else spelling
    ).values
    nodes = table.frame["node"].cat.codes.to_numpy()
    real = ~padding_rows(values, nodes)
    trains = np.split(values[real].astype(float), np.flatnonzero(np.diff(nodes[real])) + 1)
    long = [train for train in trains if len(train) > 2]
    if len(long) < 2 or any(len(np.unique(train)) < len(train) / 2 or (np.diff(train) == 1).all() for train in long):
        return False
    overlap = np.median([train.min() for train in long]) < np.median([train.max() for train in long])
    is_sorted = all((np.diff(train) >= 0).all() for train in long)
    if len({len(train) for train in trains}) > 1:
        spans = [np.ptp(train) for train in long]
        return bool(overlap and (is_sorted or max(spans) < 3 * min(spans)))
    return bool(overlap and is_sorted and (long[0] < long[1]).any() and (long[0] > long[1]).any())


def _node_places(table: Table, time_places: list[int], layout: Layout) -> tuple[list[int], list[int]]:
    """The places of the nodes' columns, and of the sequence's if there is one."""
    sequence = [] if layout.sequence == "" else matches(table.names, "sequence", layout.sequence)
    taken = {*time_places, *sequence}
    head = table.frame
    free = [place for place in range(head.shape[1]) if place not in taken and not _is_index(head.iloc[:, place])]
    return [place for place in free if label(head.columns[place])], sequence


def _holds_counts(table: Table, time_places: list[int], layout: Layout) -> bool:
    """Whether the times are evenly spaced, and all else small whole numbers."""
    head = table.frame.iloc[:HEAD_ROWS]
    places, _ = _node_places(table, time_places, layout)
    if len(places) < 2 or len(head) < 5:
        return False
    if not all(as_text(head.iloc[:, place]).str.fullmatch(r"\d{1,6}(\.0*)?|True|False").all() for place in places[:50]):
        return False
    parts = {part: head.iloc[:, place] for part, place in time_columns(head, layout.time).items()}
    steps = np.abs(np.diff(joined(parts, layout.spelling(table.delimiter)).values.astype(float)))
    # Months differ in length by a tenth.
    return bool(steps.min() > 0 and np.mean(np.abs(steps / np.median(steps) - 1) < 0.11) > 0.8)


def _from_counts(table: Table, time_places: list[int], layout: Layout) -> Table:
    """Empty bins are left out, but for the first node's, which mark the time that was watched."""
    places, sequence = _node_places(table, time_places, layout)
    if not places:
        raise InputError("there is no column of counts")
    frame = table.whole()
    stays = (
        frame.iloc[:, time_places + sequence]
        if time_places
        else frame.iloc[:, sequence].assign(time=np.arange(len(frame)))
    )
    rows, counts = [], []
    for place in places:
        cells = frame.iloc[:, place]
        text = as_text(cells).replace({"True": "1", "False": "0"})
        if text.iloc[:HEAD_ROWS].str.match(r"[^\W\d]").all():
            raise InputError(
                f"the column {label(cells.name)!r} holds text, not a node's counts: remove it, or name it with"
                " --sequence if it separates recordings"
            )
        rows.append(np.flatnonzero((text != "0").to_numpy(bool) | (place == places[0])))
        counts.append(text.iloc[rows[-1]])
    names = [label(frame.columns[place]) for place in places]
    if len(set(names)) < len(names):
        raise InputError(f"two columns are both called {max(names, key=names.count)!r}: rename one")
    nodes = pd.Categorical.from_codes(np.repeat(np.arange(len(places)), [len(own) for own in rows]), names)
    long = stays.iloc[np.concatenate(rows)].assign(node=nodes, count=pd.concat(counts).array)
    note = f"Each of {len(names):,} columns was read as the counts of one node."
    return Table(long, delimiter=table.delimiter, nodes=names, notes=[*table.notes, note])
