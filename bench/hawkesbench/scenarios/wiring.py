"""Edges and their kernels. An edge is one `TERM` until a tail or sites spread it over several."""

import numpy as np
from scipy import sparse

from hawkesbench.model.process import ADDS, MAX_GAIN, MULTIPLIES, new_terms
from hawkesbench.scenarios.troubles import Troubles

LINKS_PER_SITE = 3  # On average.
# Lags, in decay times, at which a kernel is integrated: the midpoints of cells that widen geometrically.
_CELLS = np.append(0, np.geomspace(0.02, 200, 64))
_LAGS = (_CELLS[1:] + _CELLS[:-1]) / 2


def target_decays(troubles: Troubles, beta: float, d: int, rng: np.random.Generator) -> np.ndarray:
    """(d,) the decay around which each target's edges vary."""
    if troubles.spread == 1:
        return np.full(d, troubles.factor * beta)
    return troubles.factor * beta * troubles.spread ** rng.uniform(-1, 1, d)


def shaped_edges(
    troubles: Troubles, targets: np.ndarray, sources: np.ndarray, decays: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Edges of weight 1 or -1, each with its own kernel."""
    n = len(targets)
    order = np.where(rng.random(n) < troubles.bumps, rng.integers(2, 4, n), 1)
    return new_terms(
        targets,
        sources,
        kind=MULTIPLIES if troubles.multiplicative else ADDS,
        weight=np.where(rng.random(n) < troubles.inhibitory, -1.0, 1.0),
        order=order,
        decay=order * decays[targets] * troubles.edge_spread ** rng.uniform(-1, 1, n),  # A bump keeps the mean lag.
        latency=troubles.latency + troubles.edge_latency * rng.random(n),
    )


def tail_mixture(tail: float | None) -> tuple[np.ndarray, np.ndarray]:
    """Relative decays, and their shares, of the exponentials that add up to a power law.

    The power law is exactly a mixture of exponentials with gamma-distributed decays. This is the trapezium rule for
    that mixture in the log of the decay, which covers all but a thousandth of its mass.
    """
    if tail is None:
        return np.ones(1), np.ones(1)
    decays = np.exp(np.arange(-12, 6) * 1.1 / np.sqrt(tail))
    shares = np.exp(tail * (np.log(decays) - decays + 1))
    kept = shares > 1e-3 * shares.sum()
    return decays[kept], shares[kept] / shares[kept].sum()


def site_links(sites: int, rng: np.random.Generator) -> sparse.csr_array:
    """A ring of the sites in random order, with random chords."""
    ring = rng.permutation(sites)
    chords = rng.integers(0, sites, (2, sites * (LINKS_PER_SITE - 2) // 2))
    ends = np.concatenate([[ring, np.roll(ring, 1)], chords], axis=1)
    ends = ends[:, ends[0] != ends[1]]
    one_way = sparse.csr_array((np.ones(ends.shape[1]), tuple(ends)), shape=(sites, sites))
    return (one_way + one_way.T).astype(bool)


def site_reach(links: sparse.csr_array, spill: float) -> sparse.coo_array:
    """``[to, from]``: the share of an edge's weight that acts at each site."""
    sites = links.shape[0]
    if sites == 1:
        return sparse.coo_array(np.ones((1, 1)))
    return sparse.coo_array((1 - spill) * sparse.eye_array(sites) + links * (spill / links.sum(axis=0)))


def edge_terms(edges: np.ndarray, tail: float | None, reach: sparse.coo_array) -> np.ndarray:
    """The terms of each edge in turn. Node i at site s is the unit ``i * sites + s``."""
    decays, shares = tail_mixture(tail)
    sites = reach.shape[0]
    terms = np.repeat(edges, len(decays) * reach.nnz).reshape(len(edges), len(decays), reach.nnz)
    terms["decay"] *= decays[:, None]
    terms["weight"] *= shares[:, None] * reach.data
    terms["target"] = terms["target"] * sites + reach.row
    terms["source"] = terms["source"] * sites + reach.col
    return terms.ravel()


class LoneEffect:
    """What one event of each edge's source does to a target that is otherwise steady at the given rate."""

    def __init__(self, troubles: Troubles, edges: np.ndarray, target_rates: np.ndarray) -> None:
        decays, shares = tail_mixture(troubles.tail)
        x = decays[:, None] * _LAGS
        by_order = np.array([(shares * decays) @ (np.exp(-x) * power) for power in (1, x, x**2 / 2)])
        self.kernels = edges["decay"][:, None] * by_order[edges["order"] - 1]
        self.widths = np.diff(_CELLS) / edges["decay"][:, None]
        self.rates = target_rates[:, None] / troubles.sites
        self.multiplies = troubles.multiplicative
        neighbours = min(LINKS_PER_SITE, troubles.sites - 1)
        # The share of the weight that acts at a site, and how many such sites there are.
        self.reach = [(1 - troubles.spill, 1), (troubles.spill / neighbours, neighbours)] if neighbours else [(1.0, 1)]

    def ratios(self, weights: np.ndarray) -> np.ndarray:
        """The mean number of events that it adds, or takes away."""
        return np.sum([count * self._total(self._gains(share * weights) - 1) for share, count in self.reach], axis=0)

    def information(self, weights: np.ndarray) -> np.ndarray:
        """The log likelihood ratio that it is expected to give for the edge, against none."""
        total = np.zeros(len(weights))
        for share, count in self.reach:
            gains = self._gains(share * weights)
            total += count * self._total(gains * np.log(np.maximum(gains, 1e-300)) - gains + 1)
        return total

    def _gains(self, weights: np.ndarray) -> np.ndarray:
        drive = weights[:, None] * self.kernels
        if self.multiplies:
            return np.exp(np.minimum(drive, np.log(MAX_GAIN)))
        return np.maximum(1 + drive / self.rates, 0)

    def _total(self, values: np.ndarray) -> np.ndarray:
        return (values * self.widths * self.rates).sum(axis=1)
