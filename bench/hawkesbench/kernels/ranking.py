"""The best few in each row."""

import numpy as np


def top_k(scores: np.ndarray, k: int) -> np.ndarray:
    """A mask of the k highest scores in each row. Of equal scores, the earlier wins.

    >>> top_k(np.array([[1.0, 3.0, 2.0]]), 2).tolist()
    [[False, True, True]]
    """
    mask = np.zeros(scores.shape, bool)
    best = np.argsort(-scores, kind="stable")[..., :k]
    np.put_along_axis(mask, best, True, axis=-1)
    return mask
