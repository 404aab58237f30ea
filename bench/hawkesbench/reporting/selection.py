"""Which of the stored curves a report or a figure shows."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from hawkesbench.analysis import editions
from hawkesbench.analysis.curves import Curve, curves_of, grouped
from hawkesbench.analysis.records import is_first_release
from hawkesbench.analysis.tables import Tables
from hawkesbench.errors import InputError
from hawkesbench.plugins.registry import suggest
from hawkesbench.reporting.looks import Look, looks_of
from hawkesbench.running.published import outdated
from hawkesbench.running.store import stream_records

type Results = str | Path | Iterable[str | Path] | pd.DataFrame


@dataclass(frozen=True)
class Selection:
    """The chosen curves, how each method looks, and how many curves of earlier code were left out."""

    tables: Tables
    looks: dict[str, Look]
    outdated: int

    def narrowed(self, curves: list[Curve]) -> Selection:
        return Selection(self.tables.narrowed(curves), self.looks, self.outdated)

    @cached_property
    def remarks(self) -> list[str]:
        """What a reader must know about the code behind these curves."""
        remarks = []
        if self.outdated:
            remarks.append(
                f"Curves of earlier code are left out ({self.outdated}); `report --all-versions` shows them."
            )
        identities = [curve.identity for curve in self.tables.methods]
        if any(map(is_first_release, identities)):
            remarks.append("Some results are of release 0.1, whose methods differ from today's of the same name.")
        published = {(one["method"], one["scenario"]): one for one in identities if one.get("published")}
        changes = {change for one in published.values() for change in outdated(one).split("; ") if change}
        if changes:
            remarks.append(f"The published results are of older code: {'; '.join(sorted(changes))}.")
        return remarks

    @cached_property
    def tracks(self) -> dict[tuple[str, str], list[Curve]]:
        """The methods' curves, by scenario and track."""
        return grouped(self.tables.methods, lambda curve: (curve.setting, curve.hints))


def select(
    results: Results,
    *,
    methods: str | Iterable[str] | None = None,
    scenario: str | Iterable[str] | None = None,
    hints: str | Iterable[str] | None = None,
    d: int | Iterable[int] | None = None,
    all_versions: bool = False,
    current: Collection[str] = (),
) -> Selection:
    """Curves from result folders, or from a table of `load_results`. Each filter takes one value or several.

    Args:
        current: Keys of curves that are known to be of today's code.
    """
    if isinstance(results, pd.DataFrame):
        source, stored = "the table", curves_of(results)
    else:
        folders = [Path(folder) for folder in _several(results)]
        source, stored = ", ".join(map(str, folders)), curves_of(stream_records(folders))
    curves = editions.told_apart(stored if all_versions else editions.latest(stored, current))
    chosen = [curve for curve in curves if not curve.is_ceiling]
    if not chosen:
        raise InputError(f"{source} holds no reported trial of any method yet")
    for kind, wanted in (("method", methods), ("scenario", scenario), ("hints", hints), ("d", d)):
        if wanted is not None:
            _require_known(curves, kind, _several(wanted), source)
            names = set(map(str, _several(wanted)))
            chosen = [curve for curve in chosen if names & _names(curve, kind)]
    if not chosen:
        raise InputError(f"{source} has no curve with that method, scenario, track and d together")
    return Selection(Tables(curves), looks_of(curves), len(stored) - len(curves)).narrowed(chosen)


def _require_known(curves: list[Curve], kind: str, wanted: list[Any], source: str) -> None:
    known = {name for curve in curves if not curve.is_ceiling for name in _names(curve, kind)}
    for name in map(str, wanted):
        if name not in known:
            raise InputError(f"{source} has no results with {kind} {name!r}.{suggest(name, sorted(known))}")


def _names(curve: Curve, kind: str) -> set[str]:
    """A method or scenario answers to its bare name, and to its name with its options."""
    full = {"method": curve.variant, "scenario": curve.setting}
    bare = str(getattr(curve, kind))
    return {bare, full.get(kind, bare)}


def _several(values: Any) -> list[Any]:
    return list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]
