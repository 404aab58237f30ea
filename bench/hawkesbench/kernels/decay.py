"""One decay for a recording whose kernel is unknown."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import optimize, stats

from hawkesbench.kernels.cross import cross_moments
from hawkesbench.kernels.likelihood import fit_signed
from hawkesbench.kernels.states import States
from hawkesbench.model.events import Events

# Neighbouring decays of the first scan differ by this factor.
_RUNG = 4.0
# The likelihood is that of this many of the clearest rows, each with this many sources at most.
_ROWS = 24
_SOURCES = 6
# A target's own past at these multiples of the scanned decay stands for its bursts, its self-loop and its drift.
_OWN_SCALES = (4.0, 1.0, 1 / 4, 1 / 32)


class _Band(NamedTuple):
    """What the scan saw at one decay: (d, d) z-scores, and each row's evidence in nats, beyond chance."""

    beta: float
    z: np.ndarray
    evidence: np.ndarray


def estimate_decay(events: Events) -> float:
    """The decay of the exponential kernel that best explains how the nodes follow each other.

    A scan finds the time scale at which pairs most clearly follow one another in one direction, which neither a drift
    nor a shared input does. The likelihood of the clearest rows then gives the decay. With no such pair the scan
    takes any dependence, self-loops too, and with none at all the answer is the typical node's rate.

    >>> from hawkesbench import Network, simulate
    >>> round(estimate_decay(simulate(Network(1.0, [[0, 0], [15, 0]], beta=30.0), 5000.0, seed=0)), -1)
    30.0
    """
    events = events.without_x0()
    best: dict[bool, _Band] = {}
    for directed, band in _scan(events):
        if band.evidence.sum() > (best[directed].evidence.sum() if directed in best else 0):
            best[directed] = band
    if not best:
        return max(len(events), 1) / max(np.count_nonzero(events.counts), 1) / events.T
    return _likeliest(events, best[True in best], True in best)


def _decays(events: Events) -> np.ndarray:
    """From one that dies out well within a sequence to one as fast as the shortest gaps."""
    gaps = np.diff(events.times)
    gaps = gaps[gaps > 0]
    if not len(gaps):
        return np.empty(0)
    slowest = max(50, 2 * events.sequences) / events.T
    fastest = 1 / np.quantile(gaps, 0.02)
    return slowest / _RUNG * _RUNG ** np.arange(np.log(fastest / slowest) / np.log(_RUNG) + 2)


def _scan(events: Events) -> Iterator[tuple[bool, _Band]]:
    """Each rung's directed and undirected evidence, from its filter less the next slower one, which cancels drift."""
    counts = events.counts.astype(np.float32)
    chance = np.maximum(np.outer(counts, counts), 1)
    # The integral of the squared difference of the two filters, in units of the decay.
    energy = 1 / 2 + 1 / (2 * _RUNG) - 2 / (_RUNG + 1)
    slower = None
    for beta in _decays(events).tolist():
        states = States(events, beta, resolution=events.resolution)
        excess = cross_moments(events, beta) - np.outer(counts, states.integrals / events.T).astype(np.float32)
        if slower is not None:
            coincidences = chance / (beta * events.T)
            z = (excess - slower / _RUNG) / np.sqrt(energy * coincidences)
            one_way = (z - z.T) / 2**0.5 * (np.abs(z) > np.abs(z.T))
            spread = _spread(z - z.T) / 2**0.5
            yield True, _Band(beta, z, _evidence(one_way / max(spread, 1), coincidences))
            yield False, _Band(beta, z, _evidence(z / max(_spread(z), 1), coincidences))
        slower = excess


def _spread(z: np.ndarray) -> float:
    """The spread of a typical pair, which bursts and drifts raise above 1. Among a few nodes, no pair is typical."""
    return float(stats.norm.ppf(0.75) ** -1 * np.median(np.abs(z[:256, :256]))) if len(z) > 4 else 1.0


def _evidence(z: np.ndarray, coincidences: np.ndarray) -> np.ndarray:
    """Each row's best pair by Bernstein's bound, which allows for few coincidences, less the price of the search."""
    nats = z**2 / 2 / (1 + np.abs(z) / (3 * np.sqrt(coincidences)))
    # d^2 pairs at some twenty rungs.
    return np.maximum(nats.max(axis=1) - np.log(20 * z.size), 0)


def _likeliest(events: Events, band: _Band, directed: bool) -> float:
    """The decay within two rungs of the band's that gives its clearest rows the highest likelihood."""
    slowest = band.beta * min(_OWN_SCALES)

    def states_for(beta: float) -> States:
        return States(events, beta, slowest, events.resolution)

    targets = np.argsort(-band.evidence, kind="stable")[: min(_ROWS, np.count_nonzero(band.evidence))].tolist()
    own = [states_for(band.beta * scale) for scale in (_OWN_SCALES if directed else _OWN_SCALES[-1:])]
    rows = []
    for target in targets:
        ranking = np.argsort(-np.abs(band.z[target]), kind="stable")
        sources = ranking[(ranking != target) | (not directed)][:_SOURCES]
        past = np.vstack([states.at_events(target, [target]) for states in own])
        rows.append((target, sources, past, [states.integrals[target] for states in own]))

    def loss(log_ratio: float) -> float:
        states, total = states_for(band.beta * np.exp(log_ratio)), 0.0
        for target, sources, past, past_integrals in rows:
            features, integrals = states.design(target, sources)
            features, integrals = np.vstack([features, past]), np.append(integrals, past_integrals)
            columns = np.arange(len(features))
            total -= fit_signed(features, integrals, columns, columns > 0)[1]
        return total

    reach = 2 * np.log(_RUNG)
    best = optimize.minimize_scalar(loss, bounds=(-reach, reach), options={"xatol": 0.01})
    return float(band.beta * np.exp(best.x))
