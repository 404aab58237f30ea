"""Parents that act only together. A linear fit leaves their children clustered, with themselves and with each other."""

from itertools import combinations

import numpy as np

import hawkesbench as hb
from hawkesbench.kernels import States

# Products are formed among this many of a row's parents, which bounds the cost of a hub.
_MOST_PARENTS = 5
# The z-score that the ten products of a linear row pass about once in 3,000 times.
_CLEAR = 4.0


def act_together(states: States, target: int, parents: np.ndarray) -> bool:
    """Whether the target fires more when two parents have both just fired than a linear fit says."""
    features, integrals = states.design(target, parents)
    start = np.append(features.shape[1] / integrals[0], np.zeros(len(parents)))
    weights = hb.kernels.fit_nonnegative(features, integrals, np.arange(len(start)), start)[0]
    terms = centred_products(states, target, parents) / (weights @ features)
    return bool(np.any(terms.sum(axis=1) > _CLEAR * np.linalg.norm(terms, axis=1)))


def centred_products(states: States, target: int, parents: np.ndarray) -> np.ndarray:
    """(pairs of parents, target's events) the product of their states' departures from the mean, less its own mean."""
    pairs = list(combinations(parents[parents != target][:_MOST_PARENTS], 2))
    products = np.empty((len(pairs), states.events.counts[target]))
    for product, pair in zip(products, pairs, strict=True):
        means = states.integrals[list(pair)] / states.events.T
        covariance = _integral_of_product(states, *pair) / states.events.T - means.prod()
        product[:] = np.prod(states.at_events(target, pair) - means[:, None], axis=0) - covariance
    return products


def _integral_of_product(states: States, one: int, other: int) -> float:
    """It decays at twice the rate, and jumps by one state at each event of the other. A tie counts once."""
    jumps = states.at_events(one, [other]).sum(dtype=float)
    jumps += states.at(np.nextafter(states.times_of(other), np.inf), [one]).sum(dtype=float)
    left = states.at(np.nextafter(states.windows[:, 1], np.inf), [one, other]).prod(axis=0).sum()
    return float((jumps - left) * states.area(2 * states.beta))
