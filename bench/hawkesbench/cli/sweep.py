"""Turning Hydra arguments into checked jobs, before any of them starts."""

import argparse
import math
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from hydra import compose, initialize_config_module
from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override
from hydra.errors import HydraException, MissingConfigException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from hawkesbench.cli import config
from hawkesbench.cli.launchers import Launcher
from hawkesbench.errors import InputError
from hawkesbench.plugins.registry import suggest
from hawkesbench.reporting.wandb_settings import WandbSettings
from hawkesbench.running.job import Job

CONFIGS = "pkg://hawkesbench.conf"
# Hydra takes about a fifth of a second over each.
MAX_JOBS = 20_000
_FILE_ENDINGS = (".py", ".yaml")


class Sweep(NamedTuple):
    """``jobs`` are in Hydra's order."""

    jobs: list[Job]
    wandb: WandbSettings
    launcher: Launcher


def with_plugin_files(arguments: list[str]) -> list[str]:
    """The arguments, with each file that is given as a method or a scenario replaced by its name."""
    adopt, rewritten = config.PluginFiles().adopt, []
    for argument in arguments:
        key, _, values = argument.partition("=")
        for kind in config.KINDS:
            if key == kind and any(ending in values for ending in _FILE_ENDINGS):
                paths = [str(Path(value.strip("'\"")).expanduser()) for value in values.split(",")]
                names = [adopt(kind, path) if path.endswith(_FILE_ENDINGS) else path for path in paths]
                argument = f"{key}=" + ",".join(names)
        # A path may hold spaces or accents, which Hydra's grammar takes only in quotes.
        if key == "out" and not re.fullmatch(r"""[\w/.\-]*|["'].*|.*\$\{.*""", values, re.ASCII):
            argument = f"out={quoted(values)}"
        rewritten.append(argument)
    return rewritten


def quoted(path: str | Path) -> str:
    """A folder's name may hold anything that Hydra's grammar gives a meaning."""
    return "'" + str(path).replace("'", r"\'").replace("${", r"\${") + "'"


def expand(arguments: list[str]) -> Sweep:
    """The jobs that the arguments make."""
    flags = _parse(arguments)
    try:
        with initialize_config_module(CONFIGS.removeprefix("pkg://"), version_base="1.3"):
            loader = GlobalHydra.instance().config_loader()
            if flags.config_dir:
                folder = Path(flags.config_dir).resolve(strict=True)
                loader.get_search_path().append("command-line", f"file://{folder}")
                loader.repository.initialize_sources(loader.get_search_path())  # type: ignore[attr-defined]
            settings = loader.load_configuration(flags.config_name, flags.overrides, RunMode.MULTIRUN).hydra
            multirun = flags.multirun or settings.mode == RunMode.MULTIRUN
            made = [config.job_of(composed) for composed in _compose_jobs(flags, settings, multirun)]
            launcher: Any = OmegaConf.to_container(settings.launcher) if multirun else {}
    except (HydraException, OmegaConfBaseException) as error:
        raise InputError(_explain(error)) from None
    jobs = [job for job, _ in made]
    if len({job.protocol.out for job in jobs}) > 1:
        raise InputError("all jobs of a sweep must share one out folder; their curves are kept apart within it")
    return Sweep(jobs, made[0][1], Launcher(launcher))


def single_job(arguments: list[str]) -> Job:
    """For the commands that take the arguments of one job of `run`."""
    config.register()
    jobs = expand(["-m", *with_plugin_files(arguments)]).jobs
    if len(jobs) != 1:
        raise InputError(f"these arguments make {len(jobs)} jobs, but this command does not sweep")
    return jobs[0]


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="hawkesbench run", add_help=False)
    parser.add_argument("overrides", nargs="*")
    parser.add_argument("-m", "--multirun", action="store_true")
    parser.add_argument("-r", "--run", action="store_true")
    parser.add_argument("-cd", "--config-dir")
    parser.add_argument("-cn", "--config-name", default="config")
    return parser.parse_intermixed_args(arguments)


def _compose_jobs(flags: argparse.Namespace, settings: DictConfig, multirun: bool) -> Iterator[DictConfig]:
    """Each job's config, to be resolved before the next is asked for."""
    earlier = None
    for overrides in _job_overrides(flags, settings, multirun):
        composed = compose(flags.config_name, overrides)
        if earlier is not None:
            OmegaConf.copy_cache(earlier, composed)  # So that ${now:...} is one moment for all.
        yield composed
        earlier = composed


def _job_overrides(flags: argparse.Namespace, settings: DictConfig, multirun: bool) -> list[list[str]]:
    parser = OverridesParser.create(GlobalHydra.instance().config_loader())
    if not multirun:
        if any(override.is_sweep_override() for override in parser.parse_overrides(flags.overrides)):
            raise InputError("a list of values such as d=8,16 is a sweep: add -m")
        return [flags.overrides]
    if not settings.sweeper._target_.endswith(f".{BasicSweeper.__name__}"):
        raise InputError(
            "only Hydra's basic sweeper can work, since a job measures a curve and returns no objective: "
            "search a method's options with `hawkesbench tune`"
        )
    swept = [f"{key}={value}" for key, value in (settings.sweeper.get("params") or {}).items()]
    overrides = parser.parse_overrides(swept + flags.overrides)
    sizes = {override.get_key_element(): _size(override) for override in overrides}
    if not 1 <= math.prod(sizes.values()) <= MAX_JOBS:
        raise InputError(f"a sweep must have from 1 to {MAX_JOBS:,} jobs")
    return [list(job) for job in BasicSweeper.split_arguments(overrides, None)[0]]


def _size(override: Override) -> int:
    if not override.is_sweep_override():
        return 1
    if not override.is_discrete_sweep():
        raise InputError(f"{override.input_line} has no list of values to sweep: list them, or use `hawkesbench tune`")
    return len(list(islice(override.sweep_string_iterator(), MAX_JOBS + 1)))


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
