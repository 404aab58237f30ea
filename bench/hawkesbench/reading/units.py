"""Numbers that change their unit within a file, as from milliseconds to microseconds."""

from dataclasses import replace

import numpy as np
import pandas as pd

from hawkesbench.reading.cells import refuse, row_name
from hawkesbench.reading.dates import Stamps

_ADVICE = "put all times in one unit, or give --time-format number if they are"
# Counted in seconds, any stamp from 2001 to 2065 lies between these.
_EPOCH = (1e9, 3e9)
_NAMES = {0: "seconds", 3: "milliseconds", 6: "microseconds", 9: "nanoseconds"}
# Fewer stamps than this give no typical gap to compare.
_ENOUGH = 20


def in_one_unit(stamps: Stamps, cells: pd.Series, nodes: np.ndarray) -> tuple[Stamps, list[str]]:
    """Stamps that count from 1970 show their unit, and are converted. Other jumps of unit are refused."""
    values = stamps.values
    if len(values) < _ENOUGH or values.max() < 500 * values.min():
        return stamps, []
    powers = np.full(len(values), -1, np.int8)
    if values.max() > 1000 * _EPOCH[0]:
        for power in _NAMES:
            powers[(values >= _EPOCH[0] * 10**power) & (values < _EPOCH[1] * 10**power)] = power
    known = powers >= 0
    if known.mean() > 0.95:
        return _converted(stamps, cells, np.where(known, powers, powers[known.argmax()]))
    _refuse_a_node(values, cells, nodes)
    _refuse_a_step(values, cells, nodes)
    return stamps, []


def unit_since_1970(stamps: Stamps) -> str | None:
    """The unit in which most of these numbers would be stamps of this century, if there is one."""
    low, high = np.quantile(stamps.values[:: max(len(stamps.values) // 99, 1)].astype(float), [0.1, 0.9]) / stamps.ticks
    # Numbers that merely count up to a billion would spread over more than a quarter of that.
    if high > 1.25 * low:
        return None
    return next((name for power, name in _NAMES.items() if _EPOCH[0] <= low / 10**power < _EPOCH[1]), None)


def _converted(stamps: Stamps, cells: pd.Series, powers: np.ndarray) -> tuple[Stamps, list[str]]:
    other = powers != powers[0]
    if not other.any():
        return stamps, []
    finest = int(powers.max())
    values = stamps.values * (10 ** (finest - powers.astype(np.int64))).astype(stamps.values.dtype)
    first, unit = int(other.argmax()), _NAMES[int(powers[0])]
    note = (
        f"A jump of unit: at {row_name(cells.index, first)} the stamps change from {unit}"
        f" to {_NAMES[int(powers[first])]}. {other.sum():,} rows were converted to {unit}."
    )
    return replace(stamps, values=values, ticks=10 ** (finest - int(powers[0]))), [note]


def _is_a_power_of_1000(factor: float) -> bool:
    """To within a third."""
    thousands = np.log10(factor) / 3
    return bool(abs(thousands - round(thousands)) < 0.04)


def _refuse_a_step(values: np.ndarray, cells: pd.Series, nodes: np.ndarray) -> None:
    """From one row to the next the times grow or shrink a thousandfold, and so do the gaps between them."""
    earlier, later = values[_ENOUGH : -_ENOUGH - 1], values[_ENOUGH + 1 : -_ENOUGH]
    steps = np.flatnonzero(((later / 500 > earlier) | (earlier / 500 > later)) & (earlier > 0) & (later > 0))
    # Rows that are grouped by node or by trial start again many times, now and then at a thousandth.
    restarts = np.count_nonzero(later < earlier / 2)
    for place in steps[:100] + _ENOUGH + 1:
        before, after = values[place - _ENOUGH : place].astype(float), values[place : place + _ENOUGH].astype(float)
        factor = after[0] / before[-1]
        gaps = [np.median(np.diff(side)) for side in (before, after)]
        same_nodes = np.isin(nodes[place : place + _ENOUGH], nodes[place - _ENOUGH : place]).any()
        is_sudden = _is_a_power_of_1000(factor) and (factor > 1 or restarts == 1)
        in_order = min(gaps) > 0 and all(np.mean(np.diff(side) >= 0) > 0.9 for side in (before, after))
        if is_sudden and same_nodes and in_order and 0.1 < gaps[1] / gaps[0] / factor < 10:
            refuse(cells, np.arange(len(cells)) == place, f"is {factor:.3g} times that of the row before: {_ADVICE}")


def _refuse_a_node(values: np.ndarray, cells: pd.Series, nodes: np.ndarray) -> None:
    """Some busy nodes end a thousand times earlier than the others, and none in between."""
    counts = np.bincount(nodes)
    lasts = np.zeros(len(counts), values.dtype)
    np.maximum.at(lasts, nodes, values)
    busy = np.flatnonzero((counts >= _ENOUGH) & (lasts > 0))
    busy = busy[np.argsort(lasts[busy])]
    for place in np.flatnonzero(lasts[busy[1:]] / 500 > lasts[busy[:-1]])[:1]:
        late = np.isin(nodes, busy[place + 1 :])
        # A stray stamp makes one node end late, but leaves its other times where they were.
        if np.median(values[late]) / 100 > lasts[busy[place]] and _is_a_power_of_1000(
            lasts[busy[-1]] / lasts[busy[place]]
        ):
            few = late if 2 * (place + 1) > len(busy) else np.isin(nodes, busy[: place + 1])
            refuse(cells, few, f"belongs to a node whose times differ a thousandfold from other nodes': {_ADVICE}")
