"""Telling a recorder's faults from clustering.

Clustering makes long silences and large ties too, but of every size, with activity that swells and fades around them.
A fault stands apart from all that is of its kind, and begins and ends at once.
"""

import numpy as np

from hawkesbench.model.events import Events

# The events on either side by which a silence or a tie is judged, and the fewest that make a stretch of recording.
_RUN = 20
# A Poisson process has one gap in 10^8 that is this many times the mean of the `_RUN` gaps before it.
_ABRUPT = 30.0
# Values stand apart if they exceed the next by this factor, times the square of how fast the next `_TAIL` fall.
# Under a power law of any index from 1/2, that happens to about one sample in 200.
_APART = 5.0
_TAIL = 9
# Abrupt silences are gaps if they are this many times as long as every silence that is not abrupt.
_BEYOND_NATURAL = 3.0
# Two gaps close together each look natural. Among many gaps some two will, so this share of the longest is let pass.
_CLOSE_TOGETHER = 0.2
# Events this many times closer than the mean count as tied: a flushed buffer may stamp them a tick apart.
_TIED = 1000.0
# Stretches shorter than `_RUN` hold at most this share of a gapped recording; of a clustered one, much more.
_ISLANDS = 0.05
# Between gaps, fewer events than this are stray stamps.
_STRAY = 5


