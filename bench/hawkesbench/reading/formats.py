"""What a file is, by its first bytes rather than by its name."""

import re
import zipfile
from pathlib import Path

from hawkesbench.errors import InputError
from hawkesbench.reading.limits import require_bytes

_READ = {
    rb"PAR1": "Parquet",
    rb"ARROW1": "Arrow",
    rb"\x93NUMPY": "NumPy",
    rb"MATLAB \d": "MATLAB",
    rb"\x89HDF": "NWB",
    rb"\xd0\xcf\x11\xe0": "Excel",
    rb"PK(\x03\x04|\x05\x06)": "zip",
    rb".{257}ustar": "tar",
    rb"\x1f\x8b": "gzip",
    rb"BZh\d1AY": "bz2",
    rb"\xfd7zXZ": "xz",
    rb"\x28\xb5\x2f\xfd": "zstd",
    rb"\x04\x22\x4d\x18": "lz4",
    rb"(\xef\xbb\xbf)?\s*(\[\s*[\[{]|\{\s*\")": "JSON",
}
_REFUSED = {
    rb"\x80[\x02-\x05]": "a pickle, and pickles are never loaded",
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype html|html|table)": "an HTML page",
    rb"(\xef\xbb\xbf)?\s*<(\?xml|!--|[\w:.-]+[^<>]*>\s*<.*(</|/>))": "XML",
    rb"%PDF": "a PDF document",
    rb"\{\\rtf": "rich text",
    rb"SQLite format": "an SQLite database",
    rb"RD[XA]\d|X\n\0\0\0": "R data",
    rb"\x89PNG|\xff\xd8\xff|GIF8|II\*\0|MM\0\*": "a picture",
    rb"7z\xbc\xaf|Rar!": "a 7z or RAR archive",
    rb"CDF[\x01\x02]": "NetCDF",
    rb"\xd4\xc3\xb2\xa1|\x0a\x0d\x0d\x0a": "a packet capture",
}
# These have no mark of their own.
_BY_SUFFIX = {
    ".mat": "MATLAB",
    ".json": "JSON",
    ".jsonl": "JSON",
    ".parquet": "Parquet",
    ".pq": "Parquet",
    ".npy": "NumPy",
}
_REFUSED_BY_SUFFIX = {".pkl": "a pickle, and pickles are never loaded", ".yaml": "YAML", ".yml": "YAML", ".xml": "XML"}
_REFUSED_BY_SUFFIX[".pickle"] = _REFUSED_BY_SUFFIX[".pkl"]


def format_of(path: Path) -> str:
    """The name of a format that is read, which is "text" for any delimited table. Others are refused."""
    require_bytes(path.stat().st_size)
    with path.open("rb") as file:
        head = file.read(2048)
    for pattern, name in _READ.items():
        if re.match(pattern, head, re.DOTALL):
            return _zipped_format(path) if name == "zip" else name
    refused = [what for pattern, what in _REFUSED.items() if re.match(pattern, head, re.DOTALL)]
    if what := next(iter(refused), _REFUSED_BY_SUFFIX.get(path.suffix.lower())):
        raise _not_read(path, what)
    if not head:
        return "text"
    return _BY_SUFFIX.get(path.suffix.lower(), "text")


def _zipped_format(path: Path) -> str:
    try:
        with zipfile.ZipFile(path) as archive:
            require_bytes(sum(member.file_size for member in archive.infolist()))
            names = archive.namelist()
    except zipfile.BadZipFile as error:
        raise InputError(f"{path.name} is a damaged zip file: {error}") from None
    if "content.xml" in names or any(name.startswith("xl/") for name in names):
        return "Excel"
    if "[Content_Types].xml" in names:
        raise _not_read(path, "an office document with no sheets")
    if any(name.endswith(".pkl") for name in names):
        raise _not_read(path, _REFUSED_BY_SUFFIX[".pkl"])
    is_npz = path.suffix.lower() != ".zip" and names and all(name.endswith(".npy") for name in names)
    return "NumPy" if is_npz else "zip"


def _not_read(path: Path, what: str) -> InputError:
    return InputError(f"{path.name} is {what}. That is not read: save the events as CSV or Parquet")
