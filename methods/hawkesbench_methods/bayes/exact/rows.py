"""From events to each row's plausible parent sets."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hawkesbench import kernels
from hawkesbench.kernels import States
from hawkesbench_methods.bayes.exact.scores import scores_for
from hawkesbench_methods.bayes.exact.screening import screen
from hawkesbench_methods.bayes.exact.search import Subsets, search

# Below this product of the means of the intensity and its inverse, least squares screens nearly as well.
_EVEN_INTENSITY = 1.25
# The skew of a score under an exponential kernel is that of a Poisson count of this many times its mean.
_SKEW_FACTOR = 1.125
# Beyond this many parents, echoes are common enough that a start which the search changed calls for a second screen.
_FEW_PARENTS = 4
_NONE = np.empty(0, np.int64)


class Screened(NamedTuple):
    """What `screen` returns."""

    candidates: np.ndarray
    selected: np.ndarray
    strengths: np.ndarray
    lowest: int
    depth: float


@dataclass(frozen=True)
class Row:
    """Column 0 of ``subsets`` is the background, and the rest belong to ``candidates``."""

    candidates: np.ndarray
    subsets: Subsets

    @property
    def parents(self) -> np.ndarray:
        """The set that the search liked best."""
        return self.candidates[self.subsets.members[0, 1:]]

    @property
    def weights(self) -> np.ndarray:
        """The background, and then the weights of those parents."""
        return self.subsets.weights[0, self.subsets.members[0]]


def search_row(
    features: np.ndarray, integrals: np.ndarray, candidates: np.ndarray, start: np.ndarray, d: int, k: int | None
) -> Row:
    """Search from the candidates that ``start`` marks. A parent is charged for its choice among d, and a nat more."""
    price = float(np.log(d) + 1)
    return Row(candidates, Subsets(*search(features, integrals, np.append(True, start), price, d if k is None else k)))


class RowSearch:
    """Screens each node that has events at once. `rows` then does the costly part.

    Attributes:
        screens: Each row's latest screening.
    """

    def __init__(self, states: States, k: int | None, spare: int, device: str) -> None:
        self.states, self.events = states, states.events
        self.k, self.spare = k, spare
        self._rates = self.events.counts / self.events.T
        self._scores = scores_for(states, device)
        # The best of d sources passes this squared z-score by chance in a few rows in a hundred.
        self._bar = 2 * np.log(self.events.d) + 3
        # The rows whose shortlist held nothing but clear sources, so that echoes may have kept a parent off it.
        self._crowded: set[int] = set()
        self._rows: dict[int, Row] = {}
        # The rows whose screen may have erred, each with its mean rate over its intensity at its events.
        self._doubtful: dict[int, np.ndarray] = {}
        active = np.flatnonzero(self.events.counts).tolist()
        screens = self._scores.for_each(lambda target: self._screen(target, 1.0, _NONE), active)
        self.screens = dict(zip(active, screens, strict=True))

    def first_rows(self, targets: list[int]) -> dict[int, Row]:
        """A first search of some rows, which `rows` does not repeat."""
        kernels.thread_map(self._search, [target for target in targets if target not in self._rows])
        return {target: self._rows[target] for target in targets}

    def rows(self) -> dict[int, Row]:
        """Search each row, then screen again wherever a screen may have erred."""
        self.first_rows(list(self.screens))
        while self._doubtful:
            self._scores.move_to(self._doubtful)
            screens = self._scores.for_each(self._screen_again, list(self._doubtful))
            self.screens.update(zip(self._doubtful, screens, strict=True))
            doubtful, self._doubtful = list(self._doubtful), {}
            kernels.thread_map(self._revisit, doubtful)
        return dict(sorted(self._rows.items()))

    def _screen(self, target: int, unevenness: float, parents: np.ndarray) -> Screened:
        sources, scores, covariance = self._scores.of(target, parents)
        rate = self._rates[target]
        noise, overlaps = unevenness / rate, _SKEW_FACTOR * rate * self.states.integrals[sources]
        listed, selected, strengths, lowest, depth = screen(
            scores, noise, covariance, overlaps, sources.searchsorted(parents), self.spare, self._bar
        )
        if len(sources) < self.events.d and np.median(scores**2 / (noise * covariance.diagonal())) > self._bar:
            self._crowded.add(target)
        return Screened(sources[listed], selected, strengths, int(sources[lowest]), depth)

    def _screen_again(self, target: int) -> Screened:
        return self._screen(target, np.square(self._doubtful[target], dtype=float).mean(), self._rows[target].parents)

    def _revisit(self, target: int) -> None:
        old, found = self._rows[target], self.screens[target]
        # The squared z-score that the best of d sources reaches by chance, less a margin.
        notable = found.candidates[found.strengths > max(2 * np.log(self.events.d) - 3, 2)]
        if not np.isin(notable, old.candidates).all():
            self._search(target)

    def _search(self, target: int) -> None:
        d, old, found = self.events.d, self._rows.get(target), self.screens[target]
        candidates, start = found.candidates, found.candidates[found.selected]
        if old:
            candidates, start = np.union1d(candidates, old.candidates), np.union1d(start, old.parents)
        features, integrals = self.states.design(target, candidates)
        row = self._rows[target] = search_row(
            features, integrals, candidates, (candidates[:, None] == start).any(axis=1), d, self.k
        )
        intensity = np.einsum("p,pe->e", row.subsets.weights[0].astype(np.float32), features)
        inverse = np.float32(self._rates[target]) / intensity
        surprised = len(start) > _FEW_PARENTS and not np.array_equal(row.parents, start)
        is_uneven = np.square(inverse).mean() > _EVEN_INTENSITY
        if 0 < len(candidates) < d and (old or surprised or is_uneven or target in self._crowded):
            self._doubtful[target] = inverse
