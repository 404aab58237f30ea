"""The schema of ``hawkesbench run``, and how Hydra finds the schemas of plugins."""

import dataclasses
import os
from dataclasses import dataclass, field
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from hydra.core.config_search_path import ConfigSearchPath
from hydra.core.object_type import ObjectType
from hydra.core.plugins import Plugins
from hydra.plugins.config_source import ConfigResult, ConfigSource
from hydra.plugins.search_path_plugin import SearchPathPlugin
from omegaconf import DictConfig, OmegaConf

from hawkesbench.errors import InputError
from hawkesbench.model.hints import Track
from hawkesbench.plugins.registry import Kind, build, defaults_of, find, installed
from hawkesbench.reporting.wandb_settings import WandbSettings
from hawkesbench.running.cell import Choice
from hawkesbench.running.job import Job
from hawkesbench.running.protocol import Positive, Protocol

KINDS: tuple[Kind, ...] = ("method", "scenario")
# Launchers compose configs again in other processes, which inherit the environment and little else.
_FILES = "HAWKESBENCH_PLUGIN_FILES"


@dataclass(frozen=True)
class RunConfig(Protocol):
    """Everything in the config but the method and the scenario."""

    d: int = 16
    T_over_log_d: Any = "auto"
    hints: Track = "informed"
    wandb: WandbSettings = field(default_factory=WandbSettings)


@dataclass(frozen=True)
class _Lengths:
    T_over_log_d: list[Positive]


def job_of(config: DictConfig) -> tuple[Job, WandbSettings]:
    """The checked job that a composed config describes."""
    values: Any = OmegaConf.to_container(
        OmegaConf.masked_copy(config, [str(key) for key in config if key != "hydra"]),
        resolve=True,
        throw_on_missing=True,
    )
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
    return Job.checked(method, scenario, settings.hints, settings.d, lengths, protocol), settings.wandb


def _choice(kind: Kind, node: Any) -> Choice:
    if not isinstance(node, dict) or "plugin" not in node:
        raise InputError(f"the {kind} config names no plugin: start it with 'defaults: [NAME, _self_]'")
    options = {key: value for key, value in node.items() if key not in ("plugin", "label")}
    return Choice(kind, node["plugin"], options, node.get("label"))


def adopt_file(kind: Kind, path: str) -> str:
    """Make a plugin file known to Hydra, under the name that is returned."""
    find(kind, path)
    file = Path(path).resolve()
    if _plugins(kind).get(file.stem, str(file)) != str(file):
        raise InputError(f"two {kind} files are called {file.name}: rename one")
    os.environ[f"{_FILES}_{kind}"] = os.pathsep.join(filter(None, [os.environ.get(f"{_FILES}_{kind}"), str(file)]))
    return file.stem


def _plugins(kind: Kind) -> dict[str, str]:
    files = filter(None, os.environ.get(f"{_FILES}_{kind}", "").split(os.pathsep))
    return {name: name for name in installed(kind)} | {Path(file).stem: file for file in files}


class SchemaSource(ConfigSource):
    """Serves each plugin's options as a config. Only the plugins that a job names are ever imported."""

    @staticmethod
    def scheme() -> str:
        return "hawkesbench"

    def load_config(self, config_path: str) -> ConfigResult:
        kind, _, name = config_path.removesuffix(".yaml").partition("/")
        node = defaults_of(RunConfig) | {"seed": RunConfig.seed}
        for known in KINDS:
            if kind == known:
                plugin = _plugins(known)[name]
                node = {"plugin": plugin, "label": None, **defaults_of(find(known, plugin))}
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


@cache
def config_folders() -> list[Path]:
    """Found without importing anything, so that a broken package cannot stop other methods."""
    from importlib.util import find_spec

    folders = []
    for point in metadata.entry_points(group="hawkesbench.configs"):
        top, *rest = point.module.split(".")
        spec = find_spec(top)
        folders += [Path(root, *rest) for root in (spec and spec.submodule_search_locations) or []]
    return [folder for folder in folders if folder.is_dir()]


def register() -> None:
    Plugins.instance().register(SchemaSource)
    Plugins.instance().register(PluginSearchPath)
