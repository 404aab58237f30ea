"""Keeping a graph free of cycles."""

import numpy as np


def closing_cycles(targets: np.ndarray, sources: np.ndarray, odds: np.ndarray, d: int) -> np.ndarray:
    """Which pairs would close a cycle with the likely edges, when those are accepted surest first."""
    upstream = np.zeros((d, d), bool)
    for pair in np.argsort(-odds, kind="stable")[: np.count_nonzero(odds > 0)]:
        target, source = targets[pair], sources[pair]
        if target != source and not upstream[source, target] and not upstream[target, source]:
            reached = np.append(np.flatnonzero(upstream[:, target]), target)
            upstream[reached] |= upstream[source]
            upstream[reached, source] = True
    return upstream[sources, targets]
