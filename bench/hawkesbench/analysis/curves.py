"""From trial records to curves, their points and their crossings."""

from collections import ChainMap, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from hawkesbench.analysis.records import CEILING, FAILURES, MEASURES, Record, with_cut
from hawkesbench.analysis.statistics import Crossing, Threshold, crossing, means_with_margins, rate_draws, wilson
from hawkesbench.analysis.trials import Collector, NamedRows, Trials
from hawkesbench.errors import InputError

LEVELS = (0.5, 0.9)
_NOT_AVERAGED = ("T", "T_over_log_d", "trial", "finished", "exact", "screened", "graph_probability")
_IDENTITY = (
    *(kind + end for kind in ("method", "scenario") for end in ("", "_options", "_changes", "_code", "_version")),
    *("curve", "hints", "d", "cut", "code", "scoring_version", "release", "published", "imported", "bound"),
)


@dataclass(frozen=True, eq=False)
class Curve:
    """The reported trials of one cell. ``method_options`` and ``scenario_options`` tell it from its siblings.

    Attributes:
        identity: The fields that all of its records share.
        long: Its trials far beyond the transition, which are no points of the curve.
    """

    key: str
    method: str
    method_options: str
    cut: str
    scenario: str
    scenario_options: str
    hints: str
    d: int
    identity: Record
    trials: Trials
    long: Trials | None = None

    @property
    def is_ceiling(self) -> bool:
        return self.method == CEILING

    @property
    def variant(self) -> str:
        """The method as a legend names it."""
        if self.is_ceiling:
            return "looser ceiling" if self.identity.get("bound") == "loose" else "genie ceiling"
        name = f"{self.method} {self.method_options}".strip()
        return name if self.cut == "own" else f"{name} ({self.cut.replace('_', ' ')})"

    @property
    def setting(self) -> str:
        return f"{self.scenario} {self.scenario_options}".strip()

    @property
    def cell(self) -> tuple[str, str, int]:
        """Curves that share this saw the same data and were told the same."""
        return self.setting, self.hints, self.d

    @cached_property
    def labels(self) -> dict[str, Any]:
        """The first columns of every table."""
        options = " ".join([self.method_options, *(f"scenario.{part}" for part in self.scenario_options.split())])
        return dict(
            method=self.method,
            options=options.strip(),
            cut=self.cut,
            scenario=self.scenario,
            hints=self.hints,
            d=self.d,
        )

    @cached_property
    def finished(self) -> float:
        return float(self.trials.numbers["finished"].max())

    @cached_property
    def columns(self) -> Mapping[str, np.ndarray]:
        """For each T: the counts of trials, the rate of exact recovery, and the mean of every other number."""
        return ChainMap(self._averages[0], counts_by_length(self.trials))  # type: ignore[arg-type]

    @property
    def margins(self) -> NamedRows:
        """Half the width of the 95% interval of each mean."""
        return self._averages[1]

    @cached_property
    def points(self) -> pd.DataFrame:
        """`columns` as a table."""
        return pd.DataFrame(dict(self.columns))

    @cached_property
    def crossings(self) -> dict[float, Crossing]:
        """T50 and T90, by level; empty if no trial was tried."""
        return self.crossings_of("exact", LEVELS)

    def crossings_of(self, outcome: str, levels: tuple[float, ...]) -> dict[float, Crossing]:
        return self._crossings(self.trials.numbers[outcome] == 1, levels)

    @cached_property
    def best_cut(self) -> Threshold | None:
        """T50 had each trial's scores been cut at their best threshold."""
        return self.crossings_of("separable", (0.5,))[0.5].threshold if self.crossings else None

    def censored(self, level: float) -> bool:
        """Whether the threshold would differ had the trials that ran out of time succeeded."""
        late = self.trials.have("timeout")
        if not late.any():
            return False
        hopeful = self._crossings((self.trials.numbers["exact"] == 1) | late, (level,))
        return hopeful[level].T != self.crossings[level].T

    @cached_property
    def _averages(self) -> tuple[NamedRows, NamedRows]:
        numbers = {name: values for name, values in self.trials.numbers.items() if name not in _NOT_AVERAGED}
        if not np.isnan(numbers["exact_signed"]).all():
            # Like exact recovery itself, it counts failures against the method.
            numbers["exact_signed"] = np.where(self.trials.have(*FAILURES), 0, numbers["exact_signed"])
        means, margins = means_with_margins(np.array(list(numbers.values())), _starts(self.trials))
        return NamedRows(numbers, means), NamedRows(numbers, margins)

    def _crossings(self, outcomes: np.ndarray, levels: tuple[float, ...]) -> dict[float, Crossing]:
        tried = np.flatnonzero(self.trials.tried)
        if not len(tried):
            return {}
        T, starts, counts = np.unique(self.trials.numbers["T"][tried], return_index=True, return_counts=True)
        numbers = self.trials.numbers["trial"].astype(int)
        points = zip(T, np.split(tried, starts[1:]), strict=True)
        draws = np.array([rate_draws(t, self.trials.seeds[rows], numbers[rows], outcomes[rows]) for t, rows in points])
        successes = np.add.reduceat(outcomes[tried], starts, dtype=int)
        return {level: crossing(T, successes, counts, draws, level) for level in levels}


