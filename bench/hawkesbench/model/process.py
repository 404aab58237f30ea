"""A point process that may depart from the paper's model in several ways at once.

Each *unit* is one stream of events. Each *term* is a kernel that carries one unit's events to another. Summing a
unit's terms by their kind gives ``added``, ``gain``, ``first`` and ``second``, and its intensity is::

    recovery * clip(background * min(exp(gain), MAX_GAIN) + added + synergy * min(first, 1) * min(second, 1), 0, cap)
"""

from dataclasses import dataclass, field

import numpy as np

ADDS, MULTIPLIES, FIRST, SECOND = range(4)
# An exponential link with no limit explodes. Below this one, a network whose edges explain up to half of each
# node's events has no second steady state at the limit.
MAX_GAIN = 6.0

# A term is `weight` times a gamma density of order 1 (an exponential) to 3, which starts after `latency`.
TERM = np.dtype(
    [("target", "i8"), ("source", "i8"), ("kind", "i8"), ("order", "i8")]
    + [(name, "f8") for name in ("weight", "decay", "latency")]
)
# The background is mu (1 + depth sin(2 pi t / period + phase)) exp(load z - load^2 / 2), with z its group's drive.
# After an event, recovery is 0 for the time `refractory`, and then nears 1 with that time constant.
UNIT = np.dtype(
    [("group", "i8")]
    + [(name, "f8") for name in ("mu", "depth", "period", "phase", "load", "refractory", "cap", "synergy")]
)


@dataclass(frozen=True, eq=False)
class Process:
    """A process on the window from ``start`` to ``end``, which begins at rest.

    Attributes:
        units, terms: Arrays of `UNIT` and of `TERM`.
        drives: (groups, knots) values that span the window evenly, and are joined by straight lines.
        onsets: The sorted times of a stimulus, which is the source numbered ``len(units)``.
    """

    units: np.ndarray
    terms: np.ndarray
    start: float
    end: float
    drives: np.ndarray = field(default_factory=lambda: np.zeros((1, 2)))
    onsets: np.ndarray = field(default_factory=lambda: np.empty(0))


def new_terms(target: np.ndarray, source: np.ndarray | int, **fields: np.ndarray | float) -> np.ndarray:
    """Terms that add an exponential kernel at once, but for the given fields."""
    return _filled(TERM, len(target), {"target": target, "source": source, "order": 1, **fields})


def new_units(mu: np.ndarray, **fields: np.ndarray | float) -> np.ndarray:
    """Units with a constant background and no limit, but for the given fields."""
    return _filled(UNIT, len(mu), {"mu": mu, "period": 1.0, "cap": np.inf, **fields})


def _filled(dtype: np.dtype, length: int, fields: dict) -> np.ndarray:
    table = np.zeros(length, dtype)
    for name, values in fields.items():
        table[name] = values
    return table
