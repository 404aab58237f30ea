"""Calling a method, and holding it to its contract."""

import time
from dataclasses import replace
from typing import Any

import numpy as np

from hawkesbench.errors import InputError
from hawkesbench.kernels.decay import estimate_decay
from hawkesbench.model.events import Events
from hawkesbench.model.hints import Hints
from hawkesbench.plugins.constraints import constrained
from hawkesbench.plugins.estimate import Cut, Estimate
from hawkesbench.plugins.jitter import jittered
from hawkesbench.plugins.method import Method
from hawkesbench.plugins.refit import refit


class Invalid(InputError):
    """A method broke the contract."""


def checked_recover(method: Method, events: Events, hints: Hints, cut: Cut = "own") -> tuple[Estimate, float]:
    """The estimate and the seconds that it took, or `Invalid` if the method broke the contract.

    A method that needs a decay and is not told one is lent `estimate_decay`'s, off the clock, and one that cannot take
    ties gets them `jittered`. The graph is the shared `refit` of its scores if ``cut`` asks for that or if it gave
    no edges; ``Estimate.cut`` says which. The result obeys what ``hints`` say about single edges and cycles.
    """
    lent = hints.beta is None and "beta" in method.needs
    if lent:
        events, hints = _with_decay(events, hints)
    given = events if method.takes_ties else jittered(events, method.seed)
    estimate, seconds = _call(method, given, hints)
    if lent and estimate.beta is None:
        estimate = replace(estimate, beta=hints.beta)
    if cut == "refit" or estimate.edges is None:
        if hints.beta is None:
            events, hints = _with_decay(events, hints)
        start = time.perf_counter()
        estimate = refit(estimate, events, hints)
        seconds += time.perf_counter() - start
    return constrained(estimate, hints), seconds


def _with_decay(events: Events, hints: Hints) -> tuple[Events, Hints]:
    """``x0`` goes, since it belongs to the true decay."""
    events = events.without_x0()
    return events, replace(hints, beta=estimate_decay(events))


def _call(method: Method, events: Events, hints: Hints) -> tuple[Estimate, float]:
    d, before = events.d, _checksum(events)
    start = time.perf_counter()
    estimate = method.recover(events, hints)
    seconds = time.perf_counter() - start
    if _checksum(events) != before:
        raise Invalid("the method altered its input")
    if not isinstance(estimate, Estimate):
        raise Invalid(f"recover returned {type(estimate).__name__}, not an Estimate")
    if estimate.scores.shape != (d, d):
        name = "scores" if estimate.edges is None else "edges"
        raise Invalid(f"{name} has shape {estimate.scores.shape}, not ({d}, {d})")
    return estimate, seconds


def _checksum(events: Events) -> tuple[Any, ...]:
    """The arrays are read-only, but PyTorch and compiled code can write to them all the same."""
    arrays = (events.times, events.nodes, np.empty(0) if events.x0 is None else events.x0)
    # Integer sums are exact and run at the speed of memory; the strided one also notices a reordering.
    words = [array.view(f"u{array.itemsize}") for array in arrays]
    return events.d, events.T, *(int(part.sum(dtype=part.dtype)) for array in words for part in (array, array[::37]))
