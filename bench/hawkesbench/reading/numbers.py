"""Turning a column of numbers, however spelt, into exact values."""

import contextlib

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api import types

from hawkesbench.reading.cells import arrow, as_text, refuse, sample
from hawkesbench.reading.layout import Spelling

NUMBER = r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?"
_SPACE = "[ \u00a0\u202f'\u2019]"
_SPACED = rf"[+-]?\d{{1,3}}({_SPACE}\d{{3}})+([.,]\d*)?"
_DOTTED_DATE = r"\d{1,2}\.\d{1,2}\.(\d\d|\d{4})|\d{4}\.\d{1,2}\.\d{1,2}"


def look_numeric(cells: pd.Series) -> bool:
    """Whether most values are numbers of some spelling, rather than dates or words."""
    if types.is_numeric_dtype(cells):
        return True
    text = as_text(sample(cells))
    numeric = text.str.fullmatch(rf"[+-]?[\d.,]+([eE][+-]?\d+)?|{_SPACED}") & ~text.str.fullmatch(_DOTTED_DATE)
    return bool(2 * numeric.sum() >= (text != "").sum())


def parse_numbers(cells: pd.Series, spelling: Spelling) -> np.ndarray:
    """Integers where all are whole as written, else floats. A value that is not a finite number is refused."""
    if not types.is_numeric_dtype(cells):
        text = as_text(cells)
        numbers = _plain_numbers(text, spelling)
        numbers = _any_numbers(text, spelling) if numbers is None else numbers
    elif types.is_integer_dtype(cells) and not cells.hasnans:
        numbers = cells.to_numpy(np.uint64 if types.is_unsigned_integer_dtype(cells) else np.int64)
    elif types.is_complex_dtype(cells):
        refuse(cells, True, "is not a real number")
    else:
        numbers = cells.to_numpy(float, na_value=np.nan)
    if numbers.dtype.kind == "f" and not (finite := np.isfinite(numbers)).all():
        refuse(cells, ~finite, "is not a finite number")
    return numbers


def _plain_numbers(text: pd.Series, spelling: Spelling) -> np.ndarray | None:
    """The quick way, for numbers with no separator of thousands."""
    some = sample(text)
    decimal = spelling.decimal or _proven_mark(some)
    if decimal is None and spelling.delimiter == ";" and some.str.contains(".", regex=False).any():
        return None
    values = arrow(text)
    if decimal == ",":
        if text.str.contains(".", regex=False).any():
            return None
        values = pc.replace_substring(values, ",", ".")
    return _cast(values, whole=bool(some.str.fullmatch(r"-?\d+").all()))


def _cast(values: pa.ChunkedArray, whole: bool) -> np.ndarray | None:
    for kind in (pa.int64(), pa.uint64(), pa.float64()) if whole else (pa.float64(),):
        with contextlib.suppress(pa.ArrowInvalid):
            return pc.cast(values, kind).to_numpy()
    return None


def _any_numbers(cells: pd.Series, spelling: Spelling) -> np.ndarray:
    text = cells.mask(cells.str.fullmatch(_SPACED), cells.str.replace(_SPACE, "", regex=True))
    decimal = spelling.decimal or _proven_mark(text) or _unproven_mark(text, spelling.delimiter)
    group = "." if decimal == "," else ","
    stray = text.str.contains(group, regex=False) & ~_is_grouped(text, group, decimal)
    text = text.str.replace(group, "", regex=False).str.replace(",", ".", regex=False)
    if (bad := stray | ~text.str.fullmatch(NUMBER)).any():
        refuse(cells, bad, "is not a finite number")
    numbers = _cast(arrow(text), whole=bool(text.str.fullmatch(r"-?\d+").all()))
    return text.astype(float).to_numpy() if numbers is None else numbers


def _is_grouped(text: pd.Series, group: str, decimal: str) -> pd.Series:
    return text.str.fullmatch(rf"[+-]?[1-9]\d{{0,2}}([{group}]\d{{3}})+([{decimal}]\d*)?")


def _proven_mark(text: pd.Series) -> str | None:
    """A mark is the decimal one wherever it could not be a separator of thousands."""
    marked = {mark: text[text.str.contains(mark, regex=False)] for mark in ",."}
    proofs = {mark: int((~_is_grouped(marked[mark], mark, other)).sum()) for mark, other in (",.", ".,")}
    if any(proofs.values()):
        return max(proofs, key=proofs.__getitem__)
    for mark, other in (",.", ".,"):
        if marked[mark].str.count(f"[{mark}]").gt(1).any():
            return other
    return None


def _unproven_mark(text: pd.Series, delimiter: str) -> str:
    doubtful = text.str.contains("[,.]" if delimiter == ";" else ",")
    if doubtful.any():
        refuse(text, doubtful, "could hold decimals or thousands: give --decimal , or --decimal .")
    return "."
