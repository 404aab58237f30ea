"""The posterior over a row's parent sets, from each source's evidence and a learned law of in-degrees.

Sources' curves are independent, so the sum over all sets of one size is an elementary symmetric polynomial.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln

from hawkesbench.kernels import compiled
from hawkesbench_methods.bayes.pairs.families import degree_family

# The log of 0, kept finite so that differences of it are numbers.
_NEVER = -1e30


@dataclass(frozen=True, eq=False)
class RowBeliefs:
    """For each candidate: its log odds before its own curve is seen, and whether the likeliest set holds it.

    ``certainty`` is each row's probability of that set.
    """

    prior_odds: np.ndarray
    chosen: np.ndarray
    certainty: np.ndarray


def weigh_rows(targets: np.ndarray, nats: np.ndarray, d: int, k: int | None) -> RowBeliefs:
    """``targets`` is sorted, and ``nats`` holds each candidate's log Bayes factor."""
    firsts = np.flatnonzero(np.diff(targets, prepend=-1))
    rows = np.split(nats, firsts[1:])
    most = min(max(map(len, rows)), d if k is None else k)
    sizes = np.arange(most + 1)
    ways = gammaln(d + 1) - gammaln(sizes + 1) - gammaln(d - sizes + 1)
    sums = [_prefix_sums(row, most) for row in rows]
    by_size = np.array([table[-1] for table in sums]) - ways
    likelihoods = np.exp(by_size - by_size.max(axis=1, keepdims=True))
    set_priors = np.log(degree_family(most).for_each(likelihoods, np.zeros(len(rows)), len(rows))) - ways
    odds, chosen, certainty = [], [], []
    for row, table, prior in zip(rows, sums, set_priors, strict=True):
        odds.append(_prior_odds(row, table, prior))
        order = np.argsort(-row, kind="stable")
        best_of_size = np.append(0, np.cumsum(row[order[:most]]))
        best_of_size += prior[: len(best_of_size)]
        chosen.append(np.argsort(order) < best_of_size.argmax())
        certainty.append(np.exp(best_of_size.max() - np.logaddexp.reduce(table[-1] + prior)))
    return RowBeliefs(np.concatenate(odds), np.concatenate(chosen), np.minimum(certainty, 1))


@compiled()
def _prefix_sums(nats: np.ndarray, most: int) -> np.ndarray:
    """``[c, n]``: the log of the summed evidence of all sets of n among the first c candidates."""
    table = np.full((len(nats) + 1, most + 1), _NEVER)
    for c in range(len(nats) + 1):
        table[c, 0] = 0
        for n in range(1, min(c, most) + 1):
            table[c, n] = np.logaddexp(table[c - 1, n], table[c - 1, n - 1] + nats[c - 1])
    return table


@compiled()
def _prior_odds(nats: np.ndarray, before: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """``after[n]`` sums the later candidates' sets, and the prior, given that n of the earlier ones are in."""
    odds, after = np.empty(len(nats)), np.full(len(prior) + 1, _NEVER)
    for n in range(len(prior)):
        after[n] = prior[n]
    for c in range(len(nats) - 1, -1, -1):
        within = without = _NEVER
        for n in range(len(prior)):
            within = np.logaddexp(within, before[c, n] + after[n + 1])
            without = np.logaddexp(without, before[c, n] + after[n])
            after[n] = np.logaddexp(after[n], after[n + 1] + nats[c])
        odds[c] = max(within - without, -1e4)
    return odds
