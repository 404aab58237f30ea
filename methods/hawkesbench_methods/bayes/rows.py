"""From events to each row's plausible parent sets."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

import hawkesbench as hb
from hawkesbench_methods.bayes.screening import screen
from hawkesbench_methods.bayes.search import Subsets, search

# Below this product of the means of the intensity and its inverse, least squares screens nearly as well.
_EVEN_INTENSITY = 1.25


class Design(Protocol):
    """Features of a row, as `States.design` gives them, with any further background columns first."""

    def design(self, target: int, sources: np.ndarray) -> tuple[np.ndarray, np.ndarray]: ...


@dataclass(frozen=True)
class Row:
    """The last columns of ``subsets`` belong to ``candidates``; those before them are the background."""

    candidates: np.ndarray
    subsets: Subsets
    background: np.ndarray

    @property
    def fixed(self) -> int:
        return self.subsets.members.shape[1] - len(self.candidates)

    @property
    def parents(self) -> np.ndarray:
        """The set that the search liked best."""
        return self.candidates[self.subsets.members[0, self.fixed :]]


def fit(design: Design, target: int, candidates: np.ndarray, start: np.ndarray, d: int, k: int | None) -> tuple[Row, np.ndarray]:
    """Search among ``candidates`` from the set ``start``. Also returns the best fit's intensity at the events."""
    features, integrals = design.design(target, candidates)
    fixed = len(features) - len(candidates)
    members = np.append(np.ones(fixed, bool), start)
    subsets = Subsets(*search(features, integrals, fixed, members, np.log(d) + 1, d if k is None else k))
    background = subsets.weights[:, :fixed] @ integrals[:fixed] / integrals[0]
    return Row(candidates, subsets, background), np.einsum("p,pe->e", subsets.weights[0].astype(np.float32), features)


def search_rows(states: "hb.kernels.States", k: int | None, spare: int, device: str) -> dict[int, Row]:
    """Screen and search each node that has events, then screen again wherever the first screen may have erred."""
    events, kernels = states.events, hb.kernels
    d, rates = events.d, events.counts / events.T
    moments = kernels.cross_moments(events, states.beta, device=device)
    covariance = kernels.state_covariance(states, moments)
    rows: dict[int, Row] = {}
    inverse: dict[int, np.ndarray] = {}

    def visit(target: int) -> None:
        rate, old = rates[target], rows.get(target)
        noise = np.square(inverse.pop(target), dtype=float).mean() / rate if old else 1 / rate
        score = moments[target].astype(float) / rate - states.integrals
        parents = old.parents if old else np.empty(0, np.int64)
        new, selected, strength = screen(score, noise, covariance, 1.125 * rate * states.integrals, parents, spare)
        if old and np.isin(new[strength > max(2 * np.log(d) - 3, 2)], old.candidates).all():
            return
        candidates = np.union1d(new, old.candidates) if old else new
        start = np.isin(candidates, np.append(parents, new[selected])) if old else selected
        rows[target], intensity = fit(states, target, candidates, start, d, k)
        weights = np.float32(rate) / intensity
        surprised = not np.array_equal(rows[target].parents, candidates[start]) and start.sum() > 4
        if len(candidates) < d and (old or surprised or np.square(weights).mean() > _EVEN_INTENSITY):
            inverse[target] = weights

    kernels.thread_map(visit, np.flatnonzero(events.counts).tolist())
    while inverse:
        # Weighted by one over the intensity, the cross moments are the exact score at the current fit.
        del moments
        moments = kernels.cross_moments(events, states.beta, kernels.per_event(events, inverse), device)
        kernels.thread_map(visit, list(inverse))
    return dict(sorted(rows.items()))
