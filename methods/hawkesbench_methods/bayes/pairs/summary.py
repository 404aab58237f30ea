"""The general model's estimate."""

import numpy as np
from scipy import sparse
from scipy.ndimage import binary_dilation

import hawkesbench as hb
from hawkesbench_methods.bayes.assumptions import EVENTS_IN_MEMORY, told_edges
from hawkesbench_methods.bayes.intensity import Intensity, Kernels
from hawkesbench_methods.bayes.pairs.corroboration import Rungs
from hawkesbench_methods.bayes.pairs.curves import Sheet
from hawkesbench_methods.bayes.pairs.mirrored import rather_than_input
from hawkesbench_methods.bayes.pairs.observation import Observation
from hawkesbench_methods.bayes.pairs.search import Round, search
from hawkesbench_methods.bayes.pairs.second_look import without_unlisted_input
from hawkesbench_methods.bayes.pairs.siblings import by_synergy
from hawkesbench_methods.bayes.unseen import nothing_unseen

# A pair is in doubt if counting alone would make its effect this clear, and yet an edge is not ruled out.
_PLAIN_TO_SEE = 6.0
_RULED_OUT = -4.0
# The cosine between two exponentials whose time scales are fourfold apart.
_ALIKE = 0.8
# A kernel's area is read where its shape has this share of its height. The tail would add more noise than area.
_BODY = 0.15
# A self-loop within this factor of the edges' time scale is no drift, however slow.
_SLOWER = 3
# Shared input at a time scale is plain once it gives the typical pair this z-score.
_SHARED_SHOWS = 2.0


def fit_pairs(seen: Observation, hints: hb.Hints, spare: int, seed: int) -> hb.Estimate:
    """Weights are given at the typical edge's decay, so that ``weight / beta`` is always a branching ratio."""
    events, data, clock = seen.mended.events, seen.data, seen.clock
    first = search(data, clock.blur, hints, spare)
    last = without_unlisted_input(first, seen, hints, spare, seed) or first
    evidence = last.evidence

    best, ratios = _shapes_and_ratios(last)
    chosen, chances = _graph(last, hints)
    is_drift = _drift(last, last.shapes.durations[best])
    not_input = rather_than_input(last)
    is_mirrored = not_input < 0.5
    chosen = chosen & ~is_drift & ~is_mirrored
    chances = chances * ~is_drift * not_input
    errors = np.sqrt(
        (last.expected(evidence.errors) / evidence.damping) ** 2 + np.abs(ratios) / events.counts[evidence.sources]
    )
    durations = last.shapes.durations[best] * clock.tick
    typical = durations[last.between if last.between.any() else chosen]
    beta = hints.beta or (1 / np.median(typical) if len(typical) else len(events) / events.d / events.T)
    is_synergy = by_synergy(last, ratios, chances, events, beta)
    chosen, chances = chosen & ~is_synergy, chances * ~is_synergy

    def on_edges(values: np.ndarray) -> sparse.csr_array:
        return last.matrix(values) * last.matrix(chosen)

    explained = on_edges(ratios) @ events.counts
    put_down_to_input = last.matrix(is_mirrored) + (first.matrix(first.between) > last.matrix(last.between))
    return hb.Estimate(
        last.matrix(chosen),
        # Probabilities saturate at 1; the z-score keeps ranking the edges that are beyond doubt.
        scores=last.matrix(chances + 1e-6 * chosen * np.abs(ratios) / errors),
        weights=on_edges(beta * ratios),
        errors=on_edges(beta * errors),
        latencies=on_edges(last.shapes.latencies[best] * clock.tick),
        durations=on_edges(durations),
        ambiguous=_in_doubt(last, chosen, clock.blur) + put_down_to_input,
        mu=np.maximum(events.counts - explained, 0) / events.T,
        probabilities=last.matrix(chances),
        graph_probability=_certainty(last, chances) * nothing_unseen(events, hints, beta, int(last.between.sum())),
        beta=float(beta),
        model=_intensity(last, seen),
        notes=_notes(seen, has_unlisted_input=last is not first),
        diagnostics={
            "candidates": last.matrix(np.ones(len(chosen), bool)),
            "model": "general",
            "unlisted_input": last is not first or seen.period is not None,
        },
    )


def _intensity(last: Round, seen: Observation) -> Intensity:
    """It leaves out an unlisted input, whose times are only drawn."""
    lags, tick, width = seen.data.lags, seen.clock.tick, seen.trains.width
    rows = [
        Kernels(row.sources[row.sources < width], row.kernels[row.sources < width] / tick)
        for row in last.innovations.rows[:width]
    ]
    return Intensity(seen.mended, rows, lags.borders[: lags.span + 1] * tick)


