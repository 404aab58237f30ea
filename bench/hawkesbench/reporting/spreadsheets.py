"""Writing tables, in which users' text stays text."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from hawkesbench.files import write_text

if TYPE_CHECKING:
    import pandas as pd

_FORMULA = re.compile(r"(?![+-]?[\d.]+$)\s*[=+\-@]")


def write_csv(path: Path, table: pd.DataFrame) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    inert = table.copy()
    for name in table.select_dtypes(exclude=["number", "bool"]):
        inert[name] = table[name].map(_inert)
    write_text(path, inert.to_csv(index=False, lineterminator="\n"))


def _inert(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    text = cell.encode(errors="backslashreplace").decode()
    return f"'{text}" if _FORMULA.match(text) else text
