"""From a graph and its troubles to a recording: the simulator that all the troubles share."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from hawkesbench.model.events import Events
from hawkesbench.model.process import Process, new_terms, new_units
from hawkesbench.model.simulation import require_room
from hawkesbench.plugins.scenario import Instance
from hawkesbench.scenarios.observing import clock_steps, in_sequences, outside_gaps, unscored_pairs, windows
from hawkesbench.scenarios.troubles import Troubles
from hawkesbench.scenarios.wiring import over_sites, site_links, site_reach, with_tails

_BURN_IN = 100  # Mean lags of the slowest edge: cascades with a branching ratio of 0.9 have then faded by e^-10.
_PAUSE = 5  # The same lags between sequences, so that hardly an event has its parent in an earlier one.
_KNOTS = 4  # For each correlation time of a group's drive.
_DRIVE_LIMIT = 3.0  # Standard deviations at which a drive is clipped.
RESPONDING = 0.7  # The share of the nodes that respond to a stimulus.


@dataclass(frozen=True, eq=False)
class Graph:
    """The nodes, hidden ones last, and their edges. ``ratios`` holds each edge's signed branching ratio."""

    mu: np.ndarray
    edges: np.ndarray
    ratios: np.ndarray

    def matrix(self) -> sparse.csr_array:
        pairs = (self.edges["target"], self.edges["source"])
        return sparse.csr_array((self.ratios, pairs), shape=(len(self.mu), len(self.mu)))


def record(troubles: Troubles, graph: Graph, d: int, T: float, beta: float, rng: np.random.Generator) -> Instance:
    """Simulate the graph under these troubles, and record its first d nodes. ``1 / beta`` is a typical lag."""
    from hawkesbench.model.thinning import thin

    require_room(graph.mu.sum() * T)
    lag = np.max(graph.edges["latency"] + graph.edges["order"] / graph.edges["decay"], initial=1 / beta)
    starts, lengths = windows(troubles, T, _PAUSE * lag, rng)
    start, end = -_BURN_IN * lag, starts[-1] + lengths[-1]
    links = site_links(troubles.sites, rng)
    process = Process(
        _units(troubles, graph.mu, rng),
        _terms(troubles, graph, links, beta, rng),
        start,
        end,
        _drives(troubles, end - start, rng),
        _onsets(troubles, starts, end, rng),
    )
    times, units = thin(process, rng)

    seen = (times > 0) & (units < d * troubles.sites)
    if troubles.gaps:
        seen &= outside_gaps(troubles, times, end, rng)
    events = as_events(troubles, times[seen], units[seen], d, end, links, rng)
    if troubles.sequence_length:
        events = in_sequences(events, starts, lengths)
    if troubles.stimulus and troubles.stimulus_given:
        inputs = Events(process.onsets, np.zeros(len(process.onsets), int), 1, end, labels=["stimulus"])
        events = events.with_inputs(in_sequences(inputs, starts, lengths) if troubles.sequence_length else inputs)
    ratios = graph.matrix()
    unscored = unscored_pairs(ratios, d, own_past=bool(troubles.refractory or troubles.bursts))
    return Instance(events, ratios[:d, :d] != 0, unscored, ratios=ratios[:d, :d])


def _units(troubles: Troubles, mu: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    nodes, sites = len(mu), troubles.sites
    units = new_units(
        mu,
        depth=troubles.depth,
        period=troubles.period,
        phase=2 * np.pi * troubles.phases * rng.random(nodes),
        group=rng.integers(0, max(troubles.groups, 1), nodes),
        load=troubles.group_depth * rng.uniform(0.5, 1, nodes) if troubles.groups else 0.0,
        refractory=troubles.refractory,
        cap=troubles.cap or np.inf,
        synergy=troubles.synergy,
    )
    # Some sites are busier than others, and each node has its own favourites too.
    activity = 2 ** rng.uniform(-1, 1, sites) * 2 ** rng.uniform(-0.5, 0.5, (nodes, sites))
    units = np.repeat(units, sites)
    units["mu"] *= (activity / activity.sum(axis=1, keepdims=True)).ravel()
    return units


def _terms(
    troubles: Troubles, graph: Graph, links: sparse.csr_array, beta: float, rng: np.random.Generator
) -> np.ndarray:
    nodes, sites = len(graph.mu), troubles.sites
    parts = [over_sites(with_tails(graph.edges, troubles.tail), site_reach(links, troubles.spill))]
    if troubles.bursts:
        units = np.arange(nodes * sites)
        # A burst's next event waits until the unit has mostly recovered.
        latency = 2 * troubles.refractory
        parts.append(new_terms(units, units, weight=troubles.bursts, decay=1 / troubles.burst_time, latency=latency))
    if troubles.stimulus:
        responding = np.flatnonzero(rng.random(nodes) < RESPONDING)
        n = len(responding)
        responses = new_terms(
            responding,
            nodes * sites,
            weight=troubles.stimulus * graph.mu[responding] / beta * rng.uniform(0.5, 1.5, n) / sites,
            order=rng.integers(1, 4, n),
            decay=beta * 2 ** rng.uniform(-1, 1, n),
            latency=rng.uniform(0, 5 / beta, n),
        )
        responses = np.repeat(responses, sites)
        responses["target"] = responses["target"] * sites + np.tile(np.arange(sites), n)
        parts.append(responses)
    return np.concatenate(parts)


def _drives(troubles: Troubles, duration: float, rng: np.random.Generator) -> np.ndarray:
    """A standard Ornstein-Uhlenbeck path for each group."""
    if not troubles.groups:
        return np.zeros((1, 2))
    from scipy.signal import lfilter

    steps = int(np.ceil(_KNOTS * duration / troubles.group_time))
    require_room(troubles.groups * steps)
    memory = np.exp(-duration / steps / troubles.group_time)
    shocks = rng.standard_normal((troubles.groups, steps + 1))
    shocks[:, 1:] *= np.sqrt(1 - memory**2)
    return np.ascontiguousarray(lfilter([1], [1, -memory], shocks).clip(-_DRIVE_LIMIT, _DRIVE_LIMIT))


def _onsets(troubles: Troubles, starts: np.ndarray, end: float, rng: np.random.Generator) -> np.ndarray:
    if not troubles.stimulus:
        return np.empty(0)
    if not troubles.stimulus_given:
        return starts
    most = int(2 * end / troubles.stimulus_period) + 1
    require_room(most)
    onsets = np.cumsum(troubles.stimulus_period * rng.uniform(0.5, 1.5, most))
    return onsets[onsets < end]


def as_events(
    troubles: Troubles,
    times: np.ndarray,
    units: np.ndarray,
    d: int,
    end: float,
    links: sparse.csr_array | None,
    rng: np.random.Generator,
) -> Events:
    if troubles.resolution:
        steps = clock_steps(troubles, d, rng)[units // troubles.sites]
        times = np.ceil(times / steps) * steps
        times, units = times[times <= end], units[times <= end]
    if troubles.sites == 1:
        return Events(times, units, d, end)
    nodes, sites = np.divmod(units, troubles.sites)
    return Events(times, nodes, d, end, sites=sites, links=links)
