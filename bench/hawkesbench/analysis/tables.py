"""The tables of a report."""

import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from hawkesbench.analysis import contests
from hawkesbench.analysis.curves import LEVELS, Curve, crosses, extra_names, grouped, in_order
from hawkesbench.analysis.records import MEASURES, NOT_IN_FIRST_RELEASE, Record, is_first_release
from hawkesbench.analysis.statistics import fit_law
from hawkesbench.analysis.thresholds import threshold
from hawkesbench.errors import InputError
from hawkesbench.plugins.registry import installed, load_scenario
from hawkesbench.scenarios.paper_class import PaperClass
from hawkesbench.theory.fano import Floor, floors

FORMS: dict[str, Callable[[np.ndarray], np.ndarray]] = {"log d": np.log, "sqrt d": np.sqrt, "d": np.asarray}
# Any form with two coefficients passes through two points, and slopes from three had intervals wider than themselves.
FEWEST_SIZES = 4
NAMES = ("curves", "thresholds", "ranking", "fixed_lengths", "limits", "laws", "comparisons", "problems")


def model_class(curve: Curve) -> PaperClass | None:
    """The curve's scenario if it lies within the paper's class. A plugin file named in a record is never run."""
    if curve.scenario not in installed("scenario"):
        return None
    try:
        scenario = load_scenario(curve.scenario, **curve.identity["scenario_options"])
    except InputError:
        return None
    return scenario if isinstance(scenario, PaperClass) and scenario.law() and scenario.k else None


