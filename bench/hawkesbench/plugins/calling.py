"""Calling a method, and holding it to its contract."""

import time
from typing import Any

import numpy as np

from hawkesbench.errors import InputError
from hawkesbench.model.events import Events
from hawkesbench.model.hints import Hints
from hawkesbench.plugins.estimate import Estimate
from hawkesbench.plugins.method import Method


class Invalid(InputError):
    """A method broke the contract."""


def checked_recover(method: Method, events: Events, hints: Hints) -> tuple[Estimate, float]:
    """The estimate and the seconds that it took, or `Invalid` if the method broke the contract."""
    d, before = events.d, _checksum(events)
    start = time.perf_counter()
    estimate = method.recover(events, hints)
    seconds = time.perf_counter() - start
    if _checksum(events) != before:
        raise Invalid("the method altered its input")
    if not isinstance(estimate, Estimate):
        raise Invalid(f"recover returned {type(estimate).__name__}, not an Estimate")
    if estimate.edges.shape != (d, d):
        raise Invalid(f"edges has shape {estimate.edges.shape}, not ({d}, {d})")
    return estimate, seconds


def _checksum(events: Events) -> tuple[Any, ...]:
    """The arrays are read-only, but PyTorch and compiled code can write to them all the same."""
    arrays = (events.times, events.nodes, np.empty(0) if events.x0 is None else events.x0)
    # Integer sums are exact and run at the speed of memory; the strided one also notices a reordering.
    words = [array.view(f"u{array.itemsize}") for array in arrays]
    return events.d, events.T, *(int(part.sum(dtype=part.dtype)) for array in words for part in (array, array[::37]))
