"""From the rows' parent sets to an estimate."""

import numpy as np
from scipy import sparse

import hawkesbench as hb
from hawkesbench_methods.bayes.exact.prior import Table, weigh
from hawkesbench_methods.bayes.exact.rows import Row
from hawkesbench_methods.bayes.unseen import nothing_unseen


def summarise(rows: dict[int, Row], events: hb.Events, beta: float, hints: hb.Hints) -> hb.Estimate:
    """The most probable parent set of each row, which is the choice that makes exact recovery likeliest."""
    d, targets = events.d, np.array(list(rows))
    parts = [_entries(row) for row in rows.values()]
    sizes, sources, weights, errors, shapes, evidence, background = map(np.concatenate, zip(*parts, strict=True))
    set_counts = [len(part[0]) for part in parts]
    table = Table(np.cumsum([0, *set_counts]), np.append(0, np.cumsum(sizes)), evidence, weights, errors, shapes)
    posterior, best, graph_probability = weigh(table, d, beta, hints)
    set_of = np.repeat(np.arange(len(sizes)), sizes)
    target_of = np.repeat(targets, set_counts)[set_of]
    chosen = np.isin(set_of, best)

    def on_edges(values: np.ndarray) -> sparse.csr_array:
        return sparse.csr_array((values[chosen], (target_of[chosen], sources[chosen])), shape=(d, d))

    probabilities = sparse.csr_array((posterior[set_of], (target_of, sources)), shape=(d, d))
    probabilities.data = np.minimum(probabilities.data, 1)
    mu = np.zeros(d)
    mu[targets] = background[best]
    listed = [row.candidates for row in rows.values()]
    owners = np.repeat(targets, [len(candidates) for candidates in listed])
    candidates = sparse.csr_array((np.ones(len(owners), bool), (owners, np.concatenate(listed))), shape=(d, d))
    between = int(np.sum(chosen & (target_of != sources)))
    return hb.Estimate(
        on_edges(chosen),
        # Probabilities saturate at 1; the z-score keeps ranking the edges that are beyond doubt.
        scores=probabilities + on_edges(1e-6 * weights / errors),
        weights=on_edges(weights),
        errors=on_edges(errors),
        latencies=on_edges(np.zeros(len(chosen))),
        durations=on_edges(np.full(len(chosen), 1 / beta)),
        mu=mu,
        probabilities=probabilities,
        graph_probability=graph_probability * nothing_unseen(events, hints, beta, between),
        beta=beta,
        diagnostics={"candidates": candidates, "model": "paper"},
    )


def _entries(row: Row) -> tuple[np.ndarray, ...]:
    subsets = row.subsets
    members = subsets.members[:, 1:]
    values = (array[:, 1:][members] for array in (subsets.weights, subsets.errors, subsets.shapes))
    return members.sum(axis=1), row.candidates[members.nonzero()[1]], *values, subsets.evidence, subsets.weights[:, 0]
