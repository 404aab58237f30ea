"""Each kind of input as one table with a row for each event. Nothing is ever unpickled or executed."""

import json
import re
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hawkesbench.errors import InputError
from hawkesbench.reading.columns import column, matches
from hawkesbench.reading.delimited import read_delimited, read_text

MAX_FILE_BYTES = 3e9
_OTHER_FORMATS = (".pkl", ".pickle", ".xls", ".xlsx", ".ods", ".mat", ".h5", ".nwb", ".gz", ".zip")
_TRAIN_FILES = (".txt", ".csv", ".tsv", ".dat", ".npy")


def read_table(source: Any, encoding: str, roles: dict[str, str | None]) -> pd.DataFrame:
    """The index names each row for messages. ``attrs["nodes"]`` lists nodes that may have no events."""
    if isinstance(source, pd.DataFrame):
        return source
    if not isinstance(source, str | Path):
        if isinstance(source, Sequence) and source and isinstance(source[0], str | Path):
            return _from_trains([Path(path) for path in source], encoding)
        return _from_arrays(source)
    path = Path(source).expanduser()
    if path.name in ("spike_times.npy", "spike_clusters.npy"):
        path = path.parent
    if path.is_dir():
        if (path / "spike_times.npy").exists():
            return _from_phy(path, encoding)
        files = [file for file in path.iterdir() if file.suffix.lower() in _TRAIN_FILES]
        return _from_trains([file for file in files if not _is_aside(file)], encoding)
    _require_small([path])
    suffix = path.suffix.lower()
    if suffix in _OTHER_FORMATS:
        raise InputError(
            f"{suffix} files are not read (and pickles never are): save {path.name} as plain CSV or Parquet"
        )
    if suffix in (".json", ".jsonl"):
        return _from_easytpp(path, encoding)
    if suffix in (".npy", ".npz"):
        return _from_numpy(path, roles["time"])
    if suffix in (".parquet", ".pq"):
        try:
            table = pd.read_parquet(path)
        except ValueError as error:
            raise InputError(f"{path} is not a Parquet file: {error}") from None
        return _numbered(table.reset_index(drop=not any(table.index.names)))
    return read_delimited(path, encoding, roles)


def load_arrays(path: Path) -> dict[str, np.ndarray]:
    """The arrays of an .npz file by name, or that of an .npy file under the name ""."""
    try:
        loaded = np.load(path, allow_pickle=False)
        return {"": loaded} if isinstance(loaded, np.ndarray) else dict(loaded)
    except (ValueError, EOFError, zipfile.BadZipFile) as error:
        reason = "it holds pickled objects, which are never loaded" if "pickle" in str(error) else error
        raise InputError(f"{path} is not a plain NumPy file: {reason}") from None


def _is_aside(file: Path) -> bool:
    """Whether a file in a folder of nodes is hidden, a note, or an edge list that an earlier run wrote there."""
    return bool(re.match(r"(?i)\.|readme|licen[cs]e", file.name)) or file.with_suffix(".graphml").exists()


def _require_small(paths: list[Path]) -> None:
    if (size := sum(path.stat().st_size for path in paths)) > MAX_FILE_BYTES:
        raise InputError(f"the input has {size / 1e9:.1f} GB, above the limit of {MAX_FILE_BYTES / 1e9:g} GB")


def _numbered(table: pd.DataFrame) -> pd.DataFrame:
    return table.set_axis(pd.RangeIndex(1, len(table) + 1))


def _from_numpy(path: Path, time: str | None) -> pd.DataFrame:
    arrays = load_arrays(path)
    if "" not in arrays:
        flat = {name: array.ravel() for name, array in arrays.items() if array.ndim and array.size == len(array)}
        length = len(list(flat.values())[column(list(flat), "time", time)])
        return _numbered(pd.DataFrame({name: array for name, array in flat.items() if len(array) == length}))
    if not arrays[""].dtype.names and arrays[""].ndim != 2:
        raise InputError(f"{path} has no nodes: give an array of columns, or a folder with one file for each node")
    table = pd.DataFrame(arrays[""])
    return _numbered(table if arrays[""].dtype.names else table.rename(columns=lambda place: str(place + 1)))


