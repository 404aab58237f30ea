"""From events to each row's plausible parent sets."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hawkesbench import kernels
from hawkesbench.kernels import States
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
        self.k, self.spare, self.device = k, spare, device
        self._rates = self.events.counts / self.events.T
        self._moments = kernels.cross_moments(self.events, states.beta, device=device)
        self._covariance = kernels.state_covariance(states, self._moments)
        self._rows: dict[int, Row] = {}
        # The rows whose screen may have erred, each with its mean rate over its intensity at its events.
        self._doubtful: dict[int, np.ndarray] = {}
        active = np.flatnonzero(self.events.counts).tolist()
        self.screens = {target: self._screen(target, 1.0, _NONE) for target in active}

    def first_rows(self, targets: list[int]) -> dict[int, Row]:
        """A first search of some rows, which `rows` does not repeat."""
        kernels.thread_map(self._search, [target for target in targets if target not in self._rows])
        return {target: self._rows[target] for target in targets}

    def rows(self) -> dict[int, Row]:
        """Search each row, then screen again wherever a screen may have erred."""
        self.first_rows(list(self.screens))
        while self._doubtful:
            # Weighted by one over the intensity, the cross moments are the exact score at the current fit.
            del self._moments
            weights = kernels.per_event(self.events, self._doubtful)
            self._moments = kernels.cross_moments(self.events, self.states.beta, weights, self.device)
            kernels.thread_map(self._revisit, list(self._doubtful))
        return dict(sorted(self._rows.items()))

    def _screen(self, target: int, unevenness: float, parents: np.ndarray) -> Screened:
        rate, integrals = self._rates[target], self.states.integrals
        score = self._moments[target].astype(float) / rate - integrals
        overlaps = _SKEW_FACTOR * rate * integrals
        return Screened(*screen(score, unevenness / rate, self._covariance, overlaps, parents, self.spare))

    def _revisit(self, target: int) -> None:
        old = self._rows[target]
        unevenness = np.square(self._doubtful.pop(target), dtype=float).mean()
        found = self.screens[target] = self._screen(target, unevenness, old.parents)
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
        if 0 < len(candidates) < d and (old or surprised or np.square(inverse).mean() > _EVEN_INTENSITY):
            self._doubtful[target] = inverse
