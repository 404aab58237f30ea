"""Learning kernels, reach and backgrounds by sharing each event out among its possible causes.

Each pair has a kernel of its own and each site a background of its own, shrunk towards the common ones. An event's
share is left out of those by which it is itself judged, or every chance coincidence would vouch for itself.
"""

from dataclasses import dataclass

import numpy as np

import hawkesbench as hb
from hawkesbench_methods.bayes.cascades.precursors import REACHES, Precursors

# Of expectation-maximisation. Only the kernels and backgrounds are kept, which settle before the weights do.
_STEPS = 25
# The common kernel counts as this many of a pair's own events, and the common background as this many of a site's.
_KERNEL_TRUST, _BACKGROUND_TRUST = 30.0, 3.0


@dataclass(frozen=True, eq=False)
class Attribution:
    """Both terms of the intensity, for a weight of 1.

    Attributes:
        backgrounds: For each event; its mean over sites and time is 1.
        effects: For each precursor.
        exposures: (d,) the integral of each source's effects.
        kernels: ``[pair, bin]`` heights, of unit area.
        reach: The share of a source's effect that falls at each distance.
        duration: The time constant of an exponential as tall as the common kernel.
    """

    backgrounds: np.ndarray
    effects: np.ndarray
    exposures: np.ndarray
    kernels: np.ndarray
    reach: np.ndarray
    duration: float


def attribute(events: hb.Events, found: Precursors, allowed: np.ndarray) -> Attribution:
    """``allowed`` marks the (d, d) pairs that may be edges."""
    d, widths = events.d, np.diff(found.borders)
    sites = int(found.sites.max()) + 1
    cells, places = found.pairs * len(widths) + found.bins, events.nodes * sites + found.sites
    is_loop = np.eye(d, dtype=bool).ravel()
    # To begin with, half of each event is background, and the rest goes to the nearest and latest.
    shares = allowed.ravel()[found.pairs] / (widths[found.bins] * found.audiences.sum(axis=0)[found.reaches])
    shares /= 2 * np.bincount(found.effects, shares, len(events))[found.effects] + 1e-300
    spontaneous = 1 - np.bincount(found.effects, shares, len(events))
    for _ in range(_STEPS):
        caused = np.bincount(cells, shares, d * d * len(widths)).reshape(d * d, -1)
        totals = caused.sum(axis=1)
        common = np.stack([caused[~is_loop].sum(axis=0), caused[is_loop].sum(axis=0)]) + 1 / len(widths)
        caused += _KERNEL_TRUST * (common / common.sum(axis=1, keepdims=True))[is_loop.astype(int)]
        heights = (caused.ravel()[cells] - shares) / (
            (totals[found.pairs] + _KERNEL_TRUST - shares) * widths[found.bins]
        )

        reach = np.bincount(found.reaches, shares, REACHES) + 1e-9
        reach /= reach.sum()
        at_one_site = reach * len(events) / np.maximum(found.audiences.sum(axis=0), 1e-300)
        at_one_site[found.audiences.sum(axis=0) == 0] = 0
        exposures = found.audiences @ at_one_site
        effects = heights * at_one_site[found.reaches]

        by_place = np.bincount(places, spontaneous, d * sites).reshape(d, sites)
        by_node, by_site = by_place.sum(axis=1), by_place.sum(axis=0) + 1
        imagined = _BACKGROUND_TRUST * sites
        by_place += imagined * by_site / by_site.sum()
        backgrounds = (by_place.ravel()[places] - spontaneous) / (by_node[events.nodes] + imagined - spontaneous)

        ratios = totals.reshape(d, d) / np.maximum(exposures, 1e-300)
        shares = ratios.ravel()[found.pairs] * effects
        spontaneous = (by_node[events.nodes] + 1e-3) / events.T * backgrounds
        intensity = spontaneous + np.bincount(found.effects, shares, len(events))
        shares /= intensity[found.effects]
        spontaneous /= intensity
    kernels = caused / caused.sum(axis=1, keepdims=True) / widths
    duration = common[0].sum() ** 2 / (2 * np.sum(common[0] ** 2 / widths))
    return Attribution(backgrounds * sites, effects * sites, exposures, kernels, reach, float(duration))
