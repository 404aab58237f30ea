"""The compiled parts of a `Process`'s intensity."""

import numpy as np

from hawkesbench.compiling import compiled
from hawkesbench.model.process import MAX_GAIN

# A term's state: the gamma densities of orders 1 to 3, without their factor `decay`, summed over past events.
TRACE = np.dtype([("time", "f8"), ("one", "f8"), ("two", "f8"), ("three", "f8"), ("last_event", "i8")])
_FORGOTTEN = 60.0  # Decay times after which a trace is set to 0, so that it never becomes a slow denormal number.


@compiled(inline="always")
def advance(trace: np.void, decay: float, time: float) -> None:
    """Move a trace on to a time, with no new event."""
    x = decay * (time - trace["time"])
    fade = np.exp(-x) if x < _FORGOTTEN else 0.0
    trace["three"] = fade * (trace["three"] + x * (trace["two"] + x * trace["one"] / 2))
    trace["two"] = fade * (trace["two"] + x * trace["one"])
    trace["one"] = fade * trace["one"]
    trace["time"] = time


@compiled(inline="always")
def density(trace: np.void, term: np.void) -> float:
    """The term's kernel, of weight 1, summed over past events."""
    if term["order"] == 1:
        return term["decay"] * trace["one"]
    return term["decay"] * (trace["two"] if term["order"] == 2 else trace["three"])


@compiled(inline="always")
def background(unit: np.void, drives: np.ndarray, start: float, end: float, time: float) -> float:
    rate = unit["mu"]
    if unit["depth"] > 0:
        rate *= 1 + unit["depth"] * np.sin(2 * np.pi * time / unit["period"] + unit["phase"])
    if unit["load"] > 0:
        place = (time - start) / (end - start) * (drives.shape[1] - 1)
        knot = min(int(place), drives.shape[1] - 2)
        left, right = drives[unit["group"], knot], drives[unit["group"], knot + 1]
        rate *= np.exp(unit["load"] * (left + (place - knot) * (right - left)) - unit["load"] ** 2 / 2)
    return rate


@compiled(inline="always")
def recovery(unit: np.void, since_last: float) -> float:
    if unit["refractory"] == 0:
        return 1.0
    return max(1 - np.exp(1 - since_last / unit["refractory"]), 0.0)


@compiled(inline="always")
def link(unit: np.void, base: float, added: float, gain: float, first: float, second: float) -> float:
    """The intensity of a unit that has recovered, from its background and the sums of its terms."""
    if gain != 0:
        base *= min(np.exp(gain), MAX_GAIN)
    rate = base + added + unit["synergy"] * min(first, 1.0) * min(second, 1.0)
    return min(max(rate, 0.0), unit["cap"])


@compiled()
def term_sums(terms: np.ndarray, times: np.ndarray, offsets: np.ndarray, points: np.ndarray) -> np.ndarray:
    """(4, points) the terms summed by kind at sorted points. ``offsets`` divides ``times`` among the units."""
    sums = np.zeros((4, len(points)))
    traces = np.zeros(len(terms), TRACE)
    for e in range(len(terms)):
        term, trace = terms[e], traces[e]
        event, stop = offsets[term["source"]], offsets[term["source"] + 1]
        if event == stop:
            continue
        trace["time"] = times[event] + term["latency"]
        for p in range(np.searchsorted(points, trace["time"]), len(points)):
            while event < stop and times[event] + term["latency"] < points[p]:
                advance(trace, term["decay"], times[event] + term["latency"])
                trace["one"] += 1
                event += 1
            advance(trace, term["decay"], points[p])
            sums[term["kind"], p] += term["weight"] * density(trace, term)
    return sums


@compiled()
def own_factors(
    unit: np.void, drives: np.ndarray, window: tuple[float, float], points: np.ndarray, since_last: np.ndarray
) -> np.ndarray:
    """(2, points) a unit's background and its recovery."""
    factors = np.empty((2, len(points)))
    for p in range(len(points)):
        factors[0, p] = background(unit, drives, window[0], window[1], points[p])
        factors[1, p] = recovery(unit, since_last[p])
    return factors


@compiled()
def intensities(unit: np.void, factors: np.ndarray, scale: float, sums: np.ndarray) -> np.ndarray:
    """The intensity at each point, from `own_factors` with the background times ``scale``, and `term_sums`."""
    rates = np.empty(sums.shape[1])
    for p in range(len(rates)):
        rates[p] = factors[1, p] * link(unit, scale * factors[0, p], sums[0, p], sums[1, p], sums[2, p], sums[3, p])
    return rates
