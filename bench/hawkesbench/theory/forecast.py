"""A normal approximation to the recovery curve of a likelihood search, for rows of k equal weights."""

from dataclasses import replace

import numpy as np
from scipy.optimize import brentq
from scipy.special import log_ndtr

from hawkesbench.errors import InputError
from hawkesbench.kernels import States
from hawkesbench.model.events import Events
from hawkesbench.model.simulation import simulate
from hawkesbench.scenarios.paper_class import PaperClass

# The rows and the moments over which the information is averaged.
_NODES = 96
_SAMPLES = 1500
_EVENTS_OF_RAREST = 300
# These bound the memory to about a gigabyte.
_MAX_SAMPLES = 60_000
_MAX_EVENTS = 2e7
# Of mu / beta. Below, float64 times cannot resolve a kernel; above, the burn-in alone passes _MAX_EVENTS.
_LOADS = (1e-11, 2e3)
# With so many events in one memory the states are normal, and more of them add no information.
_NORMAL_LOAD = 100
# Of theta / mu. Below, an edge is lost in the rounding of an intensity.
_FAINTEST = 1e-10
_TOO_WIDE = "the background rates span too wide a range to plan for: narrow it"


def swap_information(scenario: PaperClass, d: int) -> np.ndarray:
    """(edges, rivals) squared z-scores, in unit time, of a parent against a rival in its place.

    Each is four times the squared Hellinger distance between the two intensities, after the background has made
    up for the difference in their means. States come from short simulations of small networks of the class.
    """
    theta = scenario.alpha * scenario.w_min
    thinning = min(1, _NORMAL_LOAD * scenario.beta / scenario.mu_min)
    scenario = replace(scenario, mu_min=thinning * scenario.mu_min, mu_max=thinning * scenario.mu_max)
    _require_range(scenario, theta)
    rng = np.random.default_rng(0)
    size = min(d, max(_NODES, 2 * scenario.k))
    repeats = -(-_NODES // size)
    # Samples lie a few memories apart, and cover enough events of even the rarest node.
    T = max(_SAMPLES / scenario.beta, _EVENTS_OF_RAREST / scenario.mu_min)
    samples = int(min(T * scenario.beta, _MAX_SAMPLES))
    T = min(T, _MAX_EVENTS / scenario.event_rate(size) / repeats)
    information = []
    for _ in range(repeats):
        network = scenario.network(size, rng)
        states, shares = _sample_states(simulate(network, T, rng), scenario.beta, samples, rng)
        centred = states - (states @ shares)[:, None]
        for target, parents in enumerate(network.theta.indices.reshape(size, -1)):
            intensity = network.mu[target] + theta * states[parents].sum(axis=0)
            rivals = rng.choice(np.setdiff1d(np.arange(size), parents), 4)
            for parent in parents[:4]:
                swapped = np.maximum(intensity + theta * (centred[rivals] - centred[parent]), 0)
                information.append(np.square(np.sqrt(swapped) - np.sqrt(intensity)) @ shares)
    return 2 * np.array(information)


def _sample_states(
    events: Events, beta: float, samples: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """(d, samples) states at random times, and the share of all time for which each stands."""
    # Where events are many memories apart, uniform times would seldom fall after one, so half are put there.
    aimed = samples // 2 if events.T * beta > 2 * _MAX_SAMPLES else 0
    times = rng.uniform(0, events.T, samples - aimed)
    if aimed:
        times = np.append(times, rng.choice(events.times, aimed) + rng.exponential(1 / beta, aimed))
    states = States(events, beta).at(np.sort(times[times < events.T]), np.arange(events.d)).astype(float)
    density = (samples - aimed) / events.T + aimed * beta * states.sum(axis=0) / len(events)
    return states, 1 / density / np.sum(1 / density)


def _require_range(scenario: PaperClass, theta: float) -> None:
    advice = "mu, beta and theta_min are all rates, in one unit of time"
    if (load := scenario.mu_min / scenario.beta) < _LOADS[0]:
        raise InputError(f"mu / beta must be at least {_LOADS[0]:g}, not {load:.3g}; {advice}")
    if scenario.mu_max / scenario.beta > _LOADS[1]:
        raise InputError(_TOO_WIDE)
    if (strength := theta / scenario.mu_max) < _FAINTEST:
        raise InputError(f"theta_min / mu must be at least {_FAINTEST:g}, not {strength:.3g}; {advice}")


def likelihood_time(scenario: PaperClass, d: int, success: float) -> float:
    """The T at which, with this chance, no rival beats any of the ``d k`` parents."""
    information = swap_information(scenario, d)
    noise, weights = np.polynomial.hermite_e.hermegauss(40)

    def shortfall(log_T: float) -> float:
        # A parent's own noise is shared by all of its contests; the rivals' are independent.
        z = np.sqrt(np.exp(log_T) * information)[:, :, None]
        lost = -np.expm1((d - scenario.k) * log_ndtr(z + noise).mean(axis=1)) @ weights / weights.sum()
        return d * scenario.k * np.log1p(-min(lost.mean(), 1 - 1e-12)) - np.log(success)

    # A pair of nodes that were both silent in the simulation gives no information at all.
    low, high = np.log(1e-4 / information.max()), np.log(1e3 / information[information > 0].min())
    if shortfall(high) < 0:
        raise InputError(_TOO_WIDE)
    return float(np.exp(low if shortfall(low) > 0 else brentq(shortfall, low, high, xtol=1e-3)))
