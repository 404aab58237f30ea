"""The tables of a report."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from hawkesbench.analysis.curves import LEVELS, Curve
from hawkesbench.analysis.statistics import fit_law, interval, ratio
from hawkesbench.errors import InputError
from hawkesbench.plugins.registry import installed, load_scenario
from hawkesbench.scenarios.paper_class import PaperClass
from hawkesbench.theory.fano import Floor, floors

Key = TypeVar("Key", bound=Hashable)
FORMS: dict[str, Callable[[np.ndarray], np.ndarray]] = {"log d": np.log, "sqrt d": np.sqrt, "d": np.asarray}


def grouped(curves: Iterable[Curve], key: Callable[[Curve], Key]) -> dict[Key, list[Curve]]:
    groups = defaultdict(list)
    for curve in curves:
        groups[key(curve)].append(curve)
    return dict(groups)


def model_class(curve: Curve) -> PaperClass | None:
    """The curve's scenario if it lies within the paper's class. A plugin file named in a record is never run."""
    if curve.scenario not in installed("scenario"):
        return None
    try:
        scenario = load_scenario(curve.scenario, **curve.records.scenario_options.iloc[0])
    except InputError:
        return None
    return scenario if isinstance(scenario, PaperClass) and scenario.law() and scenario.k else None


@dataclass(frozen=True)
class Tables:
    """Each table is computed on first use."""

    everything: list[Curve]

    @cached_property
    def methods(self) -> list[Curve]:
        return [curve for curve in self.everything if not curve.is_ceiling]

    @cached_property
    def ceilings(self) -> dict[tuple[str, int], Curve]:
        return {(curve.setting, curve.d): curve for curve in self.everything if curve.is_ceiling}

    @cached_property
    def floors(self) -> dict[tuple[str, int], dict[str, Floor]]:
        cells = {(curve.setting, curve.d): curve for curve in self.methods}
        return {key: floors(scenario, key[1]) for key, curve in cells.items() if (scenario := model_class(curve))}

    @cached_property
    def curves(self) -> pd.DataFrame:
        return _table({**curve.labels, **point} for curve in self.methods for point in curve.points.to_dict("records"))

    @cached_property
    def limits(self) -> pd.DataFrame:
        """The ceiling's curve, and the floors' bounds on the rate, at every T of any curve."""
        rows = []
        for key, group in grouped(self.everything, lambda curve: (curve.setting, curve.d)).items():
            if key not in self.floors and key not in self.ceilings:
                continue
            measured = self.ceilings[key].points.set_index("T") if key in self.ceilings else pd.DataFrame()
            for T, c in sorted(
                {pair for curve in group for pair in zip(curve.points["T"], curve.points.T_over_log_d, strict=True)}
            ):
                row = dict(scenario=group[0].scenario, options=group[0].scenario_options, d=key[1], T=T, T_over_log_d=c)
                if T in measured.index:
                    row.update(
                        {
                            f"ceiling_{name.removeprefix('exact_')}": measured.at[T, name]
                            for name in ("trials", "exact_rate", "exact_low", "exact_high")
                        }
                    )
                rows.append(
                    row | {f"fano_{name}": floor.success(T) for name, floor in self.floors.get(key, {}).items()}
                )
        return _table(rows)

    @cached_property
    def thresholds(self) -> pd.DataFrame:
        return _table(self.threshold(curve, level) for curve in self.methods for level in LEVELS)

    def threshold(self, curve: Curve, level: float) -> dict[str, Any]:
        """One row of `thresholds`. ``low`` and ``high`` are in units of T."""
        row = {**curve.labels, "level": level, **dict.fromkeys(("T", "T_over_log_d", "low", "high"), np.nan)}
        row.update(trials=int(curve.points.trials.max()), censored=False, note="")
        if not curve.crossings:
            return row | {"note": f"skipped: {curve.records.reason.iloc[0]}"}
        own, key = curve.crossings[level], (curve.setting, curve.d)
        row["censored"] = curve.censored(level)
        if not own.found:
            lengths = curve.tried.T_over_log_d
            side = (
                f"already above at T / log d = {lengths.min():g}"
                if own.T == 0
                else f"still below at T / log d = {lengths.max():g}"
            )
            return row | {"note": f"does not cross: {side}"}
        row.update(T=own.T, T_over_log_d=own.T / np.log(curve.d))
        row["low"], row["high"] = interval(own.draws)
        best = self.ceilings[key].crossings.get(level) if key in self.ceilings else None
        if best and best.found and not curve.is_ceiling:
            row["ceiling_T"] = best.T
            row["over_ceiling"], row["over_ceiling_low"], row["over_ceiling_high"] = ratio(own, best)
        row.update({f"fano_{name}_T": floor.time(level) for name, floor in self.floors.get(key, {}).items()})
        if level == LEVELS[0] and (ranked := curve.crossings_of("separable", (level,))[level]).found:
            row["separable_T"] = ranked.T
        return row

    @cached_property
    def laws(self) -> pd.DataFrame:
        """``T50 = a + b f(d)`` for each form of f, wherever two or more d cross."""
        rows = []
        for group in grouped(
            filter(crosses, self.everything), lambda curve: (curve.setting, curve.hints, curve.variant)
        ).values():
            d = np.array([curve.d for curve in group])
            labels = {**group[0].labels, "d": f"{d.min()} to {d.max()}", "sizes": len(d)}
            for form, function in FORMS.items() if len(set(d)) > 1 else ():
                rows.append({**labels, "form": form, **fit_law(function(d), [curve.crossings[0.5] for curve in group])})
        return _table(rows)

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        """Each pair of methods on one track, by the trials that they share."""
        from scipy.special import bdtr

        rows = []
        for group in grouped(self.methods, lambda curve: (curve.setting, curve.hints, curve.d)).values():
            outcomes = {
                curve: curve.tried.set_index(["seed", "T", "trial"]).exact.eq(True)
                for curve in group
                if curve.crossings
            }
            for first, second in combinations(outcomes, 2):
                a, b = outcomes[first].align(outcomes[second], join="inner")
                wins, losses = int((a & ~b).sum()), int((b & ~a).sum())
                row = {
                    **first.labels,
                    "against": second.variant,
                    "shared_trials": len(a),
                    "wins": wins,
                    "losses": losses,
                }
                row["p_value"] = min(1.0, 2 * bdtr(min(wins, losses), wins + losses, 0.5))  # McNemar's exact test
                if crosses(first) and crosses(second):
                    row["T50_ratio"], row["low"], row["high"] = ratio(first.crossings[0.5], second.crossings[0.5])
                rows.append(row)
        return _table(rows)

    @cached_property
    def problems(self) -> pd.DataFrame:
        """How many trials failed or were skipped, by cause."""
        return _table(
            {**curve.labels, "status": status, "trials": count, "reason": reason}
            for curve in self.everything
            if len(troubled := curve.records[curve.records.status != "ok"])
            for (status, reason), count in troubled.groupby(["status", "reason"]).size().items()
        )


def crosses(curve: Curve) -> bool:
    """Whether the curve has a T50."""
    return bool(curve.crossings) and curve.crossings[0.5].found


def _table(rows: Iterable[dict[str, Any]]) -> pd.DataFrame:
    return pd.DataFrame(list(rows))
