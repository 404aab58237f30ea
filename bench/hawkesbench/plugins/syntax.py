"""What a Python file says and what it imports, apart from comments, docstrings, layout and Python's version."""

import ast
import hashlib
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

_DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)
_COMPUTED_IMPORTS = ("import_module", "__import__")
_LOADERS = {"load_method": "method", "load_scenario": "scenario"}


class Summary(NamedTuple):
    """
    Attributes:
        imports: Each name that may be a module, after the number of dots that lead it.
        loads: The kind and name of each plugin that it loads by a literal name.
        computes_imports: It imports by a name that only running it would tell.
    """

    digest: str
    imports: list[tuple[int, str]]
    loads: list[tuple[str, str]]
    computes_imports: bool


@cache
def summarise(source: bytes) -> Summary:
    try:
        tree = ast.parse(source)
    except SyntaxError, ValueError:
        return Summary(hashlib.sha256(source).hexdigest(), [], [], False)
    words: list[str] = []
    nodes: list[ast.AST] = []
    _spell(tree, words, nodes)
    calls = [(_callee(node), node.args) for node in nodes if isinstance(node, ast.Call)]
    loads = [
        (_LOADERS[name], str(arguments[0].value))
        for name, arguments in calls
        if name in _LOADERS and arguments and isinstance(arguments[0], ast.Constant)
    ]
    return Summary(
        digest=hashlib.sha256(" ".join(words).encode()).hexdigest(),
        imports=[name for node in nodes for name in _imported(node)],
        loads=loads,
        computes_imports=any(name in _COMPUTED_IMPORTS for name, _ in calls),
    )


def _spell(node: ast.AST, words: list[str], nodes: list[ast.AST]) -> None:
    """`ast.dump` and `ast.unparse` change with Python's version. New versions add fields that old code leaves empty."""
    nodes.append(node)
    words.append(type(node).__name__)
    if isinstance(node, ast.Constant):
        words.append(ascii(node.value))
        return
    for field in node._fields:
        value = _essential(node, field)
        if value is None or value == []:
            continue
        words.append(f"{field}(")
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST):
                _spell(child, words, nodes)
            else:
                words.append(ascii(child))
        words.append(")")


def _essential(node: ast.AST, field: str) -> Any:
    value = getattr(node, field, None)
    if field == "body" and isinstance(node, _DOCUMENTED) and ast.get_docstring(node, clean=False) is not None:
        return node.body[1:]
    return value


def _imported(node: ast.AST) -> Iterator[tuple[int, str]]:
    if isinstance(node, ast.Import):
        yield from ((0, alias.name) for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        prefix = f"{node.module}." if node.module else ""
        yield from ((node.level, prefix + alias.name) for alias in node.names)


def _callee(call: ast.Call) -> str:
    return getattr(call.func, "attr", None) or getattr(call.func, "id", "")
