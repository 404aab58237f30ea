"""A time that is spread over several columns: which columns, and their sum."""

from dataclasses import replace

import numpy as np
import pandas as pd
from pandas.api import types

from hawkesbench.errors import InputError
from hawkesbench.reading.cells import as_text, refuse
from hawkesbench.reading.columns import column, matches, only, plain
from hawkesbench.reading.dates import DAY, NANOSECONDS, Stamps, from_seconds, parse_dates
from hawkesbench.reading.layout import Spelling
from hawkesbench.reading.numbers import look_numeric, parse_numbers
from hawkesbench.reading.times import parse_times

_NAMES = {
    "year": "year yr yyyy",
    "month": "month mon mo",
    "day": "day dy dd",
    "day of year": "doy day_of_year dayofyear yday jday",
    "hour": "hour hours hr hh ho",
    "minute": "minute minutes min mn mi",
    "second": "second seconds sec secs ss se tv_sec",
    "millisecond": "millisecond milliseconds ms msec millis",
    "microsecond": "microsecond microseconds us usec usecs micros tv_usec",
    "nanosecond": "nanosecond nanoseconds ns nsec nsecs nanos nanosec tv_nsec",
}
_PARTS = {name: part for part, names in _NAMES.items() for name in names.split()}
# The nanoseconds in each part of a day, and the most of them that the next larger part holds.
_SIZES = {"hour": (3600 * NANOSECONDS, 24), "minute": (60 * NANOSECONDS, 60), "second": (NANOSECONDS, 61)}
_SIZES |= {"millisecond": (10**6, 1000), "microsecond": (1000, 10**6), "nanosecond": (1, NANOSECONDS)}
# In a table with a column for each node, the parts of the time come first.
_COLUMNS_SEARCHED = 40
_FRACTIONS = ("millisecond", "microsecond", "nanosecond")
_CLOCK = r"\d{1,2}:\d\d(:\d\d([.,]\d+)?)?\s*([A-Za-z.]{1,5})?\s*([+-][\d:]+)?"
_DATE = r"\d{1,4}[-/. ]+(\d{1,2}|[A-Za-z]{3,9})[-/., ]+\d{1,4}( 00:00:00)?|[A-Za-z]{3,9} \d{1,2},? \d{4}|(19|20)\d{6}"


def time_columns(head: pd.DataFrame, given: str | None) -> dict[str, int]:
    """The place of the column for each part of the time: "stamp" for all of it, "date", "clock", "year" and so on."""
    names = list(head.columns)
    if given and "+" in given and given not in map(str, names):
        return _given_parts(head, [column(names, "time", name.strip()) for name in given.split("+")])
    if given:
        return {"stamp": column(names, "time", given)}
    found = matches(names, "time", None)
    parts = {_PARTS[plain(name)]: place for place, name in enumerate(names) if plain(name) in _PARTS}
    whole = {plain(names[place]): place for place in found if place not in parts.values()}
    if set(whole) == {"date", "time"} and _are_digits(head.iloc[:, whole["date"]], head.iloc[:, whole["time"]]):
        return {"date": whole["date"], "clock": whole["time"]}
    searched = sorted({*range(min(len(names), _COLUMNS_SEARCHED)), *found})
    dates = [place for place in searched if _all_match(head.iloc[:, place], _DATE)]
    clocks = [place for place in searched if _all_match(head.iloc[:, place], _CLOCK)]
    if set(whole.values()) <= {*dates, *clocks}:
        return _found_parts(names, found, parts, dates, clocks)
    # Beside a whole stamp, a column called ms is more likely a duration than a part of it.
    fractions = {part: parts[part] for part in _FRACTIONS if part in parts and len(plain(names[parts[part]])) > 2}
    return _with_fractions(head, only(found, names, "time"), fractions)


def _are_digits(date: pd.Series, clock: pd.Series) -> bool:
    """Whether these may be a date, and a time of day with no separators."""
    return _all_match(clock, r"\d{1,6}([.,]\d+)?") and _all_match(date, rf"{_DATE}|\d{{5,6}}")


def _with_fractions(head: pd.DataFrame, place: int, fractions: dict[str, int]) -> dict[str, int]:
    """Columns with fractions of a second add to a stamp that is in whole seconds."""
    if fractions and _all_match(head.iloc[:, place], r"\d{10}"):
        return {"second": place, **fractions}
    in_whole_seconds = _all_match(head.iloc[:, place], r".*\d:\d\d:\d\d([^.,].*)?")
    return {"stamp": place, **(fractions if in_whole_seconds else {})}


def _found_parts(
    names: list[object], found: list[int], parts: dict[str, int], dates: list[int], clocks: list[int]
) -> dict[str, int]:
    """The columns with the name of a time hold only dates or only times of day, or there are none."""
    dates = [place for place in dates if place in found] or dates
    clocks = [place for place in clocks if place in found] or clocks
    calendar = {part: place for part, place in parts.items() if part not in _SIZES}
    within_day = {part: place for part, place in parts.items() if part in _SIZES}
    has_calendar = {"year", "month", "day"} <= set(calendar) or {"year", "day of year"} <= set(calendar)
    if not (has_calendar or (found and (dates or clocks)) or (dates and clocks) or ("day" in calendar and clocks)):
        is_split = len(within_day) > 1 and ("second" in within_day or "hour" in within_day)
        return {**calendar, **within_day} if is_split else {"stamp": only(found, names, "time")}
    if dates and not (has_calendar and not set(dates) & set(found)):
        calendar = {"date": only(dates, names, "time")}
    if clocks:
        fractions = {part: within_day[part] for part in _FRACTIONS if part in within_day}
        within_day = {"clock": only(clocks, names, "time"), **fractions}
    elif "hour" not in within_day:
        within_day = {}
    chosen = {**calendar, **within_day}
    return {"stamp": next(iter(chosen.values()))} if len(chosen) == 1 else chosen


