"""The general model's fit: judge every pair, refit the rows on the edges that hold, and repeat."""

import logging
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

import hawkesbench as hb
from hawkesbench.kernels import closing_cycles
from hawkesbench_methods.bayes.assumptions import told_edges
from hawkesbench_methods.bayes.pairs.beliefs import Beliefs, believe
from hawkesbench_methods.bayes.pairs.correlograms import Correlograms
from hawkesbench_methods.bayes.pairs.corroboration import Rungs
from hawkesbench_methods.bayes.pairs.curves import Sheet, damping_for
from hawkesbench_methods.bayes.pairs.evidence import Evidence, Examiner, best_in_rows
from hawkesbench_methods.bayes.pairs.innovations import Innovations
from hawkesbench_methods.bayes.pairs.misfit import misfit_nats
from hawkesbench_methods.bayes.pairs.shapes import Shapes, shapes_on
from hawkesbench_methods.bayes.pairs.shared import SharedInput

# A row's parents may double in each round, and most fits settle within five.
_MOST_ROUNDS = 10
# Among hundreds of nodes some doubtful pair always comes or goes. So the fit also ends once under this share of the
# edges changed in a round, unless a source with these log odds is not yet in its row.
_FLICKER, _WORTH_A_ROUND = 0.02, 3.0
# A parent stays in its row down to these log odds, so that a doubtful one does not come and go.
_STAYS = -1.0
# A curve with this much squared z-score that nothing bears out is tried as an edge once.
_WORTH_A_TRY = 16.0
# Nats that few of the pairs with no edge reach by chance.
_CLEAR = 8.0
# The edges' usual shape counts as much as the plain prior once there are this many.
_FEW_EDGES = 3
_log = logging.getLogger("hawkesbench")


@dataclass(frozen=True, eq=False)
class Round:
    """What one round found.

    Attributes:
        unexplained: (d, d) the squared z-score that neither an edge so far nor shared input accounts for.
        plain: (d, d) the z-score of an edge of the usual shape, were there no shared input and no coarse clock.
    """

    innovations: Innovations
    shapes: Shapes
    evidence: Evidence
    beliefs: Beliefs
    unexplained: np.ndarray
    plain: np.ndarray

    @property
    def d(self) -> int:
        return len(self.unexplained)

    @property
    def between(self) -> np.ndarray:
        """Which pairs of the evidence are likely edges between two nodes."""
        return (self.beliefs.odds > 0) & (self.evidence.targets != self.evidence.sources)

    @property
    def certainty(self) -> float:
        """The probability that every row's likeliest set is right."""
        return float(self.beliefs.rows.certainty.prod())

    def expected(self, values: np.ndarray) -> np.ndarray:
        """For each pair, the mean over its shapes, given an edge."""
        return (self.beliefs.shapes * values).sum(axis=1)

    def matrix(self, values: np.ndarray) -> sparse.csr_array:
        return sparse.csr_array((values, (self.evidence.targets, self.evidence.sources)), self.unexplained.shape)


def search(data: Correlograms, blur: np.ndarray, hints: hb.Hints, spare: int) -> Round:
    """The last round, once the rows' parents have settled."""
    d = len(blur)
    fitter = _Fitter(data, blur, hints, spare)
    parents = fitter.told > 0
    tried, seen = parents.copy(), set[bytes]()
    last: Round | None = None
    for number in range(1, _MOST_ROUNDS + 1):
        _log.info("Judging all pairs of %d nodes, round %d", d, number)
        # In two steps, so that the round before last is freed before the next is built.
        earlier = last
        last = fitter.fit(parents, earlier)
        seen.add(parents.tobytes())
        if earlier is not None and _only_flickers(earlier, last, parents):
            break
        parents = _next_parents(last, parents, may_try=~tried & (fitter.told == 0))
        tried |= parents
        if earlier is not None and parents.tobytes() in seen and not _overturns(earlier, last):
            break
    assert last is not None
    return last


def _overturns(earlier: Round, last: Round) -> bool:
    """Whether most of the clear edges fell. The last round then allowed for the misfit of a graph that is gone."""
    clear = earlier.matrix(earlier.between & (earlier.beliefs.odds > _CLEAR))
    return bool((clear > last.matrix(last.between)).sum() > clear.sum() / 2)


def _only_flickers(earlier: Round, last: Round, parents: np.ndarray) -> bool:
    changed = (earlier.matrix(earlier.between) != last.matrix(last.between)).nnz
    is_waiting = last.between & ~parents[last.evidence.targets, last.evidence.sources]
    return bool(changed + 1 <= _FLICKER * last.between.sum() and np.all(last.beliefs.odds[is_waiting] < _WORTH_A_ROUND))


def _next_parents(last: Round, parents: np.ndarray, may_try: np.ndarray) -> np.ndarray:
    odds = np.full(parents.shape, -np.inf)
    odds[last.evidence.targets, last.evidence.sources] = last.beliefs.odds
    np.fill_diagonal(odds, -np.inf)
    kept = parents & (odds > _STAYS)
    # An echo of a strong parent looks like an edge until that parent is in the row, so the best come first.
    fresh = np.where(parents, -np.inf, odds)
    chosen = kept | ((fresh > 0) & best_in_rows(fresh, 1 + kept.sum(axis=1)))
    # While two opposite edges are left out, their own echoes bear them out as shared input.
    hopes = np.where(may_try & ~chosen, last.unexplained, 0)
    return chosen | ((hopes > _WORTH_A_TRY) & hb.kernels.top_k(hopes, 1))


