"""Named arrays, as NumPy and MATLAB files hold them, and the lists of arrays that tick takes."""

import fnmatch
import re
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hawkesbench.errors import InputError
from hawkesbench.model.events import Events
from hawkesbench.reading.cells import listing
from hawkesbench.reading.columns import matches
from hawkesbench.reading.layout import Layout
from hawkesbench.reading.limits import require_bytes
from hawkesbench.reading.table import Table, Windows, from_trains, numbered, stacked, train_cells

# A list stands for a cell array, with one array of times for each node.
Variables = dict[str, np.ndarray | list[np.ndarray]]


def load_arrays(path: Path) -> dict[str, np.ndarray]:
    """The arrays of an .npz file by name, or that of an .npy file under the name "". Nothing is unpickled."""
    require_bytes(path.stat().st_size)
    try:
        loaded = np.load(path, allow_pickle=False)
        return {"": loaded} if isinstance(loaded, np.ndarray) else dict(loaded)
    except (ValueError, EOFError, MemoryError, zipfile.BadZipFile) as error:
        reason = "it holds pickled objects, which are never loaded" if "pickle" in str(error) else error
        raise InputError(f"{path.name} is not a plain NumPy file: {reason}") from None


def from_variables(variables: Variables, layout: Layout, file: str) -> Table:
    """Columns with the names of a time and a node; or else a cell array, a matrix, or one variable for each node."""
    chosen = _chosen(variables, layout.variable, file)
    vectors = {
        name: array.ravel() for name, array in chosen.items() if isinstance(array, np.ndarray) and _is_vector(array)
    }
    fields = [name.rsplit(".", 1)[-1] for name in vectors]
    times = matches(fields, "time", layout.time and layout.time.split("+")[0])
    if times and (layout.node or layout.grid or matches(fields, "node", None)):
        length = len(list(vectors.values())[times[0]])
        columns = {
            field: train_cells(array)
            for field, array in zip(fields, vectors.values(), strict=True)
            if len(array) == length
        }
        return Table(pd.DataFrame(columns))
    trains = _trains(vectors, named=layout.variable is not None)
    others = [name for name in chosen if name not in vectors]
    if len(trains) > 1 and not others and (layout.variable or all(map(_looks_like_times, trains.values()))):
        table = from_trains(list(trains), list(trains.values()))
        used = list(trains)
    elif len(others) == 1 and (isinstance(chosen[others[0]], list) or not trains):
        table, used = _from_one(chosen[others[0]]), others
    elif list(variables) == [""]:
        raise InputError(f"{file} has no nodes: give an array of columns, or a folder with one file for each node")
    else:
        raise InputError(
            f"it is unclear which variable of {file} holds the times: give --variable with one name, several with"
            f" commas, or a pattern such as 'cell*'. The variables are: {listing(variables, most=40) or 'none'}"
        )
    if unused := [name for name in variables if name not in used]:
        table.notes.append(f"Variables passed over: {listing(unused)}.")
    return table


def _chosen(variables: Variables, given: str | None, file: str) -> Variables:
    if given is None:
        return variables
    chosen: Variables = {}
    for pattern in map(str.strip, given.split(",")):
        found = [name for name in variables if fnmatch.fnmatchcase(name, pattern) or name.startswith(pattern + ".")]
        if not found:
            raise InputError(f"{file} has no variable {pattern!r} with times. It has: {listing(variables, most=40)}")
        chosen |= {name: variables[name] for name in found}
    return chosen


def _is_vector(array: np.ndarray) -> bool:
    return not array.dtype.names and array.size in (0, max(array.shape, default=1))


def _trains(vectors: dict[str, np.ndarray], named: bool) -> dict[str, np.ndarray]:
    """A single number is a setting, such as a sampling rate, unless it is named like the longer variables."""
    numeric = {name: array for name, array in vectors.items() if array.dtype.kind in "iufmM"}
    stems = {re.sub(r"\d+", "", name) for name, array in numeric.items() if len(array) > 1}
    return {
        name: array for name, array in numeric.items() if named or len(array) != 1 or re.sub(r"\d+", "", name) in stems
    }


def _looks_like_times(array: np.ndarray) -> bool:
    """They rise, but for any padding, and not in the even steps of a signal's axis."""
    values = array.astype(float)
    steps = np.diff(np.trim_zeros(values[~np.isnan(values)]))
    return bool((steps >= 0).all() and not (len(steps) > 20 and np.allclose(steps, steps[0])))


def _from_one(variable: np.ndarray | list[np.ndarray]) -> Table:
    if isinstance(variable, list):
        # MATLAB counts from 1.
        return from_trains(range(1, len(variable) + 1), variable)
    if variable.dtype.names:
        return Table(pd.DataFrame({name: train_cells(variable[name]) for name in variable.dtype.names}))
    if variable.ndim != 2:
        raise InputError(f"an array of shape {variable.shape} is not a table")
    # Events outnumber nodes and attributes, whichever way the matrix was saved.
    columns = variable.T if variable.shape[0] >= variable.shape[1] else variable
    return Table(pd.DataFrame({str(place + 1): train_cells(cells) for place, cells in enumerate(columns)}))


def from_lists(source: Any) -> Table:
    """tick's form: an array of times for each node, or a list of those for each sequence. A dict names the nodes."""
    try:
        if isinstance(source, dict):
            return from_trains(
                list(source), [list(times) if isinstance(times, pd.Series) else times for times in source.values()]
            )
        if not any(len(item) and np.ndim(item[0]) == 1 for item in source if isinstance(item, list | tuple)):
            return from_trains(range(len(source)), [np.asarray(times).reshape(len(times)) for times in source])
        places = [(sequence, node) for sequence, trains in enumerate(source) for node in range(len(trains))]
        trains = [train_cells(source[sequence][node]) for sequence, node in places]
        times = stacked(trains, [f"node {node} in sequence {sequence}" for sequence, node in places])
    except InputError:
        raise
    except TypeError, ValueError:
        raise InputError(
            "expected a path, a DataFrame, Events, or a list with an array of times for each node"
        ) from None
    sequences, nodes = np.repeat(places, [len(train) for train in trains], axis=0).T
    frame = times.to_frame("time").assign(node=nodes, sequence=sequences)
    return Table(frame, settled=True, in_trains=True, nodes=range(max(map(len, source))), sequences=range(len(source)))


def from_events(events: Events) -> Table:
    """The times count from the start of each sequence."""
    if events.sites is not None or events.inputs is not None:
        raise InputError("Events with sites or inputs are taken as they are, with no start, end, links or inputs")
    sequences = np.repeat(np.arange(events.sequences), np.diff(events.offsets))
    labels = np.array(events.labels, object)
    frame = pd.DataFrame(
        {"time": events.times - events.bounds[sequences], "node": labels[events.nodes], "sequence": sequences}
    )
    windows = Windows(np.arange(events.sequences), np.zeros(events.sequences), np.diff(events.bounds))
    return Table(numbered(frame), settled=True, nodes=events.labels, sequences=range(events.sequences), windows=windows)