def _given_parts(head: pd.DataFrame, places: list[int]) -> dict[str, int]:
    parts = [_PARTS.get(plain(head.columns[place])) for place in places]
    for number, place in enumerate(places):
        if _all_match(head.iloc[:, place], _CLOCK):
            parts[number] = "clock"
        elif _all_match(head.iloc[:, place], _DATE):
            parts[number] = "date"
    if len(places) == 2:
        whole = "second" if look_numeric(head.iloc[:, places[0]]) else "stamp"
        parts = [parts[0] or (whole if parts[1] in _FRACTIONS else "date"), parts[1] or "clock"]
    in_order = ["date"] if parts[0] == "date" else ["year", "month", "day"]
    in_order += ["hour", "minute", "second", "millisecond"]
    named = dict(zip([part or default for part, default in zip(parts, in_order, strict=False)], places, strict=False))
    if len(named) < len(places):
        raise InputError("--time joins date+time, or year+month+day+hour+minute+second in that order")
    return named


def _all_match(cells: pd.Series, pattern: str) -> bool:
    text = as_text(cells.iloc[:200])
    text = text[text != ""]
    return bool(len(text)) and text.str.fullmatch(pattern).mean() >= 0.9


def joined(parts: dict[str, pd.Series], spelling: Spelling) -> Stamps:
    """The stamps that the columns of `time_columns` give together."""
    if list(parts) == ["stamp"]:
        return parse_times(parts["stamp"], spelling)
    if spelling.time_format and "%" in spelling.time_format:
        first, *others = map(as_text, parts.values())
        return parse_times(first.str.cat(others, sep=" "), spelling)
    parts = dict(parts)
    base = parse_times(parts.pop("stamp"), spelling) if "stamp" in parts else _midnights(parts, spelling)
    seconds, nanoseconds = np.divmod(base.values, int(base.ticks)) if base else np.zeros((2, 1), np.int64)
    nanoseconds = nanoseconds * (NANOSECONDS // int(base.ticks) if base else 1)
    bounded = base is not None or "clock" in parts
    if "clock" in parts:
        nanoseconds = nanoseconds + _clock(parts["clock"]).values
    for part, (size, limit) in _SIZES.items():
        if part in parts:
            values = parse_numbers(parts[part], spelling)
            if (bad := (values < 0) | (values > (limit if bounded else 9e18 / size))).any():
                refuse(parts[part], bad, f"is not a valid {part}: name the columns of the time with --time")
            nanoseconds = (
                nanoseconds + np.floor(values).astype(np.int64) * size + np.rint(values % 1 * size).astype(np.int64)
            )
            bounded = True
    stamps = from_seconds(seconds + np.zeros_like(nanoseconds), nanoseconds, base.date_order if base else None)
    if base:
        return replace(stamps, kind=base.kind)
    is_time_of_day = ("hour" in parts or "clock" in parts) and stamps.values.max() <= DAY * NANOSECONDS
    return replace(stamps, kind="time of day" if is_time_of_day and not spelling.time_format else "elapsed")


def _midnights(parts: dict[str, pd.Series], spelling: Spelling) -> Stamps | None:
    """The start of each row's day, if the parts give one."""
    if "date" in parts:
        cells = parts["date"]
        typed = types.is_datetime64_any_dtype(cells)
        dates = parse_times(cells, spelling) if typed else parse_dates(as_text(cells), spelling.date_order, True)
        if (
            dates.kind != "date"
            or (cells.dt.normalize() != cells if typed else dates.values % (DAY * dates.ticks)).any()
        ):
            refuse(cells, True, "is not a date alone, to which a time of day could be added: choose with --time")
        return dates
    if "year" in parts and "day of year" in parts:
        first_days = parse_dates(_whole(parts["year"]) + "-01-01", "ymd")
        days = parse_numbers(parts["day of year"], spelling) - 1
        return replace(
            first_days, values=first_days.values + np.rint(days * DAY).astype(np.int64) * int(first_days.ticks)
        )
    if {"year", "month", "day"} <= set(parts):
        year, month, day = (_whole(parts[part]).str.zfill(2) for part in ("year", "month", "day"))
        return parse_dates((year + "-" + month + "-" + day).rename("year, month and day"), "ymd")
    if "month" in parts or "year" in parts:
        raise InputError("a time in several columns needs the year, the month and the day: name them with --time")
    if days_column := [parts[part] for part in ("day", "day of year") if part in parts]:
        return Stamps(np.rint(parse_numbers(days_column[0], spelling) * DAY).astype(np.int64), "elapsed")
    return None


def _whole(cells: pd.Series) -> pd.Series:
    return as_text(cells).str.replace(r"\.0*$", "", regex=True)


def _clock(cells: pd.Series) -> Stamps:
    text = as_text(cells)
    if look_numeric(cells):
        digits = text.str.replace(r"[.,].*", "", regex=True)
        if digits.str.len().max() < 5 and not (digits.str.len() == 4).all():
            refuse(cells, True, "is not clearly a time of day: give --time-format, such as '%Y%m%d %H%M'")
        digits = digits.str.zfill(6) if digits.str.len().max() > 4 else digits + "00"
        text = digits.str.replace(r"^(\d\d)(\d\d)(\d\d)$", r"\1:\2:\3", regex=True) + text.str.replace(
            r"^\d*", "", regex=True
        )
    stamps = parse_dates(text.str.replace(r"^(\d\d?:\d\d)($|[^:])", r"\1:00\2", regex=True), None)
    if stamps.kind == "date":
        refuse(cells, True, "is not a time of day: choose with --time")
    return stamps
