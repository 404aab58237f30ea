"""Hashes of the code and files behind a result, so that an edited plugin is never pooled with its former self."""

import hashlib
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from hawkesbench.errors import InputError
from hawkesbench.plugins.sources import Sources, is_harness
from hawkesbench.plugins.syntax import summarise

Stamp = tuple[int, ...]


@dataclass(frozen=True)
class Fingerprint:
    """Comments, docstrings, layout and the version of Python do not count.

    Attributes:
        own: The hash of what lies outside hawkesbench; empty if nothing does.
        whole: The hash of everything.
        contents: The hash of each file's very bytes, by which an edit is noticed quickly.
    """

    own: str
    whole: str
    contents: dict[Path, str]


def fingerprint(plugin: Any) -> Fingerprint:
    """Of a method, scenario or metric: its code, all of ours that it imports, and the files that it declares."""
    sources = Sources()
    sources.add_class(type(plugin))
    return _fingerprint(sources.files, dict(_declared(plugin)))


def harness_fingerprint(modules: Iterable[str], packages: Iterable[str]) -> Fingerprint:
    sources = Sources()
    for module in modules:
        sources.add_module(module)
    for package in packages:
        sources.add_package(package)
    return _fingerprint(sources.files, {})


def stamp(path: Path) -> Stamp:
    """Changes whenever the file does, even if it is then changed back. Empty if there is no such file."""
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def content_hash(path: Path) -> str:
    """Of a file's bytes or a folder's listing."""
    return _content_hash(path, stamp(path))


@cache
def _content_hash(path: Path, stamp: Stamp) -> str:
    if not stamp:
        return ""
    if path.is_dir():
        return _short(str(member.relative_to(path)) for member in _members(path))
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _fingerprint(modules: dict[str, Path], declared: dict[str, Path]) -> Fingerprint:
    # Taken first: should a file change before its meaning is read, it then fails to match.
    contents = {path: content_hash(path) for path in [*modules.values(), *declared.values()]}
    meanings = {name: contents[path] for name, path in declared.items()}
    for name, path in modules.items():
        meanings[name] = summarise(path.read_bytes()).digest if path.suffix == ".py" else contents[path]
    own = [f"{name} {meaning}" for name, meaning in meanings.items() if not is_harness(name)]
    whole = [f"{name} {meaning}" for name, meaning in meanings.items()]
    return Fingerprint(_short(own) if own else "", _short(whole), contents)


def _declared(plugin: Any) -> Iterator[tuple[str, Path]]:
    """Each declared file, under a name that does not depend on where it lies."""
    home = Path(getattr(sys.modules[type(plugin).__module__], "__file__", None) or "").parent
    for number, name in enumerate(getattr(plugin, "files", tuple)()):
        given = Path(name).expanduser()
        places = dict.fromkeys(path.absolute() for path in (home / given, given) if path.exists())
        if not places:
            raise InputError(f"{type(plugin).__name__} declares the file {name}, which does not exist")
        # The file beside the plugin and the one in the working folder are often one.
        for place, path in enumerate({path.resolve(): path for path in places}.values()):
            for member in [path, *_members(path)]:
                yield f"<declared {number} {place}>{member.relative_to(path)}", member


def _members(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if "__pycache__" not in path.parts)


def _short(lines: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(sorted(lines)).encode(errors="surrogateescape")).hexdigest()[:10]
