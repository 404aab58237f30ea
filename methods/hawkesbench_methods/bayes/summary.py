"""From the rows' parent sets to an estimate."""

from typing import Any

import numpy as np
from scipy import sparse

import hawkesbench as hb
from hawkesbench_methods.bayes.prior import Table, weigh
from hawkesbench_methods.bayes.rows import Row


def summarise(rows: dict[int, Row], d: int, hints: hb.Hints, beta: float, **diagnostics: Any) -> hb.Estimate:
    """The most probable parent set of each row, which is the choice that makes exact recovery likeliest."""
    if not rows:
        empty = sparse.csr_array((d, d))
        return hb.Estimate(empty, weights=empty, errors=empty, probabilities=empty, mu=np.zeros(d), beta=beta)
    parts = [_entries(row) for row in rows.values()]
    sizes, sources, weights, errors, shapes, evidence, background = map(np.concatenate, zip(*parts, strict=True))
    set_counts, targets = [len(part[0]) for part in parts], np.array(list(rows))
    table = Table(np.cumsum([0, *set_counts]), np.append(0, np.cumsum(sizes)), evidence, weights, errors, shapes)
    posterior, best, graph_probability = weigh(table, d, hints)

    set_of = np.repeat(np.arange(len(sizes)), sizes)
    target_of = np.repeat(targets, set_counts)[set_of]
    chosen = np.isin(set_of, best)

    def matrix(values: np.ndarray, where: Any = slice(None)) -> sparse.csr_array:
        return sparse.csr_array((values[where], (target_of[where], sources[where])), shape=(d, d))

    probabilities = matrix(posterior[set_of])
    probabilities.data = np.minimum(probabilities.data, 1)
    mu = np.zeros(d)
    mu[targets] = background[best]
    listed = [row.candidates for row in rows.values()]
    owners = np.repeat(targets, [len(candidates) for candidates in listed])
    candidates = sparse.csr_array((np.ones(len(owners), bool), (owners, np.concatenate(listed))), shape=(d, d))
    return hb.Estimate(
        matrix(chosen, chosen),
        # Probabilities saturate at 1; the z-score keeps ranking the edges that are beyond doubt.
        scores=probabilities + matrix(1e-6 * weights / errors, chosen),
        weights=matrix(weights, chosen),
        errors=matrix(errors, chosen),
        mu=mu,
        probabilities=probabilities,
        graph_probability=graph_probability,
        beta=beta,
        diagnostics={"candidates": candidates, **diagnostics},
    )


def _entries(row: Row) -> tuple[np.ndarray, ...]:
    subsets, fixed = row.subsets, row.fixed
    members = subsets.members[:, fixed:]
    values = (array[:, fixed:][members] for array in (subsets.weights, subsets.errors, subsets.shapes))
    return members.sum(axis=1), row.candidates[members.nonzero()[1]], *values, subsets.evidence, row.background
