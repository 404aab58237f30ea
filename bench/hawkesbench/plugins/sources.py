"""Finding the files of code that a plugin rests on, without importing any."""

import importlib.machinery
import importlib.util
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path

from hawkesbench.plugins.registry import installed
from hawkesbench.plugins.syntax import summarise

HARNESS = "hawkesbench"
_SUFFIXES = [".py", *importlib.machinery.EXTENSION_SUFFIXES]
_STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib"))


class Sources:
    """Modules and all that they import, by name, short of other people's installed libraries.

    Imports are followed into hawkesbench, into the packages that were added, and into any code that was not
    installed as a copy: a module beside a plugin's file, on ``PYTHONPATH``, or in an editable project.
    """

    def __init__(self) -> None:
        self.files: dict[str, Path] = {}
        self._own_packages = {HARNESS}
        self._folders: list[Path] = []
        self._homes: dict[str, list[Path]] = {}

    def add_class(self, cls: type) -> None:
        """The module of a plugin's class, and those of its bases."""
        for base in cls.__mro__:
            module = sys.modules[base.__module__]
            if base.__module__.startswith("hawkesbench_plugin_") and module.__file__:
                self._add_file(Path(module.__file__))
            elif base is cls or hasattr(base, "__dataclass_fields__"):
                self._add_plugin_module(base.__module__)

    def add_module(self, name: str) -> None:
        """A module and the packages that hold it, since importing it runs their ``__init__.py``."""
        parts = name.split(".")
        for home in self._homes_of(parts[0]):
            for depth in range(1, len(parts) + 1):
                stem = home.joinpath(*parts[1:depth])
                for file in (stem / "__init__.py", *(stem.parent / (stem.name + suffix) for suffix in _SUFFIXES)):
                    if file.is_file():
                        self._add(".".join(parts[:depth]), file)

    def add_package(self, name: str) -> None:
        """Every module of a package."""
        top, *rest = name.split(".")
        for home in self._homes_of(top):
            for file in sorted(home.joinpath(*rest).rglob("*.py")):
                parts = [top, *file.relative_to(home).with_suffix("").parts]
                self.add_module(".".join(parts).removesuffix(".__init__"))

    def _add_plugin_module(self, name: str) -> None:
        top = name.partition(".")[0]
        if top not in self._own_packages:
            self._own_packages.add(top)
            self._homes.pop(top, None)
        self.add_module(name)

    def _add_file(self, file: Path) -> None:
        """A file that was loaded by its path, and so has no name that could matter."""
        if file not in self.files.values():
            self._folders.append(file.parent)
            self._add(f"<file {len(self._folders)}>", file)

    def _add(self, name: str, file: Path) -> None:
        if name in self.files:
            return
        self.files[name] = file
        if file.suffix != ".py":
            return
        summary = summarise(file.read_bytes())
        package = name.split(".") if file.name == "__init__.py" else name.split(".")[:-1]
        for dots, imported in summary.imports:
            start = package[: len(package) + 1 - dots] if dots else []
            self.add_module(".".join([*start, imported]))
        for kind, plugin in summary.loads:
            self._add_loaded(kind, plugin)
        if summary.computes_imports and not is_harness(name):
            self._add_neighbours(package, file)

    def _add_loaded(self, kind: str, plugin: str) -> None:
        if plugin.endswith(".py") and Path(plugin).is_file():
            self._add_file(Path(plugin).resolve())
        for point in installed(kind).get(plugin, []):
            self._add_plugin_module(point.module)

    def _add_neighbours(self, package: list[str], file: Path) -> None:
        if package:
            self.add_package(package[0])
        elif file.parent in self._folders:
            for neighbour in sorted(set(file.parent.glob("*.py")) - {file}):
                self.add_module(neighbour.stem)

    def _homes_of(self, top: str) -> list[Path]:
        if top not in self._homes:
            self._homes[top] = list(self._find_homes(top))
        return self._homes[top]

    def _find_homes(self, top: str) -> Iterator[Path]:
        """The folders of a top-level package, or the path of a lone module without its suffix."""
        if top in sys.stdlib_module_names or top == "__main__" or not top.isidentifier():
            return
        for folder in self._folders:
            if (folder / f"{top}.py").is_file() or (folder / top / "__init__.py").is_file():
                yield folder / top
        spec = importlib.util.find_spec(top)
        if spec is None:
            return
        homes = [Path(folder) for folder in spec.submodule_search_locations or []]
        if not homes and spec.origin:
            homes = [Path(spec.origin).with_name(top)]
        yield from (home for home in homes if top in self._own_packages or not _is_library(home))


def is_harness(module: str) -> bool:
    return module.partition(".")[0] == HARNESS


def _is_library(path: Path) -> bool:
    return path.is_relative_to(_STANDARD_LIBRARY) or any(part.endswith("-packages") for part in path.parts)
