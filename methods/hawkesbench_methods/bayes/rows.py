"""From events to each row's plausible parent sets."""

from dataclasses import dataclass

import numpy as np

from hawkesbench import kernels
from hawkesbench_methods.bayes.designs import Design
from hawkesbench_methods.bayes.screening import screen
from hawkesbench_methods.bayes.search import Subsets, search

# Below this product of the means of the intensity and its inverse, least squares screens nearly as well.
_EVEN_INTENSITY = 1.25
_NONE = np.empty(0, np.int64)


@dataclass(frozen=True)
class Row:
    """The last columns of ``subsets`` belong to ``candidates``; ``background`` is each set's mean background rate."""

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


def price(width: int) -> float:
    """The nats that the search charges for a parent among this many columns."""
    return float(np.log(width) + 1)


def fit(
    design: Design, target: int, candidates: np.ndarray, start: np.ndarray, k: int | None
) -> tuple[Row, np.ndarray]:
    """Search sorted ``candidates`` from their subset ``start``. Also returns the best fit's intensity at the events."""
    features, integrals = design.columns(target, candidates)
    fixed, width = len(features) - len(candidates), design.width
    members = np.arange(len(features)) < fixed
    members[fixed + candidates.searchsorted(start)] = True
    subsets = Subsets(*search(features, integrals, fixed, members, price(width), width if k is None else k))
    background = subsets.weights[:, :fixed] @ integrals[:fixed] / integrals[0]
    return Row(candidates, subsets, background), np.einsum("p,pe->e", subsets.weights[0].astype(np.float32), features)


def search_rows(design: Design, k: int | None, spare: int, device: str, rounds: float = np.inf) -> dict[int, Row]:
    """Screen and search each node that has events, then screen again wherever a screen may have erred."""
    events = design.events
    d, rates, active = events.d, events.counts / events.T, np.flatnonzero(events.counts).tolist()
    moments = [kernels.cross_moments(events, states.beta, device=device) for states in design.states]
    covariances = [kernels.state_covariance(*pair) for pair in zip(design.states, moments, strict=True)]
    rows: dict[int, Row] = {}
    inverse: dict[int, np.ndarray] = {}

    def begin(target: int) -> None:
        rows[target], intensity = fit(design, target, _NONE, _NONE, k)
        inverse[target] = np.float32(rates[target]) / intensity

    def visit(target: int) -> None:
        rate, old = rates[target], rows.get(target)
        noise = np.square(inverse.pop(target), dtype=float).mean() / rate if old else 1 / rate
        parents, found = old.parents if old else _NONE, []
        for scale, states in enumerate(design.states):
            score, overlaps = moments[scale][target].astype(float) / rate - states.integrals, rate * states.integrals
            new, *rest = screen(
                score, noise, covariances[scale], 1.125 * overlaps, parents[parents // d == scale] % d, spare
            )
            found.append((new + scale * d, *rest))
        new, selected, strength = map(np.concatenate, zip(*found, strict=True))
        if old and len(old.candidates) and np.isin(new[strength > max(2 * np.log(d) - 3, 2)], old.candidates).all():
            return
        candidates = np.union1d(new, old.candidates) if old else new
        start = np.union1d(parents, new[selected]) if old else new[selected]
        rows[target], intensity = fit(design, target, candidates, start, k)
        weights = np.float32(rate) / intensity
        surprised = len(start) > 4 and not np.array_equal(rows[target].parents, start)
        if 0 < len(candidates) < design.width and (old or surprised or np.square(weights).mean() > _EVEN_INTENSITY):
            inverse[target] = weights

    kernels.thread_map(begin if design.backgrounds else visit, active)
    while inverse and rounds > 0:
        # Weighted by one over the intensity, the cross moments are the exact score at the current fit.
        moments.clear()
        weights, rounds = kernels.per_event(events, inverse), rounds - 1
        moments.extend(kernels.cross_moments(events, states.beta, weights, device) for states in design.states)
        kernels.thread_map(visit, list(inverse))
    return dict(sorted(rows.items()))
