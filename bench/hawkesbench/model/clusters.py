"""The compiled loops of the cluster representation."""

import numpy as np

from hawkesbench.compiling import compiled


@compiled()
def grow_clusters(
    rng: np.random.Generator,
    window: tuple[float, float],
    mu: np.ndarray,
    offspring: tuple[np.ndarray, np.ndarray, np.ndarray],
    delays: tuple[np.ndarray, float, float],
    drift: tuple[float, float],
    capacity: int,
) -> tuple[np.ndarray, np.ndarray]:
    """All events of clusters rooted in the window, cluster by cluster; none if ``capacity`` is too small.

    ``offspring`` is the branching matrix in CSC form. ``delays`` is (decay of each target, latency, tail):
    a child follows after the latency plus an exponential delay or, if tail > 0, a Lomax delay.
    ``drift`` is (depth, period) of a sine that scales all background rates.
    """
    start, end = window
    pointers, targets, branching = offspring
    decays, latency, tail = delays
    depth, period = drift
    reach = np.cumsum(branching)
    before = np.concatenate((np.zeros(1), reach))[pointers]
    keep, alias = _alias_table(mu)
    times, nodes = np.empty(capacity), np.empty(capacity, np.int32)
    spacing = 1 / (mu.sum() * (1 + depth))
    n = done = 0
    root = start
    while True:
        root += rng.standard_exponential() * spacing
        if root > end:
            return times[:n], nodes[:n]
        if depth > 0 and rng.random() * (1 + depth) > 1 + depth * np.sin(2 * np.pi * root / period):
            continue
        if n == capacity:
            return times, nodes[:0]
        position = rng.random() * len(mu)
        slot = int(position)
        times[n], nodes[n] = root, slot if position - slot < keep[slot] else alias[slot]
        n += 1
        while done < n:
            # A unit Poisson process along the source's column gives each target its Poisson children.
            source = nodes[done]
            edge, last = pointers[source], pointers[source + 1]
            position = before[source] + rng.standard_exponential()
            while position < before[source + 1]:
                if last - edge > 16:
                    edge += np.searchsorted(reach[edge:last], position)
                while reach[edge] < position:
                    edge += 1
                delay = rng.standard_exponential()
                if tail > 0:
                    delay = tail * np.expm1(delay / tail)
                time = times[done] + latency + delay / decays[targets[edge]]
                if time <= end:
                    if n == capacity:
                        return times, nodes[:0]
                    times[n], nodes[n] = time, targets[edge]
                    n += 1
                position += rng.standard_exponential()
            done += 1


@compiled()
def _alias_table(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Walker's table, for drawing a node in constant time."""
    keep = weights * (len(weights) / weights.sum())
    alias = np.arange(len(weights))
    small = [i for i in range(len(keep)) if keep[i] < 1]
    large = [i for i in range(len(keep)) if keep[i] >= 1]
    while len(small) > 0 and len(large) > 0:
        short, donor = small.pop(), large[-1]
        alias[short] = donor
        keep[donor] -= 1 - keep[short]
        if keep[donor] < 1:
            small.append(large.pop())
    return keep, alias


@compiled()
def sort_window(times: np.ndarray, nodes: np.ndarray, T: float) -> tuple[np.ndarray, np.ndarray]:
    """The events in (0, T] in order of time, by a bucket sort that is linear in their number."""
    buckets = len(times) + 1
    scale = (buckets - 1) / T
    ends = np.zeros(buckets + 1, np.uint32)
    for time in times:
        if time > 0:
            ends[int(time * scale) + 1] += 1
    for bucket in range(buckets):
        ends[bucket + 1] += ends[bucket]
    sorted_times, sorted_nodes = np.empty(ends[-1]), np.empty(ends[-1], np.int32)
    for e in range(len(times)):
        if times[e] > 0:
            bucket = int(times[e] * scale)
            sorted_times[ends[bucket]], sorted_nodes[ends[bucket]] = times[e], nodes[e]
            ends[bucket] += 1
    for e in range(1, len(sorted_times)):
        time, node, place = sorted_times[e], sorted_nodes[e], e
        while place > 0 and sorted_times[place - 1] > time:
            sorted_times[place], sorted_nodes[place] = sorted_times[place - 1], sorted_nodes[place - 1]
            place -= 1
        sorted_times[place], sorted_nodes[place] = time, node
    return sorted_times, sorted_nodes
