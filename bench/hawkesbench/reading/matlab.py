"""The numeric variables of a MATLAB file. The fields of a structure become variables such as ``data.spikes``."""

from pathlib import Path
from typing import Any

import h5py
import numpy as np
from scipy.io import loadmat

from hawkesbench.errors import InputError
from hawkesbench.reading.arrays import Variables
from hawkesbench.reading.limits import require_bytes

# Cells can refer to themselves, and no recording is nested so deeply.
_DEEPEST = 5


def load_variables(path: Path) -> Variables:
    found: Variables = {}
    if h5py.is_hdf5(path):
        with h5py.File(path, "r") as file:
            sizes: list[int] = []
            file.visititems(lambda _, item: sizes.append(getattr(item, "nbytes", 0)))
            require_bytes(sum(sizes))
            variables = {name: _from_hdf5(file[name], 0) for name in file if not name.startswith("#")}
    else:
        variables = {
            name: value for name, value in loadmat(str(path), appendmat=False).items() if not name.startswith("__")
        }
    grids: list[str] = []
    for name, value in variables.items():
        _collect(name, value, found, grids)
    if grids and not found:
        raise InputError(
            f"{grids[0]} in {path.name} is a cell array with several rows and columns, either of which could be the"
            " nodes: save a table with the columns time, node and trial"
        )
    return found


def _collect(name: str, value: Any, found: Variables, grids: list[str]) -> None:
    if isinstance(value, np.ndarray) and value.dtype.names:
        value = {field: value[field].item() if value.size == 1 else value[field] for field in value.dtype.names}
    if isinstance(value, dict):
        for field, inner in value.items():
            _collect(f"{name}.{field}", inner, found, grids)
    elif _is_numeric(value):
        found[name] = value
    elif isinstance(value, np.ndarray) and value.dtype == object and value.size:
        cells = list(value.ravel())
        if all(_is_numeric(cell) and min(cell.shape, default=1) <= 1 for cell in cells) and any(
            cell.size > 1 for cell in cells
        ):
            if value.size == max(value.shape):
                found[name] = cells
            else:
                grids.append(name)


def _is_numeric(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind in "iuf"


def _from_hdf5(item: Any, depth: int) -> Any:
    """A value of version 7.3 as `loadmat` would give it; None for text and objects."""
    kind = item.attrs.get("MATLAB_class", b"double")
    kind = kind.decode() if isinstance(kind, bytes) else kind
    if depth > _DEEPEST or kind in ("char", "string", "logical") or "MATLAB_object_decode" in item.attrs:
        return None
    if isinstance(item, h5py.Group):
        return None if "MATLAB_sparse" in item.attrs else {name: _from_hdf5(item[name], depth + 1) for name in item}
    # An empty array is stored as its shape.
    if item.attrs.get("MATLAB_empty"):
        return np.empty((0, 0))
    values = np.atleast_1d(item[()]).T
    if not h5py.check_ref_dtype(item.dtype):
        return values
    cells = np.empty(values.shape, object)
    for place, reference in np.ndenumerate(values):
        cells[place] = _from_hdf5(item.file[reference], depth + 1)
    return cells
