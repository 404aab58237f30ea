"""JSON and JSON Lines: EasyTPP's sequences, a record for each event, or a list of times for each node."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

from hawkesbench.errors import InputError
from hawkesbench.reading.arrays import from_lists
from hawkesbench.reading.columns import matches
from hawkesbench.reading.header import read_text
from hawkesbench.reading.limits import MAX_NODES
from hawkesbench.reading.table import Table, numbered


def read_json(path: Path, encoding: str) -> Table:
    text = read_text(path, encoding).strip()
    try:
        content = json.loads(text)
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise
        content = [json.loads(line) for line in text.split("\n") if line.strip()]
    records = [content] if isinstance(content, dict) else content
    if not all(isinstance(record, dict) for record in records):
        return from_lists(content)
    if any("time_since_start" in record for record in records):
        return _from_easytpp(records, path.name)
    if not isinstance(content, dict):
        return Table(numbered(pd.DataFrame(records)))
    if not all(
        isinstance(value, list) and not any(isinstance(item, dict | list) for item in value)
        for value in content.values()
    ):
        raise InputError(
            f"{path.name} is JSON, but holds neither EasyTPP's sequences, records of events nor lists of times"
        )
    return Table(numbered(pd.DataFrame(content))) if matches(content, "time", None) else from_lists(content)


def _from_easytpp(sequences: list[dict[str, Any]], name: str) -> Table:
    try:
        rows = [
            (time, node, number)
            for number, sequence in enumerate(sequences)
            for time, node in zip(sequence["time_since_start"], sequence["type_event"], strict=True)
        ]
        nodes = max(int(sequence.get("dim_process", 0)) for sequence in sequences)
    except (ValueError, KeyError, TypeError) as error:
        needs = "sequences with equally long time_since_start and type_event"
        raise InputError(f"{name} is not EasyTPP JSON, which holds {needs} ({type(error).__name__}: {error})") from None
    frame = numbered(pd.DataFrame(rows, columns=["time", "node", "sequence"]))
    return Table(frame, settled=True, nodes=range(min(nodes, MAX_NODES + 1)), sequences=range(len(sequences)))
