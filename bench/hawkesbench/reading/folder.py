"""Several files: one of times for each node, named after it, or parts of one table."""

import re
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hawkesbench.errors import InputError
from hawkesbench.reading.archives import inner_name, unpacked
from hawkesbench.reading.arrays import load_arrays
from hawkesbench.reading.cells import listing, natural_order
from hawkesbench.reading.columns import matches
from hawkesbench.reading.delimited import open_delimited
from hawkesbench.reading.formats import format_of
from hawkesbench.reading.header import read_text
from hawkesbench.reading.joined_times import time_columns
from hawkesbench.reading.layout import Layout
from hawkesbench.reading.limits import require_bytes
from hawkesbench.reading.numbers import NUMBER
from hawkesbench.reading.table import Table, from_trains, stacked, train_cells

# The lines in which a file of one train must have reached its first time.
_HEADING_WITHIN = 20
_TRAIN_SUFFIXES = (".txt", ".csv", ".tsv", ".dat", ".npy")
_STARTS_WITH_TIMES = rb'(\xef\xbb\xbf)?(#.*\n)*\s*("?(spike_)?times?"?\s+)?"?[-+]?\d[\d.,:/eETZ +-]*"?\s*(\n|\r|$)'


def read_folder(folder: Path, layout: Layout, scratch: Path) -> Table:
    members = sorted(folder.iterdir(), key=lambda member: natural_order(member.name))
    files = [member for member in members if _holds_events(member)]
    if not files:
        raise InputError(
            f"{folder.name} has no file of times ({', '.join(_TRAIN_SUFFIXES)}), Parquet parts or spike_times.npy"
        )
    table = read_files(files, layout, scratch)
    if passed := [member.name for member in members if member not in set(files)]:
        table.notes.append(f"Files passed over, since they hold no times of a node: {listing(passed, most=20)}.")
    return table


def _holds_events(path: Path) -> bool:
    """A file with the suffix of a train that holds no times is an error, unless it is a note or a list of edges."""
    if not path.is_file() or path.name.startswith("."):
        return False
    with path.open("rb") as file:
        head = file.read(200)
    if re.match(_STARTS_WITH_TIMES, head):
        return True
    inner = Path(inner_name(path))
    is_note = re.fullmatch(r"(?i)read_?me|licen[cs]e|copying|notes?|changelog", inner.stem) and head.strip()
    return inner.suffix.lower() in _TRAIN_SUFFIXES and not is_note and not head.startswith(b"source,target")


def read_files(paths: list[Path], layout: Layout, scratch: Path) -> Table:
    files, size = [], 0
    for path in paths:
        files.append(unpacked(path, scratch))
        size += files[-1].stat().st_size
        require_bytes(size)
    parts = [_read_file(file, layout) for file in files]
    owners = [path.name for path in paths]
    if tables := [part for part in parts if isinstance(part, Table)]:
        if len(tables) < len(parts) or any(table.names != tables[0].names for table in tables):
            raise InputError(f"the files are neither one for each node nor parts of one table: {listing(owners)}")
        notes = [f"The {len(tables):,} files were read as parts of one table, on one clock."]
        return Table(stacked([table.whole() for table in tables], owners), delimiter=tables[0].delimiter, notes=notes)
    one_suffix = len({file.suffix for file in files}) == 1 and len({file.stem for file in files}) == len(files)
    names = [file.stem if one_suffix or file.suffix.lower() in _TRAIN_SUFFIXES else file.name for file in files]
    return from_trains(names, parts, owners)


def _read_file(path: Path, layout: Layout) -> pd.Series | Table:
    """A node's times, or a table if it names nodes of its own."""
    kind = "a folder" if path.is_dir() else format_of(path)
    if kind == "NumPy":
        return train_cells(next(iter(load_arrays(path).values())))
    if kind != "text":
        raise InputError(f"{path.name} is {kind}: of several files, each must be text or .npy")
    text = read_text(path, layout.encoding)
    words = re.split(r"[\t;,|]", text[:10_000].lstrip().split("\n")[0].replace('"', ""))
    if len(words) == 1 or not matches(words, "time", layout.time):
        return _lines(text, path.stem)
    table = open_delimited(path, layout.encoding, layout.header_names())
    if layout.grid or matches(table.names, "node", layout.node):
        return table
    places = list(time_columns(table.frame, layout.time).values())
    first, *others = (
        cells for _, cells in sorted(table.columns(places).items(), key=lambda item: places.index(item[0]))
    )
    return first.str.cat(others, sep=" ") if others else first


def _lines(text: str, name: str) -> pd.Series:
    """One time a line, or all on one line. Comments, a heading and all above it are passed over."""
    if "\n" not in text.strip() and re.fullmatch(r"([-+\d.eE]+(\s*[,;]\s*|\s+)){2,}[-+\d.eE]+", text.strip()):
        text = re.sub(r"[\s,;]+", "\n", text.strip())
    lines = pc.utf8_trim(pc.split_pattern(pa.array([text], pa.large_string()), "\n").flatten(), ' \t"')
    cells = pd.Series(pd.arrays.ArrowStringArray(lines), pd.RangeIndex(1, len(lines) + 1))
    # A spreadsheet's errors, such as #VALUE!, are no comments.
    is_comment = cells.str.startswith("#")
    if is_comment.any():
        is_comment &= ~cells.str.fullmatch(r"#[A-Z/0]+[!?]?")
    cells = cells[(cells != "") & ~is_comment]
    for place, line in enumerate(cells.iloc[:_HEADING_WITHIN]):
        if re.fullmatch(NUMBER, line):
            break
        if matches([line], "time", None) or line == name:
            return cells.iloc[place + 1 :]
    return cells
