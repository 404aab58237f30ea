"""Which column plays which role. A name suggests it, and the values must not speak against it."""

import numpy as np
import pandas as pd

from hawkesbench.errors import InputError
from hawkesbench.reading.cells import as_text, listing
from hawkesbench.reading.columns import OBVIOUS, column, matches, only, plain
from hawkesbench.reading.joined_times import time_columns
from hawkesbench.reading.layout import Layout
from hawkesbench.reading.table import HEAD_ROWS, Table

_VAGUE_NODE_NAMES = OBVIOUS["node"][2].split()
_VAGUE_COUNT_NAMES = OBVIOUS["count"][1].split()
# Fewer rows than this show no pattern.
_ENOUGH = 20


def choose_roles(table: Table, layout: Layout) -> tuple[dict[str, int], dict[str, int]]:
    """The places of the columns for the parts of the time, and for the other roles."""
    names, head = table.names, table.frame.iloc[:HEAD_ROWS]
    time = {"stamp": 0} if table.settled else time_columns(head, layout.time)
    if layout.grid is not None:
        places = {role: column(names, role) for role in ("latitude", "longitude")}
    elif table.settled or layout.node:
        places = {"node": 1 if table.settled else column(names, "node", layout.node)}
    else:
        places = {"node": _node_column(head)}
    if layout.site:
        places["site"] = column(names, "site", layout.site)
    for role, given in (("sequence", layout.sequence), ("count", layout.count)):
        found = [] if given == "" else matches(names, role, given)
        if not given:
            found = [place for place in found if place not in {*time.values(), *places.values()}]
            found = [
                place
                for place in found
                if plain(names[place]) not in _VAGUE_COUNT_NAMES or _may_be_counts(head.iloc[:, place])
            ]
        if found or given:
            places[role] = only(found, names, role, given)
    return time, places


def _node_column(head: pd.DataFrame) -> int:
    """A column with a name such as ``id`` is passed over if it names rows rather than nodes."""
    names = list(head.columns)
    vague = [place for place, name in enumerate(names) if plain(name) in _VAGUE_NODE_NAMES]
    of_rows = [place for place in vague if _names_rows(head.iloc[:, place])]
    found = matches([None if place in of_rows else name for place, name in enumerate(names)], "node", None)
    if of_rows and set(found) <= set(vague) and matches(names, "latitude", None):
        found = []
    return only(found, names, "node")


def _names_rows(cells: pd.Series) -> bool:
    text = as_text(cells)
    steps = pd.to_numeric(text, errors="coerce").diff().to_numpy(float, na_value=np.nan)[1:]
    if len(text) < _ENOUGH:
        return len(text) > 3 and bool((steps == 1).all())
    return text.nunique() > 0.9 * len(text) or (text.nunique() > _ENOUGH and np.mean(steps == 1) > 0.9)


def _may_be_counts(cells: pd.Series) -> bool:
    text = as_text(cells)
    return bool(text.str.fullmatch(r"\d+(\.0*)?").all() and text.str.fullmatch(r"[01](\.0*)?").mean() > 0.2)


def counts_rows(numbers: np.ndarray, times: np.ndarray, nodes: np.ndarray) -> bool:
    """Whether the numbers mostly go up by one from each event to the next, over all nodes or within each."""
    if len(numbers) < _ENOUGH:
        return False
    first = slice(0, 200_000)
    for order in (np.argsort(times[first], kind="stable"), np.lexsort((times[first], nodes[first]))):
        if np.mean(np.diff(numbers[order]) == 1) > 0.6:
            return True
    return False


def refuse_bins(times: np.ndarray, nodes: np.ndarray, d: int, names: list[object]) -> None:
    """Rows are bins, and not events, if every node has the same times."""
    if d < 2 or len(nodes) % d or len(nodes) < _ENOUGH * d or np.ptp(np.bincount(nodes, minlength=d)):
        return
    if np.array_equal(np.sort(times[nodes == 0]), np.sort(times[nodes == d - 1])):
        raise InputError(
            "every node has a row at every time, so the rows look like bins: name their column of counts with --count,"
            f' or give --count "" if each row is one event. The columns are: {listing(map(repr, names), most=40)}.'
        )
