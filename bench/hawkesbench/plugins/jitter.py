"""Undoing ties, for methods whose model has none."""

import numpy as np

from hawkesbench.model.events import Events


def jittered(events: Events, seed: int) -> Events:
    """Rounded times spread evenly over their step. Ties that lie on no lattice are parted by a short gap.

    Events without ties come back as they are, and each event stays in its own sequence.
    """
    repeats = np.flatnonzero(events.times[1:] == events.times[:-1])
    if not len(repeats):
        return events
    widths = np.full(len(events), events.resolution)
    if not events.resolution:
        gaps = np.diff(np.unique(np.append(events.times, events.bounds)))
        widths[np.union1d(repeats, repeats + 1)] = np.quantile(gaps, 0.02)
    sequence = np.repeat(np.arange(events.sequences), np.diff(events.offsets))
    earliest = np.maximum(events.times - widths / 2, events.bounds[sequence])
    latest = np.minimum(events.times + widths / 2, events.bounds[sequence + 1])
    times = np.random.default_rng(seed).uniform(earliest, latest)
    order = np.lexsort((times, sequence))

    def ordered(values: np.ndarray) -> np.ndarray:
        moved = values[order]
        moved.flags.writeable = False
        return moved

    sites = None if events.sites is None else ordered(events.sites)
    moved = events._with(times=ordered(times), nodes=ordered(events.nodes), sites=sites, x0=events.x0)
    vars(moved)["resolution"] = 0.0
    return moved
