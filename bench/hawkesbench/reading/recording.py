"""From a user's table to `Events`."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from hawkesbench.errors import InputError
from hawkesbench.model.events import Events
from hawkesbench.reading.cells import listing, row_name
from hawkesbench.reading.clock import Clock
from hawkesbench.reading.layout import Layout
from hawkesbench.reading.limits import require_events
from hawkesbench.reading.links import linked_sites
from hawkesbench.reading.rows import Rows, read_rows
from hawkesbench.reading.sources import opened
from hawkesbench.reading.table import Windows
from hawkesbench.reading.wide import as_long
from hawkesbench.reading.windows import clipped, default_windows, rows_in, time_order


@dataclass(frozen=True, eq=False)
class Recording:
    """Events, and how they relate to the user's file.

    Attributes:
        starts: Where each sequence begins, on the axis of ``clock``.
        columns: The name of the column that played each role.
        notes: Sentences on what the reader found and did.
        of_cells: The format is one for the spikes of nerve cells.
        index, rows: The names of the file's rows, and the place among them of each event.
    """

    events: Events
    starts: np.ndarray
    clock: Clock = field(default_factory=Clock)
    columns: dict[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    of_cells: bool = False
    index: pd.Index | None = None
    rows: np.ndarray | None = None

    def row_of(self, event: int) -> str:
        return f"event {event}" if self.rows is None else row_name(self.index, self.rows[event])

    def instant_of(self, event: int) -> str:
        sequence = int(np.searchsorted(self.events.offsets, event, side="right")) - 1
        return self.clock.instant(self.events.times[event] - self.events.bounds[sequence] + self.starts[sequence])

    def instant(self, time: float) -> str:
        """A time of the events' axis, as the user would write it."""
        sequence = min(int(np.searchsorted(self.events.bounds, time, side="right")), self.events.sequences) - 1
        return self.clock.instant(time - self.events.bounds[sequence] + self.starts[sequence])


def read_events(source: Any, **layout: Any) -> Events:
    """Events from a file, a folder, a DataFrame or tick's list of arrays; the keywords are those of `Layout`.

    >>> read_events([[10.0, 12.0], [11.0]]).times.tolist()
    [0.0, 1.0, 2.0]
    """
    return read_recording(source, Layout(**layout)).events


def read_recording(source: Any, layout: Layout) -> Recording:
    if isinstance(source, Events) and all(
        getattr(layout, name) is None for name in ("start", "end", "inputs", "links")
    ):
        return Recording(source, source.bounds[:-1])
    rows, given_windows = _read(source, layout)
    # Arrow would keep the memory of the table's text, some 70 bytes a row, all through the fit.
    pa.default_memory_pool().release_unused()
    clock = Clock.of(rows.stamps, rows.unit)
    spelling = replace(layout.spelling(), date_order=layout.date_order or rows.stamps.date_order)
    start, end = (clock.bound(name, getattr(layout, name), spelling) for name in ("start", "end"))
    if start is not None and end is not None and start >= end:
        raise InputError("the start must come before the end")
    times, order, sizes = _sorted(rows, clock, start, end)
    if not len(times):
        raise InputError("no event lies between the start and the end")
    if given_windows is None:
        windows = default_windows(times, sizes, start, end, _bin_width(times) if rows.binned else 0.0)
    else:
        shift = float(clock.origin)
        windows = clipped(
            Windows(given_windows.sequences, given_windows.starts - shift, given_windows.ends - shift), start, end
        )
    rows.sites, links = linked_sites(rows.sites, rows.site_labels, layout)
    events, order = _in_windows(rows, times, order, sizes, windows, links)
    if not len(events):
        raise InputError("there are no events in the time that was watched")
    if outside := (len(rows.nodes) if rows.counts is None else rows.counts.sum()) - len(events):
        rows.notes.append(f"Rows outside the window, left out: {outside:,}.")
    if layout.inputs is not None:
        events = events.with_inputs(_read_inputs(replace(layout, date_order=spelling.date_order), rows, clock, windows))
    return Recording(events, windows.starts, clock, rows.columns, tuple(rows.notes), rows.of_cells, rows.index, order)


