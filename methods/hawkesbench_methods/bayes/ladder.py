"""Backgrounds that follow the recent activity of the whole population, and of the target itself."""

import numpy as np

import hawkesbench as hb
from hawkesbench.kernels import States
from hawkesbench_methods.bayes.designs import Columns, fit_all, stack

RUNG = 4.0
_MOST_RUNGS = 16
_EVENTS_IN_MEMORY = 8
_MOST_MODULATION = 10.0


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
        return States(self.events, decay, self.slowest, self.events.resolution)

    def population_for(self, decay: float) -> States:
        return States(self._pooled, decay, self.slowest, self.events.resolution)

    def drift_decay(self, target: int) -> float:
        """A node's dependence on its own past counts as drift, not as a self-loop, at decays up to this.

        Its own events cannot tell the two apart, but triggering has a memory of a few events, and drift of many.
        """
        return max(self.events.counts[target] / self.events.T / _EVENTS_IN_MEMORY, 5 * self.slowest)

    def background(self, target: int, own_up_to: float) -> Columns:
        """The constant and the best blend, as one column, of the population and of the target up to a decay."""
        features, integrals = stack(self._own(target, own_up_to), self._shared(target, ()))
        weights = fit_all((features, integrals))[0][1:] * integrals[0] / features.shape[1]
        if not weights.any():
            return features[:1].copy(), integrals[:1]
        blend = np.einsum("p,pe->e", weights.astype(np.float32), features[1:])
        return np.vstack([features[0], blend]), np.array([integrals[0], weights @ integrals[1:]])

    def free_background(self, target: int, own_up_to: float, also: tuple[States, ...]) -> Columns:
        """The same columns, and the population in ``also``, left apart so that their weights can be refitted."""
        own = self._own(target, own_up_to)
        features, integrals = stack(own, modest(own, self._shared(target, also)))
        used = fit_all((features, integrals))[0] > 0
        return features[used], integrals[used]

    def _own(self, target: int, up_to: float) -> Columns:
        constant = (np.ones((1, self.events.counts[target]), np.float32), np.array([self.events.T]))
        slow = [states for states in self.states if states.beta <= up_to]
        return stack(constant, *((states.at_events(target, [target]), states.integrals[[target]]) for states in slow))

    def _shared(self, target: int, also: tuple[States, ...]) -> Columns:
        """A drive that nodes share shows best in their pooled events, so no single source can claim it."""
        times, scales = self.states[0].times_of(target), [*self._population, *also]
        features, integrals = stack(*((states.at(times, [0]), states.integrals) for states in scales))
        return (features, integrals) if np.count_nonzero(self.events.counts) > 1 else (features[:0], integrals[:0])


def modest(others: Columns, shared: Columns) -> Columns:
    """Those columns of shared input that, fitted beside the others, only modulate the target's rate.

    Where one event multiplies another node's rate a hundredfold, that is triggering, whichever way it runs.
    """
    features, integrals = shared
    limit = _MOST_MODULATION * features.shape[1] / others[1][0]
    while len(integrals):
        within = fit_all(stack(others, (features, integrals)))[0][len(others[1]) :] <= limit
        if within.all():
            break
        features, integrals = features[within], integrals[within]
    return features, integrals
