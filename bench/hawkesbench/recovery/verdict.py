"""What a method found, and whether the recording was long enough for it, in sentences."""

import numpy as np

from hawkesbench.model.network import spectral_radius
from hawkesbench.reading.cells import listing
from hawkesbench.recovery.findings import Findings, time_scales
from hawkesbench.recovery.inspection import COARSER
from hawkesbench.theory.adequacy import detectable_branching

# A recording that would miss a typical edge of this branching ratio says next to nothing.
_BLIND_ABOVE = 0.5
# What stands for a typical edge where none was found.
_MODEST_EDGE = 0.1
_SURE = 0.95
# The Kolmogorov-Smirnov distance, times the root of the sample's size, that a right model exceeds once in a thousand.
_MISFIT = 1.95


def what_was_found(findings: Findings) -> list[str]:
    estimate, clock = findings.estimate, findings.recording.clock
    loops = int(estimate.edges.diagonal().sum())
    inhibit = int((findings.edges.weight < 0).sum())
    signs = f"; inhibitory: {inhibit:,}" if inhibit else ""
    lines = [f"Edges found by {findings.method}: {estimate.edges.nnz:,}, of which self-loops: {loops:,}{signs}."]
    if estimate.cut == "refit":
        lines.append(f"{findings.method} only ranks pairs, so a likelihood refit chose the edges among its best.")
    origin = "estimated" if estimate.edges.nnz else "a placeholder, with no edge to estimate it from"
    lines.append(
        f"The decay beta is {findings.beta:.4g} ({'as given' if findings.beta_given else origin}):"
        f" an effect lasts about {clock.duration(1 / findings.beta)}."
    )
    lines.extend(estimate.notes)
    if estimate.ambiguous is not None and estimate.ambiguous.count_nonzero():
        pairs = dict.fromkeys(tuple(sorted(pair)) for pair in zip(*findings.by_score(estimate.ambiguous), strict=True))
        named = listing(f"{findings.names[first]} and {findings.names[second]}" for first, second in pairs)
        lines.append(
            f"Pairs whose dependence cannot be told from shared input, and so are not listed as edges: {named}."
        )
    if (radius := spectral_radius(findings.weights.maximum(0) / findings.beta)) >= 1:
        lines.append(f"The fitted network is unstable: its spectral radius is {radius:.3g}, not below 1.")
    return lines


def long_enough(findings: Findings) -> list[str]:
    events, chance = findings.events, findings.estimate.graph_probability
    active = np.flatnonzero(events.counts)
    if not len(active):
        return ["Long enough? No: the recording is too short to hold any event."]
    ranked = active[np.argsort(events.counts[active])]
    some = ranked[np.unique(np.linspace(0, len(ranked) - 1, 200).astype(int))]
    limits = detectable_branching(events, _slowest_decay(findings), *np.meshgrid(some, some))
    typical = float(np.median(limits))
    lines = [
        f"Long enough? {_answer(findings, typical)}",
        "It could have missed an edge with a branching ratio (target events for each source event) "
        f"below {typical:.2g} for a typical pair, and below {limits.max():.2g} for the hardest. "
        "Four times the length would at least halve these.",
    ]
    if chance is not None and typical <= _BLIND_ABOVE:
        lines.append(
            f"The method's probability that the whole graph is exactly right: {np.floor(100 * chance) / 100:.2f}."
        )
    return lines


def _between_nodes(findings: Findings) -> np.ndarray:
    """Which edges are typical: those between two nodes, or with one node its self-loop."""
    targets, sources = findings.ranked
    return (targets != sources) | (findings.events.d == 1)


def _slowest_decay(findings: Findings) -> float:
    """The decay at which the limits hold. With no edge to go by, an effect could last as long as a node's mean gap."""
    between, events = _between_nodes(findings), findings.events
    if findings.beta_given:
        return findings.beta
    if not len(between):
        return min(findings.beta, float(np.median(events.counts[events.counts > 0])) / events.T)
    return 1 / float(
        np.median(time_scales(findings.estimate, findings.beta, findings.ranked)[1][between | ~between.any()])
    )


def _answer(findings: Findings, limit: float) -> str:
    ratios, chance = findings.edges.branching_ratio.abs().to_numpy(), findings.estimate.graph_probability
    between = _between_nodes(findings)
    near_the_limit = "Not for the exact graph: some edges are near the limit of what it can show."
    if limit > _BLIND_ABOVE:
        return "No: the recording is too short. Even strong edges could be missing."
    if blurred := _blurred_nodes(findings):
        return f"Not for the exact graph, at any length: the clock of {listing(blurred)} is too coarse to order events."
    if not between.any() and limit > _MODEST_EDGE:
        return "No: the recording is too short to rule out edges of modest strength."
    if between.any() and limit > np.median(ratios[between]):
        return near_the_limit
    if chance is not None:
        return (
            "Yes, for edges above the following limit."
            if chance >= _SURE
            else "Not for the exact graph: some pairs are still in doubt."
        )
    if (ratios < detectable_branching(findings.events, findings.beta, *findings.ranked)).any():
        return near_the_limit
    if any(_misfit(values) > _MISFIT for values in findings.rescaled.values()):
        return (
            f"Not known: the model of {findings.method} does not fit this recording, and a misfit can pass for edges."
        )
    return "Yes, for edges above the following limit."


def _blurred_nodes(findings: Findings) -> list[str]:
    """Nodes whose effects can begin and end within a step of their clock, and so leave no direction to be seen."""
    steps, estimate = findings.mended.resolutions, findings.estimate
    latencies, durations = time_scales(estimate, findings.beta, findings.ranked)
    lag = np.median(latencies + durations) if len(latencies) else 0.0
    # Where all clocks are alike, the edges that were found say nothing of faster ones, but unexplained pairs do.
    suspect = steps > COARSER * steps[findings.events.counts > 0].min()
    if estimate.ambiguous is not None:
        suspect[np.concatenate(estimate.ambiguous.nonzero())] = True
    coarse = steps > (lag or 0.1 * findings.events.T / np.maximum(findings.events.counts, 1))
    return [findings.names[node] for node in np.flatnonzero(suspect & coarse)]


def _misfit(uniforms: np.ndarray) -> float:
    """The Kolmogorov-Smirnov distance from the uniform law, times the root of the sample's size."""
    levels = (np.arange(len(uniforms)) + 0.5) / len(uniforms)
    return float(np.abs(np.sort(uniforms) - levels).max() * np.sqrt(len(uniforms)))


def against_truth(findings: Findings) -> list[str]:
    if (scores := findings.scores) is None:
        return []
    found = scores["true_edges"] - scores["missed_edges"]
    return [
        f"Against the truth, without self-loops: F1 {scores['f1']:.3f} "
        f"(predicting every edge: {scores['f1_all_edges']:.3f}); "
        f"{found} of {scores['true_edges']} edges found, {scores['false_edges']} false; "
        f"average precision {scores['average_precision'] or 0:.3f}."
    ]
