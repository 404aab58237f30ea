"""From a table to arrays: which column plays which role, and what its values are."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from hawkesbench.errors import InputError
from hawkesbench.model.network import positive
from hawkesbench.reading.cells import encode, factorize, is_blank, refuse
from hawkesbench.reading.columns import unit_of
from hawkesbench.reading.dates import Stamps
from hawkesbench.reading.joined_times import joined
from hawkesbench.reading.layout import Layout, Spelling
from hawkesbench.reading.limits import MAX_EVENTS, require_nodes
from hawkesbench.reading.numbers import parse_numbers
from hawkesbench.reading.padding import padding_rows
from hawkesbench.reading.roles import choose_roles, counts_rows, refuse_bins
from hawkesbench.reading.table import Table
from hawkesbench.reading.times import with_days
from hawkesbench.reading.units import in_one_unit, unit_since_1970


@dataclass(eq=False)
class Rows:
    """The rows of a table in their own order. Nodes, sequences and sites are codes for their labels.

    ``counts`` is the number of events in each row, or None for one. ``binned`` says that they are counts in bins.
    """

    stamps: Stamps
    index: pd.Index
    nodes: np.ndarray
    labels: list[str]
    unit: str | None
    columns: dict[str, str]
    notes: list[str]
    sequences: np.ndarray | None = None
    sequence_labels: list[str] = field(default_factory=lambda: [""])
    sites: np.ndarray | None = None
    site_labels: list[str] = field(default_factory=list)
    counts: np.ndarray | None = None
    binned: bool = False
    of_cells: bool = False


def read_rows(table: Table, layout: Layout) -> Rows:
    spelling = layout.spelling(table.delimiter)
    if table.unit or table.windows:
        spelling = replace(spelling, time_format="number")
    time_places, places = choose_roles(table, layout)
    loaded = table.columns([*time_places.values(), *places.values()])
    time = {part: loaded[place] for part, place in time_places.items()}
    cells = {role: loaded[place] for role, place in places.items()}
    del loaded
    if layout.grid is not None:
        cells["node"] = _grid_cells(cells.pop("latitude"), cells.pop("longitude"), layout.grid, spelling)
    listed = [*table.sequences, *_take_empty_sequences(time, cells)]
    if cells["node"].empty:
        raise InputError("there are no events")
    rows = _times_and_nodes(table, time, cells["node"], spelling)
    if "sequence" in cells:
        _add_sequences(rows, cells["sequence"], listed, guessed=not (layout.sequence or table.settled))
    require_nodes(len(rows.labels), len(rows.sequence_labels), cells["node"].name)
    if "site" in cells:
        rows.sites, rows.site_labels = encode(*factorize(cells["site"]), cells["site"])
        rows.columns["site"] = str(cells["site"].name)
    if "count" in cells:
        _add_counts(rows, cells["count"], spelling, guessed=not layout.count)
    elif layout.count is None and len(table.names) > len({*time_places.values(), *places.values()}):
        refuse_bins(rows.stamps.values, rows.nodes, len(rows.labels), table.names)
    _settle_times(rows, table, next(iter(time.values())), layout)
    return replace(rows, columns={}, of_cells=table.of_cells) if table.settled else rows


def _times_and_nodes(table: Table, time: dict[str, pd.Series], node: pd.Series, spelling: Spelling) -> Rows:
    codes, distinct = factorize(node)
    # Before the labels are sorted, which for millions of them would take long.
    require_nodes(len(distinct), 1, node.name)
    nodes, labels = encode(codes, distinct, node, table.nodes)
    del codes
    stamps = joined(time, spelling)
    name = "+".join(str(cells.name) for cells in time.values())
    unit = (table.unit or unit_of(name)) if stamps.kind == "number" else "seconds"
    if stamps.kind == "number":
        stamps = replace(stamps, ticks=table.ticks)
    return Rows(stamps, node.index, nodes, labels, unit, {"time": name, "node": str(node.name)}, list(table.notes))


def _settle_times(rows: Rows, table: Table, cells: pd.Series, layout: Layout) -> None:
    notes: list[str] = []
    if table.in_trains and rows.stamps.kind == "number":
        trains = (
            rows.nodes if rows.sequences is None else rows.sequences.astype(np.int64) * len(rows.labels) + rows.nodes
        )
        if (padding := padding_rows(rows.stamps.values, trains)).any():
            filler = rows.stamps.values[padding.argmax()]
            rows.notes.append(
                f"Padding: {padding.sum():,} values, such as {filler:g}, that only fill up the trains were left out."
            )
            cells = cells[~padding]
            rows.stamps = replace(rows.stamps, values=rows.stamps.values[~padding])
            rows.nodes, rows.index = rows.nodes[~padding], cells.index
            rows.sequences = None if rows.sequences is None else rows.sequences[~padding]
    if rows.stamps.kind == "time of day":
        groups = [codes for codes in (rows.nodes, rows.sequences, rows.sites) if codes is not None]
        rows.stamps, notes = with_days(rows.stamps, cells, groups)
    elif rows.stamps.kind == "number" and not (layout.time_format or table.unit or table.windows):
        rows.stamps, notes = in_one_unit(rows.stamps, cells, rows.nodes)
        if rows.unit is None and (unit := unit_since_1970(rows.stamps)):
            rows.unit = unit
            notes.append(f"The times look like {unit} since 1970, so lengths are given as such. No edge depends on it.")
    rows.notes += notes


def _take_empty_sequences(time: dict[str, pd.Series], cells: dict[str, pd.Series]) -> list[object]:
    """Remove the rows that name a sequence but no time or node, and return those sequences."""
    if "sequence" not in cells:
        return []
    empty = np.all([is_blank(own) for own in (*time.values(), cells["node"])], axis=0)
    if not empty.any():
        return []
    named = cells["sequence"][empty & ~is_blank(cells["sequence"])].tolist()
    for columns in (time, cells):
        columns.update({name: own[~empty] for name, own in columns.items()})
    return named


def _add_sequences(rows: Rows, cells: pd.Series, listed: list[object], guessed: bool) -> None:
    codes, distinct = factorize(cells)
    may_count = guessed and "trial" not in str(cells.name).lower()
    is_row_number = may_count and len(distinct) == len(cells) > 2
    if not is_row_number:
        codes, labels = encode(codes, distinct, cells, listed)
    if is_row_number or (may_count and counts_rows(codes, rows.stamps.values, rows.nodes)):
        rows.notes.append(
            f"The column {cells.name} counts rows, so it was not used to tell recordings apart (--sequence would)."
        )
        return
    rows.sequences, rows.sequence_labels = codes, labels
    rows.columns["sequence"] = str(cells.name)


def _add_counts(rows: Rows, cells: pd.Series, spelling: Spelling, guessed: bool) -> None:
    advice = ': give --count "" if each row is one event'
    try:
        counts = parse_numbers(cells, spelling)
    except InputError as error:
        raise InputError(f"{error}{advice}") from None
    if (bad := (counts < 0) | (counts % 1 != 0) | (counts > MAX_EVENTS)).any():
        refuse(cells, bad, f"is not a number of events{advice}")
    if guessed and counts_rows(counts.astype(np.int64), rows.stamps.values, rows.nodes) and counts.max() > 5:
        rows.notes.append(
            f"The column {cells.name} counts rows, so each row was taken as one event (--count would use it)."
        )
        return
    rows.counts, rows.binned = counts.astype(np.int64), bool((counts == 0).any())
    rows.columns["count"] = str(cells.name)


def _grid_cells(latitudes: pd.Series, longitudes: pd.Series, size: float, spelling: Spelling) -> pd.Series:
    """Each event's cell, named after its south-west corner."""
    size = positive("grid", size)
    rows, columns = (np.floor(parse_numbers(cells, spelling) / size + 1e-9) for cells in (latitudes, longitudes))
    codes, corners = pd.factorize(rows + 1j * columns)
    name = f"cells of {size:g} degrees"
    require_nodes(len(corners), 1, name)
    names = [f"{_degrees(corner.real * size, 'NS')} {_degrees(corner.imag * size, 'EW')}" for corner in corners]
    return pd.Series(np.array(names, object)[codes], latitudes.index, object, name)


def _degrees(angle: float, sides: str) -> str:
    return f"{abs(angle):.8g}{sides[int(angle < 0)]}"
