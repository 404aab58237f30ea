"""Turning a column of numbers or dates, however spelt, into exact values. Where it is ambiguous, nothing is guessed."""

import warnings
from dataclasses import dataclass
from typing import Literal, NoReturn

import numpy as np
import pandas as pd
from pandas.api import types
from pandas.tseries.api import guess_datetime_format

from hawkesbench.errors import InputError

_NUMBER = r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?"
_GROUPED = r"[+-]?[1-9]\d{{0,2}}({0}\d{{3}})+"
_SPACES = "[ \u00a0\u202f'\u2019]"


@dataclass(frozen=True)
class Spelling:
    """What the user has said about an ambiguous file."""

    decimal: Literal[".", ","] | None = None
    date_order: Literal["dmy", "mdy"] | None = None


def parse_times(cells: pd.Series, spelling: Spelling, delimiter: str = "") -> tuple[np.ndarray, bool]:
    """The values, as integers where they are whole; and whether they are nanoseconds of a clock."""
    if cells.isna().any():
        _refuse(cells, cells.isna(), "is missing")
    if types.is_numeric_dtype(cells):
        return parse_numbers(cells, spelling), False
    if not (types.is_datetime64_any_dtype(cells) or types.is_timedelta64_dtype(cells)):
        text = cells.astype(str).str.strip()
        numeric = text.str.fullmatch(rf"[+-]?([\d.,]|{_SPACES})+([eE][+-]?\d+)?")
        if (numeric & ~text.str.fullmatch(r"\d{1,2}\.\d{1,2}\.(\d\d|\d{4})")).mean() >= 0.5:
            return parse_numbers(text, spelling, delimiter), False
        cells = _parse_dates(text, spelling)
    try:
        return cells.dt.as_unit("ns").astype("int64").to_numpy(), True
    except (pd.errors.OutOfBoundsDatetime, pd.errors.OutOfBoundsTimedelta):
        return cells.dt.as_unit("us").astype("int64").to_numpy() * 1e3, True


def parse_numbers(cells: pd.Series, spelling: Spelling, delimiter: str = "") -> np.ndarray:
    numbers = cells
    if not types.is_numeric_dtype(cells):
        text = cells.astype(str).str.strip().str.replace(rf"(\d){_SPACES}(\d{{3}})", r"\1\2", regex=True)
        text = text.str.replace(rf"(\d){_SPACES}(\d{{3}})", r"\1\2", regex=True)
        decimal = spelling.decimal or _decimal_mark(text, delimiter)
        group = "." if decimal == "," else ","
        grouped = text.str.fullmatch(_GROUPED.format(f"[{group}]") + rf"([{decimal}]\d*)?")
        stray = text.str.contains(group, regex=False) & ~grouped
        text = text.str.replace(group, "", regex=False).str.replace(",", ".", regex=False)
        if (bad := stray | ~text.str.fullmatch(_NUMBER)).any():
            _refuse(cells, bad, "is not a finite number")
        whole = text.str.fullmatch(r"-?(\d{1,18}|[1-8]\d{18})").all()
        numbers = text.astype("int64" if whole else float)
    if types.is_integer_dtype(numbers):
        return numbers.to_numpy(np.uint64 if types.is_unsigned_integer_dtype(numbers) else np.int64)
    if not (finite := np.isfinite(numbers.astype(float))).all():
        _refuse(cells, ~finite, "is not a finite number")
    return numbers.to_numpy(float)


def _decimal_mark(text: pd.Series, delimiter: str) -> str:
    marked = {mark: text[text.str.contains(mark, regex=False)] for mark in ",."}
    # Each mark is the decimal one wherever it could not be a separator of thousands.
    for mark, other in (",.", ".,"):
        if not marked[mark].str.fullmatch(_GROUPED.format(f"[{mark}]") + rf"([{other}]\d*)?").all():
            return mark
    for mark, other in (",.", ".,"):
        if marked[mark].str.count(f"[{mark}]").gt(1).any():
            return other
    doubtful = marked[","] if len(marked[","]) or delimiter != ";" else marked["."]
    if len(doubtful):
        _refuse(doubtful, doubtful.notna(), "could hold decimals or thousands: give --decimal , or --decimal .")
    return "."


def _parse_dates(text: pd.Series, spelling: Spelling) -> pd.Series:
    text = text.str.replace(r"(:\d\d),(\d)", r"\1.\2", regex=True).str.replace("[\u00a0\u202f]", " ", regex=True)
    if text.str.fullmatch(r"\d+:\d\d:\d\d(\.\d+)?").all():
        return pd.to_timedelta(text)
    if (undated := ~text.str.contains(r"\d[-/.]\d+[-/.]\d|\d{4}|[A-Za-z]{3}[-/ ]\d\d")).any():
        _refuse(text, undated, "is neither a number nor a full date")
    zoned = text.str.contains(r":\d\d(?:\.\d+)?\s*(?:Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)$")
    if zoned.any() and not zoned.all():
        _refuse(text, ~zoned, "has no time zone, while other rows have one")
    if (dates := _try_dates(text, "ISO8601")).notna().all():
        return dates
    year_first, dotted = text.str.match(r"\d{4}").all(), text.str.match(r"\d+\.\d+\.").all()
    order = "mdy" if year_first else spelling.date_order or ("dmy" if dotted else None)
    readings = []
    for day_first in {"dmy": [True], "mdy": [False], None: [True, False]}[order]:
        with warnings.catch_warnings(action="ignore"):
            layout = guess_datetime_format(text.iloc[0], dayfirst=day_first)
        readings.append(_try_dates(text, layout or "mixed", day_first))
        # Rows may differ in layout. Swapping day and month, as pandas would then do, must hold for all rows or none.
        if readings[-1].isna().any():
            readings[-1] = _try_dates(text, "mixed", day_first)
        lead = pd.to_numeric(text.str.extract(r"^(\d{1,2})[-/.]\d", expand=False))
        readings[-1] = readings[-1].where(
            lead.isna() | (lead == (readings[-1].dt.day if day_first else readings[-1].dt.month))
        )
    whole = [dates for dates in readings if dates.notna().all()]
    if not whole:
        _refuse(text, max(readings, key=pd.Series.count).isna(), "is not a date like those of the other rows")
    if (differ := whole[0] != whole[-1]).any():
        _refuse(text, differ, "could put the day or the month first: give --date-order dmy or mdy")
    return whole[0]


def _try_dates(text: pd.Series, layout: str, day_first: bool = False) -> pd.Series:
    with warnings.catch_warnings(action="ignore"):
        return pd.to_datetime(text, format=layout, dayfirst=day_first, errors="coerce", utc=True)


def _refuse(cells: pd.Series, bad: pd.Series, problem: str) -> NoReturn:
    place = int(np.argmax(bad.to_numpy(bool)))
    raise InputError(f"row {cells.index[place]}: the {cells.name} value {str(cells.iloc[place])[:60]!r} {problem}")
