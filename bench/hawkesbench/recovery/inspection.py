"""What was read, what was wrong with it, and what was done about that, in sentences."""

import re
import unicodedata
from collections import defaultdict

import numpy as np

from hawkesbench.kernels.flaws import Flaw
from hawkesbench.model.events import Events
from hawkesbench.reading.cells import listing, printable
from hawkesbench.recovery.findings import Findings

# Examples that fit in one sentence.
_NAMED = 5
# A clock is called coarser from this many times the finest step.
COARSER = 3.0


def what_was_read(findings: Findings) -> list[str]:
    recording, events = findings.recording, findings.recording.events
    many = f" in {events.sequences:,} sequences" if events.sequences > 1 else ""
    columns = ", ".join(f"{role} = {printable(name)}" for role, name in recording.columns.items())
    span = f", from {recording.instant(0)} to {recording.instant(events.T)}" if not many else ""
    length = recording.clock.duration(events.T)
    lines = [
        f"Read {len(events):,} events of {events.d:,} nodes over {length}{many}{span}"
        + (f" ({columns})." if columns else ".")
    ]
    if events.sites is not None:
        links = "no links were given" if events.links is None else f"{events.links.nnz // 2:,} links join them"
        lines.append(f"The events occurred at {np.count_nonzero(np.bincount(events.sites)):,} sites; {links}.")
    if events.inputs is not None:
        lines.append(
            f"Outside inputs, no part of the graph: {len(events.inputs):,} events of {listing(events.inputs.labels)}."
        )
    tied, repeats = _ties(findings.events)
    counted = {
        "Sequences with no events, counted as time watched": int((np.diff(events.offsets) == 0).sum()),
        "Events that share their time with another, and so do not excite it": tied,
        "Repeats of another row, kept as further events": repeats,
        "Nodes with no events": int((findings.events.counts == 0).sum()),
    }
    return [*lines, *(f"{what}: {count:,}." for what, count in counted.items() if count)]


def what_was_wrong(findings: Findings) -> list[str]:
    flaws = [_flaw(findings, flaw) for flaw in findings.mended.findings]
    if flaws:
        flaws.append(
            f"That left {len(findings.events):,} events over {findings.recording.clock.duration(findings.events.T)}."
        )
    return [
        *findings.recording.notes,
        *flaws,
        *_coarse_clocks(findings),
        *_duplicates(findings),
        *_alike(findings.names),
    ]


def _ties(events: Events) -> tuple[int, int]:
    """The events that share their time, and those that share their node and site as well with an earlier one."""
    with_next = np.append(events.times[1:] == events.times[:-1], False)
    with_next[events.offsets[events.offsets > 0] - 1] = False
    with_last = np.roll(with_next, 1)
    rows = np.flatnonzero(with_next | with_last)
    keys = np.cumsum(~with_last[rows]) * events.d + events.nodes[rows]
    if events.sites is not None:
        keys = keys * (int(events.sites.max(initial=0)) + 1) + events.sites[rows]
    keys.sort()
    return len(rows), int(np.count_nonzero(keys[1:] == keys[:-1]))


def _flaw(findings: Findings, flaw: Flaw) -> str:
    recording, count = findings.recording, len(flaw.spans)
    more = f" and {count - _NAMED:,} more" if count > _NAMED else ""
    if flaw.kind == "outlier":
        events = recording.events
        named = [
            f"{recording.row_of(row)} ({findings.names[events.nodes[row]]} at {recording.instant_of(row)})"
            for row in flaw.rows[:_NAMED]
        ]
        return f"Outlying stamps, far from all others, were left out: {', '.join(named)}{more}."
    if flaw.kind == "burst":
        firsts = flaw.rows[np.append(True, np.diff(flaw.rows) > 1)][:_NAMED]
        places = ", ".join(f"{recording.instant_of(row)} (as in {recording.row_of(row)})" for row in firsts)
        return f"A burst of ties or padding: {len(flaw.rows):,} events at one instant were left out, at {places}{more}."
    lengths = flaw.spans[:, 1] - flaw.spans[:, 0]
    longest, spoken = int(lengths.argmax()), recording.clock.duration
    return (
        f"Gaps in which no node was recorded: {count:,}, of {spoken(lengths.sum())} in all. The longest lasts"
        f" {spoken(lengths[longest])} from {recording.instant(flaw.spans[longest, 0])}. They do not count as time"
        " watched, and nothing carries over them."
    )


def _coarse_clocks(findings: Findings) -> list[str]:
    events, steps = findings.events, findings.mended.resolutions
    busy = events.counts >= 50
    if not busy.any():
        return []
    # A step far below a node's mean gap cannot be seen, so a continuous clock is known only to be finer than that.
    finest = np.where(steps > 0, steps, 1e-4 * events.T / np.maximum(events.counts, 1))[busy].min()
    coarse = np.flatnonzero(steps > COARSER * finest)
    if not len(coarse) or len(coarse) == events.d:
        return []
    named = listing(f"{findings.names[node]} ({findings.recording.clock.duration(steps[node])})" for node in coarse)
    return [
        f"Nodes with a coarser clock than the others: {named}. Within such a step, the order of events is not known."
    ]


def _duplicates(findings: Findings) -> list[str]:
    lines = []
    for duplicate in sorted(findings.duplicates, key=lambda own: -own.events)[: 2 * _NAMED]:
        first, second = (findings.names[node] for node in duplicate.nodes)
        who = (
            f"{first} has {duplicate.events:,} events"
            if first == second
            else f"{first} and {second} have {duplicate.events:,} events"
        )
        if duplicate.lag:
            lag = findings.recording.clock.duration(duplicate.lag)
            lines.append(
                f"A likely duplicate: {who} within {lag}, too soon for an effect. It is not listed as an edge."
            )
        else:
            lines.append(f"A likely duplicate: {who} at the very same times. An edge of one may be the other's.")
    if more := len(findings.duplicates) - len(lines):
        lines.append(f"Further pairs that are likely duplicates: {more:,}.")
    return lines


def _alike(names: list[str]) -> list[str]:
    groups = defaultdict(list)
    for name in names:
        groups[re.sub(r"\s+", " ", unicodedata.normalize("NFKC", name).casefold()).rstrip(".")].append(name)
    alike = [" and ".join(map(repr, group)) for group in groups.values() if len(group) > 1]
    return [
        f"Labels that differ only in case, width or a final period were kept as separate nodes: {listing(alike)}."
    ] * bool(alike)
