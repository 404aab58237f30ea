"""What a recording keeps of the events that occurred, and which pairs can be scored."""

import numpy as np
from scipy import sparse

from hawkesbench.model.events import Events
from hawkesbench.model.simulation import require_room
from hawkesbench.scenarios.troubles import Troubles

_EVENTS_PER_SEQUENCE = 100  # An empty sequence takes about the memory of so many events.


def windows(troubles: Troubles, T: float, pause: float, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The starts and lengths of the sequences, which together last T. An unrecorded pause follows each."""
    if troubles.sequence_length is None:
        return np.zeros(1), np.array([T])
    require_room(_EVENTS_PER_SEQUENCE * T / troubles.sequence_length)
    lengths = rng.uniform(0.5, 1.5, max(round(T / troubles.sequence_length), 1))
    lengths *= T / lengths.sum()
    return np.append(0, np.cumsum(lengths + pause)[:-1]), lengths


def in_sequences(events: Events, starts: np.ndarray, lengths: np.ndarray) -> Events:
    """The events within these windows, as separate sequences."""
    parts = []
    for start, length in zip(starts, lengths, strict=True):
        rows = slice(*np.searchsorted(events.times, [start, start + length]))
        sites = None if events.sites is None else events.sites[rows]
        parts.append(
            Events(np.minimum(events.times[rows] - start, length), events.nodes[rows], events.d, length, sites=sites)
        )
    if events.links is not None:
        first = parts[0]
        parts[0] = Events(first.times, first.nodes, first.d, first.T, sites=first.sites, links=events.links)
    return Events.join(parts)


def outside_gaps(troubles: Troubles, times: np.ndarray, end: float, rng: np.random.Generator) -> np.ndarray:
    """Whether the recorder was on at each time. It is off for a share ``gaps`` of the time."""
    cycles = max(round(end * troubles.gaps / troubles.gap_length), 1)
    require_room(2 * cycles)
    on = rng.dirichlet(np.ones(cycles + 1)) * end * (1 - troubles.gaps)
    off = rng.dirichlet(np.ones(cycles)) * end * troubles.gaps
    switches = np.cumsum(np.column_stack([on[:-1], off]))
    return np.searchsorted(switches, times) % 2 == 0


def clock_steps(troubles: Troubles, d: int, rng: np.random.Generator) -> np.ndarray:
    """(d,) the step of each node's clock: ``resolution``, halved fewer than ``clocks`` times."""
    return troubles.resolution / 2.0 ** rng.integers(0, troubles.clocks, d)


def joined_unseen(edges: sparse.csr_array, d: int, longest: float = np.inf) -> sparse.csr_array:
    """The pairs among the first d nodes that hidden nodes join.

    They do so if a path leads through them alone from the source to the target, or from one of them to both.
    ``longest`` is the most hidden nodes on a path.
    """
    graph = sparse.csr_array(edges != 0)
    reached = graph[:d, d:]
    length = 1
    while length < longest and (wider := reached + reached @ graph[d:, d:]).nnz > reached.nnz:
        reached = wider
        length += 1
    return sparse.csr_array(reached @ graph[d:, :d] + reached @ reached.T)


def unscored_pairs(edges: sparse.csr_array, joined: sparse.csr_array, self_pairs: bool) -> sparse.csr_array | None:
    """The ``joined`` pairs that have no edge, and all self-pairs if asked."""
    unscored = joined > edges
    if self_pairs:
        unscored = unscored + sparse.eye_array(edges.shape[0], dtype=bool, format="csr")
    return sparse.csr_array(unscored) if unscored.nnz else None


def observe(
    troubles: Troubles,
    times: np.ndarray,
    units: np.ndarray,
    d: int,
    end: float,
    links: sparse.csr_array | None,
    rng: np.random.Generator,
) -> Events:
    """The events after 0 of the first d nodes, as a recorder with these gaps and clocks writes them down."""
    seen = (times > 0) & (units < d * troubles.sites)
    if troubles.gaps:
        seen &= outside_gaps(troubles, times, end, rng)
    if not seen.all():
        times, units = times[seen], units[seen]
    if troubles.resolution:
        steps = clock_steps(troubles, d, rng)[units // troubles.sites]
        times = np.ceil(times / steps) * steps
        times, units = times[times <= end], units[times <= end]
    if troubles.sites == 1:
        return Events(times, units, d, end)
    nodes, sites = np.divmod(units, troubles.sites)
    return Events(times, nodes, d, end, sites=sites, links=links)