def _graph(last: Round, hints: hb.Hints) -> tuple[np.ndarray, np.ndarray]:
    """The edges and their probabilities. A rise after a node's own events is a self-loop, even if unlike the edges.

    Such a rise takes no place from a parent, so it is left out of a row that is full.
    """
    beliefs, targets = last.beliefs, last.evidence.targets
    has_room = True if hints.k is None else np.bincount(targets, beliefs.rows.chosen)[targets] < hints.k
    is_allowed = told_edges(hints, last.d)[targets, last.evidence.sources] >= 0
    own_past = beliefs.own_past * has_room * is_allowed
    chances = np.minimum(beliefs.probabilities + own_past, 1)
    return beliefs.rows.chosen | ((own_past > 0.1) & (chances > 0.5)), chances


def _drift(last: Round, durations: np.ndarray) -> np.ndarray:
    """Which pairs are a node and its own slow past. Its events alone cannot tell a self-loop from a drift."""
    evidence = last.evidence
    is_slower_than_edges = durations > (_SLOWER * np.median(durations[last.between]) if last.between.any() else 0)
    outlasts_memory = durations * last.innovations.data.rates[evidence.targets] > EVENTS_IN_MEMORY
    is_like_shared_input = last.expected(evidence.shared / evidence.noise) > _SHARED_SHOWS
    return (evidence.targets == evidence.sources) & is_slower_than_edges & (outlasts_memory | is_like_shared_input)


def _certainty(last: Round, chances: np.ndarray) -> float:
    """The probability of the graph, in which the two kinds of self-loop are one."""
    as_edges = last.beliefs.probabilities
    merged = np.maximum(chances, 1 - chances) / np.maximum(as_edges, 1 - as_edges)
    return float(min(last.certainty * merged.prod(), 1))


def _shapes_and_ratios(last: Round) -> tuple[np.ndarray, np.ndarray]:
    """Each pair's best shape and branching ratio.

    z-scores flatten an effect that is far above chance, so a clear edge is measured on its row's own kernel. That
    kernel is shrunk, which leaves the curve the better guide to a faint one.
    """
    evidence, lags = last.evidence, last.innovations.lags
    best, ratios = last.beliefs.shapes.argmax(axis=1), last.expected(evidence.ratios)
    heights = last.shapes.heights[:, : lags.span]
    widths = lags.widths[1 : lags.span + 1]
    weighted = heights * widths
    energies = np.maximum((heights * weighted).sum(axis=1), 1e-300)
    likeness = last.shapes.templates @ last.shapes.templates.T
    for pair in np.flatnonzero(np.abs(ratios) > _PLAIN_TO_SEE * last.expected(evidence.errors)):
        row = last.innovations.rows[evidence.targets[pair]]
        for kernel in row.kernels[row.sources == evidence.sources[pair]]:
            # The kernel may also hold slow shared input, so only shapes near the curve's are tried.
            fits = np.sign(ratios[pair]) * (weighted @ kernel) / np.sqrt(energies)
            shape = np.argmax(np.where(likeness[best[pair]] > _ALIKE, fits, -np.inf))
            body = binary_dilation(heights[shape] > _BODY * heights[shape].max())
            area = kernel[body] @ widths[body] / max(weighted[shape, body].sum(), 1e-300)
            if area * ratios[pair] > 0:
                best[pair], ratios[pair] = shape, area
    return best, ratios


def _in_doubt(last: Round, chosen: np.ndarray, blur: np.ndarray) -> sparse.csr_array:
    """The pairs that are plainly related, and whose edge is neither chosen nor ruled out.

    Two opposite edges are never ruled out where the pair alone has a peak: with self-loops, they would give it too.
    """
    evidence, innovations = last.evidence, last.innovations
    is_visible = np.abs(last.plain[evidence.targets, evidence.sources]) > _PLAIN_TO_SEE
    is_open = (last.beliefs.nats > _RULED_OUT) & ~chosen
    peaks = Rungs(innovations.data, last.d).only_together(Sheet.of(innovations, blur).z)
    graph = last.matrix(chosen)
    is_unexplained = sparse.csr_array(peaks > _PLAIN_TO_SEE) > graph + graph.T
    return last.matrix(is_visible & is_open & (evidence.targets != evidence.sources)) + is_unexplained


def _notes(seen: Observation, has_unlisted_input: bool) -> tuple[str, ...]:
    events, reach, period = seen.mended.events, seen.reach, seen.period
    notes = ["Each edge was given its own sign, lag and time scale, beside shared input and each node's own past."]
    if period:
        notes.append(f"A response that repeats {events.T / period:,.0f} times, at a fixed period, was taken out.")
    elif seen.data.locked is not None and seen.data.locked.any():
        notes.append("Any response that is locked to the start of each sequence was taken out.")
    if has_unlisted_input:
        notes.append("An unlisted input, which reaches each node at its own latency, was found and taken out.")
    if reach is not None:
        notes.append(f"An event was found to act on about {reach.nnz / reach.shape[0]:.2g} sites, its own included.")
    elif events.sites is not None:
        notes.append("Events were found to act across all sites, so the sites were pooled.")
    return tuple(notes)
