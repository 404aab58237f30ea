"""Turning a column of numbers or dates, however spelt, into exact values. Where it is ambiguous, nothing is guessed."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
from pandas.api import types

from hawkesbench.errors import InputError
from hawkesbench.reading.cells import as_text, refuse
from hawkesbench.reading.columns import plain
from hawkesbench.reading.compact import compact_stamps
from hawkesbench.reading.dates import DAY, Stamps, parse_dates
from hawkesbench.reading.layout import Spelling
from hawkesbench.reading.numbers import look_numeric, parse_numbers

_TICKS = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
# Beyond this, sums of squares overflow. No clock counts so far.
_LARGEST = 1e30


def parse_times(cells: pd.Series, spelling: Spelling, dated: bool = False) -> Stamps:
    """``dated`` says that dates are expected, so that 20240305 is one."""
    if types.is_datetime64_any_dtype(cells) or types.is_timedelta64_dtype(cells):
        return _typed(cells)
    if spelling.time_format not in (None, "number", "elapsed"):
        return _formatted(as_text(cells), str(spelling.time_format))
    if spelling.time_format != "number" and not look_numeric(cells):
        stamps = parse_dates(as_text(cells), spelling.date_order)
        is_elapsed = stamps.kind == "time of day" and spelling.time_format == "elapsed"
        return replace(stamps, kind="elapsed") if is_elapsed else stamps
    numbers = parse_numbers(cells, spelling)
    if numbers.dtype.kind == "f" and max(numbers.max(), -numbers.min()) > _LARGEST:
        refuse(cells, np.abs(numbers) > _LARGEST, "is too large to be a time")
    if spelling.time_format:
        return Stamps(numbers)
    dated = dated or "date" in plain(cells.name).split("_")
    return compact_stamps(numbers, cells, spelling.date_order, dated) or Stamps(numbers)


def with_days(stamps: Stamps, cells: pd.Series, groups: list[np.ndarray]) -> tuple[Stamps, list[str]]:
    """Times of day as elapsed times, if the order of the rows settles their days; and a note if there are several.

    Args:
        groups: Codes, such as those of the nodes, by which the rows may have been grouped.
    """
    day = DAY * int(stamps.ticks)
    elapsed = replace(stamps, kind="elapsed")
    steps = np.diff(stamps.values)
    # Rows are often a little out of order, but not by a hundredth of the recording.
    slack = np.ptp(stamps.values) / 100
    for sign in (1, -1):
        back = sign * steps < -slack
        if not back.any():
            return elapsed, []
        for codes in groups:
            changes = codes[1:] != codes[:-1]
            is_grouped = np.count_nonzero(changes) < len(np.unique(codes))
            if is_grouped and not (back & ~changes).any():
                return elapsed, []
    for sign in (1, -1):
        midnights = np.rint(-steps / day).astype(np.int64)
        unfolded = sign * (steps + day * midnights)
        # Where no silence reaches a quarter of a day, none is likely to have hidden a whole one.
        if unfolded.min() >= -slack and unfolded.max() < day / 4:
            days = np.append(0, np.cumsum(midnights))
            note = f"The times have no dates. The order of the rows puts them on {np.ptp(days) + 1:,} days in a row."
            return replace(elapsed, values=stamps.values + day * (days - days.min())), [note]
    refuse(
        cells,
        np.append(False, steps < -slack),
        "is a time of day, and the order of the rows does not settle its day: add the date with --time date+time,"
        " or give --time-format elapsed if all rows are of one day",
    )


def _typed(cells: pd.Series) -> Stamps:
    if cells.hasnans:
        refuse(cells, cells.isna(), "is missing")
    values = cells.astype("int64").to_numpy()
    return Stamps(values, "elapsed" if cells.dtype.kind == "m" else "date", _TICKS[cells.dt.unit])


def _formatted(text: pd.Series, layout: str) -> Stamps:
    try:
        dates = pd.to_datetime(text, format=layout, errors="coerce", utc=True)
    except (ValueError, re.error) as error:
        raise InputError(f"--time-format {layout} is neither number, elapsed nor a format: {error}") from None
    if dates.hasnans:
        refuse(text, dates.isna(), f"does not have the format {layout}")
    if re.search("%[YymdbBj]", layout):
        return _typed(dates)
    return replace(_typed(dates - dates.dt.normalize()), kind="time of day")
