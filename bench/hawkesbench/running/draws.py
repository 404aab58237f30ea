"""A trial's data, which depend on the scenario and the trial's place alone: never on a method, hints or any order."""

import hashlib
import json
import math
from typing import Any, Literal, NamedTuple

import numpy as np

from hawkesbench.model.events import Events
from hawkesbench.model.hints import Track
from hawkesbench.plugins.scenario import Instance, Scenario

Phase = Literal["main", "long", "pilot", "tune"]


class Trial(NamedTuple):
    """One run within a cell. Phases draw from separate streams, so tuning never sees reported data."""

    phase: Phase
    seed: int
    T_over_log_d: float
    trial: int

    def T(self, d: int) -> float:
        return self.T_over_log_d * math.log(d)

    def draw(self, scenario: Scenario, name: str, d: int) -> Instance:
        """The events and the truth of this trial, on the scenario that is called ``name`` in the records."""
        rng = np.random.default_rng(int.from_bytes(digest(self._axes(name, d))))
        return scenario.draw(d, self.T(d), rng)

    def method_seed(self, name: str, d: int) -> int:
        """31 bits, which every library takes as a seed."""
        return int.from_bytes(digest(["method", *self._axes(name, d)])[:4]) >> 1

    def _axes(self, name: str, d: int) -> list[Any]:
        return [name, d, self.phase, self.seed, float(self.T_over_log_d), self.trial]


def observed(instance: Instance, track: Track) -> Events:
    """What a method sees. ``X(0)`` belongs to one decay, so a method that is told none does not get it."""
    return instance.events.without_x0() if track == "none" else instance.events


def digest(value: Any) -> bytes:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).digest()
