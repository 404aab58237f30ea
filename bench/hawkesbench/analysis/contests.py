"""Methods against each other, within cells: paired tests, and the overall ranking."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import bdtr

from hawkesbench.analysis.curves import Curve, crosses, grouped
from hawkesbench.analysis.statistics import DRAWS, Z, ratio_intervals

# Pairs grow as the square, and a grid of options can put thousands of curves in one cell.
MOST_CONTENDERS = 100


def merit(curve: Curve) -> tuple[float, float]:
    """A key that sorts the curves of a cell, best first: by T50, and then by the best F1."""
    half = curve.crossings[0.5].T if curve.crossings else np.inf
    return half, -np.fmax.reduce(curve.columns["f1"], initial=-1.0)


def contenders(curves: list[Curve]) -> Iterator[list[Curve]]:
    """The curves of each cell that has more than one."""
    for cell in grouped((curve for curve in curves if curve.crossings), lambda curve: curve.cell).values():
        if len(cell) > 1:
            best = set(sorted(cell, key=merit)[:MOST_CONTENDERS])
            yield [curve for curve in cell if curve in best]


def comparisons(curves: list[Curve]) -> pd.DataFrame:
    """Each pair of methods in a cell: McNemar's exact test on the trials that they share, and their ratio of T50."""
    parts = [_compared(cell) for cell in contenders(curves)]
    if not parts:
        return pd.DataFrame()
    table = pd.DataFrame({name: np.concatenate([part[name] for part in parts]) for name in parts[0]})
    reasons = {
        "no p_value: no trial is shared, so judge by the interval of T50_ratio; ": table.p_value.isna(),
        "no T50_ratio: a curve does not cross; ": table.T50_ratio.isna(),
        "an end of the interval lies beyond the measured lengths; ": table.T50_ratio.notna()
        & (table.low.isna() | table.high.isna()),
    }
    notes = pd.Series("", table.index)
    for reason, applies in reasons.items():
        notes[applies] += reason
    return table.assign(note=notes.str.removesuffix("; "))


def _compared(cell: list[Curve]) -> dict[str, np.ndarray]:
    first, second = np.triu_indices(len(cell), 1)
    won, lost = _outcome_matrices(cell)
    beats = (won @ lost.T).toarray()
    wins, losses = beats[first, second], beats[second, first]
    shared = ((won + lost) @ (won + lost).T).toarray()[first, second]
    p_value = np.minimum(1.0, 2 * bdtr(np.minimum(wins, losses), wins + losses, 0.5))
    T50 = np.array([curve.crossings[0.5].T if crosses(curve) else np.nan for curve in cell])
    ratio = T50[first] / T50[second]
    draws = np.array([curve.crossings[0.5].draws for curve in cell])
    low, high = np.where(np.isnan(ratio), np.nan, ratio_intervals(draws[first], draws[second]))
    labels = {name: np.array([curve.labels[name] for curve in cell], object)[first] for name in cell[0].labels}
    return labels | {
        "against": np.array([f"{curve.method} {curve.method_options}".strip() for curve in cell], object)[second],
        "against_cut": np.array([curve.cut for curve in cell], object)[second],
        "shared_trials": shared,
        "wins": wins,
        "losses": losses,
        "p_value": np.where(shared > 0, p_value, np.nan),
        "T50_ratio": ratio,
        "low": low,
        "high": high,
    }


def _outcome_matrices(cell: list[Curve]) -> tuple[sparse.csr_array, sparse.csr_array]:
    """(curves, distinct trials): where each curve was exact, and where it tried and was not."""

    def joined(name: str) -> np.ndarray:
        return np.concatenate([curve.trials.numbers[name] for curve in cell])

    seeds = np.concatenate([curve.trials.seeds for curve in cell])
    trial = np.zeros(len(seeds), int)
    for key in (seeds, joined("T_over_log_d"), joined("trial")):
        places, distinct = pd.factorize(key)
        trial = pd.factorize(trial * len(distinct) + places)[0]
    owner = np.repeat(np.arange(len(cell)), [len(curve.trials) for curve in cell])
    exact = joined("exact") == 1
    tried = np.concatenate([curve.trials.tried for curve in cell])
    won, lost = (sparse.csr_array((flags.astype(int), (owner, trial))) for flags in (exact, tried & ~exact))
    return won, lost


@dataclass(frozen=True)
class _Field:
    """The curves of one cell. Arrays of draws start with the estimate itself.

    Attributes:
        entrants: The number of each curve's variant.
        earliest, latest: (curves, 1 + DRAWS) bounds on T50, which differ only where it was not crossed.
        f1, errors: (curves, lengths) mean F1, with failures as 0, and its standard error; NaN where not measured.
        noise: (curves, 1 + DRAWS) standard normal draws.
        weights: (1 + DRAWS,) how much the cell counts.
    """

    entrants: np.ndarray
    earliest: np.ndarray
    latest: np.ndarray
    f1: np.ndarray
    errors: np.ndarray
    noise: np.ndarray
    weights: np.ndarray

    def results(self, own: int) -> np.ndarray:
        """Against each curve, in each draw: 1 for a win, 0 for a loss, 0.5 for a tie, NaN for no contest."""
        shared = ~np.isnan(self.f1[own] - self.f1)
        lead = np.nansum(self.f1[own] - self.f1, axis=1, keepdims=True)
        own_error = np.sqrt(shared @ np.nan_to_num(self.errors[own] ** 2))[:, None]
        their_error = np.sqrt(np.nansum(shared * self.errors**2, axis=1, keepdims=True))
        by_f1 = (1 + np.sign(lead + own_error * self.noise[own] - their_error * self.noise)) / 2
        results = np.where(shared.any(axis=1, keepdims=True), by_f1, np.nan)
        results[self.latest[own] < self.earliest] = 1
        results[self.earliest[own] > self.latest] = 0
        results[own] = np.nan
        return results


