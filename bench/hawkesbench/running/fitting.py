"""A method's answer to one trial, and what is stored of it. All that this imports is part of a curve's key."""

import numbers
from typing import Any

from hawkesbench.analysis.metrics import score_trial
from hawkesbench.analysis.records import Record
from hawkesbench.model.hints import Hints, Track
from hawkesbench.plugins.calling import checked_recover
from hawkesbench.plugins.estimate import Cut, Estimate
from hawkesbench.plugins.method import Method
from hawkesbench.plugins.scenario import Instance, Scenario
from hawkesbench.plugins.training import plain_number
from hawkesbench.running.draws import observed


def fit(method: Method, scenario: Scenario, instance: Instance, track: Track, cut: Cut) -> tuple[Estimate, float]:
    """The estimate and the seconds that it took."""
    return checked_recover(method, observed(instance, track), scenario.hints().on_track(track), cut)


def judge(estimate: Estimate, instance: Instance, told: Hints) -> Record:
    """The fields of a completed trial."""
    record = {**score_trial(estimate, instance, beta=told.beta), "cut_used": estimate.cut}
    if figures := dict(_numbers(estimate.diagnostics)):
        record["diagnostics"] = figures
    return record


def _numbers(diagnostics: dict[Any, Any], prefix: str = "") -> list[tuple[str, float | None]]:
    """The scalars among the diagnostics. Those of an inner dictionary are named after both keys."""
    found = []
    for name, value in diagnostics.items():
        if isinstance(value, dict):
            found += _numbers(value, f"{prefix}{name}_")
            continue
        scalar = value.item() if getattr(value, "shape", None) == () else value
        if isinstance(scalar, numbers.Real):
            found.append((f"{prefix}{name}", plain_number(scalar)))
    return found
