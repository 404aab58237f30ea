"""Turning Hydra arguments into checked jobs, before any of them starts."""

import argparse
import re
from pathlib import Path
from typing import Any

from hydra import compose, initialize_config_module
from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException, MissingConfigException
from hydra.types import RunMode
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from hawkesbench.cli import config
from hawkesbench.errors import InputError
from hawkesbench.plugins.registry import suggest
from hawkesbench.reporting.wandb_settings import WandbSettings
from hawkesbench.running.job import Job

CONFIGS = "pkg://hawkesbench.conf"


def with_plugin_files(arguments: list[str]) -> list[str]:
    """The arguments, with each ``method=file.py`` or ``scenario=file.py`` replaced by the file's name."""
    rewritten = []
    for argument in arguments:
        key, _, values = argument.partition("=")
        for kind in config.KINDS:
            if key == kind and ".py" in values:
                paths = [str(Path(value.strip("'\"")).expanduser()) for value in values.split(",")]
                argument = f"{key}=" + ",".join(config.adopt_file(kind, p) if p.endswith(".py") else p for p in paths)
        # A path may hold spaces or accents, which Hydra's grammar takes only in quotes.
        if key == "out" and not re.fullmatch(r"""[\w/.\-]*|["'].*|.*\$\{.*""", values, re.ASCII):
            argument = "out='" + values.replace("'", r"\'") + "'"
        rewritten.append(argument)
    return rewritten


def expand(arguments: list[str]) -> tuple[list[Job], WandbSettings]:
    """The jobs that the arguments make, in Hydra's order, and the settings for W&B."""
    parser = argparse.ArgumentParser(prog="hawkesbench run", add_help=False)
    parser.add_argument("overrides", nargs="*")
    parser.add_argument("-m", "--multirun", action="store_true")
    parser.add_argument("-r", "--run", action="store_true")
    parser.add_argument("-cd", "--config-dir")
    parser.add_argument("-cn", "--config-name", default="config")
    flags = parser.parse_intermixed_args(arguments)
    try:
        with initialize_config_module(CONFIGS.removeprefix("pkg://"), version_base="1.3"):
            if flags.config_dir:
                folder = Path(flags.config_dir).resolve(strict=True)
                loader = GlobalHydra.instance().config_loader()
                loader.get_search_path().append("command-line", f"file://{folder}")
                loader.repository.initialize_sources(loader.get_search_path())  # type: ignore[attr-defined]
            made = [config.job_of(compose(flags.config_name, list(job))) for job in _job_overrides(flags)]
    except (HydraException, OmegaConfBaseException) as error:
        raise InputError(_explain(error)) from None
    jobs = [job for job, _ in made]
    if len({job.protocol.out for job in jobs}) > 1:
        raise InputError("all jobs of a sweep must share one out folder; their curves are kept apart within it")
    return jobs, made[0][1]


def _job_overrides(flags: argparse.Namespace) -> list[list[str]]:
    parser, loader = OverridesParser.create(), GlobalHydra.instance().config_loader()
    overrides = parser.parse_overrides(flags.overrides)
    if (
        not any(override.is_sweep_override() or "experiment" in override.key_or_group for override in overrides)
        and not flags.config_dir
    ):
        return [flags.overrides]
    settings = loader.load_configuration(flags.config_name, flags.overrides, RunMode.MULTIRUN).hydra
    if not (flags.multirun or settings.mode == RunMode.MULTIRUN):
        if any(override.is_sweep_override() for override in overrides):
            raise InputError("a list of values such as d=8,16 is a sweep: add -m")
        return [flags.overrides]
    swept = [f"{key}={value}" for key, value in (settings.sweeper.get("params") or {}).items()]
    return [
        list(job)
        for job in BasicSweeper.split_arguments(
            OverridesParser.create(loader).parse_overrides(swept + flags.overrides), None
        )[0]
    ]


def _explain(error: Exception) -> str:
    message = str(error).split("\nConfig search path")[0].strip()
    if isinstance(error, MissingConfigException) and error.options:
        group, _, name = str(error.missing_cfg_file).rpartition("/")
        return f"no {group} is called {name!r}.{suggest(name, list(error.options))}"
    if unknown := re.match(r"Could not override '([\w.]+)'", message):
        *path, name = unknown[1].split(".")
        node: Any = getattr(error.__cause__, "parent_node", None)
        known = [str(key) for key in node if key not in ("hydra", "plugin")] if OmegaConf.is_dict(node) else []
        owner = (
            f"the {path[-1]} {Path(node.plugin).stem}"
            if node is not None and "plugin" in node
            else ".".join(path) or "run"
        )
        return f"{owner} has no option {name!r}." + (suggest(name, known) if known else "")
    return " ".join(message.splitlines()[:2])
