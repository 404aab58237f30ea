"""Turning a column of written dates and times into exact values."""

import contextlib
import re
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hawkesbench.reading.calendar_days import read_days
from hawkesbench.reading.cells import arrow, refuse
from hawkesbench.reading.layout import DateOrder

NANOSECONDS = 10**9
DAY = 86400
_CLOCK = (
    r"^(?:(?P<before>.*?)[T_\s,:@-]+)??(?P<hour>\d{1,3}):(?P<minute>\d\d)"
    r"(?::(?P<second>\d\d)(?:[.,:](?P<fraction>\d{1,9})\d*)?)?\s*(?P<half>[AaPp]\.?[Mm]\b\.?)?(?P<after>.*)$"
)
_ZONE = re.compile(
    r"\s*(?P<name>(?!(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec))[A-Za-z]{1,5}(?![A-Za-z]))?\s*"
    r"(?:(?P<sign>[-+\u2212])(?P<hours>\d\d?)(?::?(?P<minutes>\d\d))?\b(?:\s*[A-Z]{3,5}\b)?)?\s*(?:[(\[].*[)\]])?(?P<rest>.*)"
)
# Hours east of Greenwich. Other names do as long as every row has the same.
_NAMED_ZONES = {"Z": 0, "UT": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "EET": 2}
_NAMED_ZONES |= {"EEST": 3, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}


@dataclass(frozen=True, eq=False)
class Stamps:
    """Times as ``values / ticks``: seconds unless they are plain numbers, and since 1970 if they are dates."""

    values: np.ndarray
    kind: Literal["number", "date", "elapsed", "time of day"] = "number"
    ticks: float = 1
    date_order: DateOrder | None = None


def from_seconds(seconds: np.ndarray, nanoseconds: np.ndarray | int, order: DateOrder | None = None) -> Stamps:
    """Dates, in nanoseconds where 64 bits hold them, which is from 1685 to 2255."""
    if np.abs(seconds).max(initial=0) < 9e9:
        return Stamps(seconds * NANOSECONDS + nanoseconds, "date", NANOSECONDS, order)
    return Stamps(seconds * 10**6 + nanoseconds // 1000, "date", 10**6, order)


def parse_dates(text: pd.Series, order: DateOrder | None, timed_apart: bool = False) -> Stamps:
    """Dates, with or without times and zones; or times alone. ``timed_apart``: another column has times of day."""
    if stamps := _iso(text):
        return stamps
    spelt = text.str.replace("[\u00a0\u202f]", " ", regex=True)
    spelt = spelt.str.replace(r"^(\d{6}|\d{8})[T_ -](\d\d)(\d\d)(\d\d)", r"\1 \2:\3:\4", regex=True)
    values = arrow(spelt)
    step = 1 << 19  # The fields of a date take several times its own memory.
    pieces = [_split_clock(values[start : start + step].combine_chunks()) for start in range(0, len(values), step)]
    seconds, nanoseconds, timed, bad = (np.concatenate([piece[field] for piece in pieces]) for field in range(4))
    if bad.any():
        refuse(text, bad, "is not a valid time")
    encoded = pa.chunked_array([piece[4] for piece in pieces]).unify_dictionaries().combine_chunks()
    codes = encoded.indices.to_numpy()
    dates, offsets = _without_zones(encoded.dictionary.to_pylist(), codes, text)
    past_midnight = seconds >= DAY + 1
    seconds -= offsets[codes]
    if timed.all() and all(re.fullmatch(r"(\d+ days?)?", date) for date in dates):
        if not (complete := text.str.contains(r":\d\d:")).all():
            refuse(text, ~complete, "could be hours and minutes or minutes and seconds: give --time-format")
        seconds += DAY * np.array([int(date.split()[0]) if date else 0 for date in dates])[codes]
        is_elapsed = any(dates) or past_midnight.any()
        return Stamps(seconds * NANOSECONDS + nanoseconds, "elapsed" if is_elapsed else "time of day", NANOSECONDS)
    if past_midnight.any():
        refuse(text, past_midnight, "is not a valid time")
    days = read_days(dates, order, timed=timed_apart or bool(np.ptp(seconds)))
    if days.bad.any():
        refuse(text, days.bad[codes], days.problem)
    return from_seconds(seconds + DAY * days.days[codes], nanoseconds, days.order)


def _iso(text: pd.Series) -> Stamps | None:
    """The quick way. Arrow refuses a column in which only some rows have a zone."""
    first = text.iloc[0]
    if not re.match(r"\d{4}-\d\d-\d\d", first):
        return None
    zone = "UTC" if re.search(r":\d\d(\.\d+)?(Z|[+-][\d:]+)$", first) else None
    for unit, ticks in (("us", 10**6), ("ns", NANOSECONDS)):
        with contextlib.suppress(pa.ArrowInvalid):
            return Stamps(pc.cast(arrow(text), pa.timestamp(unit, zone)).cast(pa.int64()).to_numpy(), "date", ticks)
    return None


def _split_clock(text: pa.Array) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, pa.Array]:
    """Seconds since midnight, nanoseconds, whether there is a time, whether it is invalid, and the text around it."""
    text = text.cast(pa.string())
    found = pc.extract_regex(text, _CLOCK)
    timed = found.is_valid()

    def field(name: str) -> pa.Array:
        return pc.struct_field(found, name).fill_null("")

    hour, minute, second = (
        pc.utf8_lpad(field(name), 1, "0").cast(pa.int64()).to_numpy() for name in ("hour", "minute", "second")
    )
    nanoseconds = pc.utf8_rpad(field("fraction"), 9, "0").cast(pa.int64()).to_numpy()
    morning, afternoon = (np.asarray(pc.starts_with(field("half"), letter, ignore_case=True)) for letter in "ap")
    bad = (minute > 59) | (second > 60) | (morning & (hour > 12))
    hour = np.where(morning | afternoon, hour % 12 + 12 * afternoon, hour)
    around = pc.binary_join_element_wise(pc.if_else(timed, field("before"), text), field("after"), "\n")
    return 3600 * hour + 60 * minute + second, nanoseconds, np.asarray(timed), bad, around.dictionary_encode()


def _without_zones(around: list[str], codes: np.ndarray, text: pd.Series) -> tuple[list[str], np.ndarray]:
    """The date in each distinct text around a time, and the seconds by which its zone is east of Greenwich."""
    dates, offsets, zones, unknown = [], [], [], []
    for own in around:
        before, after = own.rsplit("\n", 1)
        zone = _ZONE.match(after)
        assert zone is not None
        name = (zone["name"] or "").upper()
        offset = 3600 * _NAMED_ZONES.get(name, 0)
        if zone["sign"]:
            offset = (1 if zone["sign"] == "+" else -1) * (3600 * int(zone["hours"]) + 60 * int(zone["minutes"] or 0))
        dates.append(f"{before} {zone['rest']}".strip())
        offsets.append(offset)
        zones.append(name + (zone["sign"] or ""))
        unknown.append(bool(name) and name not in _NAMED_ZONES and not zone["sign"])
    zoned = np.array(zones, object) != ""
    if zoned.any() and not zoned.all():
        refuse(text, ~zoned[codes], "has no time zone, while other rows have one")
    if any(unknown) and len(set(zones)) > 1:
        refuse(text, np.array(unknown)[codes], "names a zone that is not known: write it as an offset, such as +02:00")
    return dates, np.array(offsets, np.int64)
