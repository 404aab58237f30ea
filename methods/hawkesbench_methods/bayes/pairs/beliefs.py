"""From each pair's evidence to the probability of its edge, under priors that the other pairs imply."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import expit, softmax

import hawkesbench as hb
from hawkesbench.kernels import compiled
from hawkesbench_methods.bayes.assumptions import SLIGHT
from hawkesbench_methods.bayes.pairs.degrees import RowBeliefs, weigh_rows
from hawkesbench_methods.bayes.pairs.evidence import Evidence
from hawkesbench_methods.bayes.pairs.families import SIZES, shape_family_of, size_family_of
from hawkesbench_methods.bayes.pairs.shapes import Shapes

# An effect below this many standard errors is no edge. Otherwise a prior of countless invisible edges would fit too.
_VISIBLE = 3.0
_CELL_WIDTH = np.log(SIZES[1] / SIZES[0]) / 2
# Shapes this many nats behind a pair's best are left out of its sums.
_NEGLIGIBLE = 10.0
# Edges of each sign that are imagined beforehand: inhibition is the rarer.
_SIGN_COUNTS = np.array([1.0, 0.25])
# More steps than this changed no graph in 60 trials at the transition.
_STEPS = 3
# Below this share of the typical size, the prior falls as the size squared.
_SMALL = 0.4
# Nats that neither chance nor misfit gave a pair, in recordings with no edge.
_PLAIN = 25.0
# The evidence of an edge that the user knows, or forbids.
_CERTAIN = 1e3
# Pairs for one thread: some ten milliseconds of work.
_AT_ONCE = 512


@dataclass(frozen=True, eq=False)
class Beliefs:
    """Arrays over the pairs of an `Evidence`.

    Attributes:
        nats: The log Bayes factor of an edge.
        shapes: (pairs, shapes) the posterior, given an edge.
        own_past: For a node and itself, the probability of a rise that is unlike the edges, such as bursts.
    """

    nats: np.ndarray
    rows: RowBeliefs
    shapes: np.ndarray
    own_past: np.ndarray

    @property
    def odds(self) -> np.ndarray:
        return self.nats + self.rows.prior_odds

    @property
    def probabilities(self) -> np.ndarray:
        return expit(self.odds)


def believe(
    evidence: Evidence,
    units: np.ndarray,
    typical: float,
    misfits: np.ndarray,
    told: np.ndarray,
    shapes: Shapes,
    d: int,
    hints: hb.Hints,
) -> Beliefs:
    """Alternate between the edges and their priors.

    Args:
        units, typical: The branching ratio that counts as a size of 1, and the median size of the edges so far.
        misfits: (pairs, kinds) the evidence of each kind of non-edge.
        told: 1 for a known edge, -1 for a forbidden one, and otherwise 0.
    """
    families = shape_family, size_family = shape_family_of(shapes), size_family_of()
    pairs, is_self = len(told), evidence.targets == evidence.sources
    peaks = np.maximum(evidence.nats.max(axis=1), 0)
    shape_laws, size_laws = (np.tile(family.base, (2, pairs, 1)) for family in families)
    sign_laws = np.tile(_SIGN_COUNTS / _SIGN_COUNTS.sum(), (pairs, 1)).T
    sizes, errors = evidence.ratios / units, evidence.errors / units
    # Beside the learned law, edges grow rare above a branching ratio of 1, and far below the typical size.
    too_large = np.maximum(np.abs(evidence.ratios), 1)
    too_small = np.maximum(_SMALL * typical / np.maximum(np.abs(sizes), _VISIBLE * errors), 1)
    relative = (
        evidence.nats
        - peaks[:, None]
        - 2 * (np.log(too_large * too_small, dtype=np.float32) + _log_slightness(evidence, peaks))
    )

    def likelihoods() -> tuple[np.ndarray, np.ndarray]:
        laws, sums = (shape_laws, size_laws), (np.zeros(shape_laws.shape), np.zeros(size_laws.shape))
        hb.kernels.thread_map(partial(_add_marginals, sizes, errors, relative, laws, sums), range(0, pairs, _AT_ONCE))
        return sums

    by_shape, by_size = likelihoods()
    # A node's own past is a further kind of non-edge, of either sign and any shape.
    own = np.log(by_shape @ shape_family.base + 1e-300).T + peaks[:, None]
    kinds = np.hstack([misfits, np.where(is_self[:, None], own, -np.inf)])
    kind_counts = np.append(1.0, np.full(kinds.shape[1] - 1, 1 / kinds.shape[1]))
    members = np.zeros_like(kinds)
    for step in range(_STEPS + 1):
        others = kind_counts + np.where(is_self[:, None], members[is_self].sum(axis=0), members[~is_self].sum(axis=0))
        others = np.maximum(others - members, 1e-9) * np.isfinite(kinds)
        with np.errstate(divide="ignore"):
            as_kinds = kinds + np.log(others / others.sum(axis=1, keepdims=True))
        null = np.logaddexp.reduce(as_kinds, axis=1)
        by_sign = sign_laws * (by_shape * shape_laws).sum(axis=2) + 1e-300
        nats = np.log(by_sign.sum(axis=0)) + peaks - null
        nats = np.where(told == 0, nats, told * _CERTAIN)
        rows = weigh_rows(evidence.targets, nats, d, hints.k)
        chances = expit(nats + rows.prior_odds)
        members = (1 - chances)[:, None] * softmax(as_kinds, axis=1)
        if step == _STEPS:
            break
        # Each pair's likelihood, over its total, is this for no edge, plus a term for each sign.
        # Self-loops teach nothing, or the nodes' refractory dips would vouch for each other as a kind of edge.
        signed = chances * ~is_self * by_sign / by_sign.sum(axis=0)
        for sign in (0, 1):
            weight = (signed[sign] * sign_laws[sign] / by_sign[sign])[:, None]
            otherwise, cases = np.maximum(1 - signed[sign], 0), signed[sign].sum()
            shape_laws[sign] = shape_family.for_each(weight * by_shape[sign], otherwise, cases)
            size_laws[sign] = size_family.for_each(weight * by_size[sign], otherwise, cases)
        sign_laws = _SIGN_COUNTS[:, None] + signed.sum(axis=1, keepdims=True) - signed
        sign_laws /= sign_laws.sum(axis=0)
        by_shape, by_size = likelihoods()
    posterior = (sign_laws[..., None] * shape_laws * by_shape).sum(axis=0) + 1e-300 * shape_family.base
    return Beliefs(nats, rows, posterior / posterior.sum(axis=1, keepdims=True), members[:, -2])


def _log_slightness(evidence: Evidence, peaks: np.ndarray) -> np.ndarray:
    """Until clear edges show what sizes there are, a rise far below `SLIGHT` is likelier due to hidden nodes."""
    clear = np.sum((peaks > _PLAIN) & (evidence.targets != evidence.sources))
    slightness = np.where(evidence.ratios > 0, SLIGHT / np.maximum(evidence.ratios, evidence.errors), 1)
    return np.log(np.maximum(slightness, 1), dtype=np.float32) / (1 + clear)


@compiled(fastmath=True, error_model="numpy")
def _add_marginals(
    ratios: np.ndarray,
    errors: np.ndarray,
    nats: np.ndarray,
    laws: tuple[np.ndarray, np.ndarray],
    sums: tuple[np.ndarray, np.ndarray],
    first: int,
) -> None:
    """``[sign, pair, cell]`` likelihoods of some pairs: of each shape with the size summed out, and the reverse."""
    shape_laws, size_laws = laws
    by_shape, by_size = sums
    for pair in range(first, min(first + _AT_ONCE, len(nats))):
        for shape in range(nats.shape[1]):
            if nats[pair, shape] < -_NEGLIGIBLE:
                continue
            sign, size, error = int(ratios[pair, shape] < 0), abs(ratios[pair, shape]), errors[pair, shape]
            size = min(size, SIZES[-1])
            variance = error**2 + (_CELL_WIDTH * size) ** 2
            reach = np.sqrt(2 * variance * (nats[pair, shape] + _NEGLIGIBLE))
            if size + reach < _VISIBLE * error:
                continue
            height = np.exp(nats[pair, shape]) * error / np.sqrt(variance)
            cell = max(int(np.log(max(size - reach, _VISIBLE * error) / SIZES[0]) / (2 * _CELL_WIDTH)) + 1, 0)
            while cell < len(SIZES) and SIZES[cell] < size + reach:
                likelihood = height * np.exp(np.float32(-((SIZES[cell] - size) ** 2) / (2 * variance)))
                by_shape[sign, pair, shape] += likelihood * size_laws[sign, pair, cell]
                by_size[sign, pair, cell] += likelihood * shape_laws[sign, pair, shape]
                cell += 1
