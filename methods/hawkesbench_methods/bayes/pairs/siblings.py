"""Small edges among the children of parents that act only together. No correlogram tells those from real ones."""

import numpy as np
from scipy import sparse

import hawkesbench as hb
from hawkesbench.kernels import States
from hawkesbench_methods.bayes.pairs.search import Round
from hawkesbench_methods.bayes.synergy import fakes_edge

# Two parents that act only together give about twice the correlation that each gives alone. Noise took false
# self-loops up to this many times, and the events decide in any case.
_LEEWAY = 8.0
# A pair below this probability moves that of the graph too little to be worth a pass over the events.
_WORTH_A_TEST = 0.05


def by_synergy(last: Round, ratios: np.ndarray, chances: np.ndarray, events: hb.Events, beta: float) -> np.ndarray:
    """Which pairs of the evidence have a rise that their common parents explain, since those do act together."""
    targets, sources = last.evidence.targets, last.evidence.sources
    # Scaled so, a branching ratio is a correlation.
    strengths = ratios * np.sqrt(events.counts[sources] / events.counts[targets])
    squares = last.matrix(np.where(last.between & (ratios > 0), strengths**2, 0))
    squares.eliminate_zeros()
    common = sparse.csr_array(squares @ squares.T)[targets, sources]
    has_two = sparse.csr_array(squares.sign() @ squares.sign().T)[targets, sources] >= 2
    is_suspect = has_two & (chances > _WORTH_A_TEST) & (strengths > 0) & (strengths < _LEEWAY * np.sqrt(common))
    if not is_suspect.any():
        return is_suspect
    states = States(events, beta, resolution=events.resolution)
    for pair in np.flatnonzero(is_suspect):
        row = squares[[targets[pair]]]
        is_suspect[pair] = fakes_edge(states, targets[pair], row.indices[np.argsort(-row.data)], sources[pair])
    return is_suspect
