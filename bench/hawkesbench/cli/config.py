"""The schema of ``hawkesbench run``, and how Hydra finds the schemas of plugins."""

import dataclasses
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hydra.core.config_search_path import ConfigSearchPath
from hydra.core.object_type import ObjectType
from hydra.core.plugins import Plugins
from hydra.core.singleton import Singleton
from hydra.plugins.config_source import ConfigResult, ConfigSource
from hydra.plugins.search_path_plugin import SearchPathPlugin
from omegaconf import DictConfig, OmegaConf

from hawkesbench.errors import InputError
from hawkesbench.model.hints import Track
from hawkesbench.plugins.estimate import Cut
from hawkesbench.plugins.presets import config_folders
from hawkesbench.plugins.registry import Kind, build, defaults_of, find, installed
from hawkesbench.reporting.wandb_settings import WandbSettings
from hawkesbench.running.cell import Choice
from hawkesbench.running.job import Job
from hawkesbench.running.measuring import metric_choices
from hawkesbench.running.protocol import INTERNAL, Positive, Protocol

KINDS: tuple[Kind, ...] = ("method", "scenario")


@dataclass(frozen=True)
class RunConfig(Protocol):
    """Everything in the config but the method and the scenario."""

    d: int = 16
    T_over_log_d: Any = "auto"
    hints: Track = "informed"
    cut: Cut = "own"
    metrics: list[str] | str = field(default_factory=list)
    rerun: bool = False
    wandb: WandbSettings = field(default_factory=WandbSettings)


@dataclass(frozen=True)
class _Lengths:
    T_over_log_d: list[Positive]


def job_of(config: DictConfig) -> tuple[Job, WandbSettings]:
    """The checked job that a composed config describes."""
    values: Any = OmegaConf.to_container(config, resolve=True, throw_on_missing=True)
    method, scenario = (_choice(kind, values.pop(kind)) for kind in KINDS)
    settings = build(RunConfig, {**values, "out": str(Path(str(values["out"])).expanduser().resolve())}, "run")
    lengths = settings.T_over_log_d
    if lengths != "auto":
        lengths = build(
            _Lengths, {"T_over_log_d": lengths if isinstance(lengths, list) else [lengths]}, "run"
        ).T_over_log_d
        if not lengths:
            raise InputError("T_over_log_d is an empty list: give a number, a list or auto")
    protocol = Protocol(**{one.name: getattr(settings, one.name) for one in dataclasses.fields(Protocol)})
    if settings.rerun:
        # A time, so that a job that is requeued does not begin yet again.
        protocol = dataclasses.replace(protocol, reuse_from=time.time())
    metrics = metric_choices([settings.metrics] if isinstance(settings.metrics, str) else settings.metrics)
    job = Job.checked(method, scenario, settings.hints, settings.d, lengths, protocol, settings.cut, metrics)
    return job, settings.wandb


def _choice(kind: Kind, node: Any) -> Choice:
    if not isinstance(node, dict) or "plugin" not in node:
        raise InputError(f"the {kind} config names no plugin: start it with 'defaults: [NAME, _self_]'")
    options = {key: value for key, value in node.items() if key not in ("plugin", "label")}
    return Choice(kind, node["plugin"], options, node.get("label"))


class PluginFiles(metaclass=Singleton):
    """The files that the command line names. Launchers compose configs again elsewhere, and take singletons along."""

    def __init__(self) -> None:
        self.paths: dict[Kind, dict[str, str]] = {kind: {} for kind in KINDS}

    def adopt(self, kind: Kind, path: str) -> str:
        """Make the file of a plugin or a preset known to Hydra, under the name that is returned."""
        find(kind, Choice.named(kind, path).plugin)
        file = Path(path).resolve()
        if _plugins(kind).get(file.stem, str(file)) != str(file):
            raise InputError(f"two {kind}s are called {file.stem}: rename {file.name}")
        self.paths[kind][file.stem] = str(file)
        return file.stem


def _plugins(kind: Kind) -> dict[str, str]:
    return {name: name for name in installed(kind)} | PluginFiles().paths[kind]


class SchemaSource(ConfigSource):
    """Serves each plugin's options as a config. Only the plugins that a job names are ever imported."""

    @staticmethod
    def scheme() -> str:
        return "hawkesbench"

    def load_config(self, config_path: str) -> ConfigResult:
        kind, _, name = config_path.removesuffix(".yaml").partition("/")
        node = {key: value for key, value in defaults_of(RunConfig).items() if key not in INTERNAL}
        node["seed"] = RunConfig.seed
        for known in KINDS:
            if kind == known:
                choice = Choice.named(known, _plugins(known)[name])
                defaults = defaults_of(find(known, choice.plugin))
                node = {"plugin": choice.plugin, "label": choice.label, **defaults, **choice.options}
        return ConfigResult(self.provider, f"{self.scheme()}://", OmegaConf.create(node), {"package": None})

    def is_group(self, config_path: str) -> bool:
        return config_path.strip("/") in ("", *KINDS)

    def is_config(self, config_path: str) -> bool:
        kind, _, name = config_path.removesuffix(".yaml").partition("/")
        return name in self.list(kind, ObjectType.CONFIG) or (kind, name) == ("schema", "")

    def available(self) -> bool:
        return True

    def list(self, config_path: str, results_filter: ObjectType | None) -> list[str]:
        if config_path == "":
            return [*KINDS] if results_filter != ObjectType.CONFIG else []
        return [
            name
            for kind in KINDS
            if kind == config_path and results_filter != ObjectType.GROUP
            for name in _plugins(kind)
        ]


class PluginSearchPath(SearchPathPlugin):
    """Adds the packages of YAML that plugins name under ``hawkesbench.configs``, and then the schemas."""

    def manipulate_search_path(self, search_path: ConfigSearchPath) -> None:
        for folder in config_folders():
            search_path.append("hawkesbench plugin", f"file://{folder}")
        search_path.append("hawkesbench schemas", "hawkesbench://")


def register() -> None:
    """Call this at the start of each command."""
    for files in PluginFiles().paths.values():
        files.clear()
    Plugins.instance().register(SchemaSource)
    Plugins.instance().register(PluginSearchPath)
