"""Each kind of input as one table. Nothing is ever unpickled or executed."""

import contextlib
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from hawkesbench.errors import InputError
from hawkesbench.model.events import Events
from hawkesbench.reading.archives import saved, unpacked
from hawkesbench.reading.arrays import from_events, from_lists, from_variables, load_arrays
from hawkesbench.reading.cells import listing
from hawkesbench.reading.delimited import open_delimited
from hawkesbench.reading.folder import read_files, read_folder
from hawkesbench.reading.formats import format_of
from hawkesbench.reading.json_events import read_json
from hawkesbench.reading.layout import Layout
from hawkesbench.reading.phy import is_phy, read_phy
from hawkesbench.reading.table import Table

Roles = dict[str, str | None]


@contextlib.contextmanager
def opened(source: Any, layout: Layout, roles: Roles | None = None) -> Iterator[Table]:
    """The table of a file, a folder, several files, "-" for standard input, or a value in memory.

    Args:
        roles: The columns by which the header is known, if not those of a recording.
    """
    roles = roles or layout.header_names()
    if isinstance(source, Sequence) and len(source) == 1 and isinstance(source[0], str | Path):
        source = source[0]
    if isinstance(source, pd.DataFrame):
        named_index = any(source.index.names) and not set(source.index.names) & set(source.columns)
        yield Table(source.reset_index() if named_index else source)
    elif isinstance(source, Events):
        yield from_events(source)
    elif isinstance(source, str | Path):
        with tempfile.TemporaryDirectory() as scratch:
            yield _open_path(Path(source).expanduser(), layout, roles, Path(scratch))
    elif isinstance(source, Sequence) and source and isinstance(source[0], str | Path):
        with tempfile.TemporaryDirectory() as scratch:
            yield _open_several([Path(path).expanduser() for path in source], layout, Path(scratch))
    else:
        yield from_lists(source)


def _open_path(path: Path, layout: Layout, roles: Roles, scratch: Path) -> Table:
    if str(path) == "-":
        path = saved(sys.stdin.buffer, scratch / "standard input")
    elif not path.exists():
        raise InputError(f"there is no file {path}")
    elif not (path.is_file() or path.is_dir()):
        # A pipe can be read only once.
        with path.open("rb") as pipe:
            path = saved(pipe, scratch / path.name)
    path = unpacked(path, scratch)
    if path.name in ("spike_times.npy", "spike_clusters.npy"):
        path = path.parent
    kind = "a folder" if path.is_dir() else format_of(path)
    with _blamed_on(path.name, kind):
        return _open_folder(path, layout, scratch) if path.is_dir() else _open_file(path, kind, layout, roles, scratch)


@contextlib.contextmanager
def _blamed_on(name: str, kind: str) -> Iterator[None]:
    """Each library has exceptions of its own for a damaged file."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"{name} cannot be read as {kind}: {str(error)[:300] or type(error).__name__}") from error


def _open_file(path: Path, kind: str, layout: Layout, roles: Roles, scratch: Path) -> Table:
    """The heavier libraries are imported only for their own formats."""
    if kind in ("Parquet", "Arrow"):
        from hawkesbench.reading.parquet import open_parquet

        return open_parquet([path], kind=kind.lower())
    if kind == "Excel":
        from hawkesbench.reading.excel import open_workbook

        return open_workbook(path, layout.sheet, roles, Path(tempfile.mkdtemp(dir=scratch)))
    if kind == "MATLAB":
        from hawkesbench.reading.matlab import load_variables

        return from_variables(load_variables(path), layout, path.name)
    if kind == "NWB":
        from hawkesbench.reading.nwb import read_nwb

        return read_nwb(path)
    if kind == "NumPy":
        return from_variables(dict(load_arrays(path)), layout, path.name)
    if kind == "JSON":
        return read_json(path, layout.encoding)
    return open_delimited(path, layout.encoding, roles)


def _open_folder(folder: Path, layout: Layout, scratch: Path) -> Table:
    if is_phy(folder):
        return read_phy(folder, layout.encoding)
    if parts := _parquet_parts(folder):
        from hawkesbench.reading.parquet import open_parquet

        table = open_parquet(parts, folder)
        others = [
            file.name for file in folder.iterdir() if file.is_file() and file not in parts and file.name[0] not in "._"
        ]
        if others:
            table.notes.append(
                f"Files passed over, since they are not Parquet parts: {listing(sorted(others), most=20)}."
            )
        return table
    return read_folder(folder, layout, scratch)


def _open_several(paths: list[Path], layout: Layout, scratch: Path) -> Table:
    if missing := [path for path in paths if not path.is_file()]:
        raise InputError(f"there is no file {missing[0]}")
    with _blamed_on(listing(path.name for path in paths), "one recording"):
        if all(map(_is_parquet, paths)):
            from hawkesbench.reading.parquet import open_parquet

            return open_parquet(paths)
        return read_files(paths, layout, scratch)


def _parquet_parts(folder: Path) -> list[Path]:
    """Those in the folder itself, and in subfolders that are partitions, such as ``day=3``."""
    members = sorted(member for member in folder.iterdir() if member.name[0] not in "._")
    inner = [part for member in members if member.is_dir() and "=" in member.name for part in _parquet_parts(member)]
    return [member for member in members if member.is_file() and _is_parquet(member)] + inner


def _is_parquet(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"PAR1"
