"""Parents that act only together. A linear fit leaves their children clustered, with themselves and with each other."""

from itertools import combinations

import numpy as np

import hawkesbench as hb
from hawkesbench.kernels import States

# Products are formed among this many of a row's parents, which bounds the cost of a hub.
_MOST_PARENTS = 5
# The nats that the products of a linear row gain about once in a thousand times, and half a nat for each of them.
_CLEAR, _FOR_EACH = 6.0, 0.5


def fakes_edge(states: States, target: int, parents: np.ndarray, source: int) -> bool:
    """Whether products of the target's other parents fit its events, and leave little to the source."""
    others = parents[(parents != source) & (parents != target)]
    pairs = list(combinations(others[:_MOST_PARENTS], 2))
    if not pairs:
        return False
    features, integrals = states.design(target, np.append(source, others))
    linear = np.arange(len(integrals))
    state_of = dict(zip(others, features[2:], strict=True))
    products = [state_of[one] * state_of[other] for one, other in pairs]
    features = np.vstack([features, *products])
    integrals = np.append(integrals, [integral_of_product(states, *pair) for pair in pairs])

    def fit(columns: np.ndarray) -> tuple[np.ndarray, float]:
        start = (columns == 0) * features.shape[1] / integrals[0]
        return hb.kernels.fit_nonnegative(features, integrals, columns, start)[:2]

    every = np.arange(len(integrals))
    (before, linear_nats), (after, nats) = fit(linear), fit(every)
    if nats - linear_nats < _CLEAR + _FOR_EACH * len(pairs):
        return False
    # Products are only roughly how parents combine, so in a long recording a little of the edge is left, and is clear.
    return bool(after[1] < before[1] / 2 or nats - fit(np.delete(every, 1))[1] < _CLEAR)


def integral_of_product(states: States, one: int, other: int) -> float:
    """It decays at twice the rate, and jumps by one state at each event of the other. A tie counts once."""
    jumps = states.at_events(one, [other]).sum(dtype=float)
    jumps += states.at(np.nextafter(states.times_of(other), np.inf), [one]).sum(dtype=float)
    left = states.at(np.nextafter(states.windows[:, 1], np.inf), [one, other]).prod(axis=0).sum()
    at_start = states.events.start_state()[[one, other]].prod()
    return float((at_start + jumps - left) * states.area(2 * states.beta))
