"""The stationary simulator."""

from dataclasses import dataclass

import numpy as np

from hawkesbench.errors import InputError
from hawkesbench.machine import machine_memory
from hawkesbench.model.events import Events
from hawkesbench.model.moments import stationary_mean
from hawkesbench.model.network import Network, positive

# At the peak: an event's time and node, before and after sorting, and its bucket.
BYTES_PER_EVENT = 28
# The buckets count in 32 bits.
MAX_EVENTS = 3e9
# The expected sum of X(0) that a finite burn-in may leave out.
_MISSING_STATE = 1e-6


@dataclass(frozen=True)
class Departures:
    """Ways in which a linear process may differ from the paper's. Branching ratios stay ``theta / beta``.

    Attributes:
        decays: The decay of each target, in place of ``beta``.
        latency: A fixed wait before any child.
        tail: If positive, the kernel is proportional to ``(1 + decay t / tail) ** -(tail + 1)``.
        drift: Background rates are scaled by ``1 + drift sin(2 pi t / period)``.
    """

    decays: np.ndarray | None = None
    latency: float = 0.0
    tail: float = 0.0
    drift: float = 0.0
    period: float = 1.0


def simulate(
    network: Network, T: float, seed: int | np.random.Generator | None = None, departures: Departures | None = None
) -> Events:
    """Draw ``X(0)`` and the events in ``(0, T]`` from the stationary law, in time linear in the events.

    With ``departures``, X is not the state of the process, so ``x0`` is None.

    >>> events = simulate(Network(1.0, [[0.5]], beta=1.0), T=10_000.0, seed=0)
    >>> round(len(events) / events.T)
    2
    """
    T = positive("T", T)
    mean = stationary_mean(network)
    rate = network.beta * mean.sum()
    require_room(rate * T)
    if rate == 0:
        return Events([], [], network.d, T, x0=np.zeros(network.d))
    law = departures or Departures()
    decays = np.full(network.d, network.beta) if law.decays is None else law.decays
    generations = _burn_in(network, mean)
    burn_in = generations * (1 / decays.min() + law.latency) * (100 if law.tail else 1)
    require_room(rate * (T + burn_in))

    from hawkesbench.model.clusters import grow_clusters, sort_window

    rng = np.random.default_rng(seed)
    start = rng.bit_generator.state
    columns = (network.theta / network.beta).tocsc()
    offspring = (columns.indptr.astype(np.int64), columns.indices.astype(np.int32), columns.data)
    capacity = int(1.1 * (1 + law.drift) * rate * (T + burn_in)) + 4096
    while True:
        delays, drift = (decays, float(law.latency), float(law.tail)), (float(law.drift), float(law.period))
        times, nodes = grow_clusters(rng, (-burn_in, T), network.mu, offspring, delays, drift, capacity)
        if len(times) == len(nodes):
            break
        # Replaying the same numbers with more room keeps large outcomes as likely as they should be.
        rng.bit_generator.state, capacity = start, 2 * capacity
    past = times <= 0
    x0 = np.bincount(nodes[past], np.exp(network.beta * times[past]), network.d)
    times, nodes = sort_window(times, nodes, T)
    return Events(times, nodes, network.d, T, x0=None if departures else x0)


def require_room(events: float) -> None:
    """Refuse a simulation that cannot fit in this machine's memory."""
    need, have = events * BYTES_PER_EVENT, machine_memory()
    if events > MAX_EVENTS or need > have:
        raise InputError(
            f"about {events:.2g} events would need {need / 1e9:.3g} GB; this machine has {have / 1e9:.3g} GB, "
            f"and the limit is {MAX_EVENTS:.0e} events"
        )


def _burn_in(network: Network, mean: np.ndarray) -> float:
    """``beta B``, for a start at -B that leaves ``sum(expm((theta - beta I) B) m)`` negligible.

    That sum is the mean of ``sum((theta / beta)^n m)`` over n drawn from Poisson(``beta B``). The spectral
    radius would be no guide: a chain has radius 0 and long cascades.
    """
    term, depth = mean, 0
    while term.sum() > _MISSING_STATE / 2:
        term, depth = network.theta @ term / network.beta, depth + 1
        if depth > 1_000_000:
            raise InputError("the network is so close to critical that its burn-in would not end")
    # Chernoff: Poisson(x) falls below depth with a chance under exp(-margin) for this x.
    margin = max(np.log(2 * mean.sum() / _MISSING_STATE), 1.0)
    return float(depth + margin + np.sqrt(margin**2 + 2 * depth * margin))
