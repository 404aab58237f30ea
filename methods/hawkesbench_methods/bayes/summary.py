"""From the rows' parent sets to an estimate."""

from typing import Any

import numpy as np
from scipy import sparse

import hawkesbench as hb
from hawkesbench_methods.bayes.designs import Design
from hawkesbench_methods.bayes.prior import Table, weigh
from hawkesbench_methods.bayes.rows import Row

# Where the paper's model fails, the flexible one is not exact either, so each edge must earn this many nats more.
_DOUBT = 2.0


def summarise(rows: dict[int, Row], design: Design, hints: hb.Hints) -> hb.Estimate:
    """The most probable parent set of each row, which is the choice that makes exact recovery likeliest.

    Weights are given at the first of the design's decays, so that ``weight / beta`` is always a branching ratio.
    """
    d, decays = design.events.d, np.array([states.beta for states in design.states])
    parts = [_entries(row) for row in rows.values()]
    sizes, columns, weights, errors, shapes, evidence, background = map(np.concatenate, zip(*parts, strict=True))
    set_counts, targets = [len(part[0]) for part in parts], np.array(list(rows))
    set_of, sources, units = np.repeat(np.arange(len(sizes)), sizes), columns % d, decays[0] / decays[columns // d]
    weights, errors, evidence = (
        weights * units,
        errors * units,
        evidence + np.bincount(set_of, np.log(units), len(sizes)),
    )
    evidence -= _DOUBT * sizes * bool(design.backgrounds)
    table = Table(np.cumsum([0, *set_counts]), np.append(0, np.cumsum(sizes)), evidence, weights, errors, shapes)
    posterior, best, graph_probability = weigh(table, design.width, hints)
    target_of, chosen = np.repeat(targets, set_counts)[set_of], np.isin(set_of, best)

    def matrix(values: np.ndarray, where: np.ndarray) -> sparse.csr_array:
        return sparse.csr_array((values[where], (target_of[where], sources[where])), shape=(d, d))

    # A source that a set holds at two time scales is one edge.
    probabilities = matrix(posterior[set_of], np.unique(set_of * d + sources, return_index=True)[1])
    probabilities.data = np.minimum(probabilities.data, 1)
    mu = np.zeros(d)
    mu[targets] = background[best]
    listed = [row.candidates % d for row in rows.values()]
    owners = np.repeat(targets, [len(candidates) for candidates in listed])
    diagnostics: dict[str, Any] = {
        "candidates": sparse.csr_array((np.ones(len(owners), bool), (owners, np.concatenate(listed))), shape=(d, d)),
        "decays": sorted(decays.tolist()),
        "model": "flexible" if design.backgrounds else "paper",
    }
    return hb.Estimate(
        matrix(chosen, chosen),
        # Probabilities saturate at 1; the z-score keeps ranking the edges that are beyond doubt.
        scores=probabilities + matrix(1e-6 * weights / errors, chosen),
        weights=matrix(weights, chosen),
        errors=matrix(errors**2, chosen).sqrt(),
        mu=mu,
        probabilities=probabilities,
        graph_probability=graph_probability,
        beta=float(decays[0]),
        notes=("One decay and constant backgrounds do not fit this recording.",) * bool(design.backgrounds),
        diagnostics=diagnostics,
    )


def _entries(row: Row) -> tuple[np.ndarray, ...]:
    subsets, fixed = row.subsets, row.fixed
    members = subsets.members[:, fixed:]
    values = (array[:, fixed:][members] for array in (subsets.weights, subsets.errors, subsets.shapes))
    return members.sum(axis=1), row.candidates[members.nonzero()[1]], *values, subsets.evidence, row.background
