"""What the general model can hold: every pair's correlogram at once."""

MOST_NODES = 2500
# Bins of lag thin out from the most to the fewest as the nodes grow, to keep nodes squared times bins near this.
_MOST_CELLS = 6e7
_MOST_BINS, _FEWEST_BINS = 72, 20
# Measured at the peak, in bytes.
_FOR_A_CELL, _FOR_AN_EVENT = 90, 120


def most_bins(nodes: int) -> float:
    return min(max(_MOST_CELLS / nodes**2, _FEWEST_BINS), _MOST_BINS)


def general_memory(d: int, events: float) -> float:
    return _FOR_A_CELL * d * d * most_bins(d) + _FOR_AN_EVENT * events + 2e5 * d if d <= MOST_NODES else 0.0
