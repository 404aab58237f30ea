"""Where ``recover`` may write: to new files, and over its own earlier output, known by how each file begins."""

import re
from collections.abc import Iterable
from pathlib import Path

from hawkesbench.errors import InputError

COLUMNS = ["source", "target", "weight", "probability", "latency", "weight_error", "branching_ratio"]
# A comment, since a program that edits the file and saves it again drops it: the file is then the user's.
MARK = "<!-- Written by hawkesbench recover -->"
_HEAD_BYTES = 1 << 14


def output_paths(out: Path) -> list[Path]:
    """The edge list, the GraphML file and the page."""
    return [out, out.with_suffix(".graphml"), out.with_suffix(".html")]


def is_own_output(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    first_line = re.split(rb"\r?\n", head)[0]
    return first_line == ",".join(COLUMNS).encode() or MARK.encode() in head


def require_free(out: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse unless all three files can be written with nothing lost."""
    if out.is_dir() or not out.name or out.suffix.lower() in (".html", ".graphml"):
        raise InputError(f"--out names the CSV file of edges, which {out} cannot be")
    read = [path for path in inputs if path.exists()]
    for path in output_paths(out):
        if path.exists() and any(path.samefile(other) for other in read):
            raise InputError(f"--out {out} would overwrite an input file, {path}: choose another name")
        if path.is_symlink() or (path.exists() and not is_own_output(path)):
            raise InputError(f"--out {out} would overwrite {path}, which recover did not write: choose another name")
