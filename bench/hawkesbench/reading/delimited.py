"""Reading a delimited text file into a table of text, indexed by line number."""

import csv
import io
from pathlib import Path

import pandas as pd

from hawkesbench.errors import InputError
from hawkesbench.reading.columns import matches

_DELIMITERS = ("\t", ";", ",", "|", " ")
_HEADER_WITHIN = 100


def read_text(path: Path, encoding: str) -> str:
    try:
        return path.read_text(encoding)
    except (UnicodeError, LookupError) as error:
        raise InputError(
            f"{path} cannot be read as {encoding} text ({error}): save it as UTF-8, or give --encoding"
        ) from None


def read_delimited(path: Path, encoding: str, roles: dict[str, str | None]) -> pd.DataFrame:
    """The header is the early line that, under some delimiter, names the most of the columns wanted for ``roles``.

    If those are all given as numbers and no line names them, there is no header. Only blank rows are left out.
    ``attrs["delimiter"]`` is the delimiter.
    """
    text = read_text(path, encoding)
    lines = text[: 1 << 20].split("\n")[:_HEADER_WITHIN]
    if not text.strip():
        raise InputError(f"{path} is empty")
    try:
        splits = {(number, mark): _cells(line, mark) for number, line in enumerate(lines) for mark in _DELIMITERS}
    except csv.Error as error:
        raise InputError(f"{path} is not a table: {error}") from None
    numbered = all(given and given.isdigit() for given in roles.values())

    def merit(choice: tuple[int, str]) -> tuple[bool, int, bool]:
        cells = splits[choice]
        named = 0 if numbered else sum(bool(matches(cells, role, given)) for role, given in roles.items())
        following = [splits[number, choice[1]] for number in range(choice[0] + 1, min(choice[0] + 6, len(lines)))]
        return len(cells) > 1 and any(len(row) > 1 for row in following or [cells]), named, choice[1] != " "

    header, delimiter = max(splits, key=merit)
    width = len(splits[header, delimiter])
    try:
        table = pd.read_csv(
            io.StringIO("\n" * header + text.split("\n", header)[header]),
            sep=r"\s+" if delimiter == " " else delimiter,
            names=range(width),
            skiprows=header,
            dtype=str,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except pd.errors.ParserError as error:
        raise InputError(f"{path}: {str(error).split('error: ')[-1].strip()}") from None
    table = table.fillna("").apply(lambda cells: cells.str.strip()).set_axis(table.index + header + 1)
    if numbered:
        table = table.set_axis([str(place + 1) for place in range(width)], axis=1)
    else:
        table = table.iloc[1:].set_axis(table.iloc[0].tolist(), axis=1)
    table = table[(table != "").any(axis=1)]
    table.attrs["delimiter"] = delimiter
    return table


def _cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line.strip(" ")], delimiter=delimiter, skipinitialspace=True), [])
