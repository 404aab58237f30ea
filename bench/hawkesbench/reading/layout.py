"""What a user can say about how to read a recording."""

from dataclasses import dataclass
from typing import Any, Literal

DateOrder = Literal["dmy", "mdy", "ymd"]


@dataclass(frozen=True)
class Spelling:
    """How numbers and dates are written, where the values leave it open; and the delimiter of their file."""

    decimal: Literal[".", ","] | None = None
    date_order: DateOrder | None = None
    time_format: str | None = None
    delimiter: str = ""


@dataclass(frozen=True)
class Layout:
    """How to read a recording. `docs/recover.md` describes each field."""

    time: str | None = None
    node: str | None = None
    sequence: str | None = None
    count: str | None = None
    site: str | None = None
    wide: Literal["times", "counts"] | None = None
    grid: float | None = None
    sheet: str | None = None
    variable: str | None = None
    links: Any = None
    inputs: Any = None
    start: Any = None
    end: Any = None
    decimal: Literal[".", ","] | None = None
    date_order: DateOrder | None = None
    time_format: str | None = None
    encoding: str = "utf-8-sig"

    def spelling(self, delimiter: str = "") -> Spelling:
        return Spelling(self.decimal, self.date_order, self.time_format, delimiter)

    def header_names(self) -> dict[str, str | None]:
        """The roles by whose columns the header of a table is known, each with the name given for it."""
        who: dict[str, str | None] = {"latitude": None} if self.grid else {"node": self.node}
        return {"time": self.time and self.time.split("+")[0], **who}
