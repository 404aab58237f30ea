"""The result store: one JSON line for each trial, in files that are only ever appended to.

Every writer has a file of its own, so there are no locks, and folders merge by being read together. A kill or a
full disk can tear only a file's last line, which then has no newline and is ignored. `docs/store.md` has the format.
"""

import gzip
import json
import re
import sys
import uuid
import zlib
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hawkesbench.analysis.records import CEILING, Record, extra_numbers, with_cut
from hawkesbench.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

FORMAT = 1
_KEY_TYPES: dict[str, Any] = {
    "curve": str,
    "phase": str,
    "seed": int,
    "T_over_log_d": int | float,
    "trial": int,
    "status": str,
    "finished": int | float,
}
# What a lone surrogate looks like in a line: escaped, or as the bytes that UTF-8 would give it.
_SURROGATE = re.compile(rb"\\u[dD][89a-fA-F]|\xed[\xa0-\xbf]")


class Writer:
    """Appends the records of one curve."""

    def __init__(self, folder: Path, curve: str) -> None:
        self.path = folder / "records" / f"{curve}-{uuid.uuid4().hex[:12]}.jsonl"

    def append(self, record: Record) -> None:
        if not self.path.exists():
            self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("ab") as file:
            file.write(json.dumps({"format": FORMAT, **record}, separators=(",", ":")).encode() + b"\n")


def trial_key(record: Record) -> tuple[Any, ...]:
    """The fields of a `Trial`."""
    return record["phase"], record["seed"], record["T_over_log_d"], record["trial"]


def record_files(folder: Path, curve: str = "") -> list[Path]:
    """The folder's files of records; with ``curve``, only those named after it."""
    paths = folder.glob(f"records/{curve}*")
    return sorted(path for path in paths if path.name.endswith((".jsonl", ".jsonl.gz")) and path.name[0] != ".")


def stream_records(folders: Iterable[Path]) -> Iterator[Record]:
    """Every record of these folders, one at a time and with repeats."""
    for folder in folders:
        paths = record_files(folder)
        if not paths:
            raise InputError(f"{folder} holds no results: it has no records/*.jsonl")
        for path in paths:
            yield from read_file(path)


def stream_curves(folder: Path, curves: Collection[str]) -> Iterator[Record]:
    """As `stream_records`, for these curves and the ceilings. Of another curve's file, only a line is read."""
    for path in record_files(folder):
        for record in read_file(path):
            if record["curve"] in curves or record.get("method") == CEILING:
                yield record
            elif path.name.startswith(record["curve"]):
                break


def read_records(folders: Iterable[Path], curve: str = "") -> list[Record]:
    """The `standing` records of all curves, or of one, for which only its own files are opened."""
    records = (record for folder in folders for path in record_files(folder, curve) for record in read_file(path))
    return standing(record for record in records if record["curve"].startswith(curve))


def load_results(*folders: str | Path) -> pd.DataFrame:
    """Every stored trial of these folders, one row each. Curves use the rows whose ``phase`` is "main"."""
    import pandas as pd

    records = standing(stream_records(map(Path, folders)))
    for record in records:
        with_cut(record).update(extra_numbers(record))
    return pd.DataFrame(records)


def read_file(path: Path) -> Iterator[Record]:
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            for number, line in enumerate(file, 1):
                if line.endswith(b"\n") and not line.isspace():
                    yield _parse(line, number, path)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{path} is damaged ({error}): copy it again, or move it away") from None


def _parse(line: bytes, number: int, path: Path) -> Record:
    try:
        record = json.loads(line)
        version = record["format"]
    except ValueError, KeyError, TypeError, RecursionError:
        raise InputError(f"line {number} of {path} is not a trial record: mend or delete that line") from None
    if version != FORMAT:
        raise InputError(f"{path} has format {version}, but this hawkesbench reads {FORMAT}: upgrade it")
    for name, kind in _KEY_TYPES.items():
        if not isinstance(record.get(name), kind):
            raise InputError(f"line {number} of {path} has no valid {name}: mend or delete that line")
    return _spelled_out(record) if (b"\\u" in line or not line.isascii()) and _SURROGATE.search(line) else record


def _spelled_out(value: Any) -> Any:
    """No table, terminal or file can take a lone surrogate, so it becomes the text of its escape."""
    if isinstance(value, str):
        return value.encode(errors="backslashreplace").decode()
    if isinstance(value, dict):
        return {_spelled_out(name): _spelled_out(item) for name, item in value.items()}
    return [_spelled_out(item) for item in value] if isinstance(value, list) else value


def standing(records: Iterable[Record]) -> list[Record]:
    """One record for each trial: the latest, except that a skip replaces only a skip."""
    latest: dict[tuple[Any, ...], Record] = {}
    previous: Record = {}
    for record in records:
        record = previous = _sharing(record, previous)
        key = (record["curve"], *trial_key(record))
        if key not in latest or _precedence(record) > _precedence(latest[key]):
            latest[key] = record
    return [latest[key] for key in sorted(latest)]


def _precedence(record: Record) -> tuple[bool, float]:
    return record["status"] != "skipped", record["finished"]


def _sharing(record: Record, previous: Record) -> Record:
    """The record, with the names and values that repeat from line to line held only once."""
    shared = {}
    for name, value in record.items():
        former = previous.get(name)
        shared[sys.intern(name)] = former if type(former) is type(value) and former == value else value
    return shared
