"""A short hash of the code behind a plugin, so that an edited one is never pooled with its former self."""

import ast
import hashlib
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

# Stands for the code of the built-in scenarios and of the ceiling, so that tidying it does not orphan stored
# results. Raise it whenever their output changes; tests/test_reference.py fails when that is forgotten.
REVISION = "r1"


@cache
def fingerprint(cls: type) -> str:
    """Covers the modules of the class and its bases, and what they import from their own package or folder.

    Comments, docstrings and layout do not count.
    """
    modules = [sys.modules[base.__module__] for base in cls.__mro__]
    outside = [module for module in modules if module.__name__.split(".")[0] not in ("hawkesbench", "abc", "builtins")]
    sources: dict[Path, str] = {}
    for module in outside:
        if module.__file__ and module.__file__.endswith(".py"):
            path = Path(module.__file__)
            package = module.__name__.split(".")[0] if module.__package__ else None
            root = path.parents[module.__name__.count(".") + (path.name == "__init__.py")]
            # Beside a lone installed module lie all other libraries, which are not its own code.
            _collect(path, root, package or (path.stem if root.name.endswith("-packages") else None), sources)
    return hashlib.sha256("\0".join(sorted(sources.values())).encode()).hexdigest()[:10] if sources else REVISION


def _collect(path: Path, root: Path, package: str | None, sources: dict[Path, str]) -> None:
    if path in sources:
        return
    tree = ast.parse(path.read_bytes())
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node) is not None:
            node.body = node.body[1:] or [ast.Pass()]
    sources[path] = ast.unparse(tree)
    for parts in _imports(tree, path.relative_to(root).parts[:-1]):
        if package in (None, parts[0]):
            for file in (root.joinpath(*parts).with_suffix(".py"), root.joinpath(*parts, "__init__.py")):
                if file.is_file():
                    _collect(file, root, package, sources)


def _imports(tree: ast.AST, here: tuple[str, ...]) -> Iterator[list[str]]:
    """The dotted names that a module in the package ``here`` may import, split."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = list(here[: len(here) + 1 - node.level]) if node.level else []
            base += node.module.split(".") if node.module else []
            if base:
                yield base
            yield from ([*base, alias.name] for alias in node.names)
