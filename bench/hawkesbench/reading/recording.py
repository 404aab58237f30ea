"""From a user's table to `Events`."""

import re
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from hawkesbench.errors import InputError
from hawkesbench.model.events import Events
from hawkesbench.model.network import positive
from hawkesbench.reading.columns import column, label, matches
from hawkesbench.reading.sources import read_table
from hawkesbench.reading.times import Spelling, parse_numbers, parse_times

MAX_NODES = 5000
MAX_EVENTS = 30_000_000
MAX_SEQUENCES_TIMES_NODES = 50_000_000


@dataclass(frozen=True)
class Layout:
    """How to read a recording. `docs/recover.md` describes each field."""

    time: str | None = None
    node: str | None = None
    sequence: str | None = None
    grid: float | None = None
    start: Any = None
    end: Any = None
    decimal: Literal[".", ","] | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    encoding: str = "utf-8-sig"


@dataclass(frozen=True)
class Recording:
    """Events, the unit of their times, the columns that they came from, and how many rows lay outside the window."""

    events: Events
    unit: str = "time units"
    columns: str = ""
    outside: int = 0


def read_events(source: Any, **layout: Any) -> Events:
    """Events from a file, a folder, a DataFrame or tick's list of arrays; the keywords are those of `Layout`.

    >>> read_events([[10.0, 12.0], [11.0]]).times.tolist()
    [0.0, 1.0, 2.0]
    """
    return read_recording(source, Layout(**layout)).events


def read_recording(source: Any, layout: Layout) -> Recording:
    if isinstance(source, Events):
        return Recording(source)
    roles = {"time": layout.time and layout.time.split("+")[0]} | (
        {"latitude": None} if layout.grid else {"node": layout.node}
    )
    table = read_table(source, layout.encoding, roles)
    names, spelling = list(table.columns), Spelling(layout.decimal, layout.date_order)
    if len(table) > MAX_EVENTS:
        raise InputError(f"there are {len(table):,} events, above the limit of {MAX_EVENTS:,}")
    used = {"time": _time_cells(table, layout.time)}
    if table.empty:
        raise InputError("there are no events")
    used["node"] = (
        table.iloc[:, column(names, "node", layout.node)]
        if layout.grid is None
        else _grid_cells(table, layout.grid, spelling)
    )
    if layout.sequence or (layout.sequence is None and matches(names, "sequence", None)):
        used["sequence"] = table.iloc[:, column(names, "sequence", layout.sequence)]
    nodes, labels = _encode(used["node"], table.attrs.get("nodes", []))
    if len(labels) > MAX_NODES:
        raise InputError(
            f"{used['node'].name} has {len(labels):,} distinct values, above the limit of {MAX_NODES:,} nodes"
        )
    sequences = _encode(used["sequence"], [])[0] if "sequence" in used else np.zeros(len(table), int)
    if (sequences.max() + 1) * len(labels) > MAX_SEQUENCES_TIMES_NODES:
        raise InputError(f"sequences times nodes is above the limit of {MAX_SEQUENCES_TIMES_NODES:,}")

    values, is_clock = parse_times(used["time"], spelling, table.attrs.get("delimiter", ""))
    # Integers are subtracted before they become floats, so that large stamps lose nothing.
    origin, ticks = values.min(), 1e9 if is_clock else table.attrs.get("ticks", 1)
    times = (values - origin) / ticks

    def bound(name: str) -> float | None:
        if (given := getattr(layout, name)) is None:
            return None
        value, is_date = parse_times(pd.Series([given], ["of the option"], name=name), spelling)
        if is_date != is_clock:
            raise InputError(f"{name} = {given} must be a {'date' if is_clock else 'number'}, like the times")
        return (value.item() * (1 if is_clock else ticks) - origin.item()) / ticks

    events = _windowed(times, nodes, sequences, labels, bound("start"), bound("end"))
    unit = "seconds" if is_clock else table.attrs.get("unit", Recording.unit)
    return Recording(
        events, unit, ", ".join(f"{role} = {cells.name}" for role, cells in used.items()), len(table) - len(events)
    )


def natural_order(name: str) -> tuple[list[Any], str]:
    """A sort key that puts cell2 before cell10."""
    return [int(part) if place % 2 else part for place, part in enumerate(re.split(r"(\d{1,30})", name))], name


def _time_cells(table: pd.DataFrame, given: str | None) -> pd.Series:
    names = list(table.columns)
    if given and "+" in given and given not in names:
        date, clock = (table.iloc[:, column(names, "time", part)].astype(str) for part in given.split("+", 1))
        return (date + " " + clock).rename(given)
    return table.iloc[:, column(names, "time", given)]


def _grid_cells(table: pd.DataFrame, size: float, spelling: Spelling) -> pd.Series:
    """Each event's cell, named after its south-west corner."""
    size, parts = positive("grid", size), []
    for role, sides in (("latitude", "NS"), ("longitude", "EW")):
        degrees = parse_numbers(table.iloc[:, column(list(table.columns), role)], spelling)
        corners, place = np.unique(np.floor(degrees / size + 1e-9) * size, return_inverse=True)
        parts.append(pd.Series([f"{abs(corner):.8g}{sides[int(corner < 0)]}" for corner in corners]).take(place).array)
    return pd.Series(parts[0] + " " + parts[1], table.index, name=f"cells of {size:g} degrees")


def _encode(cells: pd.Series, also: list[Any]) -> tuple[np.ndarray, list[str]]:
    """A code for each cell, and the labels in natural order, so that the order of the rows plays no part."""
    codes, distinct = pd.factorize(cells)
    texts = [label(value) for value in [*distinct, *also]]
    blank = (codes < 0) | (codes == (texts.index("") if "" in texts else -1))
    if blank.any():
        raise InputError(f"row {cells.index[blank.argmax()]}: the {cells.name} value is missing")
    labels = sorted(set(texts), key=natural_order)
    return pd.Index(labels).get_indexer(texts)[codes], labels


def _windowed(
    times: np.ndarray,
    nodes: np.ndarray,
    sequences: np.ndarray,
    labels: list[str],
    start: float | None,
    end: float | None,
) -> Events:
    """By default a window runs from its first event to its last."""
    if start is not None and end is not None and start >= end:
        raise InputError("the start must come before the end")
    inside = np.flatnonzero(
        (times >= (-np.inf if start is None else start)) & (times <= (np.inf if end is None else end))
    )
    if not len(inside):
        raise InputError("no event lies between the start and the end")
    inside = inside[np.lexsort((nodes[inside], times[inside], sequences[inside]))]
    groups = np.split(inside, 1 + np.flatnonzero(np.diff(sequences[inside])))
    firsts = np.array([times[rows[0]] if start is None else start for rows in groups])
    spans = np.array([times[rows[-1]] if end is None else end for rows in groups]) - firsts
    if not spans.any():
        raise InputError("no time passes within any sequence: its events are all at one time")
    if len(groups) > 1 and end is None:
        # Ending each of many windows at an event would overstate the rates, so each runs one mean gap longer.
        gaps = np.array([len(rows) - (start is None) for rows in groups])
        spans += np.where(spans > 0, spans / np.maximum(gaps, 1), spans.sum() / gaps.sum())
    parts = [
        Events(times[rows] - first, nodes[rows], len(labels), span)
        for rows, first, span in zip(groups, firsts, spans, strict=True)
        if span > 0
    ]
    return (parts[0] if len(parts) == 1 else Events.join(parts)).labelled(labels)
