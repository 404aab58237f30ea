"""From the learned columns to an estimate, by the same search and prior as for the paper's model."""

from dataclasses import replace

import numpy as np
from scipy import sparse

import hawkesbench as hb
from hawkesbench.kernels import closing_cycles
from hawkesbench_methods.bayes.assumptions import told_edges
from hawkesbench_methods.bayes.cascades.attribution import Attribution, attribute
from hawkesbench_methods.bayes.cascades.precursors import Precursors, precursors_of
from hawkesbench_methods.bayes.exact.rows import Row, search_row
from hawkesbench_methods.bayes.exact.summary import summarise
from hawkesbench_methods.bayes.intensity import Intensity, Kernels

# In the edges' time scales: long enough for the tails of the slower kernels.
_WINDOW = 20.0
# Rates that drift together fake an effect of about their own size. An edge here must peak at this many times that.
_LEAST_MODULATION = 2.0
# The part of a path that may outlast the window, or its kernels.
_TAIL = 0.3
# A weight over its error, squared, is the number of events that only this edge explains.
_FEWEST_EVENTS = 9
# Such an edge is small if it is below this share of nearly all those that rest on more.
_SMALL = 0.5
# Barring an edge may let another in, so the rows are searched again this often at most.
_MOST_ROUNDS = 4


def fit_cascades(mended: hb.kernels.Mended, hints: hb.Hints, time_scale: float, spare: int) -> hb.Estimate:
    events, d = mended.events, mended.events.d
    found = precursors_of(events, _WINDOW * time_scale)
    told = told_edges(hints, d)
    allowed, known = told >= 0, told > 0
    learned = attribute(events, found, allowed)
    beta = hints.beta or 1 / learned.duration
    columns = _Columns(events, found, learned, beta)
    for _ in range(_MOST_ROUNDS):
        rows = columns.search(allowed, hints.k, spare)
        estimate = summarise(rows, events, beta, hints)
        barred = columns.too_faint(estimate) | _strays(estimate) | _tails_of_paths(estimate.weights / beta)
        if hints.acyclic:
            barred |= _closing_cycles(estimate, known)
        if not (barred & estimate.edges.toarray() & ~known).any():
            break
        allowed &= ~barred | known
    edges = sparse.csr_array((estimate.edges.toarray() & ~barred) | known)
    return _described(replace(estimate, edges=edges), mended, found, learned)


def _strays(estimate: hb.Estimate) -> np.ndarray:
    """Edges that are both small and rest on few events. Over a low background, a few strays have a high likelihood."""
    weights = estimate.weights.toarray()
    is_clear = weights**2 > _FEWEST_EVENTS * estimate.errors.toarray() ** 2
    least = np.quantile(weights[is_clear], 0.05) if is_clear.any() else 0
    return (weights > 0) & ~is_clear & (weights < _SMALL * least)


def _tails_of_paths(ratios: sparse.csr_array) -> np.ndarray:
    """The edges that are a small part of what paths of two edges carry: their delays outlast the window."""
    direct = ratios.toarray()
    steps = direct - np.diag(direct.diagonal())
    return (direct > 0) & (steps < _TAIL * (steps @ steps)) & (steps > 0)


def _closing_cycles(estimate: hb.Estimate, known: np.ndarray) -> np.ndarray:
    d = len(known)
    clearness = np.where(known, np.inf, estimate.weights.toarray() / np.maximum(estimate.errors.toarray(), 1e-300))
    targets, sources = np.indices((d, d)).reshape(2, -1)
    return closing_cycles(targets, sources, clearness.ravel(), d).reshape(d, d)


class _Columns:
    """Each row's features, scaled so that a weight is ``beta`` times a branching ratio, as in the paper's model."""

    def __init__(self, events: hb.Events, found: Precursors, learned: Attribution, beta: float) -> None:
        self.events, self.learned, self.beta = events, learned, beta
        places = (found.effects, found.pairs % events.d)
        self._features = sparse.csr_array((learned.effects / beta, places), shape=(len(events), events.d))
        self._rows = np.split(np.argsort(events.nodes, kind="stable"), np.cumsum(events.counts)[:-1])
        self._audience = found.audiences.sum(axis=0) / len(events) / (found.sites.max() + 1)

    def search(self, allowed: np.ndarray, k: int | None, spare: int) -> dict[int, Row]:
        active = np.flatnonzero(self.events.counts).tolist()
        rows = hb.kernels.thread_map(lambda target: self._row(target, allowed[target], k, spare), active)
        return dict(zip(active, rows, strict=True))

    def _row(self, target: int, allowed: np.ndarray, k: int | None, spare: int) -> Row:
        """One fit on all sources shows which are worth the search."""
        own = self._features[self._rows[target]]
        sources = np.intersect1d(own.indices, np.flatnonzero(allowed))
        features = np.vstack([self.learned.backgrounds[self._rows[target]], own[:, sources].toarray().T])
        features = np.ascontiguousarray(features, np.float32)
        integrals = np.append(self.events.T, self.learned.exposures[sources] / self.beta)
        everything = np.arange(len(features))
        start = features.shape[1] / integrals / np.append(2, np.full(len(sources), 2 * len(sources)))
        weights, _, information = hb.kernels.fit_nonnegative(features, integrals, everything, start)
        squares = (weights**2 * np.diag(information))[1:]
        selected = squares > 2 * np.log(self.events.d) + 2
        listed = np.flatnonzero(hb.kernels.top_k(squares, int(selected.sum()) + spare))
        kept = np.append(0, 1 + listed)
        return search_row(features[kept], integrals[kept], sources[listed], selected[listed], self.events.d, k)

    def too_faint(self, estimate: hb.Estimate) -> np.ndarray:
        d = self.events.d
        focus = np.max(self.learned.reach / np.maximum(self._audience, 1e-300) * (self._audience > 0))
        peaks = estimate.weights.toarray() / self.beta * self.learned.kernels.max(axis=1).reshape(d, d) * focus
        return (peaks > 0) & (peaks < _LEAST_MODULATION * self.events.counts[:, None] / self.events.T)


def _described(
    estimate: hb.Estimate, mended: hb.kernels.Mended, found: Precursors, learned: Attribution
) -> hb.Estimate:
    d, edges, beta = mended.events.d, estimate.edges, estimate.beta
    kernels = learned.kernels.reshape(d, d, -1)
    ratios = (estimate.weights * edges).toarray() / beta
    rows = [Kernels(own, ratios[i, own, None] * kernels[i, own]) for i, own in enumerate(map(np.flatnonzero, ratios))]
    widths = np.diff(found.borders)
    notes = ["Events come in sparse cascades, so each was traced to its likely causes. Inhibition was not sought."]
    if mended.events.sites is not None:
        notes.append(
            "Of an edge's effect, {:.0%} falls on the same site, {:.0%} one link away, {:.0%} two links away "
            "and {:.0%} elsewhere.".format(*learned.reach)
        )
    return replace(
        estimate,
        weights=ratios * beta,
        signs=None,
        latencies=edges * found.borders[kernels.argmax(axis=-1)],
        durations=edges * (1 / (2 * kernels**2 @ widths)),
        model=Intensity(mended, rows, found.borders),
        notes=tuple(notes),
        diagnostics={**estimate.diagnostics, "model": "cascades"},
    )
