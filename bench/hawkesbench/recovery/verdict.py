"""A recovery in plain sentences."""

import numpy as np

from hawkesbench.model.network import spectral_radius
from hawkesbench.recovery.findings import Findings
from hawkesbench.theory.adequacy import detectable_branching

# A recording that would miss a typical edge of this branching ratio says next to nothing.
_BLIND_ABOVE = 0.5
_SURE = 0.9


def sentences(recovery: Findings) -> list[str]:
    return [*_what_was_read(recovery), *_what_was_found(recovery), *_long_enough(recovery), *_against_truth(recovery)]


def _what_was_read(recovery: Findings) -> list[str]:
    recording, events = recovery.recording, recovery.events
    within = np.ones(max(len(events) - 1, 0), bool)
    within[[offset - 1 for offset in events.offsets if 0 < offset < len(events)]] = False
    moment = np.cumsum(np.append(0, ~within | (np.diff(events.times) > 0)))[: len(events)]
    tied = int((np.bincount(moment)[moment] > 1).sum())
    repeats = len(events) - len(np.unique(moment * events.d + events.nodes))
    many = f" in {events.sequences:,} sequences" if events.sequences > 1 else ""
    columns = f" ({recording.columns})" if recording.columns else ""
    counted = {
        "Rows outside the window, left out": recording.outside,
        "Events that share their time with another, and so do not excite it": tied,
        "Repeats of another row, kept as further events": repeats,
        "Nodes with no events": int((events.counts == 0).sum()),
    }
    first = f"Read {len(events):,} events of {events.d:,} nodes over {events.T:.6g} {recording.unit}{many}{columns}."
    return [first, *(f"{what}: {count:,}." for what, count in counted.items() if count)]


def _what_was_found(recovery: Findings) -> list[str]:
    estimate, unit = recovery.estimate, recovery.recording.unit
    loops = int(estimate.edges.diagonal().sum())
    lines = [f"Edges found by {recovery.method}: {estimate.edges.nnz:,}, of which self-loops: {loops:,}."]
    origin = (
        "as given"
        if recovery.beta_given
        else "estimated"
        if estimate.edges.nnz
        else "a placeholder, with no edge to estimate it from"
    )
    lines.append(
        f"The decay beta is {recovery.beta:.4g} ({origin}): an effect lasts about {1 / recovery.beta:.4g} {unit}."
    )
    lines.extend(estimate.notes)
    if (radius := spectral_radius(abs(recovery.weights) / recovery.beta)) >= 1:
        lines.append(f"The fitted network is unstable: its spectral radius is {radius:.3g}, not below 1.")
    return lines


def _long_enough(recovery: Findings) -> list[str]:
    events, estimate = recovery.events, recovery.estimate
    active = np.flatnonzero(events.counts)
    if not len(active):
        return ["Long enough? No: the recording is too short to hold any event."]
    ranked = active[np.argsort(events.counts[active])]
    some = ranked[np.unique(np.linspace(0, len(ranked) - 1, 200).astype(int))]
    limits = detectable_branching(recovery.states, *np.meshgrid(some, some))
    typical, chance = float(np.median(limits)), estimate.graph_probability
    targets, sources = estimate.edges.nonzero()
    marginal = (
        (
            recovery.weights[targets, sources] / recovery.beta < detectable_branching(recovery.states, targets, sources)
        ).sum()
        if len(targets)
        else 0
    )
    if typical > _BLIND_ABOVE:
        answer = "No: the recording is too short. Even strong edges could be missing."
    elif marginal or (chance is not None and chance < _SURE):
        answer = "Not for the exact graph: some edges are near the limit of what it can show."
    else:
        answer = "Yes, for edges above the following limit."
    missed = (
        f"It could have missed an edge with a branching ratio (target events for each source event) "
        f"below {typical:.2g} for a typical pair, and below {limits.max():.2g} for the hardest. "
        "Four times the length would at least halve these."
    )
    stated = (
        []
        if chance is None or typical > _BLIND_ABOVE
        else [f"The method's probability that the whole graph is exactly right: {chance:.2f}."]
    )
    return [f"Long enough? {answer}", missed, *stated]


def _against_truth(recovery: Findings) -> list[str]:
    if (scores := recovery.scores) is None:
        return []
    found = scores["true_edges"] - scores["missed_edges"]
    return [
        f"Against the truth, without self-loops: F1 {scores['f1']:.3f} "
        f"(predicting every edge: {scores['f1_all_edges']:.3f}); "
        f"{found} of {scores['true_edges']} edges found, {scores['false_edges']} false; "
        f"average precision {scores['average_precision'] or 0:.3f}."
    ]
