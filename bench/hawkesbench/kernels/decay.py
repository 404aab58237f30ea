"""One decay for a recording whose kernel is unknown."""

from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from hawkesbench.kernels.cross import cross_moments
from hawkesbench.kernels.flaws_clocks import clock_resolutions
from hawkesbench.kernels.likelihood import fit_signed
from hawkesbench.kernels.ranking import top_k
from hawkesbench.kernels.states import States
from hawkesbench.model.events import Events

# The scan holds several numbers for each pair. This many of 100,000 nodes with two parents each still have 80 edges.
_MOST_NODES = 2048
# Neighbouring decays of the first scan differ by this factor.
_RUNG = 4.0
# The variance of an edge's z-score that the scan looks for: that of an edge on the verge of being found.
_EDGE_VARIANCE = 9.0
# In nats. Chance reaches this at one of some twenty rungs in a few recordings in a hundred.
_LEAST_EVIDENCE = 6.0
# Chance never reaches this.
_PLAIN_EVIDENCE = 30.0
# The likelihood is that of this many of the clearest rows, each with this many sources at most, of this z or more.
_ROWS = 24
_SOURCES = 6
_LEAST_Z = 2.5
# A target's own past at these multiples of the scanned decay stands for its bursts, its self-loop and its drift.
_OWN_SCALES = (4.0, 1.0, 1 / 4, 1 / 32)
# The past of all nodes together at these multiples stands for a drift that they share.
_SHARED_SCALES = (1 / 8, 1 / 32)


class _Sign(IntEnum):
    """What the scan looks for, from the surest sign of an edge to the weakest."""

    ONE_WAY = 0  # A pair that stands out from the others, and from its own reverse. No shared input does that.
    OUTLIER = 1  # A pair that stands out from the others.
    PAIR = 2  # Any dependence between two nodes.
    SELF = 3  # Any dependence of a node on its own past.


class _Band(NamedTuple):
    """What the scan saw at one decay: (d, d) z-scores, and (signs, d) each row's evidence in nats."""

    beta: float
    z: np.ndarray
    evidence: np.ndarray


def estimate_decay(events: Events) -> float:
    """The decay of the exponential kernel that best explains how the nodes follow each other.

    A scan finds the time scale of the surest sign of edges that the recording shows. The likelihood of the clearest
    rows then gives the decay. With no sign at all, the answer is the typical node's rate.

    >>> from hawkesbench import Network, simulate
    >>> round(estimate_decay(simulate(Network(1.0, [[0, 0], [15, 0]], beta=30.0), 5000.0, seed=0)), -1)
    30.0
    """
    events = events.without_x0()
    if events.d > _MOST_NODES:
        events = events.only(top_k(events.counts, _MOST_NODES))
    # The clock of all but the coarsest quarter of the nodes. No kernel can be seen to be faster.
    clock = float(np.quantile(clock_resolutions(events), 0.75))
    bands = list(_scan(events, clock))
    for sign in _Sign:
        totals = np.array([band.evidence[sign].sum() for band in bands])
        if totals.max(initial=0) > _LEAST_EVIDENCE:
            break
    else:
        return float(max(len(events), 1) / max(int(np.count_nonzero(events.counts)), 1) / events.T)
    if sign <= _Sign.OUTLIER:
        return _likeliest(events, bands[totals.argmax()], sign, clock)
    # Drifts, and echoes near criticality, make every pair dependent at slow decays. The kernel is the fastest sign.
    plain = np.flatnonzero(totals >= min(totals.max(), _PLAIN_EVIDENCE))
    return _likeliest(events, bands[plain[-1]], sign, clock)


def _decays(events: Events, clock: float) -> np.ndarray:
    """From one that dies out well within a sequence to one as fast as the shortest gaps, or the clock, can show."""
    gaps = np.diff(events.times)
    gaps = gaps[gaps > 0]
    if not len(gaps):
        return np.empty(0)
    slowest = max(50, 2 * events.sequences) / events.T
    fastest = 1 / max(np.quantile(gaps, 0.02), _RUNG * clock)
    return slowest / _RUNG * _RUNG ** np.arange(np.log(max(fastest / slowest, 1)) / np.log(_RUNG) + 2)


