"""Training curves, which a method logs while the harness listens."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

Curves = dict[str, list[list[Any]]]
# Enough for a smooth line, at about 3 kB in a record.
MAX_POINTS = 200
_listeners: list[Curves] = []


def log(step: int | None, values: dict[str, Any]) -> None:
    """Add a point to each named curve. Without a ``step``, a curve's points are numbered from 0."""
    for curves in _listeners[-1:]:
        for name, value in values.items():
            points = curves.setdefault(name, [])
            points.append([len(points) if step is None else int(step), plain_number(value)])


@contextmanager
def listening() -> Iterator[Curves]:
    """The ``[step, value]`` points logged within the block, by name; thinned evenly when it ends, however it ends."""
    curves: Curves = {}
    _listeners.append(curves)
    try:
        yield curves
    finally:
        _listeners.pop()
        for points in curves.values():
            stride = math.ceil(len(points) / MAX_POINTS)
            points[:-1] = points[:-1:stride]


def plain_number(value: Any) -> float | None:
    """A Python, NumPy or PyTorch scalar as JSON can hold it: None if it is not finite."""
    number = float(value.item() if hasattr(value, "item") else value)
    return number if math.isfinite(number) else None