class _Fitter:
    """What stays the same from round to round, and the law of shared input, which each round refines."""

    def __init__(self, data: Correlograms, blur: np.ndarray, hints: hb.Hints, spare: int) -> None:
        self.data, self.blur, self.hints, self.spare = data, blur, hints, spare
        self.d = len(blur)
        self.shapes = shapes_on(data.lags, data.exposure)
        self.shared = SharedInput(data)
        self.rungs = Rungs(data, self.d)
        self.told = told_edges(hints, self.d)

    def fit(self, parents: np.ndarray, last: Round | None) -> Round:
        innovations = self._regress(parents, last)
        sheet = Sheet.of(innovations, self.blur)
        rest, damping = self._without_edges(sheet, last)
        suspect = self.rungs.pervasive(sheet.z, sheet.z - rest)
        rest += suspect
        sheet = replace(sheet, suspect=suspect)
        borne_out = replace(sheet, z=self.rungs.corroborated(rest))
        self.shared.learn(borne_out, damping)
        rest -= borne_out.z
        unexplained = np.einsum("ijb,ijb->ij", rest, rest)
        del rest

        usual = self.shapes.prior * _FEW_EDGES
        if last is not None:
            usual += last.beliefs.shapes[last.between].sum(axis=0)
        examiner = Examiner(sheet, borne_out, self.shared, self.shapes, usual / usual.sum())
        settled = parents | np.eye(self.d, dtype=bool) | (unexplained > _WORTH_A_TRY)
        evidence = examiner.evidence(examiner.promising(settled, self.spare + parents.sum(axis=1)))
        beliefs = self._believe(evidence, innovations, last)
        template = self.shapes.templates[usual.argmax()].astype(np.float32)
        return Round(innovations, self.shapes, evidence, beliefs, unexplained, sheet.z @ template)

    def _regress(self, parents: np.ndarray, last: Round | None) -> Innovations:
        """Every row has its node's own past and all inputs."""
        d, fires = self.d, self.data.rates > 0
        used = np.diag(fires)
        used[:d, d:] = True
        used[:d, :d] |= parents
        used &= np.outer(fires, fires)
        if last is None:
            return Innovations(self.data, used, Innovations(self.data, used))
        evidence, beliefs = last.evidence, last.beliefs
        chances = (beliefs.probabilities + beliefs.own_past)[:, None]
        kernels = (chances * beliefs.shapes * evidence.ratios) @ self.shapes.heights[:, : self.data.lags.span]
        pairs = zip(evidence.targets.tolist(), evidence.sources.tolist(), strict=True)
        return Innovations(self.data, used, last.innovations, dict(zip(pairs, kernels, strict=True)))

    def _without_edges(self, sheet: Sheet, last: Round | None) -> tuple[np.ndarray, np.ndarray]:
        """The z-scores that are left to shared input, and each pair's damping."""
        clearness = np.zeros((self.d, self.d))
        if last is None:
            # Before any edge is known, only what both sides of a curve show.
            mirror = sheet.z.swapaxes(0, 1)
            return np.clip(sheet.z, np.minimum(mirror, 0), np.maximum(mirror, 0)), damping_for(clearness)
        evidence, beliefs = last.evidence, last.beliefs
        # Faint edges stay in: many of them, each taken out, would hide the faint shared input that they really are.
        is_clear = (evidence.nats.max(axis=1) > _CLEAR) & (evidence.targets != evidence.sources)
        chances = beliefs.probabilities * is_clear
        effects = (chances[:, None] * beliefs.shapes * evidence.ratios / evidence.noise) @ self.shapes.templates
        rest = sheet.z.copy()
        rest[evidence.targets, evidence.sources] -= effects
        clearness[evidence.targets, evidence.sources] = np.linalg.norm(effects, axis=1)
        return rest, damping_for(np.maximum(clearness, clearness.T))

    def _believe(self, evidence: Evidence, innovations: Innovations, last: Round | None) -> Beliefs:
        found = np.zeros((self.d, self.d))
        units, typical = evidence.noise, 0.0
        if last is not None:
            found = last.matrix(last.expected(last.evidence.ratios) * last.between).toarray()
            units, typical = _size_units(last, evidence)
        misfits = misfit_nats(
            evidence, found, innovations.areas()[: self.d, self.d :], self.data.rates, self.shapes.prior
        )
        told = self.told[evidence.targets, evidence.sources]
        beliefs = believe(evidence, units, typical, misfits, told, self.shapes, self.d, self.hints)
        if self.hints.acyclic:
            barred = closing_cycles(evidence.targets, evidence.sources, beliefs.odds, self.d)
            told = np.where(barred, -1, told)
            beliefs = believe(evidence, units, typical, misfits, told, self.shapes, self.d, self.hints)
        return beliefs


def _size_units(last: Round, evidence: Evidence) -> tuple[np.ndarray, float]:
    """The edges' sizes may be alike as branching ratios, or as z-scores. The prior is learned in whichever they are."""
    if not last.between.any():
        return evidence.noise, 0.0
    log_ratios = np.log(np.abs(last.expected(last.evidence.ratios)) + 1e-300)[last.between]
    log_noise = last.expected(np.log(last.evidence.noise))[last.between]
    if len(log_ratios) > _FEW_EDGES and log_ratios.std() < (log_ratios - log_noise).std():
        unit = np.median(log_noise)
        return np.full_like(evidence.noise, np.exp(unit)), float(np.exp(np.median(log_ratios) - unit))
    return evidence.noise, float(np.exp(np.median(log_ratios - log_noise)))
