"""Finding the columns of an event table by name."""

import re
import unicodedata
from collections.abc import Iterable

from hawkesbench.errors import InputError

# The first group that matches decides. Two matches within it are ambiguous.
OBVIOUS = {
    "time": [
        "time times t timestamp timestamps date datetime date_time time_stamp event_time spike_time spike_times",
        "start_timestamp start_time start onset time_s time_ms seconds origin_time",
    ],
    "node": [
        "node nodes node_id",
        "unit unit_id neuron neuron_id cell cluster cluster_id spike_clusters alarm alarm_id event_type channel symbol",
        "id ids type label mark event name",
    ],
    "sequence": ["sequence sequence_id seq seq_id trial trial_id"],
    "latitude": ["latitude lat"],
    "longitude": ["longitude lon lng long"],
}


def plain(name: object) -> str:
    """A column's name without regard to case, spacing or punctuation."""
    return re.sub(r"\W+", "_", str(name).casefold()).strip("_")


def label(value: object) -> str:
    """A node's name as typed. An accent has two encodings, which look the same and so must be the same."""
    whole = isinstance(value, float) and value.is_integer()
    return unicodedata.normalize("NFC", f"{value:.0f}" if whole else str(value))


def matches(names: Iterable[object], role: str, given: str | None) -> list[int]:
    """The places of the columns that may play a role."""
    spelt = [str(name).strip() for name in names]
    if given in spelt:
        return [place for place, name in enumerate(spelt) if name == given]
    for group in [[plain(given)]] if given else map(str.split, OBVIOUS[role]):
        if found := [place for place, name in enumerate(spelt) if plain(name) in group]:
            return found
    return []


def column(names: list[object], role: str, given: str | None = None) -> int:
    """The place of the one column that plays a role, or an error that lists the columns."""
    found = matches(names, role, given)
    if len(found) == 1:
        return found[0]
    problem = f"there is no column {given!r}" if given else f"no column is obviously the {role}"
    if found:
        problem = f"the {role} could be " + " or ".join(repr(names[place]) for place in found)
    advice = {
        "time": " Name it with --time; join two as --time date+time; number it from 1 if the file has no header.",
        "node": " Name it with --node, or use --grid for a catalogue of places.",
        "sequence": " Name it with --sequence.",
    }
    listed = ", ".join(repr(str(name)[:40]) for name in names[:40])
    raise InputError(f"{problem}. The columns are: {listed}.{advice.get(role, '')}")
