"""Writing files. Users' text stays text, and a file appears whole or not at all."""

import io
import os
import re
import uuid
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

_FORMULA = re.compile(r"(?![+-]?[\d.]+$)\s*[=+\-@]")


def write_whole(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        draft.write_bytes(content)
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    """As UTF-8. A lone surrogate, which has no encoding, is spelled out."""
    write_whole(path, text.encode(errors="backslashreplace"))


def write_csv(path: Path, table: "pd.DataFrame") -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    inert = table.copy()
    for name in table.select_dtypes(exclude=["number", "bool"]):
        inert[name] = table[name].map(_inert)
    write_text(path, inert.to_csv(index=False, lineterminator="\n"))


def png(figure: "Figure", dpi: int = 100) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=dpi)
    return buffer.getvalue()


def _inert(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    text = cell.encode(errors="backslashreplace").decode()
    return f"'{text}" if _FORMULA.match(text) else text
