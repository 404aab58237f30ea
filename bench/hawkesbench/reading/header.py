"""Finding the header and the delimiter of a table in text."""

import csv
import re
from dataclasses import dataclass
from pathlib import Path

from hawkesbench.errors import InputError
from hawkesbench.reading.columns import matches

_DELIMITERS = ("\t", ";", ",", "|", " ")
# Instruments write some dozens of lines before the header.
_HEADER_WITHIN = 100
_HEAD_CHARACTERS = 1 << 20


@dataclass(frozen=True)
class Header:
    """``skipped`` lines come before the rows, of which the first ones have up to ``width`` fields.

    ``is_padded`` says that spaces come before quoted values.
    """

    names: list[str]
    delimiter: str
    skipped: int
    width: int
    is_written: bool
    is_padded: bool


def read_text(path: Path, encoding: str, most: int = -1) -> str:
    try:
        with path.open(encoding=encoding) as file:
            return file.read(most)
    except (UnicodeError, LookupError) as error:
        raise not_text(path, encoding, error) from None


def not_text(path: Path, encoding: str, error: Exception) -> InputError:
    return InputError(f"{path.name} cannot be read as {encoding} text ({error}): save it as UTF-8, or give --encoding")


def find_header(path: Path, encoding: str, roles: dict[str, str | None]) -> Header:
    """The header is the early line that, under some delimiter, names the most of the columns wanted for ``roles``.

    If those are all given as numbers, or the line holds only measurements, the columns are numbered from 1.
    """
    text = read_text(path, encoding, _HEAD_CHARACTERS)
    if not text.strip():
        raise InputError(f"{path.name} is empty")
    lines = text.split("\n")[:_HEADER_WITHIN]
    marks = [mark for mark in _DELIMITERS if mark in text] or [","]
    try:
        splits = {mark: [_cells(line, mark) for line in lines] for mark in marks}
    except csv.Error as error:
        raise InputError(f"{path.name} is not a table: {error}") from None
    numbered = all(given and given.isdigit() for given in roles.values())

    def merit(choice: tuple[int, str]) -> tuple[int, bool, bool, bool]:
        number, mark = choice
        cells = splits[mark][number]
        widths = [len(row) for row in splits[mark][number + 1 : number + 6] if row] or [len(cells)]
        is_table = len(cells) > 1 and max(widths) > 1
        words = [cell for cell in cells if not cell[:1].isdigit()] if number else cells
        named = 0 if numbered else sum(bool(matches(words, role, given)) for role, given in roles.items())
        fits = sum(map(bool, cells)) > 1 and len(cells) in (*widths, widths[0] - 1)
        return named if is_table or max(widths) == len(cells) else 0, is_table, mark != " ", fits

    number, delimiter = max(
        ((number, mark) for number, line in enumerate(lines) if line.strip() for mark in marks), key=merit
    )
    cells, following = splits[delimiter][number], splits[delimiter][number + 1 :]
    width = max(len(row) for row in [cells, *following[:3]])
    is_padded = f'{delimiter} "' in text
    if numbered or _are_measurements(cells):
        return Header([str(place + 1) for place in range(len(cells))], delimiter, number, width, False, is_padded)
    return Header([cell.strip() for cell in cells], delimiter, number + 1, width, True, is_padded)


def _cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line.strip(" ")], delimiter=delimiter, skipinitialspace=True), [])


def _are_measurements(cells: list[str]) -> bool:
    """Whole numbers may be the names of nodes; numbers with decimals are not."""
    decimal = [re.fullmatch(r"\s*-?\d+([.,]\d+(e[-+]\d+)?)?\s*|", cell) for cell in cells]
    return all(decimal) and any(match[1] for match in decimal if match)
