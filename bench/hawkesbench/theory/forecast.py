"""A normal approximation to the recovery curve of a likelihood search, for rows of k equal weights."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import log_ndtr

from hawkesbench.kernels import States
from hawkesbench.model.simulation import simulate
from hawkesbench.scenarios.paper_class import PaperClass

_NODES = 96
_SAMPLES = 1500
_MAX_EVENTS = 2e7


def swap_information(scenario: PaperClass, d: int) -> np.ndarray:
    """(edges, rivals) squared z-scores, in unit time, of a parent against a rival in its place.

    Each is four times the squared Hellinger distance between the two intensities, after the background has made
    up for the difference in their means. States come from short simulations of small networks of the class.
    """
    rng, size = np.random.default_rng(0), min(d, max(_NODES, 2 * scenario.k))
    # Samples lie a few memories apart, and cover enough events of even the rarest node.
    T = max(_SAMPLES / scenario.beta, 300 / scenario.mu_min)
    samples = int(min(T * scenario.beta, 40 * _SAMPLES))
    repeats = -(-_NODES // size)
    T = min(T, _MAX_EVENTS / scenario.event_rate(size) / repeats)
    information = []
    for _ in range(repeats):
        network = scenario.network(size, rng)
        states = States(simulate(network, T, rng), scenario.beta).at(
            np.sort(rng.uniform(0, T, samples)), np.arange(size)
        )
        centred = states - states.mean(axis=1, keepdims=True)
        for target, parents in enumerate(network.theta.indices.reshape(size, -1)):
            theta = np.float32(scenario.alpha * scenario.w_min)
            intensity = np.float32(network.mu[target]) + theta * states[parents].sum(axis=0)
            rivals = rng.choice(np.setdiff1d(np.arange(size), parents), 4)
            for parent in parents[:4]:
                swapped = np.maximum(intensity + theta * (centred[rivals] - centred[parent]), 0)
                information.append(np.square(np.sqrt(swapped) - np.sqrt(intensity)).mean(axis=1))
    return 2 * np.array(information, dtype=float)


def likelihood_time(scenario: PaperClass, d: int, success: float) -> float:
    """The T at which, with this chance, no rival beats any of the ``d k`` parents."""
    information = swap_information(scenario, d)
    noise, weights = np.polynomial.hermite_e.hermegauss(40)

    def shortfall(log_T: float) -> float:
        # A parent's own noise is shared by all of its contests; the rivals' are independent.
        z = np.sqrt(np.exp(log_T) * information)[:, :, None]
        lost = -np.expm1((d - scenario.k) * log_ndtr(z + noise).mean(axis=1)) @ weights / weights.sum()
        return d * scenario.k * np.log1p(-min(lost.mean(), 1 - 1e-12)) - np.log(success)

    low, high = np.log(1e-4 / information.max()), np.log(1e3 / information.min())
    return float(np.exp(low if shortfall(low) > 0 else brentq(shortfall, low, high, xtol=1e-3)))
