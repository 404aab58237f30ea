"""What each fit can hold in memory."""

# Up to here, two matrices of d squared are small, and one pass over all pairs is as quick as a shortlist.
MOST_FOR_ALL_PAIRS = 2048
# The fits off the paper's model keep every pair's correlogram, or every event's precursors.
MOST_NODES = 2500
# Bins of lag thin out from the most to the fewest as the nodes grow, to keep nodes squared times bins near this.
_MOST_CELLS = 6e7
_MOST_BINS, _FEWEST_BINS = 72, 20
# Cascades keep no more than this many precursors for each event, and in all.
_PRECURSORS_EACH, _PRECURSORS_IN_ALL = 40, 2e7
# Bytes for the arrays that are alive at the peak, rounded up. Weighing a row's shapes takes the last.
_FOR_A_CELL, _FOR_AN_EVENT, _FOR_A_PRECURSOR, _FOR_A_ROW = 90, 120, 70, 2e6


def most_bins(nodes: int) -> float:
    return min(max(_MOST_CELLS / nodes**2, _FEWEST_BINS), _MOST_BINS)


def most_precursors(events: float) -> float:
    return min(_PRECURSORS_EACH * events, _PRECURSORS_IN_ALL)


def exact_memory(d: int, events: float) -> float:
    """Bytes for the states and a weight at each event, for each row's sets, and for the pairs or their blocks."""
    return 28 * events + 3e4 * d + (12 * d * d if d <= MOST_FOR_ALL_PAIRS else 1e9)


def general_memory(d: int, events: float) -> float:
    if d > MOST_NODES:
        return 0.0
    correlograms = _FOR_A_CELL * d * d * most_bins(d) + _FOR_A_ROW * d
    return _FOR_AN_EVENT * events + max(correlograms, _FOR_A_PRECURSOR * most_precursors(events))
