"""Unpacking compressed files, archives and pipes into a scratch folder, up to the limit on size."""

import lzma
import re
import tarfile
import tempfile
import zipfile
import zlib
from pathlib import Path
from typing import IO

import pyarrow as pa

from hawkesbench.errors import InputError
from hawkesbench.reading.formats import format_of
from hawkesbench.reading.limits import require_bytes

_COMPRESSED = ("gzip", "bz2", "xz", "zstd", "lz4")
# A compressed tar within a zip has three layers. An archive that holds itself has no end.
_DEEPEST = 4


def unpacked(path: Path, scratch: Path) -> Path:
    """The file or folder inside, which is ``path`` itself unless that is packed."""
    for _ in range(_DEEPEST):
        kind = None if path.is_dir() else format_of(path)
        if kind not in (*_COMPRESSED, "zip", "tar"):
            return path
        folder = Path(tempfile.mkdtemp(dir=scratch))
        try:
            path = _decompress(path, kind, folder) if kind in _COMPRESSED else _extract(path, kind, folder)
        except (
            OSError,
            EOFError,
            RuntimeError,
            zipfile.BadZipFile,
            tarfile.TarError,
            lzma.LZMAError,
            zlib.error,
        ) as error:
            raise InputError(f"{path.name} cannot be unpacked as {kind}: {error}") from None
    raise InputError(f"{path.name} lies within more than {_DEEPEST - 1} layers of packing")


def saved(stream: IO[bytes], path: Path) -> Path:
    with path.open("wb") as file:
        while block := stream.read(1 << 22):
            file.write(block)
            require_bytes(file.tell())
    return path


def inner_name(path: Path) -> str:
    return re.sub(r"(?i)(?<=.)\.(gz|gzip|bz2|xz|zst|lz4)$", "", path.name)


def _decompress(path: Path, kind: str, folder: Path) -> Path:
    with lzma.open(path) if kind == "xz" else pa.input_stream(str(path), compression=kind) as stream:
        return saved(stream, folder / inner_name(path))


def _extract(path: Path, kind: str, folder: Path) -> Path:
    """Both libraries keep every member inside the folder."""
    folder = folder / path.name
    folder.mkdir()
    if kind == "zip":
        with zipfile.ZipFile(path) as archive:
            archive.extractall(folder)
    else:
        with tarfile.open(path) as tar:
            files = [member for member in tar if member.isfile()]
            require_bytes(sum(member.size for member in files))
            tar.extractall(folder, files, filter="data")
    while folder.is_dir():
        inside = [member for member in folder.iterdir() if member.name != "__MACOSX" and member.name[0] != "."]
        if len(inside) != 1:
            break
        folder = inside[0]
    return folder
