"""The exact simulator of a `Process`: clusters of candidates, thinned in order of time.

A linear intensity lies above the true one. So each event proposes children as in the cluster representation, and a
candidate is kept with the ratio of the two intensities. That costs its own unit's terms, whatever the network's size.
"""

import heapq

import numpy as np

from hawkesbench.compiling import compiled
from hawkesbench.model.intensity import TRACE, advance, background, density, link, recovery
from hawkesbench.model.process import ADDS, FIRST, MAX_GAIN, MULTIPLIES, Process
from hawkesbench.model.simulation import require_room

_FIRST_ROOM = 3  # Times the events of the backgrounds. Pages that are never written cost no memory.


def thin(process: Process, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The sorted times and the units of all events in the process's window, the stimulus's among them."""
    units = process.units
    terms = process.terms[np.argsort(process.terms["target"], kind="stable")]
    sources = np.arange(len(units) + 2)
    rows = np.searchsorted(terms["target"], sources)
    peaks = _peak_backgrounds(process)
    bounds = _bounding_weights(terms, units, peaks)
    by_source = np.argsort(terms["source"], kind="stable")
    columns = np.searchsorted(terms["source"][by_source], sources)
    offspring = (columns, by_source, np.append(0.0, np.cumsum(bounds[by_source])))
    linear = np.isinf(units["cap"])
    linear[terms["target"][(terms["kind"] != ADDS) | (terms["weight"] < 0)]] = False

    window = (float(process.start), float(process.end))
    roots = units["mu"].sum() * (process.end - process.start) + len(process.onsets)
    require_room(roots)
    capacity = int(_FIRST_ROOM * roots) + len(sources) + 4096
    state = rng.bit_generator.state
    while True:
        traces = np.zeros(len(terms), TRACE)
        traces["time"] = process.start
        traces["last_event"] = terms["source"]
        outside = (peaks, process.drives, process.onsets)
        times, owners = _run(rng, window, units, linear, outside, (rows, terms, bounds, traces), offspring, capacity)
        if len(times) == len(owners):
            return times, owners
        # Replaying the same numbers with more room keeps large outcomes as likely as they should be.
        require_room(capacity)
        rng.bit_generator.state = state
        capacity *= 3


def _peak_backgrounds(process: Process) -> np.ndarray:
    units = process.units
    highest = process.drives.max(axis=1)[units["group"]]
    return units["mu"] * (1 + units["depth"]) * np.exp(units["load"] * highest - units["load"] ** 2 / 2)


def _bounding_weights(terms: np.ndarray, units: np.ndarray, peaks: np.ndarray) -> np.ndarray:
    """Each term's weight in the linear intensity that lies above the true one."""
    chord = (MAX_GAIN - 1) / np.log(MAX_GAIN)  # exp is convex, so it lies below its chord.
    kinds = [terms["kind"] == kind for kind in (ADDS, MULTIPLIES, FIRST)]
    slopes = np.select(kinds, [1.0, chord * peaks[terms["target"]], units["synergy"][terms["target"]]])
    return slopes * np.maximum(terms["weight"], 0)


@compiled()
def _run(
    rng: np.random.Generator,
    window: tuple[float, float],
    units: np.ndarray,
    linear: np.ndarray,
    outside: tuple[np.ndarray, np.ndarray, np.ndarray],
    wiring: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray],
    offspring: tuple[np.ndarray, np.ndarray, np.ndarray],
    capacity: int,
) -> tuple[np.ndarray, np.ndarray]:
    """The events; or arrays of unequal length, if ``capacity`` is too small."""
    start, end = window
    peaks, drives, onsets = outside
    rows, terms, bounds, traces = wiring
    columns, by_source, reach = offspring
    stimulus = len(units)
    root_reach = np.cumsum(peaks)
    spacing = 1 / root_reach[-1]

    # Each unit's events form a linked list, which begins with a dummy in the place of the unit's number.
    times = np.empty(capacity)
    owners = np.empty(capacity, np.int32)
    following = np.empty(capacity, np.uint32)
    heads = n = stimulus + 1
    times[:heads] = -np.inf
    following[:heads] = 0
    latest = np.arange(heads)

    waiting = [(np.inf, stimulus)]
    root = start + rng.standard_exponential() * spacing
    onset = 0
    while True:
        if onset < len(onsets) and onsets[onset] <= min(root, waiting[0][0]):
            time, i = onsets[onset], stimulus
            onset += 1
        elif root < waiting[0][0]:
            time = root
            root += rng.standard_exponential() * spacing
            position = rng.random() * root_reach[-1]
            i = np.searchsorted(root_reach, position)
            if time <= end and root_reach[i] - position > background(units[i], drives, start, end, time):
                continue
        else:
            time, i = heapq.heappop(waiting)
        if time > end:
            return times[heads:n], owners[heads:n]

        chance = 1.0 if i == stimulus else recovery(units[i], time - times[latest[i]])
        if i != stimulus and chance > 0 and not linear[i]:
            base = bound = background(units[i], drives, start, end, time)
            added = gain = first = second = 0.0
            for e in range(rows[i], rows[i + 1]):
                term, trace = terms[e], traces[e]
                event = following[trace["last_event"]]
                while event > 0 and times[event] + term["latency"] < time:
                    advance(trace, term["decay"], times[event] + term["latency"])
                    trace["one"] += 1
                    trace["last_event"] = event
                    event = following[event]
                advance(trace, term["decay"], time)
                value = density(trace, term)
                bound += bounds[e] * value
                if term["kind"] == ADDS:
                    added += term["weight"] * value
                elif term["kind"] == MULTIPLIES:
                    gain += term["weight"] * value
                elif term["kind"] == FIRST:
                    first += term["weight"] * value
                else:
                    second += term["weight"] * value
            chance *= link(units[i], base, added, gain, first, second) / max(bound, 1e-300)
        if chance < 1 and rng.random() >= chance:
            continue

        if n == capacity:
            return times, owners[:0]
        times[n], owners[n], following[n] = time, i, 0
        following[latest[i]] = n
        latest[i] = n
        n += 1
        # A unit Poisson process along the source's column gives each term its Poisson candidates.
        place = columns[i]
        position = reach[place] + rng.standard_exponential()
        while position < reach[columns[i + 1]]:
            while reach[place + 1] < position:
                place += 1
            term = terms[by_source[place]]
            delay = 0.0
            for _ in range(term["order"]):
                delay += rng.standard_exponential()
            heapq.heappush(waiting, (time + term["latency"] + delay / term["decay"], term["target"]))
            position += rng.standard_exponential()