def ranking(curves: list[Curve]) -> pd.DataFrame:
    """Each variant's share of wins in head-to-head contests, averaged over its opponents. `docs/report.md` has more."""
    cells = list(contenders(curves))
    variants = grouped((curve for cell in cells for curve in cell), lambda curve: curve.variant)
    if not variants:
        return pd.DataFrame()
    fields = _fields(cells, list(variants))
    scores = np.array([_win_rate(own, fields) for own in variants.values()])
    placed = ~np.isnan(scores[:, 0])
    if not placed.any():
        return pd.DataFrame()
    groups = [group for group, has_score in zip(variants.values(), placed, strict=True) if has_score]
    scores = scores[placed]
    ranks = pd.DataFrame(scores.round(9)).rank(method="min", ascending=False).to_numpy()
    table = pd.DataFrame(
        dict(variant=first.variant, method=first.method, options=first.method_options, cut=first.cut)
        for first, *_ in groups
    )
    for name, values in (("win_rate", scores), ("rank", ranks)):
        table[name] = values[:, 0]
        table[f"{name}_low"], table[f"{name}_high"] = np.nanquantile(values, [0.025, 0.975], axis=1, method="nearest")
    table["cells"] = [len(group) for group in groups]
    table["scenarios"] = [len({curve.setting for curve in group}) for group in groups]
    return table.astype(dict.fromkeys(("rank", "rank_low", "rank_high"), int)).sort_values("rank", kind="stable")


def _win_rate(own: list[Curve], fields: dict[Curve, tuple[_Field, int]]) -> np.ndarray:
    opponents = np.unique(np.concatenate([fields[curve][0].entrants for curve in own]))
    won, met = np.zeros((2, len(opponents), 1 + DRAWS))
    for curve in own:
        field, place = fields[curve]
        results = field.results(place)
        held = ~np.isnan(results)
        rows = opponents.searchsorted(field.entrants)
        won[rows] += np.where(held, results, 0) * field.weights
        met[rows] += held * field.weights
    with np.errstate(invalid="ignore"):
        return np.nansum(won / met, axis=0) / (met > 0).sum(axis=0)


def _fields(cells: list[list[Curve]], variants: list[str]) -> dict[Curve, tuple[_Field, int]]:
    rng = np.random.default_rng(0)
    numbers = {variant: number for number, variant in enumerate(variants)}
    fields: dict[Curve, tuple[_Field, int]] = {}
    settings = grouped((cell[0] for cell in cells), lambda curve: curve.setting)
    # Each scenario counts once, however many cells it has, and the draws reweigh the scenarios at random.
    weights = {name: np.append(1, rng.standard_exponential(DRAWS)) / len(own) for name, own in settings.items()}
    for cell in cells:
        # Left paired, the draws would call a method surely better that never lost one of a handful of trials.
        halves = [curve.crossings[0.5] for curve in cell]
        T50 = np.array([np.append(half.T, rng.permutation(half.draws)) for half in halves], np.float32)
        measured = [curve.columns["T"][curve.columns["trials"] > 0] for curve in cell]
        shortest, longest = np.array([(T[0], T[-1]) for T in measured], np.float32).T[:, :, None]
        noise = rng.standard_normal(T50.shape, np.float32)
        noise[:, 0] = 0
        field = _Field(
            np.array([numbers[curve.variant] for curve in cell]),
            np.where(np.inf == T50, longest, T50),
            np.where(T50 == 0, shortest, T50),
            *_f1_by_length(cell),
            noise,
            weights[cell[0].setting],
        )
        fields |= {curve: (field, place) for place, curve in enumerate(cell)}
    return fields


def _f1_by_length(cell: list[Curve]) -> tuple[np.ndarray, np.ndarray]:
    lengths = np.unique(np.concatenate([curve.columns["T"] for curve in cell]))
    f1, errors = np.full((2, len(cell), len(lengths)), np.nan)
    for row, curve in enumerate(cell):
        points = curve.columns
        at = lengths.searchsorted(points["T"])
        completed = 1 - points["failed"] / np.where(points["trials"] > 0, points["trials"], np.nan)
        f1[row, at] = np.nan_to_num(points["f1"]) * completed
        # One trial says nothing of the spread, so it gets the largest that a share can have.
        errors[row, at] = np.nan_to_num(curve.margins["f1"] / Z, nan=0.5) * completed
    return f1, errors
