"""The best few in each row."""

import threading

import numpy as np

from hawkesbench.compiling import compiled
from hawkesbench.kernels.devices import Block


def top_k(scores: np.ndarray, k: int) -> np.ndarray:
    """A mask of the k highest scores in each row. Of equal scores, the earlier wins.

    >>> top_k(np.array([[1.0, 3.0, 2.0]]), 2).tolist()
    [[False, True, True]]
    """
    mask = np.zeros(scores.shape, bool)
    best = np.argsort(-scores, kind="stable")[..., :k]
    np.put_along_axis(mask, best, True, axis=-1)
    return mask


class RunningBest:
    """The m highest scores in each row of a matrix that is never held whole. Of equal scores, the earlier wins.

    Attributes:
        columns, scores: (rows, m), best first; -1 and minus infinity where fewer were offered.

    >>> best = RunningBest(rows=1, m=2)
    >>> best.offer(np.array([[1.0, 3.0]]), rows=np.array([0]), first_column=0)
    >>> best.offer(np.array([[2.0]]), rows=np.array([0]), first_column=2)
    >>> best.columns.tolist()
    [[1, 2]]
    """

    def __init__(self, rows: int, m: int) -> None:
        self.columns, self.scores = np.full((rows, m), -1), np.full((rows, m), -np.inf)
        self._lock = threading.Lock()

    def offer(self, block: Block, rows: np.ndarray, first_column: int) -> None:
        """Blocks may come in any order, and from any thread. A NaN is passed over.

        Only the best of a tensor leave its device, which chooses among its own equal scores.
        """
        if isinstance(block, np.ndarray):
            places = np.broadcast_to(np.arange(block.shape[1]), block.shape)
        else:
            best = block.nan_to_num(-np.inf).topk(min(self.columns.shape[1], block.shape[1])).indices
            block, places = block.gather(1, best).cpu().numpy(), best.cpu().numpy()
        with self._lock:
            _insert(np.ascontiguousarray(block), (rows, places, first_column), self.columns, self.scores)


@compiled()
def _insert(
    block: np.ndarray, where: tuple[np.ndarray, np.ndarray, int], columns: np.ndarray, scores: np.ndarray
) -> None:
    rows, places, first_column = where
    m = columns.shape[1]
    for line, row in enumerate(rows):
        least = scores[row, m - 1]
        for offset in range(block.shape[1]):
            score = block[line, offset]
            if not score >= least:
                continue
            column, place = first_column + places[line, offset], m
            while place and (score, -column) > (scores[row, place - 1], -columns[row, place - 1]):
                place -= 1
                if place + 1 < m:
                    scores[row, place + 1], columns[row, place + 1] = scores[row, place], columns[row, place]
            if place < m:
                scores[row, place], columns[row, place] = score, column
                least = scores[row, m - 1]
