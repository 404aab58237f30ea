"""The rows of ``thresholds.csv``, with the reason for each blank."""

import numpy as np

from hawkesbench.analysis.curves import LEVELS, Curve, counts_by_length, crosses
from hawkesbench.analysis.records import Record
from hawkesbench.analysis.statistics import ratio
from hawkesbench.theory.fano import Floor

# Times T50. A misfit a quarter the size of the weakest edge is then as clear as that edge was at T50.
LONG_RUN = 16
# A point of the curve itself may stand in for the long run if it lies within this factor of it.
NEAR = 2**0.5
_FIGURES = ("T", "T_over_log_d", "low", "high", "T_over_log_d_low", "T_over_log_d_high")


def threshold(curve: Curve, level: float, ceiling: Curve | None, floors: dict[str, Floor]) -> Record:
    """Where ``curve`` crosses ``level``. ``low`` and ``high`` are in units of T."""
    row = {**curve.labels, "level": level, **dict.fromkeys(_FIGURES, np.nan)}
    row.update(trials=int(curve.columns["trials"].max()), censored=False)
    if not curve.crossings:
        return row | {"note": f"skipped: {curve.trials.troubles[0].reason}"}
    row["censored"] = curve.censored(level)
    notes = []
    own = curve.crossings[level]
    if own.found:
        row["T"], row["low"], row["high"] = own.threshold
        for name, in_T in (("T_over_log_d", "T"), ("T_over_log_d_low", "low"), ("T_over_log_d_high", "high")):
            row[name] = row[in_T] / np.log(curve.d)
        if np.isnan(row["low"] + row["high"]):
            notes.append("an end of the interval lies beyond the measured lengths")
        notes += _add_limits(row, curve, level, ceiling, floors)
    else:
        notes.append(f"does not cross: {why_no_crossing(curve, own.T)}")
    if level == LEVELS[0]:
        notes += _add_best_cut(row, curve) + _add_long_run(row, curve)
    return row | {"note": "; ".join(notes)}


def why_no_crossing(curve: Curve, T: float) -> str:
    points = curve.columns
    lengths = points["T_over_log_d"][points["trials"] > 0]
    if points["failed"].sum() == points["trials"].sum():
        return f"every trial failed, up to T / log d = {lengths[-1]:g}"
    if T == 0:
        return f"already above at T / log d = {lengths[0]:g}"
    return f"still below at T / log d = {lengths[-1]:g}"


def _add_limits(row: Record, curve: Curve, level: float, ceiling: Curve | None, floors: dict[str, Floor]) -> list[str]:
    notes = []
    best = ceiling.crossings.get(level) if ceiling else None
    if ceiling and best and best.found:
        row.update(ceiling=ceiling.variant, ceiling_T=best.T)
        row["over_ceiling"], row["over_ceiling_low"], row["over_ceiling_high"] = ratio(curve.crossings[level], best)
        if np.isnan(row["over_ceiling_low"] + row["over_ceiling_high"]):
            notes.append("an end of the ratio's interval lies beyond the measured lengths")
    else:
        notes.append("the ceiling does not cross" if ceiling else "no ceiling was run")
    row.update({f"fano_{name}_T": floor.time(level) for name, floor in floors.items()})
    return notes if floors else [*notes, "no floor outside the paper's class"]


def _add_best_cut(row: Record, curve: Curve) -> list[str]:
    if curve.best_cut is None or not curve.best_cut.found:
        return ["the best cut does not cross"]
    row["best_cut_T"], row["best_cut_low"], row["best_cut_high"] = curve.best_cut
    if crosses(curve):
        row["separable_T"] = curve.best_cut.T
    open_ended = np.isnan(row["best_cut_low"] + row["best_cut_high"])
    return ["an end of the best cut's interval lies beyond the measured lengths"] if open_ended else []


def _add_long_run(row: Record, curve: Curve) -> list[str]:
    """Exact recovery at the length nearest `LONG_RUN` times T50, where a wrong model has started to show."""
    if np.isnan(row["T"]):
        return []
    points = counts_by_length(curve.long) if curve.long else curve.columns
    distance = np.where(points["trials"] > 0, np.abs(np.log(points["T"] / (LONG_RUN * row["T"]))), np.inf)
    nearest = int(np.argmin(distance))
    if curve.long and distance[nearest] == np.inf:
        return [f"skipped at {LONG_RUN} T50: {curve.long.troubles[0].reason}"]
    if not curve.long and distance[nearest] > np.log(NEAR):
        return [f"not run at {LONG_RUN} T50"]
    for name in ("T", "trials", "exact", "exact_rate", "exact_low", "exact_high"):
        row[f"long_{name}"] = points[name][nearest].item()
    return []
