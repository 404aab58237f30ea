"""Delimited text as a table of text, indexed by line number. Only blank rows are left out."""

import codecs
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from hawkesbench.errors import InputError
from hawkesbench.reading.header import Header, find_header, not_text
from hawkesbench.reading.table import HEAD_ROWS, Table

# Large enough to hold any row, and small enough to stay near the cache.
_BLOCK_BYTES = 1 << 21


def open_delimited(path: Path, encoding: str, roles: dict[str, str | None]) -> Table:
    """Its header is found by the columns wanted for ``roles``, each with the name that the user gave it, or None."""
    header = find_header(path, encoding, roles)
    load = partial(_load, path, encoding, header)
    everything = list(range(len(header.names)))
    if path.stat().st_size < _BLOCK_BYTES:
        return Table(load(everything), delimiter=header.delimiter, has_header=header.is_written)
    frame = load(everything, most=HEAD_ROWS).iloc[:HEAD_ROWS]
    return Table(frame, load, delimiter=header.delimiter, has_header=header.is_written)


def read_delimited(path: Path, encoding: str, roles: dict[str, str | None]) -> pd.DataFrame:
    """All of `open_delimited`'s table."""
    return open_delimited(path, encoding, roles).whole()


def _load(path: Path, encoding: str, header: Header, places: list[int], most: float = np.inf) -> pd.DataFrame:
    try:
        try:
            return _gather(_even_batches(path, encoding, header), path, header, places, most)
        except pa.ArrowInvalid:
            return _gather(_ragged_batches(path, encoding, header), path, header, places, most)
    except UnicodeError as error:
        raise not_text(path, encoding, error) from None
    except pd.errors.ParserError as error:
        problem = str(error).split("error: ")[-1].strip()
        if quote := re.fullmatch(r"EOF inside string starting at row (\d+)", problem):
            raise _stray_quote(path, int(quote[1]) + 1) from None
        raise InputError(f"{path.name}: {problem}") from None


def _even_batches(path: Path, encoding: str, header: Header) -> Iterator[list[pa.Array]]:
    """The quick way, for rows that all have as many fields. It raises `pyarrow.ArrowInvalid` for others."""
    if header.delimiter == " " or header.is_padded:
        raise pa.ArrowInvalid("Arrow cannot skip runs of spaces")
    names = [str(place) for place in range(header.width)]
    # Arrow reads UTF-8 itself, with or without its mark, and any other encoding through Python.
    encoding = "utf8" if codecs.lookup(encoding).name.startswith("utf-8") else encoding
    with csv.open_csv(
        pa.input_stream(str(path), compression=None),
        csv.ReadOptions(skip_rows=header.skipped, column_names=names, encoding=encoding, block_size=_BLOCK_BYTES),
        csv.ParseOptions(delimiter=header.delimiter, newlines_in_values=True, ignore_empty_lines=False),
        csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
    ) as reader:
        for batch in reader:
            yield batch.columns


def _ragged_batches(path: Path, encoding: str, header: Header) -> Iterator[list[pa.Array]]:
    width = header.width + 2
    with pd.read_csv(
        path,
        encoding=encoding,
        compression=None,
        sep=r"\s+" if header.delimiter == " " else header.delimiter,
        names=range(width),
        skiprows=header.skipped,
        dtype=object,
        na_filter=False,
        skip_blank_lines=False,
        skipinitialspace=True,
        chunksize=max(_BLOCK_BYTES // 8 // width, HEAD_ROWS),
    ) as reader:
        for chunk in reader:
            yield [pa.array(chunk[place], pa.large_string(), from_pandas=True).fill_null("") for place in chunk]


def _gather(
    batches: Iterator[list[pa.Array]], path: Path, header: Header, places: list[int], most: float
) -> pd.DataFrame:
    kept: list[list[pa.Array]] = [[] for _ in places]
    first_row = next_row = header.skipped + 1
    blanks = []
    for columns in batches:
        _check(columns, path, header, next_row)
        blank = _blank_rows(columns)
        for own, place in zip(kept, places, strict=True):
            cells = pc.utf8_trim_whitespace(columns[place])
            own.append(cells.filter(~blank) if blank.any() else cells)
        blanks.append(np.flatnonzero(blank) + next_row - first_row)
        next_row += len(blank)
        if next_row - first_row - sum(map(len, blanks)) >= most:
            break
    index: pd.Index = pd.RangeIndex(first_row, next_row)
    if any(map(len, blanks)):
        index = index.delete(np.concatenate(blanks))
    texts = [pd.arrays.ArrowStringArray(pa.chunked_array(own, pa.large_string())) for own in kept]
    frame = pd.DataFrame(dict(enumerate(texts)), index=index, copy=False)
    return frame.set_axis(pd.Index([header.names[place] for place in places], dtype=object), axis=1)


def _blank_rows(columns: list[pa.Array]) -> np.ndarray:
    blank = np.ones(len(columns[0]), bool)
    for cells in columns:
        if blank.any():
            blank &= np.asarray(pc.or_(pc.equal(cells, ""), pc.utf8_is_space(cells)))
    return blank


def _check(columns: list[pa.Array], path: Path, header: Header, first_row: int) -> None:
    """No row may be swallowed by a quotation mark, and none may have a value beyond the header's columns."""
    for cells in columns:
        content = cells.buffers()[2]
        if content is not None and any(mark in content.to_pybytes() for mark in (b"\r", b"\n")):
            for place in np.flatnonzero(np.asarray(pc.match_substring_regex(cells, r"[\r\n]"))):
                if _holds_rows(cells[place].as_py(), header):
                    raise _stray_quote(path, first_row + int(place))
    for cells in columns[len(header.names) :]:
        if (filled := ~_blank_rows([cells])).any():
            raise InputError(f"{path.name}: line {first_row + filled.argmax()} has more fields than the header")


def _holds_rows(value: str, header: Header) -> bool:
    """Whether a value of several lines has a row's delimiters, with a time between two of them."""
    fields = re.split(f"[\r\n{re.escape(header.delimiter)}]", value)
    has_a_time = any(
        re.fullmatch(r"\s*[-+]?\d[\d\s:./,+-]*([A-Za-z]{1,3}[\d\s:./,+-]*){0,2}", field) for field in fields[1:]
    )
    return has_a_time and value.count(header.delimiter) >= len(header.names) - 1


def _stray_quote(path: Path, row: int) -> InputError:
    return InputError(
        f'{path.name}: row {row} has a quotation mark (") that is not closed, and would swallow the rows after it:'
        " remove it, or double it inside a quoted value"
    )