def _scan(events: Events, clock: float) -> Iterator[_Band]:
    """Each rung's evidence, from its filter less the next slower one, which cancels drift."""
    counts = events.counts.astype(np.float32)
    chance = np.maximum(np.outer(counts, counts), 1)
    # The integral of the squared difference of the two filters, in units of the decay.
    energy = 1 / 2 + 1 / (2 * _RUNG) - 2 / (_RUNG + 1)
    slower = None
    for beta in _decays(events, clock).tolist():
        states = States(events, beta, resolution=events.resolution)
        excess = cross_moments(events, beta) - np.outer(counts, states.integrals / events.T).astype(np.float32)
        if slower is not None:
            coincidences = chance / (beta * events.T)
            # Each sequence starts from rest, and the two filters take different times to fill.
            filling = 1 + _RUNG * events.sequences * counts / (beta * events.T) ** 2
            z = (excess - slower / _RUNG) / np.sqrt(energy * coincidences * filling)
            yield _Band(beta, z, np.array([_evidence(part, coincidences) for part in _by_sign(z)]))
        slower = excess


def _by_sign(z: np.ndarray) -> Iterator[np.ndarray]:
    """The z-scores that bear on each `_Sign`."""
    own = np.diag(np.diag(z))
    others = z - own
    yield _against_the_rest((z - z.T) / 2**0.5) * (np.abs(z) > np.abs(z.T))
    yield _against_the_rest(others) * (own == 0)
    yield others
    yield own


def _against_the_rest(z: np.ndarray) -> np.ndarray:
    """Standardised by the typical pair, which bursts and drifts move. Among a few nodes, no pair is typical."""
    if len(z) <= 4:
        return z
    some = z[:256, :256]
    typical = some[~np.eye(len(some), dtype=bool)]
    # The upper quartile of a normal variable's size, since a drift within a group moves a good share of the pairs.
    spread = np.quantile(np.abs(typical - np.median(typical)), 0.75) / 1.15
    return (z - np.median(typical)) / max(spread, 1)


def _evidence(z: np.ndarray, coincidences: np.ndarray) -> np.ndarray:
    """Each row's log Bayes factor for having about one source whose z-score is wider than chance."""
    # Bernstein's bound, which allows for few coincidences.
    nats = z**2 / 2 / (1 + np.abs(z) / (3 * np.sqrt(coincidences)))
    factors = nats * (1 - 1 / _EDGE_VARIANCE) - np.log(_EDGE_VARIANCE) / 2
    share = 1 / (len(z) + 1)
    return np.logaddexp(np.log1p(-share), np.log(share) + factors).sum(axis=1)


def _likeliest(events: Events, band: _Band, sign: _Sign, clock: float) -> float:
    """The decay within two rungs of the band's that gives its clearest rows the highest likelihood."""
    from scipy import optimize

    evidence, between = band.evidence[sign], sign != _Sign.SELF
    slowest = band.beta * min(_OWN_SCALES)

    def states_for(beta: float) -> States:
        return States(events, beta, slowest, events.resolution)

    targets = np.argsort(-evidence, kind="stable")[: min(_ROWS, np.count_nonzero(evidence > 0))].tolist()
    own = [states_for(band.beta * scale) for scale in (_OWN_SCALES if between else _OWN_SCALES[-1:])]
    pooled = [States(events.pooled(), band.beta * scale, slowest, events.resolution) for scale in _SHARED_SCALES]
    rows = []
    for target in targets:
        sizes = np.abs(band.z[target])
        sizes[target] *= not between
        sources = np.flatnonzero(top_k(sizes, _SOURCES) & (sizes >= min(_LEAST_Z, sizes.max())))
        times = own[0].times_of(target)
        nuisances = [(states, target) for states in own] + [(states, 0) for states in pooled]
        past = np.vstack([states.at(times, [node]) for states, node in nuisances])
        rows.append((target, sources, past, [states.integrals[node] for states, node in nuisances]))

    def loss(log_ratio: float) -> float:
        states, total = states_for(band.beta * np.exp(log_ratio)), 0.0
        for target, sources, past, past_integrals in rows:
            features, integrals = states.design(target, sources)
            features, integrals = np.vstack([features, past]), np.append(integrals, past_integrals)
            columns = np.arange(len(features))
            total -= fit_signed(features, integrals, columns, columns > 0)[1]
        return total

    reach = 2 * np.log(_RUNG)
    upwards = np.clip(-np.log(band.beta * clock), 0, reach) if clock else reach
    best = optimize.minimize_scalar(loss, bounds=(-reach, upwards), options={"xatol": 0.01})
    return float(band.beta * np.exp(best.x))
