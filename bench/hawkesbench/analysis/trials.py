"""The trials of one curve as columns of numbers, which take a twentieth of the memory of their records."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from math import nan
from typing import NamedTuple

import numpy as np

from hawkesbench.analysis.records import FAILURES, MEASURES, Record, extra_numbers

_STATUSES = {status: number for number, status in enumerate(("ok", "skipped", *FAILURES))}
_FIELDS = ("T", "T_over_log_d", "trial", "finished", "exact", "screened", "graph_probability", *MEASURES)


class Trouble(NamedTuple):
    """Why a trial failed or was skipped, where that arose, and the command that replays it."""

    status: str
    reason: str
    origin: str
    fault: str
    replay: str


class NamedRows(Mapping[str, np.ndarray]):
    """The rows of one array, by name. In a store of many short curves, an array for each would outweigh the numbers."""

    def __init__(self, names: Iterable[str], rows: np.ndarray) -> None:
        self._places = _places(tuple(names))
        self._rows = rows

    def __getitem__(self, name: str) -> np.ndarray:
        return self._rows[self._places[name]]

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)


@cache
def _places(names: tuple[str, ...]) -> dict[str, int]:
    return {name: place for place, name in enumerate(names)}


@dataclass(frozen=True, eq=False)
class Trials:
    """One entry of each array for each trial, in the order of T, seed and number. A missing number is NaN.

    Attributes:
        troubles: Of the trials that are not "ok", in their order.
        calibration: (10, 3) the count, stated probability and hits of each tenth of edge probability.
    """

    numbers: NamedRows
    seeds: np.ndarray
    statuses: np.ndarray
    troubles: list[Trouble]
    calibration: np.ndarray

    def __len__(self) -> int:
        return len(self.seeds)

    def have(self, *statuses: str) -> np.ndarray:
        wanted = np.array([status in statuses for status in _STATUSES])
        return wanted[self.statuses]

    @property
    def tried(self) -> np.ndarray:
        """Failures count against the method. Skipped trials count for nothing."""
        return self.statuses != _STATUSES["skipped"]


class Collector:
    """Takes records of one curve and phase, in any order and with repeats."""

    def __init__(self) -> None:
        self._numbers = array("d")
        self._statuses = array("b")
        self._seeds: list[int] = []
        self._extras: dict[str, array[float]] = defaultdict(lambda: array("d"))  # row, value, row, value, ...
        self._calibration = array("f")  # row, tenth, count, stated, hits, row, ...
        self._troubles: dict[int, Trouble] = {}

    def add(self, record: Record) -> None:
        row = len(self._seeds)
        if not record["T"] > 0:
            raise TypeError("T is not above 0")
        self._numbers.extend([nan if value is None else value for value in map(record.get, _FIELDS)])
        self._statuses.append(_STATUSES[record["status"]])
        self._seeds.append(int(record["seed"]))
        for name, value in extra_numbers(record).items():
            self._extras[name].extend((row, nan if value is None else value))
        for tenth, count, stated, hits in record.get("calibration") or ():
            self._calibration.extend((row, tenth, count, stated, hits))
        if record["status"] != "ok":
            self._troubles[row] = Trouble(*(record.get(name) or "" for name in Trouble._fields))

    def finish(self) -> Trials:
        table = np.frombuffer(self._numbers).reshape(-1, len(_FIELDS))
        statuses = np.frombuffer(self._statuses, np.int8)
        seeds = np.array(self._seeds)
        rows = _standing_rows(dict(zip(_FIELDS, table.T, strict=True)), seeds, statuses != _STATUSES["skipped"])
        numbers = dict(zip(_FIELDS, table[rows].T, strict=True))
        numbers["lost_in_screening"] = 1 - numbers["screened"]
        numbers["lost_later"] = numbers["screened"] * (numbers["exact"] != 1)
        for name, pairs in self._extras.items():
            places, values = np.frombuffer(pairs).reshape(-1, 2).T
            column = np.full(len(seeds), nan)
            column[places.astype(int)] = np.where(np.isfinite(values), values, nan)
            numbers[name] = column[rows]
        troubles = [self._troubles[row] for row in rows[statuses[rows] != _STATUSES["ok"]].tolist()]
        packed = NamedRows(numbers, np.array(list(numbers.values())))
        return Trials(packed, seeds[rows], statuses[rows], troubles, self._calibration_of(rows))

    def _calibration_of(self, rows: np.ndarray) -> np.ndarray:
        entries = np.frombuffer(self._calibration, np.float32).reshape(-1, 5)
        stands = np.zeros(len(self._seeds), bool)
        stands[rows] = True
        entries = entries[stands[entries[:, 0].astype(int)]]
        tenths = entries[:, 1].astype(int)
        return np.column_stack([np.bincount(tenths, column, minlength=10) for column in entries[:, 2:].T])


def _standing_rows(numbers: dict[str, np.ndarray], seeds: np.ndarray, tried: np.ndarray) -> np.ndarray:
    """The store's rule for repeats: the latest record of a trial stands, except that a skip replaces only a skip."""
    keys = np.column_stack([numbers["T_over_log_d"], np.unique(seeds, return_inverse=True)[1], numbers["trial"]])
    order = np.lexsort((-numbers["finished"], ~tried, *keys.T[::-1]))
    first = np.append(True, np.diff(keys[order], axis=0).any(axis=1))
    return order[first]
