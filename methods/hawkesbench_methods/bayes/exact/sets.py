"""A parent set is a mask over a row's columns, of which the first is the background."""

import numpy as np

from hawkesbench.kernels import compiled


@compiled()
def parent_count(members: np.ndarray) -> int:
    """How many a set has beside the background."""
    count = 0
    for column in range(1, len(members)):
        count += members[column]
    return count


@compiled()
def columns_of(members: np.ndarray) -> np.ndarray:
    """A set's columns."""
    places, count = np.empty(len(members), np.int64), 0
    for column in range(len(members)):
        if members[column]:
            places[count] = column
            count += 1
    return places[:count]


@compiled()
def column_keys(columns: int) -> np.ndarray:
    """Well-mixed numbers whose exclusive or names a set."""
    keys = np.empty(columns, np.int64)
    for column in range(columns):
        key = (column + 1) * -7046029254386353131
        key = (key ^ (key >> 30)) * -4658895280553007687
        keys[column] = (key ^ (key >> 27)) * -7723592293110705685
    return keys