def _read(source: Any, layout: Layout) -> tuple[Rows, Windows | None]:
    with opened(source, layout) as table:
        long = table if table.settled else as_long(table, layout)
        if long is not table and not long.settled:
            layout = replace(layout, node="node", count="count")
        return read_rows(long, layout), table.windows


def _sorted(
    rows: Rows, clock: Clock, start: float | None, end: float | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The times from the start to the end in order, the row of each, and how many each sequence has."""
    times = clock.times(rows.stamps)
    rows.stamps = replace(rows.stamps, values=rows.stamps.values[:0].copy())
    codes = [rows.sequences, rows.nodes, rows.sites]
    if start is None and end is None:
        require_events(len(times) if rows.counts is None else rows.counts.sum())
        order = time_order(times, *codes)
    else:
        inside = np.flatnonzero(
            (times >= (-np.inf if start is None else start)) & (times <= (np.inf if end is None else end))
        )
        require_events(len(inside) if rows.counts is None else rows.counts[inside].sum())
        order = inside[time_order(times[inside], *(None if own is None else own[inside] for own in codes))]
    order = order.astype(np.int32)
    if rows.sequences is None:
        return times[order], order, np.array([len(order)])
    return times[order], order, np.bincount(rows.sequences[order], minlength=len(rows.sequence_labels))


def _bin_width(times: np.ndarray) -> float:
    steps = np.diff(times)
    return float(np.median(steps[steps > 0])) if (steps > 0).any() else 0.0


def _in_windows(
    rows: Rows, times: np.ndarray, order: np.ndarray, sizes: np.ndarray, windows: Windows, links: Any = None
) -> tuple[Events, np.ndarray]:
    """The events, and the row of each."""
    kept, counts = rows_in(windows, times, sizes)
    if rows.counts is not None:
        repeats = rows.counts[order[kept]]
        counts = np.diff(np.append(0, np.cumsum(repeats))[np.append(0, np.cumsum(counts))])
        kept = np.repeat(kept, repeats)
    times, order = times[kept], order[kept]
    del kept
    times -= np.repeat(windows.starts, counts)
    sites = None if rows.sites is None else rows.sites[order]
    lengths = windows.ends - windows.starts
    named = {"labels": rows.labels, "sites": sites, "links": links}
    return Events.in_sequences(times, rows.nodes[order], len(rows.labels), lengths, counts, **named), order


def _read_inputs(layout: Layout, recording: Rows, clock: Clock, windows: Windows) -> Events:
    """Outside events in the recording's windows. With no column of sequences, they occur in every sequence."""
    own = Layout(
        decimal=layout.decimal, date_order=layout.date_order, time_format=layout.time_format, encoding=layout.encoding
    )
    try:
        with opened(layout.inputs, own) as table:
            # The recording's own names for its columns serve here too.
            named = {role: name for role, name in recording.columns.items() if name in map(str, table.names)}
            sequence = "" if recording.sequences is None else named.get("sequence")
            rows = read_rows(table, replace(own, time=named.get("time"), node=named.get("node"), sequence=sequence))
        clock.require_same_kind(rows.stamps, "each time")
        if rows.sequences is not None:
            places = pd.Index(recording.sequence_labels).get_indexer(rows.sequence_labels)
            if (places < 0).any():
                raise InputError(f"the recording has no sequence {listing(np.array(rows.sequence_labels)[places < 0])}")
            rows.sequences, rows.sequence_labels = places[rows.sequences], recording.sequence_labels
        inputs = _in_windows(rows, *_sorted(rows, clock, None, None), windows)[0]
        if not len(inputs):
            raise InputError("none lies within the recording: do both use the same clock and unit?")
    except InputError as error:
        raise InputError(f"--inputs: {error}") from None
    return inputs
