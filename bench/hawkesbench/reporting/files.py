"""Writing tables, figures and pages. Users' text stays text, and a file appears whole or not at all."""

import base64
import io
import os
import re
import uuid
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
from markupsafe import Markup
from matplotlib.figure import Figure

_PAGES = jinja2.Environment(loader=jinja2.PackageLoader("hawkesbench.reporting"), autoescape=True, trim_blocks=True)
_FORMULA = re.compile(r"(?![+-]?[\d.]+$)\s*[=+\-@]")


def write_whole(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        draft.write_bytes(content)
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def write_csv(path: Path, table: pd.DataFrame) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    inert = table.map(lambda cell: f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell)
    write_whole(path, inert.to_csv(index=False, lineterminator="\n").encode())


def png(figure: Figure) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=100)
    return buffer.getvalue()


def write_page(path: Path, template: str, **values: Any) -> None:
    """One self-contained page: its pictures are embedded, and it loads nothing."""
    page = _PAGES.get_template(template).render(**values, table=_html_table, embed=_data_address)
    write_whole(path, page.encode())


def _html_table(table: pd.DataFrame) -> Markup:
    return Markup(table.to_html(index=False, border=0, na_rep="", float_format="{:.4g}".format, escape=True))


def _data_address(image: bytes) -> str:
    return "data:image/png;base64," + base64.b64encode(image).decode()