def burst_rows(events: Events) -> np.ndarray:
    """The sorted indices of the events in bursts of ties."""
    times, none = events.times, np.empty(0, np.int64)
    if len(times) < 2 * _RUN:
        return none
    gaps = np.diff(times)
    tied = gaps <= events.T / len(times) / _TIED
    tied[_inner_offsets(events) - 1] = False
    if np.count_nonzero(tied) < _RUN or not gaps.any():
        return none
    step = gaps.min(where=gaps > 0, initial=np.inf)
    changes = np.flatnonzero(np.diff(tied, prepend=False, append=False))
    firsts, sizes = changes[::2], changes[1::2] - changes[::2] + 1
    instants = len(times) - int(np.count_nonzero(tied))
    order = _largest(sizes, instants // _RUN + _TAIL + 1)
    # All other instants hold one event each.
    descending = np.append(sizes[order], np.ones(_TAIL + 1))
    counts = _breaks(descending, most=instants // _RUN)
    if not len(counts):
        return none
    firsts, sizes = firsts[order[: counts[-1]]], sizes[order[: counts[-1]]]
    lasts = firsts + sizes - 1
    spacing = np.maximum(times[lasts] - times[firsts], step) / sizes
    around = np.minimum(*_spacing_around(times, firsts, lasts, np.maximum(sizes // 10, _RUN)))
    is_burst = (sizes >= _RUN) & (around > _ABRUPT * spacing)
    runs = [np.arange(first, last + 1) for first, last in zip(firsts[is_burst], lasts[is_burst], strict=True)]
    return np.sort(np.concatenate([none, *runs]))


def recorded_windows(events: Events) -> tuple[np.ndarray, np.ndarray] | None:
    """The starts and ends of the stretches in which the recorder ran, or None if it always did."""
    if len(events) <= _RUN:
        return None
    # Silence i lies before event i. At the edges of many sequences, silence is the user's own choice of window.
    silences = np.diff(events.times, prepend=0, append=events.T)
    if events.sequences > 1:
        silences[events.offsets] = 0
    most = len(events) // _RUN
    order = _largest(silences, most + _TAIL + 1)
    descending = silences[order]
    count = _abrupt_count(events.times, silences, order)
    for apart in _breaks(descending, most)[::-1]:
        if apart > count and _are_recordings(events, np.sort(order[:apart])):
            count = apart
    return _windows(events, np.sort(order[:count]), descending[count - 1]) if count else None


def _inner_offsets(events: Events) -> np.ndarray:
    return events.offsets[(events.offsets > 0) & (events.offsets < len(events))]


def _largest(values: np.ndarray, count: int) -> np.ndarray:
    """The indices of the largest values, in descending order."""
    if count < len(values):
        least = np.partition(values, -count)[-count]
        above = np.flatnonzero(values > least)
        indices = np.append(above, np.flatnonzero(values == least)[: count - len(above)])
    else:
        indices = np.arange(len(values))
    return indices[np.argsort(-values[indices])]


def _breaks(descending: np.ndarray, most: int) -> np.ndarray:
    """Each number of leading values, up to ``most``, that stands apart from the rest."""
    values = descending[descending > 0]
    counts = np.arange(1, min(most + 1, len(values) - _TAIL))
    fall = values[counts] / values[counts + _TAIL]
    return counts[values[counts - 1] > _APART * fall**2 * values[counts]]


def _spacing_around(
    times: np.ndarray, firsts: np.ndarray, lasts: np.ndarray, reach: np.ndarray | int
) -> tuple[np.ndarray, np.ndarray]:
    """The mean gap among the events before ``firsts``, and among those after ``lasts``; infinite with none there."""
    spacings = []
    for near, far in ((firsts, firsts - reach), (lasts, lasts + reach)):
        near, far = near.clip(0, len(times) - 1), far.clip(0, len(times) - 1)
        count = np.abs(far - near)
        spacings.append(np.where(count, np.abs(times[far] - times[near]) / np.maximum(count, 1), np.inf))
    return spacings[0], spacings[1]


def _abrupt_count(times: np.ndarray, silences: np.ndarray, order: np.ndarray) -> int:
    """How many of the longest silences interrupt full activity, and are far longer than those that do not."""
    descending = silences[order]
    before, after = _spacing_around(times, order - 1, order, _RUN)
    before[order < _RUN] = np.inf
    after[order > len(times) - _RUN] = np.inf
    # The two edges of a window have one side only.
    before[order == 0] = 0
    after[order == len(times)] = 0
    step = silences[1:-1].min(where=silences[1:-1] > 0, initial=np.inf)
    is_abrupt = descending > _ABRUPT * np.maximum(np.maximum(before, after), step)
    abrupt_so_far = np.cumsum(is_abrupt)
    passed = abrupt_so_far[abrupt_so_far >= (1 - _CLOSE_TOGETHER) * np.arange(1, len(order) + 1)].max(initial=0)
    natural = descending[passed:][~is_abrupt[passed:]]
    return int(np.count_nonzero(descending > _BEYOND_NATURAL * natural[0])) if len(natural) else 0


def _pieces(events: Events, cuts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The first row, the size and the sequence of each piece into which these silences cut their sequences."""
    firsts = np.union1d(cuts, events.offsets)
    sizes, firsts = np.diff(firsts), firsts[:-1]
    sequences = np.searchsorted(events.offsets, firsts, side="right") - 1
    cut_sequences = np.searchsorted(events.offsets, np.minimum(cuts, len(events) - 1), side="right") - 1
    was_cut = np.isin(sequences, cut_sequences)
    return firsts[was_cut], sizes[was_cut], sequences[was_cut]


def _are_recordings(events: Events, cuts: np.ndarray) -> bool:
    """Whether the pieces between these silences look like stretches of recording, rather than like clusters."""
    firsts, sizes, _ = _pieces(events, cuts)
    is_island = sizes < _RUN
    stretches = firsts[~is_island]
    # Stray stamps lie beyond the recording, while small clusters lie among the large ones.
    among = np.searchsorted(stretches, firsts[is_island])
    inner = np.count_nonzero((among > 0) & (among < len(stretches)))
    return bool(sizes[is_island].sum() <= max(_ISLANDS * len(events), 2) and inner <= len(stretches) / 2)


def _windows(events: Events, cuts: np.ndarray, shortest_gap: float) -> tuple[np.ndarray, np.ndarray] | None:
    firsts, sizes, sequences = _pieces(events, cuts)
    whole = np.setdiff1d(np.arange(events.sequences), sequences)
    first_times, last_times = events.times[firsts], events.times[firsts + sizes - 1]
    own_starts, own_ends = events.bounds[sequences], events.bounds[sequences + 1]
    starts = np.where(first_times - own_starts < shortest_gap, own_starts, first_times)
    # Ending at an event would overstate the rates, so a stretch runs one mean gap longer.
    overrun = np.minimum((last_times - first_times) / np.maximum(sizes - 1, 1), shortest_gap / 2)
    ends = np.where(own_ends - last_times < shortest_gap, own_ends, last_times + overrun)
    kept = (sizes >= _STRAY) & (last_times > first_times)
    if not kept.any() and not len(whole):
        return None
    return np.sort(np.append(starts[kept], events.bounds[whole])), np.sort(
        np.append(ends[kept], events.bounds[whole + 1])
    )
