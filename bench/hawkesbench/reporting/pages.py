"""Pages that are one file, work offline and load nothing from any host.

A template extends ``page.html`` and fills the blocks ``title``, ``body``, ``style`` and ``script``. The script runs
once plotly.js and ``data`` are unpacked, and has the helpers of ``page.js`` as ``page``.
"""

import base64
import functools
import gzip
import json
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
from markupsafe import Markup
from plotly.offline import get_plotlyjs
from plotly.utils import PlotlyJSONEncoder

from hawkesbench.files import write_text

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("hawkesbench.reporting"), autoescape=True, trim_blocks=True, lstrip_blocks=True
)


def write_page(path: Path, template: str, data: Any = None, **values: Any) -> None:
    """Render ``template`` with ``values``.

    Args:
        data: What the page's script gets: plain values, arrays and columns. NaN and infinity become null.
            Without it the page holds no plotly.js.
    """
    if data is not None:
        values["packed_data"] = _pack(json.dumps(data, cls=PlotlyJSONEncoder, separators=(",", ":")))
        values["packed_plotly"] = _packed_plotly()
    write_text(path, _TEMPLATES.get_template(template).render(**values, table=_html_table))


def columns_and_rows(table: pd.DataFrame) -> dict[str, list[Any]]:
    """A table in the form that ``page.table`` draws."""
    return {"columns": list(table), "rows": table.astype(object).where(table.notna(), None).to_numpy().tolist()}


@functools.cache
def _packed_plotly() -> str:
    return _pack(get_plotlyjs())


def _pack(text: str) -> str:
    """Base64 has no character that means anything in HTML, so no text can break out of its element."""
    return base64.b64encode(gzip.compress(text.encode(), compresslevel=6, mtime=0)).decode()


def _html_table(table: pd.DataFrame) -> Markup:
    markup = table.to_html(index=False, border=0, na_rep="", float_format="{:.4g}".format, escape=True)
    return Markup(f'<div class="table">{markup}</div>')
