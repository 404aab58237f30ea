"""The recording at a glance, for the page: rates over time, and rasters."""

from typing import Any

import numpy as np

from hawkesbench.model.events import Events
from hawkesbench.recovery.findings import Findings

# About what the pixels of a chart can show.
_BINS = 300
_NODES = 400
_RASTER_EVENTS = 15_000


def activity(findings: Findings) -> dict[str, Any]:
    """Times are fractions of the fitted events' axis, which `_axis` turns into the user's own."""
    events = findings.events
    nodes = np.sort(np.argsort(-events.counts, kind="stable")[:_NODES])
    bins = int(np.clip(len(events) // (3 * len(nodes)), 20, _BINS))
    edges = np.linspace(0, events.T, bins + 1)
    counts = np.array([np.histogram(findings.trains[node], edges)[0] for node in nodes])
    found: dict[str, Any] = {
        "axis": _axis(findings, events),
        "nodes": nodes,
        "counts": counts,
        "total": _totals(events),
        "boundaries": events.bounds[1:-1] / events.T if events.sequences <= 60 else [],
        "rasters": _rasters(events),
    }
    if findings.mended.findings:
        read = findings.recording.events
        flaws = [{"kind": flaw.kind, "spans": flaw.spans[:200] / read.T} for flaw in findings.mended.findings]
        found["asRead"] = {"axis": _axis(findings, read), "total": _totals(read), "flaws": flaws}
    return found


def _totals(events: Events) -> np.ndarray:
    inner_edges = np.linspace(0, events.T, _BINS + 1)[1:-1]
    return np.diff(np.searchsorted(events.times, inner_edges), prepend=0, append=len(events))


def _axis(findings: Findings, events: Events) -> dict[str, Any]:
    """The user's times for one sequence; for several, the time watched."""
    recording, clock = findings.recording, findings.recording.clock
    start = findings.mended.starts[0] if events is findings.events else 0.0
    origin = float(clock.origin) + recording.starts[0] + start
    unit, scale = clock.unit_for(events.T)
    length = events.T * scale
    common = {"bin": clock.duration(events.T / _BINS), "type": "linear"}
    if events.sequences > 1 or recording.events.sequences > 1:
        return {**common, "start": 0, "length": length, "title": f"{unit} watched, with the sequences end to end"}
    if clock.kind == "date":
        return {**common, "start": 1000 * origin, "length": 1000 * events.T, "title": "", "type": "date"}
    if abs(origin) > 100 * events.T:
        return {**common, "start": 0, "length": length, "title": f"{unit} after {recording.instant(start)}"}
    return {**common, "start": origin, "length": events.T, "title": clock.unit or "time"}


def _rasters(events: Events) -> list[dict[str, Any]]:
    """All events if they are few, or else three stretches."""
    spare = len(events) - _RASTER_EVENTS // 3
    stretches = {"all events": slice(None)}
    if len(events) > _RASTER_EVENTS:
        firsts = {"the start": 0, "the middle": spare // 2, "the end": spare}
        stretches = {name: slice(first, first + _RASTER_EVENTS // 3) for name, first in firsts.items()}
    return [
        {"name": name, "times": (events.times[rows] / events.T).round(10), "nodes": events.nodes[rows]}
        for name, rows in stretches.items()
    ]
