"""The looser ceiling, for scenarios outside the paper's model.

This genie is told the link, the backgrounds, every event that was not recorded, and each edge's kernel, so that only
the edges' sources are unknown. It errs whenever giving one edge to another source raises the true likelihood.
"""

import numpy as np

from hawkesbench.model.intensity import intensities, own_factors, term_sums
from hawkesbench.model.mechanism import Mechanism, Version

# An intensity is integrated on random points, one in each cell of a grid. With n points for each event, that adds about
# 1 / n to the variance of a log likelihood ratio. The rough grid ranks the rivals, and the fine one judges the best.
_ROUGH = 3
_FINE = 100
_FINALISTS = 4
_HOPELESS = -10.0  # A rough log likelihood ratio below this is some three deviations of that noise from winning.
_SAFE_EDGE = 60.0  # No rival makes up for an edge whose removal costs this much log likelihood.
_LEAST_EVENTS = 20  # Grids are laid as if a unit had at least these.


def loose_rows(mechanism: Mechanism, d: int) -> np.ndarray:
    """(d,) for each row, whether no edge is likelier from another source."""
    trains = unit_trains(mechanism)
    return np.array([not _is_beaten(mechanism, trains, target) for target in range(d)])


def unit_trains(mechanism: Mechanism) -> tuple[np.ndarray, np.ndarray]:
    """The times of all events, unit by unit, and the place at which each unit's begin."""
    by_unit = np.argsort(mechanism.units, kind="stable")
    offsets = np.searchsorted(mechanism.units[by_unit], np.arange(len(mechanism.process.units) + 2))
    return mechanism.times[by_unit], offsets


def _is_beaten(mechanism: Mechanism, trains: tuple[np.ndarray, np.ndarray], target: int) -> bool:
    rough, fine = Row(mechanism, trains, target, _ROUGH), None
    for truth, *rivals in mechanism.contests(target):
        if rough.gains(truth, [Version(truth.terms[:0])])[0] < -_SAFE_EDGE:
            continue
        gains = rough.gains(truth, rivals)
        finalists = [rivals[place] for place in np.argsort(-gains)[:_FINALISTS] if gains[place] > _HOPELESS]
        if finalists:
            fine = fine or Row(mechanism, trains, target, _FINE)
            if fine.gains(truth, finalists).max() > 0:
                return True
    return False


class Row:
    """The likelihood of one node's events, at all its sites."""

    def __init__(self, mechanism: Mechanism, trains: tuple[np.ndarray, np.ndarray], target: int, points: int) -> None:
        units = range(target * mechanism.sites, (target + 1) * mechanism.sites)
        self.parts = [_UnitLikelihood(mechanism, trains, unit, points) for unit in units]

    def gains(self, truth: Version, rivals: list[Version]) -> np.ndarray:
        """The log likelihood with each rival in place of the true version of an edge, less the true one."""
        return np.sum([part.gains(truth, rivals) for part in self.parts], axis=0)


class _UnitLikelihood:
    def __init__(self, mechanism: Mechanism, trains: tuple[np.ndarray, np.ndarray], unit: int, points: int) -> None:
        process = mechanism.process
        times, offsets = trains
        own = times[offsets[unit] : offsets[unit + 1]]
        events = own[own > 0]
        cells = points * max(len(events), _LEAST_EVENTS)
        self.cell = process.end / cells
        grid = (np.arange(cells) + np.random.default_rng(unit).random(cells)) * self.cell
        self.points = np.sort(np.concatenate([events, grid]), kind="stable")
        self.at_events = np.searchsorted(self.points, events)

        self.trains = trains
        self.number = unit
        self.unit = process.units[unit]
        since_last = self.points - np.append(-np.inf, own)[np.searchsorted(own, self.points)]
        window = (float(process.start), float(process.end))
        self.factors = own_factors(self.unit, process.drives, window, self.points, since_last)
        self.sums = self._sums(process.terms)
        self.true_value = self._log_likelihood(1.0, self.sums)

    def gains(self, truth: Version, rivals: list[Version]) -> np.ndarray:
        rest = self.sums - self._sums(truth.terms)
        values = [self._log_likelihood(rival.background, rest + self._sums(rival.terms)) for rival in rivals]
        return np.array(values) - self.true_value

    def _sums(self, terms: np.ndarray) -> np.ndarray:
        return term_sums(terms[terms["target"] == self.number], *self.trains, self.points)

    def _log_likelihood(self, scale: float, sums: np.ndarray) -> float:
        rates = intensities(self.unit, self.factors, scale, sums)
        at_events = rates[self.at_events]
        return np.log(np.maximum(at_events, 1e-300)).sum() - (rates.sum() - at_events.sum()) * self.cell
