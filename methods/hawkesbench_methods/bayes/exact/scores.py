"""The likelihood's score in each source's weight, and its covariance: for all sources, or for a shortlist."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from hawkesbench import kernels
from hawkesbench.kernels import States
from hawkesbench_methods.bayes.limits import MOST_FOR_ALL_PAIRS

# At d = 32,768 the last of these has a z-score of 3.1, and no edge is believed below 5.
SHORTLIST = 32
# For some targets, the mean rate over the intensity at each of their events.
Weights = dict[int, np.ndarray]


class Scores(NamedTuple):
    """``covariance`` is the integral of the products of the sources' centred states."""

    sources: np.ndarray
    values: np.ndarray
    covariance: np.ndarray


class AllPairs:
    """At first the scores are those of a row with no parent."""

    def __init__(self, states: States, device: str) -> None:
        self._states, self._device = states, device
        self._sources = np.arange(states.events.d)
        self._moments = kernels.cross_moments(states.events, states.beta, device=device)
        self._covariance = kernels.state_covariance(states, self._moments)

    def move_to(self, weights: Weights) -> None:
        """Weighted by one over the intensity, the cross moments are the exact score at a row's current fit."""
        events = self._states.events
        self._moments = kernels.cross_moments(
            events, self._states.beta, kernels.per_event(events, weights), self._device
        )

    def of(self, target: int, parents: np.ndarray) -> Scores:
        states = self._states
        rate = states.events.counts[target] / states.events.T
        return Scores(self._sources, self._moments[target].astype(float) / rate - states.integrals, self._covariance)

    def for_each[Result](self, function: Callable[[int], Result], targets: list[int]) -> list[Result]:
        """Apply a function that calls `of`. That is so quick here that threads would only wait for each other."""
        return [function(target) for target in targets]


class Shortlisted:
    """As `AllPairs`, for a row's likeliest sources and its ``parents`` alone."""

    def __init__(self, states: States, device: str) -> None:
        self._states, self._device = states, device
        self._weights: Weights = {}
        self._lists = kernels.shortlists(states, SHORTLIST, device=device)

    def move_to(self, weights: Weights) -> None:
        self._weights = weights
        self._lists = kernels.shortlists(self._states, SHORTLIST, weights, self._device)

    def of(self, target: int, parents: np.ndarray) -> Scores:
        """The covariance is read at the target's events, which the weights spread evenly over time."""
        states, events = self._states, self._states.events
        sources = np.union1d(self._lists[target], parents)
        rate = events.counts[target] / events.T
        centred = states.at_events(target, sources)
        centred -= (states.integrals[sources, None] / events.T).astype(np.float32)
        weighted = centred * self._weights[target] if target in self._weights else centred
        covariance = weighted @ centred.T / np.float32(rate)
        # A source that never fired near the target's events varies all the same, as much as a Poisson train would.
        least = events.counts[sources] * states.area(2 * states.beta)
        np.fill_diagonal(covariance, np.maximum(covariance.diagonal(), least))
        return Scores(sources, weighted.sum(axis=1).astype(float) / rate, covariance)

    def for_each[Result](self, function: Callable[[int], Result], targets: list[int]) -> list[Result]:
        with threadpool_limits(1, "blas"):
            return kernels.thread_map(function, targets)


def scores_for(states: States, device: str) -> AllPairs | Shortlisted:
    return (AllPairs if states.events.d <= MOST_FOR_ALL_PAIRS else Shortlisted)(states, device)
