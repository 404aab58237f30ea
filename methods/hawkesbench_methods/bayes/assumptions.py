"""What the fits take as given."""

import numpy as np

import hawkesbench as hb

# Triggering has a memory of a few events, and drift of many.
EVENTS_IN_MEMORY = 8
# A branching ratio below this is believed only if it is clear, or no recording would be long enough to rule it out.
SLIGHT = 0.02


def told_edges(hints: hb.Hints, d: int) -> np.ndarray:
    """(d, d): 1 for an edge that the user knows, -1 for one that is forbidden, and otherwise 0."""
    told = np.zeros((d, d), np.int8)
    for pairs, value in ((hints.known, 1), (hints.forbidden, -1)):
        for pair in pairs:
            told[pair] = value
    return told
