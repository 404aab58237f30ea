"""Numba's compiler, with a cache that notices every edit."""

import contextlib
import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

import numba
from numba.core.caching import FunctionCache


def compiled[Function: Callable[..., Any]](**options: Any) -> Callable[[Function], Function]:
    """`numba.njit`, cached on disk and free of the GIL.

    Numba's own cache watches only a function's file, although the machine code includes all that the function calls
    and every constant that it reads. This one watches those too.
    """

    def decorate(function: Function) -> Function:
        dispatcher: Any = numba.njit(nogil=True, **options)(function)
        _file_digest(function.__code__.co_filename)
        # With no folder that it may write to, Numba raises this, and each process compiles for itself.
        with contextlib.suppress(RuntimeError):
            dispatcher._cache = _WatchfulCache(function)
        return dispatcher

    return decorate


class _WatchfulCache(FunctionCache):
    def _index_key(self, signature: Any, codegen: Any) -> tuple[Any, ...]:
        return *super()._index_key(signature, codegen), *sorted(_ingredients(self._py_func, set()))


def _ingredients(function: FunctionType, seen: set[FunctionType]) -> set[str]:
    """The digests of the files of a function and of all that it calls, and the numbers that they read."""
    seen.add(function)
    found = {_file_digest(function.__code__.co_filename)}
    for name in _names(function.__code__):
        value = function.__globals__.get(name)
        callee = getattr(value, "__wrapped__", None)
        if isinstance(value, int | float):
            found.add(f"{name}={value}")
        elif isinstance(callee, FunctionType) and callee not in seen:
            found |= _ingredients(callee, seen)
    return found


def _names(code: CodeType) -> set[str]:
    inner = [_names(constant) for constant in code.co_consts if isinstance(constant, CodeType)]
    return set(code.co_names).union(*inner)


@cache
def _file_digest(name: str) -> str:
    """First asked for as the file is imported, so a later edit cannot lend its digest to the old code."""
    path = Path(name)
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else ""