def _from_phy(folder: Path, encoding: str) -> pd.DataFrame:
    clusters = folder / "spike_clusters.npy"
    paths = [folder / "spike_times.npy", clusters if clusters.exists() else folder / "spike_templates.npy"]
    _require_small(paths)
    times, nodes = (load_arrays(path)[""].ravel() for path in paths)
    if len(times) != len(nodes):
        raise InputError(f"{paths[0].name} has {len(times)} spikes, but {paths[1].name} has {len(nodes)}")
    table = _numbered(pd.DataFrame({"time": times, "node": nodes}))
    settings = read_text(folder / "params.py", encoding) if (folder / "params.py").exists() else ""
    rate = re.search(r"(?m)^sample_rate\s*=\s*([1-9]\d*\.?\d*(e\+?\d+)?)", settings)
    table.attrs.update({"unit": "seconds", "ticks": float(rate[1])} if rate else {"unit": "samples"})
    return table


def _from_trains(paths: list[Path], encoding: str) -> pd.DataFrame:
    """One file of times for each node, named after it."""
    names = [path.stem for path in paths]
    if not paths or len(set(names)) < len(names):
        raise InputError(f"expected one file of times ({', '.join(_TRAIN_FILES)}) for each node, with distinct names")
    _require_small(paths)
    parts = []
    for path in paths:
        if path.suffix.lower() == ".npy":
            times = pd.Series(load_arrays(path)[""].ravel())
        else:
            times = pd.Series(read_text(path, encoding).split("\n"), dtype=str).str.strip(' \t"')
            times = times[times != ""]
            times = times.iloc[1:] if matches(times.iloc[:1], "time", None) else times
        parts.append(pd.DataFrame({"time": times, "node": path.stem, "file": f" of {path.name}"}))
    table = pd.concat([part for part in parts if len(part)] or parts)
    table = table.set_axis((table.index + 1).astype(str) + table.pop("file").array)
    table.attrs["nodes"] = names
    return table


def _from_arrays(source: Any) -> pd.DataFrame:
    """tick's form: an array of times for each node, or a list of those for each sequence."""
    try:
        nested = any(len(item) and np.ndim(item[0]) == 1 for item in source if isinstance(item, list | tuple))
        sequences = source if nested else [source]
        parts = [
            pd.DataFrame({"time": np.asarray(times).reshape(len(times)), "node": node, "sequence": number})
            for number, trains in enumerate(sequences)
            for node, times in enumerate(trains)
        ]
        table = pd.concat([part for part in parts if len(part)] or parts)
    except (TypeError, ValueError):
        raise InputError(
            "expected a path, a DataFrame, Events, or a list with an array of times for each node"
        ) from None
    table = table.set_axis(table.index.astype(str) + (" of node " + table.node.astype(str)).array)
    table.attrs["nodes"] = list(range(max(map(len, sequences))))
    return table


def _from_easytpp(path: Path, encoding: str) -> pd.DataFrame:
    text = read_text(path, encoding).strip()
    try:
        lines = [line for line in text.splitlines() if line.strip()]
        sequences = json.loads(text) if text.startswith("[") else [json.loads(line) for line in lines]
        rows = [
            (time, node, number)
            for number, sequence in enumerate(sequences)
            for time, node in zip(sequence["time_since_start"], sequence["type_event"], strict=True)
        ]
        nodes = range(min(max(int(sequence.get("dim_process", 0)) for sequence in sequences), 10**6))
    except (ValueError, KeyError, TypeError) as error:
        needs = "sequences with equally long time_since_start and type_event"
        raise InputError(f"{path} is not EasyTPP JSON, which holds {needs} ({type(error).__name__}: {error})") from None
    table = _numbered(pd.DataFrame(rows, columns=["time", "node", "sequence"]))
    table.attrs["nodes"] = list(nodes)
    return table
