"""Estimates kept on disk: ``estimates/CURVE/``, with one ``.npz`` of plain arrays for each trial."""

import dataclasses
import io
import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from hawkesbench.analysis.records import Record
from hawkesbench.errors import InputError
from hawkesbench.files import write_text, write_whole
from hawkesbench.plugins.estimate import Estimate
from hawkesbench.running.draws import Trial

# Pilots and calibration trials are never reported.
KEPT_PHASES = ("main", "long")
_DIAGNOSTIC = "diagnostics/"
_SPARSE_PARTS = ("data", "indices", "indptr", "shape")


class KeptEstimates:
    """Those of one curve."""

    def __init__(self, folder: Path, curve: str) -> None:
        self._folder = folder / "estimates" / curve

    def has(self, trial: Trial) -> bool:
        return self._path(trial).exists()

    def save(self, trial: Trial, content: bytes, recipe: Record) -> None:
        """``content`` is from `packed`, and ``recipe`` says how to draw the curve's events again."""
        write_text(self._folder / "scenario.json", json.dumps(recipe))
        write_whole(self._path(trial), content)

    def load(self, trial: Trial) -> Estimate:
        path = self._path(trial)
        if not path.exists():
            raise InputError(f"there is no {path}: a sweep keeps its estimates only with keep_estimates=true")
        try:
            with np.load(path) as arrays:
                return _unpacked(dict(arrays))
        except (ValueError, EOFError, KeyError, zipfile.BadZipFile) as error:
            raise InputError(f"{path} is damaged ({error}): delete it, and run the sweep again") from None

    def recipe(self) -> Record:
        return json.loads((self._folder / "scenario.json").read_text())

    def _path(self, trial: Trial) -> Path:
        return self._folder / f"{trial.phase}_seed{trial.seed}_T{trial.T_over_log_d!r}_trial{trial.trial}.npz"


def load_estimate(folder: str | Path, record: Mapping[str, Any]) -> Estimate:
    """The kept estimate of a trial, which is given as its row of `load_results`."""
    trial = Trial(record["phase"], int(record["seed"]), float(record["T_over_log_d"]), int(record["trial"]))
    return KeptEstimates(Path(folder), record["curve"]).load(trial)


def packed(estimate: Estimate) -> bytes:
    """All but the fitted ``model``, and those diagnostics that are no array, matrix, number or text."""
    values = {field.name: getattr(estimate, field.name) for field in dataclasses.fields(estimate)}
    values |= {f"{_DIAGNOSTIC}{name}": value for name, value in values.pop("diagnostics").items()}
    del values["model"]
    arrays: dict[str, Any] = {}
    for name, value in values.items():
        if sparse.issparse(value):
            matrix = sparse.csr_array(value)
            arrays |= {f"{name}:{part}": getattr(matrix, part) for part in _SPARSE_PARTS}
        elif (array := _plain(value)) is not None:
            arrays[f"{name}:"] = array
    buffer = io.BytesIO()
    np.savez_compressed(buffer, **arrays)
    return buffer.getvalue()


def _plain(value: Any) -> np.ndarray | None:
    """None for what only a pickle could hold: opening a kept estimate must never run code."""
    try:
        array = np.asarray(value.detach().cpu() if hasattr(value, "detach") else value)
    except ValueError, TypeError, RuntimeError:
        return None
    return None if array.dtype.hasobject else array


def _unpacked(arrays: dict[str, np.ndarray]) -> Estimate:
    values: dict[str, Any] = {}
    for key, array in arrays.items():
        name, _, part = key.rpartition(":")
        if part == "data":
            data, indices, indptr, shape = (arrays[f"{name}:{part}"] for part in _SPARSE_PARTS)
            values[name] = sparse.csr_array((data, indices, indptr), shape=tuple(shape))
        elif not part:
            values[name] = array if array.ndim else array.item()
    inner = [name for name in values if name.startswith(_DIAGNOSTIC)]
    diagnostics = {name.removeprefix(_DIAGNOSTIC): values.pop(name) for name in inner}
    notes = tuple(values.pop("notes").tolist())
    return Estimate(**values, notes=notes, diagnostics=diagnostics)
