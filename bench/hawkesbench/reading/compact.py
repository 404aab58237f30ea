"""Dates and times with no separators, such as 20240305 or 093015, which would pass for numbers.

They give themselves away by never using the digits that numbers would, such as a 13th month or a 75th minute.
"""

import numpy as np
import pandas as pd

from hawkesbench.reading.cells import TEXT, refuse
from hawkesbench.reading.dates import Stamps, parse_dates
from hawkesbench.reading.layout import DateOrder

# By the number of digits: a pattern that plain numbers seldom match, and how to put the separators in.
_YEAR, _MONTH, _DAY = r"(1[6-9]\d\d|2[01]\d\d)", "(0[1-9]|1[0-2])", r"(0[1-9]|[12]\d|3[01])"
_HOUR, _SIXTY = r"([01]\d|2[0-3])", r"([0-5]\d|60)"
_FORMS = [
    (8, _YEAR + _MONTH + _DAY, r"\1-\2-\3"),
    (8, _DAY + _DAY + r"(19\d\d|20\d\d)", r"\1/\2/\3"),
    (14, _YEAR + _MONTH + _DAY + _HOUR + _SIXTY + _SIXTY, r"\1-\2-\3 \4:\5:\6"),
    (17, _YEAR + _MONTH + _DAY + _HOUR + _SIXTY + _SIXTY + r"(\d{3})", r"\1-\2-\3 \4:\5:\6.\7"),
    (12, _YEAR + _MONTH + _DAY + _HOUR + _SIXTY, r"\1-\2-\3 \4:\5"),
    # Seconds since 1970 have ten digits too, but will not begin with 19 until 2030.
    (10, r"(19\d\d|20\d\d)" + _MONTH + _DAY + _HOUR, r"\1-\2-\3 \4:00"),
    (12, r"(\d\d)" + _MONTH + r"(\d\d)" + _HOUR + _SIXTY + _SIXTY, r"\1/\2/\3 \4:\5:\6"),
    (6, _YEAR + _MONTH, r"\1-\2-01"),
    (6, r"(\d\d)" + _MONTH + _DAY, r"\1/\2/\3"),
    (6, _HOUR + _SIXTY + _SIXTY, r"\1:\2:\3"),
]
# With this many different values, numbers that cross a hundred stay below its 61st with a chance under one in 10^6.
_DISTINCT = 30


def compact_stamps(numbers: np.ndarray, cells: pd.Series, order: DateOrder | None, dated: bool) -> Stamps | None:
    """None if these are plain numbers. ``dated`` says that the column's name or the user calls them dates."""
    some = np.unique(numbers[:: max(len(numbers) // 2000, 1)])
    whole = np.floor(some[(some >= 0) & (some < 1e18)]).astype(np.int64) if some.dtype.kind == "f" else some
    whole = np.unique(whole[whole >= 0])
    if not len(whole):
        return None
    endings = len(np.unique(whole % 100))
    skips_digits = len(whole) >= _DISTINCT and endings >= 12 and np.ptp(whole) > 200 and (whole % 100 <= 60).all()
    text = pd.Series(whole).astype(TEXT)
    for digits, pattern, punctuated in _FORMS:
        fits = text.str.zfill(digits).str.fullmatch(pattern).to_numpy(bool)
        if fits.mean() < 0.9 or text.str.len().max() < digits - 1:
            continue
        # At most one number in 25 has a valid month and day, unless all lie within a few hundred of each other.
        evident = skips_digits or (digits >= 8 and len(whole) >= _DISTINCT and np.ptp(whole[fits]) > 10**4)
        if evident or (dated and (digits >= 8 or order is not None)):
            return _parse(numbers, cells, digits, pattern, punctuated, order)
    if skips_digits:
        refuse(cells, True, "looks like a date or time with no separators: give --time-format, such as %H%M or number")
    return None


def _parse(
    numbers: np.ndarray, cells: pd.Series, digits: int, pattern: str, punctuated: str, order: DateOrder | None
) -> Stamps:
    whole = np.floor(numbers).astype(np.int64) if numbers.dtype.kind == "f" else numbers
    text = pd.Series(whole, cells.index, name=cells.name).astype(TEXT).str.zfill(digits)
    fractions = numbers != whole
    if (bad := ~text.str.fullmatch(pattern) | (fractions & (not punctuated.endswith((r":\6", r":\3"))))).any():
        refuse(cells, bad, "is not a date like those of the other rows; if they are numbers, give --time-format number")
    text = text.str.replace(f"^{pattern}$", punctuated, regex=True)
    if fractions.any():
        text = text + cells.astype(TEXT).str.replace(r"^[^.,]*", "", regex=True)
    return parse_dates(text, order)
