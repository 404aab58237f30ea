"""The day that a written date means. Which field is the year, the month and the day is settled for all rows at once."""

import datetime
import re
from dataclasses import dataclass

import numpy as np

from hawkesbench.reading.layout import DateOrder

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:size]: number for number, name in enumerate(_MONTH_NAMES.split(), 1) for size in (3, 4, 9)}
_FILLER = re.compile(r"\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th)\b|\b(at|of)\b")
_EPOCH = datetime.date(1970, 1, 1).toordinal()
_ORDERS: tuple[DateOrder, ...] = ("dmy", "mdy", "ymd")
# As in POSIX, two digits mean a year up to 2068.
_LAST_SHORT_YEAR = 68
_NO_YEAR = -1
Fields = tuple[int, int, int, bool]  # Year, month, day, and whether the year has two digits.


@dataclass(frozen=True, eq=False)
class Days:
    """Days since 1970 of each text; or which texts are ``bad``, and why."""

    days: np.ndarray
    order: DateOrder
    bad: np.ndarray
    problem: str = ""


def read_days(texts: list[str], given: DateOrder | None, timed: bool) -> Days:
    """``timed`` says that the dates come with times of day, so that they cannot be labels of months or years."""
    tokens = [re.findall(r"\d+|[a-z]+", _FILLER.sub(" ", text.lower())) for text in texts]
    readings = []
    for order in [given] if given else _ORDERS:
        fields = [_fields(own, order) for own in tokens]
        readings.append((_days(fields, order), fields))
    whole = [(reading, fields) for reading, fields in readings if not reading.bad.any()]
    if not whole:
        return min((reading for reading, _ in readings), key=lambda reading: reading.bad.sum())
    plausible = [reading for reading, fields in whole if not (timed and _years_turn_faster_than_days(fields))]
    left = plausible or [reading for reading, _ in whole]
    # With dots, or around the name of a month, nobody puts the month first, and a short year comes last.
    conventional = all(
        re.match(r"\d+\.\d+\.|\d+\W*[a-z]|[a-z]", _FILLER.sub("", text.lower()).strip(" ,")) for text in texts
    )
    differ = np.any([reading.days != left[0].days for reading in left], axis=0)
    if not differ.any() or (conventional and left[0].order == "dmy"):
        return left[0]
    options = " or ".join(reading.order for reading in left)
    return Days(left[0].days, left[0].order, differ, f"can be read as more than one date: give --date-order {options}")


def _fields(tokens: list[str], order: DateOrder) -> Fields | None:
    if len(tokens) == 1 and tokens[0].isdigit():
        tokens = _split_digits(tokens[0])
    names = [_MONTHS.get(token, 0) for token in tokens if token.isalpha()]
    numbers = [token for token in tokens if token.isdigit() and len(token) <= 4]
    if len(names) + len(numbers) != len(tokens) or len(names) > 1:
        return None
    if len(tokens) == 2:
        if len(numbers) == 2 and len(numbers[0]) == 4:
            return int(numbers[0]), int(numbers[1]), 1, False
        if names and len(numbers[0]) == 4:
            return int(numbers[0]), names[0], 1, False
        return (_NO_YEAR, names[0], int(numbers[0]), False) if names else None
    if len(tokens) != 3:
        return None
    year_first = len(numbers[0]) == 4 or (order == "ymd" and len(numbers[-1]) < 4 and tokens[0].isdigit())
    year = numbers.pop(0 if year_first else -1)
    if len(year) not in (2, 4) or (order == "ymd" and not year_first and not names):
        return None
    if names:
        return int(year), names[0], int(numbers[0]), len(year) == 2
    month, day = reversed(numbers) if order == "dmy" and not year_first else numbers
    return int(year), int(month), int(day), len(year) == 2


def _split_digits(digits: str) -> list[str]:
    """A date with no separators, which may have lost a leading zero as a number."""
    if len(digits) in (5, 6):
        return re.findall("..", digits.zfill(6))
    digits = digits.zfill(8)
    year_first = digits[4:6] <= "12"
    return [digits[:4], digits[4:6], digits[6:]] if year_first else [digits[:2], digits[2:4], digits[4:]]


def _days(fields: list[Fields | None], order: DateOrder) -> Days:
    known = [own for own in fields if own]
    first_year = _first_year(sorted({year for year, _, _, short in known if short}))
    yearless = {(month, day) for year, month, day, _ in known if year == _NO_YEAR}
    # With no year, December and January could come in either order.
    some_year = 0 if {1, 12} <= {month for month, _ in yearless} else 2000 if (2, 29) in yearless else 2001
    days, bad = np.zeros(len(fields), np.int64), np.zeros(len(fields), bool)
    for place, own in enumerate(fields):
        year, month, day, short = own or (0, 0, 0, False)
        if short:
            year = first_year + (year - first_year) % 100
        try:
            days[place] = datetime.date(some_year if year == _NO_YEAR else year, month, day).toordinal() - _EPOCH
        except ValueError:
            bad[place] = True
    return Days(
        days, order, bad, "is neither a number nor a full date like those of the other rows (see --time-format)"
    )


def _first_year(short_years: list[int]) -> int:
    """Years of two digits are taken to lie as close together as they can."""
    if not short_years:
        return 0
    gaps = np.diff(short_years, prepend=short_years[-1] - 100)
    first = short_years[int(gaps.argmax())]
    last = first + 100 - int(gaps.max())
    return first + (1900 if last > _LAST_SHORT_YEAR else 2000)


def _years_turn_faster_than_days(fields: list[Fields | None]) -> bool:
    """Events do not fall on the same day of the month in many different years, and on no other."""
    known = [own for own in fields if own and own[3]]
    return bool(known) and len({own[0] for own in known}) >= 3 * len({own[2] for own in known})
