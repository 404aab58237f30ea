"""The chance that a recording hides no edge at all, which the edges that it shows cannot tell."""

import numpy as np
from scipy.special import ndtr

import hawkesbench as hb

# The branching ratios of the edges that a user would mind missing.
_RATIOS = np.geomspace(0.05, 0.5, 16)
# The z-score at which an edge of a kind not seen before is believed.
_BELIEVED = 3.8
# The kinds of edge that are expected beforehand. Each edge found makes a further kind less likely.
_KINDS = 3.0


def nothing_unseen(events: hb.Events, hints: hb.Hints, beta: float, found: int) -> float:
    """A learned prior takes a row that shows nothing for empty, however short the recording. This factor mends that.

    ``found`` counts the edges between nodes. With none, an unseen one could last as long as a node's mean gap.
    """
    counts = events.counts[events.counts > 0]
    # An edge adds ratio * n coincidences to those by chance.
    n = np.median(counts)
    decay = beta if found or hints.beta else min(beta, n / events.T)
    chance = 2 * n * n / (events.T * decay)
    z = 2 * (np.sqrt(chance + _RATIOS * n) - np.sqrt(chance))
    seen = ndtr(z - _BELIEVED).mean()
    return float(seen ** (_KINDS / (1 + found)))
