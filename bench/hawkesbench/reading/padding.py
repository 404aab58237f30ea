"""Values that only make the nodes' trains equally long."""

import numpy as np


def padding_rows(values: np.ndarray, nodes: np.ndarray) -> np.ndarray:
    """Whether each row is padding, where the rows are one train after another."""
    firsts = np.flatnonzero(np.append(True, nodes[1:] != nodes[:-1]))
    stops = np.append(firsts[1:], len(values))
    equally_long = len(firsts) > 1 and not np.ptp(stops - firsts)
    shared_ends = np.unique_counts(values[stops - 1])
    fillers = shared_ends.values[shared_ends.counts > 1]
    padding = np.zeros(len(values), bool)
    suspect = np.full(len(firsts), True) if equally_long else values[stops - 1] <= 0
    for first, stop in zip(firsts[suspect], stops[suspect], strict=True):
        train = values[first:stop]
        tail = _run(train[::-1])
        rest = train[: len(train) - tail]
        rises = len(rest) > 1 and rest[-1] > rest[0] and rest[-1] > train[-1]
        if (train[-1] <= 0 and rises) or (
            equally_long and tail > 1 and (train[-1] <= 0 or (tail > 2 and train[-1] in fillers))
        ):
            padding[stop - tail : stop] = True
        elif equally_long and tail > 3:
            # The last time was repeated.
            padding[stop - tail + 1 : stop] = True
        elif equally_long and train[0] in (0, -1) and _run(train) > 2:
            padding[first : first + _run(train)] = True
    return padding if not padding.all() else ~padding


def _run(train: np.ndarray) -> int:
    """How many values at the start equal the first."""
    differs = train != train[0]
    return int(differs.argmax()) if differs.any() else len(train)
