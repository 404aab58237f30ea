"""The columns from which a row's intensity is built. Source j at the s-th time scale is column ``s d + j``."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np

import hawkesbench as hb
from hawkesbench.kernels import States

Columns = tuple[np.ndarray, np.ndarray]
Result = TypeVar("Result")


@dataclass(frozen=True)
class Design:
    """The sources at one or more time scales, after each row's background columns.

    With no ``backgrounds``, the background is the constant alone.
    """

    states: list[States]
    backgrounds: dict[int, Columns] = field(default_factory=dict)

    @property
    def events(self) -> hb.Events:
        return self.states[0].events

    @property
    def width(self) -> int:
        return len(self.states) * self.events.d

    def columns(self, target: int, candidates: np.ndarray) -> Columns:
        """Features and integrals for sorted candidates, with the background first."""
        scales, sources = np.divmod(candidates, self.events.d)
        if len(self.states) == 1 and not self.backgrounds:
            return self.states[0].design(target, sources)
        parts = [states.design(target, sources[scales == scale]) for scale, states in enumerate(self.states)]
        first = self.backgrounds.get(target) or (parts[0][0][:1], parts[0][1][:1])
        return stack(first, *((features[1:], integrals[1:]) for features, integrals in parts))


def stack(*parts: Columns) -> Columns:
    return np.vstack([features for features, _ in parts]), np.concatenate([integrals for _, integrals in parts])


def fit_all(columns: Columns, start: np.ndarray | None = None) -> tuple[np.ndarray, float]:
    """The weights and log-likelihood of the fit on every column."""
    features, integrals = columns
    count = len(integrals)
    if start is None:
        start = features.shape[1] / np.maximum(integrals, 1e-300) * np.append(0.9, np.full(count - 1, 0.1 / count))
    return hb.kernels.fit_nonnegative(features, integrals, np.arange(count), start)[:2]


def for_rows(events: hb.Events, function: Callable[[int], Result]) -> dict[int, Result]:
    """``function(target)`` for each node that has events, on all threads."""
    active = np.flatnonzero(events.counts).tolist()
    return dict(zip(active, hb.kernels.thread_map(function, active), strict=True))
