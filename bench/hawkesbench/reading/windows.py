"""The stretches in which a recording was watched, and the events in them."""

import numpy as np

from hawkesbench.errors import InputError
from hawkesbench.reading.limits import require_events
from hawkesbench.reading.table import Windows


def time_order(times: np.ndarray, sequences: np.ndarray | None, *tie_breaks: np.ndarray | None) -> np.ndarray:
    """The order by sequence, time and then the other codes, so that the order of the rows plays no part."""
    order = np.arange(len(times)) if (times[1:] >= times[:-1]).all() else np.argsort(times)
    if sequences is not None:
        order = order[np.argsort(sequences[order], kind="stable")]
    ordered = times[order]
    tied = ordered[1:] == ordered[:-1]
    del ordered
    if sequences is not None:
        tied &= np.diff(sequences[order]) == 0
    places = np.flatnonzero(np.append(tied, False) | np.append(False, tied))[: len(order)]
    key = np.cumsum(~np.append(False, tied)[places])
    rows = order[places]
    for codes in tie_breaks:
        if codes is not None:
            key *= int(codes.max(initial=0)) + 1
            key += codes[rows]
    order[places] = rows[np.argsort(key, kind="stable")]
    return order


def default_windows(
    times: np.ndarray, sizes: np.ndarray, start: float | None, end: float | None, bin_width: float
) -> Windows:
    """A window for each sequence, from its first row to its last unless the user has said otherwise.

    Args:
        times, sizes: The sorted times of one sequence after another, and how many each has.
        bin_width: For how long the last row counted events; 0 if the rows are events.
    """
    stops = np.cumsum(sizes)
    seen = sizes > 0
    starts, lengths = np.full(len(sizes), times.min() if start is None else start), np.zeros(len(sizes))
    if start is None:
        starts[seen] = times[(stops - sizes)[seen]]
    lengths[seen] = (times[stops[seen] - 1] + bin_width if end is None else end) - starts[seen]
    if not lengths.any():
        raise InputError("no time passes within any sequence: its events are all at one time")
    if len(sizes) > 1 and end is None and not bin_width:
        # Ending each of many windows at an event would overstate the rates, so each runs one mean gap longer.
        gaps = np.where(seen, sizes - (start is None), 0)
        lengths += np.where(lengths > 0, lengths / np.maximum(gaps, 1), lengths.sum() / gaps.sum())
    # A sequence with no event was watched all the same: for as long as the others, unless the user has said.
    lengths[~seen] = lengths[seen].mean() if start is None or end is None else end - start
    ends = starts + lengths
    ends[seen] = np.maximum(ends[seen], times[stops[seen] - 1])
    return clipped(Windows(np.arange(len(sizes)), starts, ends), None, None)


def clipped(windows: Windows, start: float | None, end: float | None) -> Windows:
    starts = windows.starts if start is None else np.maximum(windows.starts, start)
    ends = windows.ends if end is None else np.minimum(windows.ends, end)
    kept = ends > starts
    if not kept.any():
        raise InputError("nothing was recorded between the start and the end")
    return Windows(windows.sequences[kept], starts[kept], ends[kept])


def rows_in(windows: Windows, times: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which of the sorted rows lie in the windows, and how many in each. One sequence alone serves for every window."""
    if len(sizes) == 1:
        firsts = np.searchsorted(times, windows.starts)
        stops = np.searchsorted(times, windows.ends, side="right")
    else:
        # Complex numbers sort by their real part, and then by the other.
        keys = np.repeat(np.arange(len(sizes)), sizes) + 1j * times
        firsts = np.searchsorted(keys, windows.sequences + 1j * windows.starts)
        stops = np.searchsorted(keys, windows.sequences + 1j * windows.ends, side="right")
    counts = stops - firsts
    require_events(counts.sum())
    rows = np.repeat(firsts - (np.cumsum(counts) - counts), counts)
    rows += np.arange(len(rows))
    return rows, counts
