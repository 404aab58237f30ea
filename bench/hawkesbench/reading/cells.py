"""Columns of users' values: as text, as labels, and in messages."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any, NoReturn

import numpy as np
import pandas as pd
import pyarrow as pa

from hawkesbench.errors import InputError

TEXT = pd.StringDtype("pyarrow")
# Enough to meet a spelling that one cell in 500 has.
_SAMPLE = 2000


def as_text(cells: pd.Series) -> pd.Series:
    """Without the spaces around each value; a missing one is empty."""
    return cells.astype(TEXT).fillna("").str.strip()


def arrow(cells: pd.Series) -> pa.ChunkedArray:
    values = pa.array(cells)
    return values if isinstance(values, pa.ChunkedArray) else pa.chunked_array([values])


def sample(cells: pd.Series) -> pd.Series:
    """Values from all over the column."""
    return cells.iloc[:: max(len(cells) // _SAMPLE, 1)]


def is_blank(cells: pd.Series) -> np.ndarray:
    blank = cells.isna().to_numpy(bool)
    return blank | (cells == "").to_numpy(bool, na_value=True) if pd.api.types.is_string_dtype(cells.dtype) else blank


def row_name(index: pd.Index, place: int) -> str:
    """An index holds the number of each row, and in a second level the file or node that it belongs to."""
    name = index[place]
    return "row " + (" of ".join(map(str, name)) if isinstance(name, tuple) else str(name))


def refuse(cells: pd.Series, bad: Any, problem: str) -> NoReturn:
    """Name the first value for which ``bad`` holds, and its row."""
    place = int(np.argmax(np.asarray(bad, bool)))
    raise InputError(
        f"{row_name(cells.index, place)}: the {cells.name} value {str(cells.iloc[place])[:60]!r} {problem}"
    )


def listing(names: Iterable[object], most: int = 8) -> str:
    names = list(names)
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(printable(str(name))[:60] for name in names[:most]) + more


def printable(text: str) -> str:
    """With control characters spelt out, so that a terminal shows them rather than obeys them."""
    return re.sub("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", lambda match: ascii(match[0])[1:-1], text)


def label(value: object) -> str:
    """A node's name as typed, less any padding. An accent has two encodings, which look the same and so are."""
    if isinstance(value, bytes):
        value = value.decode(errors="backslashreplace")
    if isinstance(value, float | np.floating) and float(value).is_integer():
        value = int(value)
    # A file's name may hold bytes that are no text.
    text = str(value).encode(errors="backslashreplace").decode()
    return unicodedata.normalize("NFC", text).rstrip("\0").strip()


def natural_order(name: str) -> tuple[list[Any], str]:
    """A sort key that puts cell2 before cell10."""
    return [int(part) if place % 2 else part for place, part in enumerate(re.split(r"(\d{1,30})", name))], name


def factorize(cells: pd.Series) -> tuple[np.ndarray, Any]:
    try:
        return pd.factorize(cells)
    except TypeError:
        raise InputError(f"the column {cells.name} holds lists or records, not one value in each row") from None


def encode(
    codes: np.ndarray, distinct: Any, cells: pd.Series, also: Iterable[object] = ()
) -> tuple[np.ndarray, list[str]]:
    """From `factorize`, codes for the labels in natural order, so that the order of the rows plays no part."""
    texts = [label(value) for value in distinct]
    blank = np.append(np.array(texts, object) == "", True)[codes]
    if blank.any():
        raise InputError(f"{row_name(cells.index, int(blank.argmax()))}: the {cells.name} value is missing")
    labels = sorted({*texts, *map(label, also)}, key=natural_order)
    return pd.Index(labels, dtype=object).get_indexer(pd.Index(texts, dtype=object)).astype(np.int32)[codes], labels
