"""The table of units of a Neurodata Without Borders file, with the times at which they were watched."""

from pathlib import Path
from typing import Any

import h5py
import numpy as np

from hawkesbench.errors import InputError
from hawkesbench.reading.cells import listing
from hawkesbench.reading.limits import require_bytes
from hawkesbench.reading.table import Table, Windows, from_trains

# Units are left out only if keeping them would leave less than this share of the data that the others could give.
_LEAST_SHARE = 0.2


def read_nwb(path: Path) -> Table:
    with h5py.File(path, "r") as file:
        if "nwb_version" not in file.attrs and "units" not in file:
            raise InputError(f"{path.name} is an HDF5 file, but not NWB: save the events as CSV or Parquet")
        if "units/spike_times" not in file:
            raise InputError(f"{path.name} is an NWB file with no table of units and their spike times")
        units = file["units"]
        names, trains = units["id"][()].tolist(), _ragged(units, "spike_times")
        watched = _ragged(units, "obs_intervals") if "obs_intervals" in units else []
        invalid = np.empty((0, 2))
        if "intervals/invalid_times" in file:
            invalid = np.column_stack([file[f"intervals/invalid_times/{side}_time"][()] for side in ("start", "stop")])
    spikes = np.concatenate([np.empty(0), *trains])
    if not np.isfinite(spikes).any() or not (len(invalid) or any(map(len, watched))):
        return from_trains(names, trains, unit="seconds", of_cells=True)
    known = np.concatenate([own.ravel() for own in watched]) if any(map(len, watched)) else spikes
    always = np.array([[np.nanmin(known), np.nanmax(known)]])
    watched = [own if len(own) else always for own in watched] or [always] * len(names)
    kept, windows = _common_windows(watched, invalid)
    notes = [f"Only valid times at which every unit was observed were used. Such stretches: {len(windows.starts):,}."]
    if len(kept) < len(names):
        notes.append(
            f"Units left out, since they were seldom observed with the others: {listing(np.delete(names, kept))}."
        )
    return from_trains(
        [names[unit] for unit in kept],
        [trains[unit] for unit in kept],
        unit="seconds",
        of_cells=True,
        windows=windows,
        notes=notes,
    )


def _ragged(units: Any, name: str) -> list[np.ndarray]:
    """A column with several values for each unit is stored flat, beside the index at which each unit's values end."""
    require_bytes(units[name].nbytes)
    return np.split(units[name][()], units[f"{name}_index"][()].astype(np.int64)[:-1])


def _common_windows(watched: list[np.ndarray], invalid: np.ndarray) -> tuple[np.ndarray, Windows]:
    """The units to keep, and the valid stretches in which all of them were watched."""
    edges = np.unique(np.concatenate([own.ravel() for own in (*watched, invalid)]))
    middles = (edges[1:] + edges[:-1]) / 2
    covered = np.array([_covers(own, middles) for own in watched]) & ~_covers(invalid, middles)
    order = np.argsort(-(covered @ np.diff(edges)), kind="stable")
    common = np.logical_and.accumulate(covered[order])
    data = (common @ np.diff(edges)) * np.arange(1, len(order) + 1)
    if not data.any():
        raise InputError("no unit was observed at a time that is not marked invalid")
    count = np.flatnonzero(data >= _LEAST_SHARE * data.max())[-1] + 1
    changes = edges[np.flatnonzero(np.diff(common[count - 1], prepend=False, append=False))]
    return np.sort(order[:count]), Windows(np.zeros(len(changes) // 2, int), changes[::2], changes[1::2])


def _covers(intervals: np.ndarray, times: np.ndarray) -> np.ndarray:
    return np.searchsorted(np.sort(intervals[:, 0]), times) > np.searchsorted(np.sort(intervals[:, 1]), times)
