"""The result store: one JSON line for each trial, in files that are only ever appended to.

Every writer has a file of its own, so there are no locks, and folders merge by being read together. A kill or a
full disk can tear only a file's last line, which then has no newline and is ignored.
"""

import gzip
import json
import uuid
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hawkesbench.analysis.records import Record
from hawkesbench.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

FORMAT = 1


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


def read_records(folders: Iterable[Path], curve: str = "") -> list[Record]:
    """One record for each trial, of one curve or of all: the latest, except that a skip replaces only a skip."""
    latest: dict[tuple[Any, ...], Record] = {}
    for folder in folders:
        for path in sorted(folder.glob(f"records/{curve}*.jsonl*")):
            for record in _read(path):
                key = (record["curve"], *trial_key(record))
                if key not in latest or _standing(record) > _standing(latest[key]):
                    latest[key] = record
    return [latest[key] for key in sorted(latest)]


def load_results(*folders: str | Path) -> "pd.DataFrame":
    """Every stored trial of these folders, one row each. Curves use the rows whose ``phase`` is "main"."""
    import pandas as pd

    paths = [Path(folder) for folder in folders]
    for path in paths:
        if not any(path.glob("records/*.jsonl*")):
            raise InputError(f"{path} holds no results: it has no records/*.jsonl")
    return pd.DataFrame(read_records(paths))


def _standing(record: Record) -> tuple[bool, float]:
    return record["status"] != "skipped", record["finished"]


def _read(path: Path) -> Iterator[Record]:
    with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
        for number, line in enumerate(file, 1):
            if not line.endswith(b"\n") or line.isspace():
                continue
            try:
                record = json.loads(line)
                version = record["format"]
            except (ValueError, KeyError, TypeError):
                raise InputError(f"line {number} of {path} is not a trial record: mend or delete that line") from None
            if version != FORMAT:
                raise InputError(f"{path} has format {version}, but this hawkesbench reads {FORMAT}: upgrade it")
            yield record