def common_length(cell: list[Curve]) -> float | None:
    """The T / log d at which the most curves completed a trial; of several, the middle one. It ignores outcomes."""
    counts: Counter[float] = Counter()
    for curve in cell:
        points = curve.columns
        counts.update(points["T_over_log_d"][points["trials"] > points["failed"]].tolist())
    most = max(counts.values(), default=0)
    lengths = sorted(length for length, count in counts.items() if count == most)
    return lengths[len(lengths) // 2] if lengths else None


@dataclass(frozen=True)
class Tables:
    """Each table is computed on first use. `docs/report.md` lists their columns."""

    everything: list[Curve]

    def narrowed(self, methods: list[Curve]) -> Tables:
        """The tables of these curves, with the ceilings that go with them."""
        places = {(curve.setting, curve.d) for curve in methods}
        ceilings = [curve for curve in self.everything if curve.is_ceiling and (curve.setting, curve.d) in places]
        return Tables(methods + ceilings)

    @cached_property
    def methods(self) -> list[Curve]:
        return [curve for curve in self.everything if not curve.is_ceiling]

    @cached_property
    def cells(self) -> dict[tuple[str, str, int], list[Curve]]:
        return dict(sorted(grouped(self.methods, lambda curve: curve.cell).items()))

    @cached_property
    def ceilings(self) -> dict[tuple[str, int], Curve]:
        by_age = sorted((curve for curve in self.everything if curve.is_ceiling), key=lambda curve: curve.finished)
        return {(curve.setting, curve.d): curve for curve in by_age}

    @cached_property
    def floors(self) -> dict[tuple[str, int], dict[str, Floor]]:
        classes = {name: model_class(own[0]) for name, own in grouped(self.methods, lambda one: one.setting).items()}
        return {(name, d): floors(own, d) for name, _, d in self.cells if (own := classes[name])}

    @cached_property
    def curves(self) -> pd.DataFrame:
        """One row for each point of each method's curve."""
        sizes = [len(curve.columns["T"]) for curve in self.methods]
        table = _table(curve.labels for curve in self.methods).iloc[np.repeat(np.arange(len(sizes)), sizes)]
        names = dict.fromkeys(name for curve in self.methods for name in curve.columns)
        columns = {name: self._stacked(name, lambda curve: curve.columns) for name in names}
        extras = extra_names(self.methods)
        notes = [note for curve in self.methods for note in _blank_notes(curve, extras)]
        return pd.concat([table.reset_index(drop=True), pd.DataFrame({**columns, "note": notes})], axis=1)

    @cached_property
    def margins(self) -> pd.DataFrame:
        """For each row of `curves`, half the width of the 95% interval of each mean."""
        names = [*MEASURES, *extra_names(self.methods)]
        return pd.DataFrame({name: self._stacked(name, lambda curve: curve.margins) for name in names})

    @cached_property
    def fixed_lengths(self) -> pd.DataFrame:
        """The rows of `curves` at each cell's `common_length`, with the margins of their means."""
        lengths = {name: common_length(cell) for name, cell in self.cells.items()}
        chosen = np.concatenate([curve.columns["T_over_log_d"] == lengths[curve.cell] for curve in self.methods])
        return self.curves[chosen].join(self.margins[chosen].add_suffix("_margin"))

    @cached_property
    def limits(self) -> pd.DataFrame:
        """The ceiling's curve, and the floors' bounds on the rate, at every T of any curve."""
        groups = grouped(self.everything, lambda curve: (curve.setting, curve.d))
        limited = [group for key, group in groups.items() if key in self.floors or key in self.ceilings]
        return _table(row for group in limited for row in self.limit_rows(group))

    def limit_rows(self, group: list[Curve]) -> list[Record]:
        """The rows of `limits` for some curves of one scenario and d."""
        first = group[0]
        lengths: dict[float, float] = {}
        for curve in group:
            lengths.update(zip(curve.columns["T"].tolist(), curve.columns["T_over_log_d"].tolist(), strict=True))
        labels = dict(scenario=first.scenario, options=first.scenario_options, d=first.d)
        rows = {T: labels | {"T": T, "T_over_log_d": lengths[T]} for T in sorted(lengths)}
        if ceiling := self.ceilings.get((first.setting, first.d)):
            for place, T in enumerate(ceiling.columns["T"].tolist()):
                for name in ("trials", "exact_rate", "exact_low", "exact_high") if T in rows else ():
                    rows[T][f"ceiling_{name.removeprefix('exact_')}"] = ceiling.columns[name][place].item()
        for T, row in rows.items():
            for name, floor in self.floors.get((first.setting, first.d), {}).items():
                row[f"fano_{name}"] = floor.success(T)
            row["ceiling"] = ceiling.variant if ceiling and "ceiling_rate" in row else "not run at this length"
        return list(rows.values())

    @cached_property
    def thresholds(self) -> pd.DataFrame:
        table = _table(row for rows in self.threshold_rows.values() for row in rows.values())
        return table[[*table.columns.drop("note"), "note"]]

    @cached_property
    def threshold_rows(self) -> dict[Curve, dict[float, Record]]:
        rows = {}
        for curve in self.methods:
            key = (curve.setting, curve.d)
            limits = self.ceilings.get(key), self.floors.get(key, {})
            rows[curve] = {level: threshold(curve, level, *limits) for level in LEVELS}
        return rows

    @cached_property
    def fitted_laws(self) -> dict[tuple[str, str, str], tuple[list[Curve], dict[str, dict[str, float]]]]:
        """By scenario, track and variant: the curves that cross, and ``T50 = a + b f(d)`` for each form of f."""
        crossing = in_order(filter(crosses, [*self.methods, *self.ceilings.values()]))
        fits = {}
        for key, group in grouped(crossing, lambda curve: (curve.setting, curve.hints, curve.variant)).items():
            d = np.array([curve.d for curve in group])
            if len(set(d)) >= FEWEST_SIZES:
                halves = [curve.crossings[0.5] for curve in group]
                fits[key] = group, {form: fit_law(function(d), halves) for form, function in FORMS.items()}
        return fits

    @cached_property
    def laws(self) -> pd.DataFrame:
        rows = []
        for group, fits in self.fitted_laws.values():
            sizes = [curve.d for curve in group]
            labels = {**group[0].labels, "d": f"{min(sizes)} to {max(sizes)}", "sizes": len(sizes)}
            rows += [{**labels, "form": form, **fit} for form, fit in fits.items()]
        return _table(rows)

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        return contests.comparisons(self.methods)

    @cached_property
    def ranking(self) -> pd.DataFrame:
        return contests.ranking(self.methods)

    @cached_property
    def problems(self) -> pd.DataFrame:
        """How many trials failed or were skipped, by where the cause arose, with the first one's reason."""
        rows = []
        for curve in self.everything:
            groups = defaultdict(list)
            for trouble in [*curve.trials.troubles, *(curve.long.troubles if curve.long else ())]:
                groups[trouble.status, trouble.origin or trouble.reason].append(trouble)
            for _, (first, *others) in sorted(groups.items()):
                rows.append({**curve.labels, "status": first.status, "trials": 1 + len(others), **first._asdict()})
        return _table(rows)

    def _stacked(self, name: str, source: Callable[[Curve], Mapping[str, np.ndarray]]) -> np.ndarray:
        parts = (source(one)[name] if name in source(one) else one.columns["T"] * np.nan for one in self.methods)
        return np.concatenate(list(parts))


def _blank_notes(curve: Curve, extras: list[str]) -> list[str]:
    """For each point, why some of its cells are blank."""
    points = curve.columns
    blank = np.isnan([points[name] for name in MEASURES]).T
    unrecorded = NOT_IN_FIRST_RELEASE if is_first_release(curve.identity) else ()
    notes = []
    for row, blanks in enumerate(blank.tolist()):
        trials, failed = points["trials"][row], points["failed"][row]
        if trials == failed:
            notes.append("every trial failed" if trials else "every trial was skipped")
            continue
        names = defaultdict(list)
        for (name, measure), is_blank in zip(MEASURES.items(), blanks, strict=True):
            if is_blank:
                names["not recorded" if name in unrecorded else measure.absent].append(name)
        if any(name not in points or np.isnan(points[name][row]) for name in extras):
            names["not given for this curve"].append("some diagnostics or plugin metrics")
        notes.append(sys.intern("; ".join(f"{', '.join(own)}: {reason}" for reason, own in names.items())))
    return notes


def _table(rows: Iterable[Record]) -> pd.DataFrame:
    return pd.DataFrame(list(rows))
