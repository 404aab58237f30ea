"""Finding the columns of an event table by name."""

import re
from collections.abc import Iterable
from functools import lru_cache

from hawkesbench.errors import InputError
from hawkesbench.reading.cells import listing

# The first group that matches decides. Two matches within it are ambiguous.
OBVIOUS = {
    "time": [
        "time times t timestamp timestamps date datetime date_time time_stamp event_time spike_time spike_times",
        "start_timestamp start_time start onset time_s time_ms seconds origin_time",
        "ts event_date start_date time_of_day bin_start",
    ],
    "node": [
        "node nodes node_id",
        "unit unit_id neuron neuron_id cell cluster cluster_id spike_clusters alarm alarm_id event_type channel symbol",
        "id ids type label mark event name",
        "sensor sensor_id units neurons clusters cell_id unit_ids alarm_type",
    ],
    "sequence": ["sequence sequence_id seq seq_id trial trial_id"],
    "count": [
        "count counts spike_count spike_counts event_count n_events n_spikes num_events num_spikes",
        "n events spikes",
    ],
    "latitude": ["latitude lat"],
    "longitude": ["longitude lon lng long"],
}
UNITS = {
    "seconds": "s sec secs second seconds",
    "milliseconds": "ms msec millis millisecond milliseconds",
    "microseconds": "us μs usec micros microsecond microseconds",
    "nanoseconds": "ns nsec nanos nanosecond nanoseconds",
    "minutes": "min mins minute minutes",
    "hours": "h hr hour hours",
    "days": "d day days",
}
_SUFFIX = re.compile("_(" + "|".join(["utc", "gmt", "local", *" ".join(UNITS.values()).split()]) + ")$")
_ADVICE = {
    "time": " Name it with --time; join several as --time date+time; number it from 1 if the file has no header."
    " If each column is a node, give --wide times or --wide counts.",
    "node": " Name it with --node, or use --grid for a catalogue of places."
    " If each column is a node, give --wide times or --wide counts.",
    "sequence": " Name it with --sequence.",
    "count": ' Name it with --count, or give --count "" if each row is one event.',
}


@lru_cache(maxsize=1 << 14)
def plain(name: object) -> str:
    """A column's name without regard to case, spacing or punctuation."""
    return re.sub(r"[\W_]+", "_", str(name).casefold()).strip("_")


def unit_of(name: object) -> str | None:
    """The unit with which a name such as ``time (ms)`` ends."""
    last = plain(name).rsplit("_", 1)[-1]
    return next((unit for unit, spellings in UNITS.items() if last in spellings.split()), None)


def matches(names: Iterable[object], role: str, given: str | None) -> list[int]:
    """The places of the columns that may play a role."""
    spelt = [str(name).strip() for name in names]
    if given in spelt:
        return [place for place, name in enumerate(spelt) if name == given]
    groups = [[plain(given)]] if given else [group.split() for group in OBVIOUS[role]]
    forms = [[plain(name) for name in spelt]]
    if role == "time" and not given:
        forms.append([_SUFFIX.sub("", name) for name in forms[0]])
    for form in forms:
        for group in groups:
            if found := [place for place, name in enumerate(form) if name in group]:
                return found
    return []


def column(names: list[object], role: str, given: str | None = None) -> int:
    """The place of the one column that plays a role, or an error that lists the columns."""
    return only(matches(names, role, given), names, role, given)


def only(found: list[int], names: list[object], role: str, given: str | None = None) -> int:
    if len(found) == 1:
        return found[0]
    problem = f"there is no column {given!r}" if given else f"no column is obviously the {role}"
    if found:
        problem = f"the {role} could be " + " or ".join(repr(names[place]) for place in found)
    listed = listing((repr(str(name)[:40]) for name in names), most=40)
    raise InputError(f"{problem}. The columns are: {listed}.{_ADVICE.get(role, '')}")
