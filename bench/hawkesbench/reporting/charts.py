"""What a chart shows, apart from how it is drawn: `drawing` puts it on paper, and ``report.js`` on the page."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from hawkesbench.reporting.looks import Look

Numbers = np.ndarray | Sequence[float]
# A little room, so that markers at 0 and 1 are drawn whole.
SHARE_RANGE = (-0.03, 1.03)


@dataclass(frozen=True)
class Series:
    """Points, and the ends of their 95% intervals.

    Attributes:
        kind: "curve" joins its markers and has a band; "points" has bars; "line" has no markers.
        label: Its name in the legend, if it has one.
        variant: The method that it belongs to, if any. The page hides it with that method.
    """

    kind: Literal["curve", "points", "line"]
    label: str
    look: Look
    x: Numbers
    y: Numbers
    y_ends: tuple[Numbers, Numbers] | None = None
    x_ends: tuple[Numbers, Numbers] | None = None
    variant: str = ""


@dataclass(frozen=True)
class Axis:
    title: str
    log: bool = False
    span: tuple[float, float] | None = None
    ticks: dict[float, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Chart:
    title: str
    x: Axis
    y: Axis
    series: list[Series]

    @property
    def band_opacity(self) -> float:
        """Fainter where there are many, so that bands lying on each other do not hide the lines."""
        return min(0.12, 0.3 / max(1, sum(series.kind == "curve" for series in self.series)))


LENGTH_AXIS = Axis("length observed, T / log d", log=True)
RECOVERY_AXIS = Axis("share of trials recovered exactly", span=SHARE_RANGE)
