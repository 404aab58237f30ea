"""Finding methods, scenarios and metrics: by entry point, or in a file."""

import dataclasses
import difflib
import hashlib
import importlib.util
import inspect
import sys
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any, Literal

import pydantic
from pydantic_core import to_jsonable_python

from hawkesbench.errors import InputError, explain
from hawkesbench.plugins.method import Method
from hawkesbench.plugins.metric import Metric
from hawkesbench.plugins.scenario import Scenario

Kind = Literal["method", "scenario", "metric"]
_BASES = {"method": Method, "scenario": Scenario, "metric": Metric}
DEFAULT_METHOD = "bayes"
RESERVED_OPTIONS = {"plugin", "label"}


def load_method(name: str | Path, /, **options: Any) -> Method:
    """The installed method called ``name``, or the one in the file ``name``, with validated options.

    >>> load_method("two_stage", m=6).m
    6
    """
    return build(find("method", str(name)), options, f"method {name}")


def load_scenario(name: str | Path, /, **options: Any) -> Scenario:
    """Like `load_method`, for scenarios."""
    return build(find("scenario", str(name)), options, f"scenario {name}")


@cache
def installed(kind: Kind) -> dict[str, list[metadata.EntryPoint]]:
    """Entry points by name. Nothing is imported, so a broken plugin harms only itself."""
    points: dict[str, list[metadata.EntryPoint]] = {}
    for point in metadata.entry_points(group=f"hawkesbench.{kind}s"):
        points.setdefault(point.name, []).append(point)
    return dict(sorted(points.items()))


def find(kind: Kind, name: str) -> type[Any]:
    """The class behind a name or a path."""
    try:
        cls = _from_file(kind, Path(name)) if name.endswith(".py") else _from_entry_point(kind, name)
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(f"the {kind} {name} cannot be loaded: {explain(error)}") from error
    if not _implements(kind, cls):
        raise InputError(f"the {kind} {name} must be a complete subclass of hawkesbench.{_BASES[kind].__name__}")
    own = inspect.get_annotations(cls)
    if "__dataclass_fields__" not in vars(cls) and any("ClassVar" not in str(hint) for hint in own.values()):
        raise InputError(f"the {kind} {name} declares options, so it needs @dataclass(frozen=True)")
    if clash := RESERVED_OPTIONS & {field.name for field in dataclasses.fields(cls)}:
        raise InputError(f"the {kind} {name} may not have an option called {clash.pop()}")
    return cls


def build[Options](cls: type[Options], options: dict[str, Any], what: str) -> Options:
    """An instance of a dataclass, with names, types and ranges checked."""
    known = [field.name for field in dataclasses.fields(cls)]  # type: ignore[arg-type]
    for name in options:
        if name not in known:
            raise InputError(f"{what} has no option {name!r}.{suggest(name, known)}")
    try:
        return _adapter(cls).validate_python(options)  # type: ignore[arg-type]
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        problem = first["msg"].removeprefix("Value error, ")
        where = f" {first['loc'][0]}={first['input']!r}:" if first["loc"] else ""
        raise InputError(f"{what}:{where} {problem}") from None


def options_of(plugin: Any) -> dict[str, Any]:
    """Every option of a method or scenario, as JSON values. The seed is the harness's, not an option."""
    return _adapter(type(plugin)).dump_python(plugin, mode="json", exclude={"seed"})  # type: ignore[arg-type]


def defaults_of(cls: type[Any]) -> dict[str, Any]:
    """The default of every option, as JSON values; "???", Hydra's mark, where there is none."""
    defaults = {}
    for field in dataclasses.fields(cls):
        value = field.default if field.default_factory is dataclasses.MISSING else field.default_factory()
        defaults[field.name] = "???" if value is dataclasses.MISSING else to_jsonable_python(value)
    defaults.pop("seed", None)
    return defaults


def suggest(name: str, known: list[str]) -> str:
    """A sentence that points a mistyped name to the right one."""
    close = difflib.get_close_matches(name, known, n=1)
    return (f" Did you mean {close[0]}?" if close else "") + f" Choose from: {', '.join(known)}"


@cache
def _adapter(cls: type[Any]) -> pydantic.TypeAdapter[Any]:
    return pydantic.TypeAdapter(cls)


def _implements(kind: Kind, cls: Any) -> bool:
    return inspect.isclass(cls) and issubclass(cls, _BASES[kind]) and not inspect.isabstract(cls)


@cache
def _from_entry_point(kind: Kind, name: str) -> Any:
    points = installed(kind).get(name)
    if not points:
        raise InputError(f"no {kind} is called {name!r}.{suggest(name, list(installed(kind)))}")
    if len(points) > 1:
        owners = " and ".join(point.dist.name if point.dist else point.value for point in points)
        raise InputError(f"the {kind} name {name!r} is claimed by both {owners}: rename or uninstall one")
    return points[0].load()


def _from_file(kind: Kind, path: Path) -> Any:
    if not path.is_file():
        raise InputError(f"there is no file {path}")
    if path.stem in installed(kind):
        raise InputError(f"the {kind} name {path.stem!r} is taken by an installed {kind}: rename {path}")
    return _from_source(kind, path.resolve(), path.read_bytes())


@cache
def _from_source(kind: Kind, path: Path, source: bytes) -> Any:
    name = f"hawkesbench_plugin_{hashlib.sha256(bytes(path)).hexdigest()[:12]}"
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    sys.path.append(str(path.parent))  # The file may import helpers that lie beside it.
    # Compiled from source: cached bytecode misses an edit made within the same second.
    exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    classes = [cls for cls in vars(module).values() if _implements(kind, cls) and cls.__module__ == name]
    if len(classes) != 1:
        raise InputError(f"{path} must define one complete hawkesbench.{_BASES[kind].__name__}, not {len(classes)}")
    return classes[0]
