"""What the methods that run on tick share."""

from types import ModuleType

import numpy as np

import hawkesbench as hb


def tick_hawkes() -> ModuleType:
    """``tick.hawkes``, or `Skip` with the reason that it is unavailable."""
    try:
        import tick.hawkes
    except ImportError as error:
        raise hb.Skip(f"tick is unavailable ({error}); it has no wheel for Linux on Arm") from error
    return tick.hawkes


def realisations(events: hb.Events) -> tuple[list[list[np.ndarray]], np.ndarray, np.ndarray]:
    """The sequences that hold events, as tick takes them; their lengths; and the nodes that ever fire."""
    active = np.flatnonzero(events.counts)
    parts = [part for part in events.split() if len(part)]
    trains = [[times.copy() for node, times in enumerate(part.by_node()) if events.counts[node]] for part in parts]
    return trains, np.array([part.T for part in parts]), active


def expand(d: int, active: np.ndarray, theta: np.ndarray, mu: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Parameters of the active nodes as parameters of all d."""
    full_theta, full_mu = np.zeros((d, d)), np.zeros(d)
    full_theta[np.ix_(active, active)], full_mu[active] = theta, mu
    return full_theta, full_mu
