"""A sheet of an Excel or OpenDocument workbook."""

import csv
import datetime
from collections.abc import Sequence
from pathlib import Path

from python_calamine import CalamineWorkbook

from hawkesbench.errors import InputError
from hawkesbench.reading.cells import listing
from hawkesbench.reading.columns import matches
from hawkesbench.reading.delimited import open_delimited
from hawkesbench.reading.table import Table


def open_workbook(path: Path, sheet: str | None, roles: dict[str, str | None], scratch: Path) -> Table:
    """The sheet is saved as text, so that its header and its values are read by the same rules as any table's."""
    with path.open("rb") as file:
        book = CalamineWorkbook.from_filelike(file)
    if sheet is not None and sheet not in book.sheet_names:
        raise InputError(f"{path.name} has no sheet {sheet!r}. Give --sheet with one of: {listing(book.sheet_names)}")
    sheets = {
        name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
        for name in ([sheet] if sheet else book.sheet_names)
    }
    filled = [name for name, rows in sheets.items() if rows]
    if not filled:
        raise InputError(f"{path.name} is empty")
    chosen = [name for name in filled if any(_names_all(row, roles) for row in sheets[name][:100])] or filled
    if len(chosen) > 1:
        raise InputError(f"{path.name} has several sheets. Give --sheet with one of: {listing(chosen, most=40)}")
    text = scratch / path.name
    with text.open("w", encoding="utf-8", newline="") as out:
        csv.writer(out, delimiter="\t", lineterminator="\n").writerows(map(_text, row) for row in sheets[chosen[0]])
    table = open_delimited(text, "utf-8", roles)
    if others := [name for name in filled if name != chosen[0]]:
        table.notes.append(f"The sheet {listing(chosen)} was read. Passed over: {listing(others)}.")
    return table


def _names_all(row: Sequence[object], roles: dict[str, str | None]) -> bool:
    return all(matches(row, role, given) for role, given in roles.items())


def _text(cell: object) -> object:
    if isinstance(cell, datetime.timedelta):
        return f"{cell.days} days {datetime.timedelta(seconds=cell.seconds, microseconds=cell.microseconds)}"
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell
