"""From trial records to curves and their crossings."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from hawkesbench.analysis.records import CEILING, FAILURES
from hawkesbench.analysis.statistics import Crossing, crossing, rate_draws, wilson

LEVELS = (0.5, 0.9)
MEANS = (
    "separable",
    "rows_exact",
    "f1",
    "f1_all_edges",
    "average_precision",
    "false_edges",
    "missed_edges",
    "target_exact",
    "seconds",
)


@dataclass(frozen=True, eq=False)
class Curve:
    """The reported trials of one cell. ``method_options`` and ``scenario_options`` tell it from its siblings."""

    key: str
    method: str
    method_options: str
    scenario: str
    scenario_options: str
    hints: str
    d: int
    records: pd.DataFrame

    @property
    def is_ceiling(self) -> bool:
        return self.method == CEILING

    @property
    def variant(self) -> str:
        return f"{self.method} {self.method_options}".strip()

    @property
    def setting(self) -> str:
        return f"{self.scenario} {self.scenario_options}".strip()

    @property
    def labels(self) -> dict[str, Any]:
        """The first columns of every table."""
        options = " ".join([self.method_options, *(f"scenario.{part}" for part in self.scenario_options.split())])
        return dict(method=self.method, options=options.strip(), scenario=self.scenario, hints=self.hints, d=self.d)

    @cached_property
    def tried(self) -> pd.DataFrame:
        """Failures count against the method. Skipped trials count for nothing."""
        return self.records[self.records.status != "skipped"]

    @cached_property
    def points(self) -> pd.DataFrame:
        """One row for each T."""
        rows = self.records.reindex(columns=["T_over_log_d", "T", "status", "exact", "screened", *MEANS])
        status, exact, screened = rows.status, rows.exact.eq(True), rows.screened.astype(float)
        counts = pd.DataFrame(
            {
                "trials": status != "skipped",
                "failed": status.isin(FAILURES),
                "skipped": status == "skipped",
                "timed_out": status == "timeout",
                "exact": exact,
            }
        )
        means = rows[list(MEANS)].astype(float).assign(lost_in_screening=1 - screened, lost_later=screened * ~exact)
        keys = [rows["T"], rows.T_over_log_d]
        points, means = counts.groupby(keys).sum(), means.groupby(keys).mean()
        points["exact_rate"] = points.exact / points.trials.where(points.trials > 0)
        points["exact_low"], points["exact_high"] = wilson(points.exact.to_numpy(), points.trials.to_numpy())
        return points.join(means).reset_index()

    @cached_property
    def crossings(self) -> dict[float, Crossing]:
        """T50 and T90, by level; empty if no trial was tried."""
        return self.crossings_of("exact", LEVELS)

    def crossings_of(self, column: str, levels: tuple[float, ...]) -> dict[float, Crossing]:
        if self.tried.empty:
            return {}
        outcomes = self.tried.reindex(columns=[column])[column].eq(True).to_numpy()
        lengths, seeds, numbers = (self.tried[name].to_numpy() for name in ("T", "seed", "trial"))
        T = np.unique(lengths)
        at = [lengths == length for length in T]
        draws = np.array([rate_draws(t, seeds[own], numbers[own], outcomes[own]) for t, own in zip(T, at, strict=True)])
        successes, trials = np.array([(outcomes[own].sum(), own.sum()) for own in at]).T
        return {level: crossing(T, successes, trials, draws, level) for level in levels}

    def censored(self, level: float) -> bool:
        """Whether the threshold would differ had the trials that ran out of time succeeded."""
        late = self.records.status == "timeout"
        if not late.any():
            return False
        hopeful = self.records.assign(exact=self.records.exact.eq(True) | late)
        other = Curve(self.key, self.method, "", self.scenario, "", self.hints, self.d, hopeful)
        return other.crossings[level].T != self.crossings[level].T


def curves_of(results: pd.DataFrame) -> list[Curve]:
    """The curves in a table from `load_results`, in a stable order. Different settings are never pooled."""
    main = results[results.phase == "main"] if len(results) else results
    if main.empty:
        return []
    first = main.drop_duplicates("curve").set_index("curve")
    labels = {}
    for kind in ("method", "scenario"):
        changes, code = first[f"{kind}_changes"], first[f"{kind}_code"]
        edited = code.groupby(first[kind]).transform("nunique") > 1
        labels[kind] = changes.where(~edited, (changes + " code=" + code.str[:6]).str.strip())
    curves = [
        Curve(
            key,
            row.method,
            labels["method"][key],
            row.scenario,
            labels["scenario"][key],
            row.hints,
            int(row.d),
            records,
        )
        for key, records in main.groupby("curve")
        for row in [first.loc[key]]
    ]
    return sorted(curves, key=lambda curve: (curve.setting, curve.hints, curve.variant, curve.d))
