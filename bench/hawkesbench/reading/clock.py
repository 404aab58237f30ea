"""Between a user's stamps and the time axis of `Events`, which starts at 0."""

import datetime
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd

from hawkesbench.errors import InputError
from hawkesbench.reading.dates import Stamps
from hawkesbench.reading.layout import Spelling
from hawkesbench.reading.times import parse_times

SECONDS = {"nanoseconds": 1e-9, "microseconds": 1e-6, "milliseconds": 1e-3, "seconds": 1.0}
SECONDS |= {"minutes": 60.0, "hours": 3600.0, "days": 86400.0}
# Each unit serves from this many of it: 90 s is "90 s", and a year and a half is "548 days".
_SPOKEN = [("years", 31557600, 2), ("days", 86400, 2), ("h", 3600, 2), ("min", 60, 2), ("s", 1, 1), ("ms", 1e-3, 0.1)]
_SPOKEN += [("µs", 1e-6, 0.1), ("ns", 1e-9, 0)]


@dataclass(frozen=True)
class Clock:
    """``origin`` is the user's time at 0, in their ``unit``, which is None where it is unknown."""

    origin: Fraction = Fraction(0)
    kind: str = "number"
    unit: str | None = None

    @classmethod
    def of(cls, stamps: Stamps, unit: str | None) -> Clock:
        """Its origin is a stamp from the midst of the rows, so that a stray one costs the others no digits."""
        some = np.sort(stamps.values[:: max(len(stamps.values) // 99, 1)])
        middle, spread = some[len(some) // 2].item(), some[3 * len(some) // 4].item() - some[len(some) // 4].item()
        origin = middle if abs(middle) > 100 * spread else 0
        return cls(Fraction(origin) / Fraction(stamps.ticks), stamps.kind, unit)

    def times(self, stamps: Stamps) -> np.ndarray:
        """Integers are subtracted before they become floats, so that large stamps lose nothing."""
        values, origin = stamps.values, self.origin * Fraction(stamps.ticks)
        if values.dtype.kind == "f" or not origin:
            return (values - float(origin)) / stamps.ticks
        whole = int(origin)
        if max(abs(int(values.min()) - whole), abs(int(values.max()) - whole)) >= 2**63:
            return (values - float(origin)) / stamps.ticks
        differences = (values.view(np.uint64) - np.uint64(whole % 2**64)).view(np.int64)
        return (differences - float(origin - whole)) / stamps.ticks

    def bound(self, name: str, given: Any, spelling: Spelling) -> float | None:
        """The time of ``--start`` or ``--end``."""
        if given is None:
            return None
        cells = pd.Series([given], ["of the option"], name=name)
        plainly = replace(spelling, time_format=None if self.kind == "date" else "elapsed", delimiter="")
        try:
            stamps = parse_times(cells, plainly, dated=True)
        except InputError as error:
            if spelling.time_format is None:
                raise InputError(str(error).removeprefix("row of the option: ")) from None
            stamps = parse_times(cells, spelling)
        self.require_same_kind(stamps, f"{name} = {given}")
        return float(self.times(stamps)[0])

    def require_same_kind(self, stamps: Stamps, what: str) -> None:
        if (stamps.kind == "date") != (self.kind == "date") or (self.kind == "number" and stamps.kind != "number"):
            raise InputError(f"{what} must be a {'date' if self.kind == 'date' else 'number'}, like the times")

    def instant(self, time: float) -> str:
        """A time of the axis as the user would write it."""
        value = float(self.origin) + time
        if self.kind == "date":
            return str(np.datetime64(round(value), "s")).replace("T", " ").removesuffix(" 00:00:00")
        if self.kind != "number":
            return str(datetime.timedelta(seconds=round(value)))
        return f"{value:.0f}" if abs(value) >= 1e12 else f"{round(value, 6) if abs(value) > 1e-3 else value:.13g}"

    def unit_for(self, length: float) -> tuple[str, float]:
        """The name of a unit that suits this length, and how many of it make one of the user's."""
        if self.unit not in SECONDS:
            return self.unit or "time units", 1.0
        seconds = SECONDS[self.unit]
        name, size = next((name, size) for name, size, least in _SPOKEN if length * seconds >= size * least)
        return name, seconds / size

    def duration(self, length: float) -> str:
        """A length of time as people write it.

        >>> Clock(unit="seconds").duration(24.03), Clock(unit="hours").duration(5760)
        ('24 s', '240 days')
        """
        name, scale = self.unit_for(length)
        return f"{spoken(length * scale)} {name}"


def spoken(number: float) -> str:
    """Three digits at least, and no exponent for a number of everyday size."""
    return f"{number:,.0f}" if 100 <= abs(number) < 1e15 else f"{number:.3g}"
