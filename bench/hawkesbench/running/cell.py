"""What a trial is: a cell of the benchmark, a length of observation and a seed."""

import hashlib
import json
import math
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from hawkesbench.analysis.records import CEILING
from hawkesbench.model.hints import Track
from hawkesbench.plugins.fingerprint import REVISION, fingerprint
from hawkesbench.plugins.registry import Kind, build, defaults_of, find, options_of

Phase = Literal["main", "pilot", "tune"]


@dataclass(frozen=True)
class Choice:
    """A method or scenario by name or path, with its options, in a form that travels between processes."""

    kind: Kind
    plugin: str
    options: dict[str, Any] = field(default_factory=dict)
    label: str | None = None

    @property
    def name(self) -> str:
        return self.label or (Path(self.plugin).stem if self.plugin.endswith(".py") else self.plugin)

    def load(self) -> Any:
        return build(find(self.kind, self.plugin), self.options, f"{self.kind} {self.name}")

    def describe(self) -> dict[str, Any]:
        """The name, every option, those that are not at their default, and a hash of the code."""
        loaded = self.load()
        options, defaults = options_of(loaded), defaults_of(type(loaded))
        changes = " ".join(f"{key}={value}" for key, value in options.items() if value != defaults[key])
        values = (self.name, options, changes, fingerprint(loaded.__class__))
        return dict(zip((self.kind + end for end in ("", "_options", "_changes", "_code")), values, strict=True))


@dataclass(frozen=True)
class Cell:
    """All that one recovery curve shares. With no method, it is the genie ceiling's."""

    method: Choice | None
    scenario: Choice
    hints: Track
    d: int

    @cached_property
    def identity(self) -> dict[str, Any]:
        """The fields that every record of this cell carries; ``curve`` is a hash of the others."""
        genie = {"method": CEILING, "method_options": {}, "method_changes": "", "method_code": REVISION}
        fields = {**(self.method.describe() if self.method else genie), **self.scenario.describe()}
        fields.update(hints=self.hints if self.method else "genie", d=self.d)
        return {"curve": digest(fields).hex()[:16], **fields}

    def __str__(self) -> str:
        names = ("method", "method_changes", "scenario", "scenario_changes", "hints")
        return " ".join(filter(None, [*(self.identity[name] for name in names), f"d={self.d}"]))


class Trial(NamedTuple):
    """One run within a cell. Phases draw from separate streams, so tuning never sees reported data."""

    phase: Phase
    seed: int
    T_over_log_d: float
    trial: int

    def T(self, d: int) -> float:
        return self.T_over_log_d * math.log(d)

    def seeds(self, cell: Cell) -> tuple[np.random.Generator, int]:
        """The data's generator and the method's seed. Neither depends on the method, the hints or any order."""
        axes = [cell.scenario.name, cell.d, self.phase, self.seed, float(self.T_over_log_d), self.trial]
        return np.random.default_rng(int.from_bytes(digest(axes))), int.from_bytes(digest(["method", *axes])[:4]) >> 1


def digest(value: Any) -> bytes:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).digest()
