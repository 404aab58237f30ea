"""A cell of the benchmark: all that one recovery curve shares, and the key under which it is stored."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from hawkesbench.analysis.records import CEILING, Record
from hawkesbench.model.hints import Track
from hawkesbench.plugins.estimate import Cut
from hawkesbench.plugins.fingerprint import Fingerprint, fingerprint, harness_fingerprint
from hawkesbench.plugins.presets import resolve
from hawkesbench.plugins.registry import Kind, build, defaults_of, find, options_of
from hawkesbench.running.draws import digest
from hawkesbench.running.versions import CEILING_VERSION, SCORING
from hawkesbench.theory.ceiling import ceiling_kind

# Plugins reach these through ``hb.NAME``, which no import statement shows.
_PUBLIC_PACKAGES = ("hawkesbench.model", "hawkesbench.kernels")


@dataclass(frozen=True)
class Choice:
    """A plugin by name or path, with its options, in a form that travels between processes."""

    kind: Kind
    plugin: str
    options: dict[str, Any] = field(default_factory=dict)
    label: str | None = None

    @classmethod
    def named(cls, kind: Kind, name: str | Path, options: dict[str, Any] | None = None) -> Choice:
        """By the name or the file of a plugin or a preset. ``options`` override a preset's, and may hold ``label``."""
        settings = resolve(kind, str(name)) | (options or {})
        plugin, label = settings.pop("plugin"), settings.pop("label", None)
        return cls(kind, plugin, settings, label and str(label))

    @property
    def name(self) -> str:
        return self.label or (Path(self.plugin).stem if self.plugin.endswith(".py") else self.plugin)

    def load(self) -> Any:
        return build(find(self.kind, self.plugin), self.options, f"{self.kind} {self.name}")

    def key(self, code: Fingerprint) -> str:
        """A hash of the code and the options."""
        return digest([code.whole, options_of(self.load())]).hex()[:10]

    def describe(self, code: Fingerprint) -> Record:
        """The name, every option, those that are not at their default, the declared version and the code.

        What is part of hawkesbench goes by its version, so that its curves stand beside published ones.
        """
        loaded = self.load()
        options, defaults = options_of(loaded), defaults_of(type(loaded))
        changes = [f"{key}={value}" for key, value in options.items() if value != defaults[key]]
        return {
            self.kind: self.name,
            f"{self.kind}_options": options,
            f"{self.kind}_changes": " ".join(changes),
            f"{self.kind}_version": loaded.version,
            f"{self.kind}_code": code.own or revision(loaded.version),
        }


@dataclass(frozen=True)
class Cell:
    """With no method, it is the genie ceiling's. Its code is read once, and it keeps that identity when pickled."""

    method: Choice | None
    scenario: Choice
    hints: Track
    d: int
    cut: Cut = "own"
    metrics: tuple[Choice, ...] = ()

    @cached_property
    def code(self) -> dict[str, Fingerprint]:
        """Everything that can alter a result, in parts, apart from the metric plugins."""
        judge = "hawkesbench.running.fitting" if self.method else "hawkesbench.theory.ceiling"
        parts = {
            "harness": harness_fingerprint([judge, "hawkesbench.running.draws"], _PUBLIC_PACKAGES),
            "scenario": fingerprint(self.scenario.load()),
        }
        if self.method:
            parts["method"] = fingerprint(self.method.load())
        return parts

    @cached_property
    def metric_code(self) -> dict[str, Fingerprint]:
        return {choice.name: fingerprint(choice.load()) for choice in self.metrics}

    @cached_property
    def metric_codes(self) -> dict[str, str]:
        """Each metric plugin is keyed apart from the curve, so that one can be added or edited later."""
        return {choice.name: choice.key(self.metric_code[choice.name]) for choice in self.metrics}

    @cached_property
    def identity(self) -> Record:
        """The fields that every record of this cell carries."""
        code = digest([part.whole for part in self.code.values()]).hex()[:10]
        if self.method:
            return keyed({**self.method.describe(self.code["method"]), **self.setting, "code": code})
        return keyed({**self.setting, **self._describe_ceiling(), "code": code})

    @property
    def setting(self) -> Record:
        """The part of the identity that is the same for every method."""
        scenario = self.scenario.describe(self.code["scenario"])
        return {**scenario, "hints": self.hints, "d": self.d, "cut": self.cut, "scoring_version": SCORING}

    def ceiling(self) -> Cell:
        return replace(self, method=None, metrics=())

    def _describe_ceiling(self) -> Record:
        return {
            "method": CEILING,
            "method_options": {},
            "method_changes": "",
            "method_version": CEILING_VERSION,
            "method_code": revision(CEILING_VERSION),
            "hints": "genie",
            "cut": "own",
            "scoring_version": 0,
            "bound": ceiling_kind(self.scenario.load()),
        }

    def __str__(self) -> str:
        names = ("method", "method_changes", "scenario", "scenario_changes", "hints")
        words = [*(self.identity[name] for name in names), f"d={self.d}"]
        if self.identity["cut"] != "own":
            words.append(f"cut={self.cut}")
        return " ".join(filter(None, words))


def keyed(fields: Record) -> Record:
    """The fields of a curve, after ``curve``, which is their hash."""
    return {"curve": digest(fields).hex()[:16], **fields}


def revision(version: int) -> str:
    """What stands for code that goes by its declared version."""
    return f"r{version}"
