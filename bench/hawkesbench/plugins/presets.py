"""Presets: YAML files that give a plugin some options and a name of their own, read here without Hydra."""

from functools import cache
from importlib import metadata, resources
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import yaml

from hawkesbench.errors import InputError
from hawkesbench.plugins.registry import Kind, installed

# Enough for any honest chain of presets, and an end to one that includes itself.
_MAX_DEPTH = 10


def resolve(kind: Kind, name: str, depth: int = 0) -> dict[str, Any]:
    """The ``plugin``, and any ``label`` and options, behind the name of a plugin or a preset, or either's file."""
    if name.endswith(".py"):
        return {"plugin": str(_existing(name).resolve())}
    if name.endswith(".yaml"):
        path = _existing(name)
    else:
        named = [folder / kind / f"{name}.yaml" for folder in (own_folder(), *config_folders())]
        path = next(filter(Path.is_file, named), Path())
        if name in installed(kind) or not path.name:
            return {"plugin": name}
    settings = _read(path)
    bases = [base for base in settings.pop("defaults", []) if base != "_self_"]
    base = settings.pop("plugin", None) or (bases[0] if len(bases) == 1 else None)
    if not isinstance(base, str) or depth == _MAX_DEPTH:
        raise InputError(f"{path} names no {kind}: give it a line 'plugin: NAME' or 'defaults: [NAME, _self_]'")
    if base.endswith((".py", ".yaml")):
        base = str(path.parent / Path(base).expanduser())
    return resolve(kind, base, depth + 1) | settings


def own_folder() -> Path:
    return Path(str(resources.files("hawkesbench.conf")))


@cache
def config_folders() -> list[Path]:
    """The folders of YAML that plugins name. Nothing is imported, so a broken package cannot stop other methods."""
    folders = []
    for point in metadata.entry_points(group="hawkesbench.configs"):
        top, *rest = point.module.split(".")
        spec = find_spec(top)
        folders += [Path(root, *rest) for root in (spec and spec.submodule_search_locations) or []]
    return [folder for folder in folders if folder.is_dir()]


def _existing(name: str) -> Path:
    path = Path(name).expanduser()
    if not path.is_file():
        raise InputError(f"there is no file {name}")
    return path


def _read(path: Path) -> dict[str, Any]:
    try:
        settings = yaml.safe_load(path.read_bytes())
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not YAML: {' '.join(str(error).split())}") from None
    if not isinstance(settings, dict) or not isinstance(settings.get("defaults", []), list):
        raise InputError(f"{path} must hold lines of the form 'name: value'")
    return settings