def counts_by_length(trials: Trials) -> dict[str, np.ndarray]:
    """For each T, how its trials ended, and the rate of exact recovery with Wilson's interval."""
    starts = _starts(trials)
    kinds = {
        "trials": trials.tried,
        "failed": trials.have(*FAILURES),
        "skipped": ~trials.tried,
        "timed_out": trials.have("timeout"),
        "exact": trials.numbers["exact"] == 1,
    }
    columns = {name: trials.numbers[name][starts] for name in ("T", "T_over_log_d")}
    columns |= {name: np.add.reduceat(flags, starts, dtype=int) for name, flags in kinds.items()}
    columns["exact_rate"] = columns["exact"] / np.where(columns["trials"] > 0, columns["trials"], np.nan)
    columns["exact_low"], columns["exact_high"] = wilson(columns["exact"], columns["trials"])
    return columns


def curves_of(records: Iterable[Record] | pd.DataFrame) -> list[Curve]:
    """Every curve of these records, or of a table from `load_results`. Different settings are never pooled."""
    identities: dict[str, Record] = {}
    collectors: dict[tuple[str, str], Collector] = defaultdict(Collector)
    cuts_used: dict[str, str] = {}
    curves = []
    key = ""
    try:
        for record in _rows(records) if isinstance(records, pd.DataFrame) else records:
            key = record["curve"]
            if record["phase"] in ("main", "long"):
                collectors[key, record["phase"]].add(record)
            if "cut_used" in record:
                cuts_used[key] = record["cut_used"]
            if record["phase"] == "main" and key not in identities:
                identities[key] = with_cut({name: record[name] for name in _IDENTITY if name in record})
        for key, identity in identities.items():
            trials = collectors.pop((key, "main")).finish()
            long = collectors.pop((key, "long")).finish() if (key, "long") in collectors else None
            curves.append(_curve(identity, cuts_used.get(key) or identity["cut"], trials, long))
    except InputError:
        raise
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f"a record of curve {key} lacks a field or has a wrong value: {error}") from None
    return in_order(curves)


def in_order(curves: Iterable[Curve]) -> list[Curve]:
    return sorted(curves, key=lambda curve: (curve.setting, curve.hints, curve.variant, curve.d, curve.key))


def grouped[Key: Hashable](curves: Iterable[Curve], key: Callable[[Curve], Key]) -> dict[Key, list[Curve]]:
    groups = defaultdict(list)
    for curve in curves:
        groups[key(curve)].append(curve)
    return dict(groups)


def crosses(curve: Curve) -> bool:
    """Whether the curve has a T50."""
    return bool(curve.crossings) and curve.crossings[0.5].found


def extra_names(curves: Iterable[Curve]) -> list[str]:
    """The plugin metrics and diagnostics that these curves have."""
    return sorted({name for curve in curves for name in curve.margins} - MEASURES.keys())


def _curve(identity: Record, cut: str, trials: Trials, long: Trials | None) -> Curve:
    """``cut`` is the one that was used: a method that gives scores alone is refitted whatever was asked."""
    names = {name: identity[name] for name in ("method", "scenario", "hints", "d")}
    options = {f"{kind}_options": identity[f"{kind}_changes"] for kind in ("method", "scenario")}
    return Curve(key=identity["curve"], cut=cut, identity=identity, trials=trials, long=long, **names, **options)


def _starts(trials: Trials) -> np.ndarray:
    return np.flatnonzero(np.diff(trials.numbers["T_over_log_d"], prepend=np.nan) != 0)


def _rows(table: pd.DataFrame) -> Iterator[Record]:
    """A table has NaN where its records had no field."""
    for row in table.itertuples(index=False, name=None):
        yield {name: value for name, value in zip(table.columns, row, strict=True) if value == value}
