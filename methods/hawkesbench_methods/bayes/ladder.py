"""Backgrounds that follow the recent activity of the whole population, and of the target itself."""

import numpy as np

import hawkesbench as hb
from hawkesbench.kernels import States
from hawkesbench_methods.bayes.designs import Columns, fit_all, stack

RUNG = 4.0
_MOST_RUNGS = 16
_EVENTS_IN_MEMORY = 8


class Ladder:
    """States at time scales from a whole sequence down to the shortest gaps, `RUNG` times apart."""

    def __init__(self, events: hb.Events, beta: float | None) -> None:
        self.events = events
        lengths, sizes = np.diff(events.bounds), np.diff(events.offsets)
        self.slowest = min(1 / np.average(lengths, weights=sizes), beta or np.inf)
        gaps = np.diff(events.times)
        shortest = np.quantile(gaps[gaps > 0], 0.005) if gaps.any() else events.T
        rungs = int(np.clip(1.5 - np.log(shortest * self.slowest) / np.log(RUNG), 2, _MOST_RUNGS))
        self.decays = self.slowest * RUNG ** np.arange(rungs)
        self.states = hb.kernels.thread_map(self.states_for, self.decays)
        self._pooled = events.pooled()
        self._population = hb.kernels.thread_map(self.population_for, self.decays)

    def states_for(self, decay: float) -> States:
        return States(self.events, decay, self.slowest)

    def population_for(self, decay: float) -> States:
        return States(self._pooled, decay, self.slowest)

    def drift_decay(self, target: int) -> float:
        """A node's dependence on its own past counts as drift, not as a self-loop, at decays up to this.

        Its own events cannot tell the two apart, but triggering has a memory of a few events, and drift of many.
        """
        return max(self.events.counts[target] / self.events.T / _EVENTS_IN_MEMORY, 5 * self.slowest)

    def background(self, target: int, own_up_to: float, also: tuple[States, ...] = ()) -> Columns:
        """The constant, the population at every scale and in ``also``, and the target at decays up to ``own_up_to``.

        A drive that nodes share shows best in their pooled events, so no single source can claim it.
        """
        times = self.states[0].times_of(target)
        shared = [*self._population, *also] if np.count_nonzero(self.events.counts) > 1 else []
        filters = [(states, 0) for states in shared] + [(states, target) for states in self.states if states.beta <= own_up_to]
        constant = (np.ones((1, len(times)), np.float32), np.array([self.events.T]))
        return stack(constant, *((states.at(times, [node]), states.integrals[[node]]) for states, node in filters))


def condensed(columns: Columns) -> Columns:
    """The constant, and the best blend of the other columns as one."""
    features, integrals = columns
    weights = fit_all(columns)[0][1:] * integrals[0] / features.shape[1]
    if not weights.any():
        return features[:1].copy(), integrals[:1]
    blend = np.einsum("p,pe->e", weights.astype(np.float32), features[1:])
    return np.vstack([features[0], blend]), np.array([integrals[0], weights @ integrals[1:]])


def pruned(columns: Columns) -> Columns:
    """The constant, and the columns that the best fit uses."""
    used = fit_all(columns)[0] > 0
    return columns[0][used], columns[1][used]
