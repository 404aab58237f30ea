"""From a graph and its troubles to a recording: the simulator that all the troubles share."""

import numpy as np
from scipy import sparse

from hawkesbench.model.events import Events
from hawkesbench.model.mechanism import Mechanism
from hawkesbench.model.process import Process, new_terms, new_units
from hawkesbench.model.simulation import require_room
from hawkesbench.plugins.scenario import Instance
from hawkesbench.scenarios.graph import Contests, Graph
from hawkesbench.scenarios.observing import in_sequences, joined_unseen, observe, unscored_pairs, windows
from hawkesbench.scenarios.troubles import Troubles
from hawkesbench.scenarios.wiring import edge_terms, site_links, site_reach

_BURN_IN = 100  # Mean lags of the slowest edge: cascades with a branching ratio of 0.9 have then faded by e^-10.
_PAUSE = 5  # The same lags between sequences, so that hardly an event has its parent in an earlier one.
_KNOTS = 4  # For each correlation time of a group's drive.
_DRIVE_LIMIT = 3.0  # Standard deviations at which a drive is clipped.
RESPONDING = 0.7  # The share of the nodes that respond to a stimulus.


def record(
    troubles: Troubles,
    graph: Graph,
    d: int,
    T: float,
    beta: float,
    rng: np.random.Generator,
    score_self_pairs: bool = True,
) -> Instance:
    """Simulate the graph under these troubles, and record its first d nodes. ``1 / beta`` is a typical lag."""
    from hawkesbench.model.thinning import thin

    require_room(graph.mu.sum() * T)
    lag = np.max(graph.edges["latency"] + graph.edges["order"] / graph.edges["decay"], initial=1 / beta)
    starts, lengths = windows(troubles, T, _PAUSE * lag, rng)
    start = -_BURN_IN * lag
    end = starts[-1] + lengths[-1]
    links = site_links(troubles.sites, rng)
    reach = site_reach(links, troubles.spill)
    terms = np.concatenate(
        [edge_terms(graph.edges, troubles.tail, reach), *_other_terms(troubles, graph.mu, beta, rng)]
    )
    drives = _drives(troubles, end - start, rng)
    process = Process(_units(troubles, graph.mu, rng), terms, start, end, drives, _onsets(troubles, starts, end, rng))
    times, units = thin(process, rng)

    events = observe(troubles, times, units, d, end, links, rng)
    if troubles.sequence_length:
        events = in_sequences(events, starts, lengths)
    if troubles.stimulus and troubles.stimulus_given:
        inputs = Events(process.onsets, np.zeros(len(process.onsets), int), 1, end, labels=["stimulus"])
        events = events.with_inputs(in_sequences(inputs, starts, lengths) if troubles.sequence_length else inputs)
    # With refractoriness or bursts every node depends on its own past, so a self-loop means nothing.
    own_past = bool(troubles.refractory or troubles.bursts) or not score_self_pairs
    return with_truth(events, graph, process, (times, units), troubles.tail, reach, own_past)


def with_truth(
    events: Events,
    graph: Graph,
    process: Process,
    history: tuple[np.ndarray, np.ndarray],
    tail: float | None,
    reach: sparse.coo_array,
    own_past: bool,
) -> Instance:
    """A recording beside its graph and mechanism. ``history`` holds the times and units of all events."""
    d = events.d
    whole = graph.matrix()
    ratios = whole[:d, :d]
    edges = ratios != 0
    joined = joined_unseen(whole, d)
    unscored = unscored_pairs(edges, joined, self_pairs=own_past)
    contests = Contests(graph, tail, reach, free=joined if unscored is None else joined + unscored)
    return Instance(
        events, edges, unscored, ratios=ratios, mechanism=Mechanism(process, *history, reach.shape[0], contests)
    )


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


def _other_terms(troubles: Troubles, mu: np.ndarray, beta: float, rng: np.random.Generator) -> list[np.ndarray]:
    """The terms that are no edges: bursts, and responses to the stimulus."""
    nodes, sites = len(mu), troubles.sites
    parts = []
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
            weight=troubles.stimulus * mu[responding] / beta * rng.uniform(0.5, 1.5, n) / sites,
            order=rng.integers(1, 4, n),
            decay=beta * 2 ** rng.uniform(-1, 1, n),
            latency=rng.uniform(0, 5 / beta, n),
        )
        responses = np.repeat(responses, sites)
        responses["target"] = responses["target"] * sites + np.tile(np.arange(sites), n)
        parts.append(responses)
    return parts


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
