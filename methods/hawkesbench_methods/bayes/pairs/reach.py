"""Between which sites do the edges act? Coincidences between the rest would only add noise."""

import numpy as np
from scipy import sparse

from hawkesbench_methods.bayes.pairs.trains import Trains

# An edge that acts over one link has its echoes within two.
_MOST_LINKS = 2
# The fit treats the sites within reach as one, so they must hold nearly all dependence, the indirect too.
_HELD_SHARE = 0.85
# Among so few nodes, no pair is typical.
_FEW_NODES = 4
# Of the size of a standard normal variable.
_NORMAL_UPPER_QUARTILE = 1.15
# The nats that the best of a pair's rungs must have before an edge is as likely as not.
_EDGE_PRICE = 5.0


def reaches_of(trains: Trains, links: sparse.csr_array | None) -> list[sparse.csr_array | None]:
    """The sites within no link, one and two of each other; then None, for all sites."""
    if trains.sites is None:
        return [None]
    reaches = [sparse.eye_array(trains.sites.max() + 1 if links is None else links.shape[0], dtype=bool, format="csr")]
    for _ in range(0 if links is None else _MOST_LINKS):
        reaches.append(reaches[-1] + reaches[-1] @ links)
    return [*reaches, None]


def best_reach(counts: list[np.ndarray]) -> int:
    """From each reach's ``[target, source, rung]`` counts: the same site or one link, or wider if edges need it."""
    views = [_OneWay(own) for own in counts]
    clear = np.any([view.clear for view in views], axis=0)
    wide_enough = next(number for number, view in enumerate(views) if view.holds_most_of(views[-1], clear))
    local = views[:-1][:2]
    return max(wide_enough, int(np.argmax([view.evidence() for view in local])))


class _OneWay:
    """A pair's coincidences up to each rung, less those of its reverse. A drive that all sites share cancels.

    Attributes:
        z: Standardised by the typical pair, since a stimulus makes most pairs lopsided.
    """

    def __init__(self, counts: np.ndarray) -> None:
        counts = counts.cumsum(axis=-1)
        self.excess = counts - counts.swapaxes(0, 1)
        self.variance = counts + counts.swapaxes(0, 1)
        self.z = self.excess / np.sqrt(np.maximum(self.variance, 1))
        if len(self.z) > _FEW_NODES:
            typical = np.quantile(np.abs(self.z), 0.75, axis=(0, 1)) / _NORMAL_UPPER_QUARTILE
            self.z /= np.maximum(typical, 1)
        self.clear = self.z > np.sqrt(2 * np.log(self.z.size))

    def evidence(self) -> float:
        """Roughly the nats of the edges that this view shows."""
        return float(np.logaddexp(0, self.z.max(axis=-1) ** 2 / 2 - _EDGE_PRICE).sum())

    def holds_most_of(self, whole: _OneWay, clear: np.ndarray) -> bool:
        """Whether it falls short by under two standard errors, with each clear pair taken at its clearest rung."""
        sizes = clear * np.maximum(self.z, whole.z)
        is_read = clear & (sizes == sizes.max(axis=-1, keepdims=True))
        weights = is_read * np.maximum(self.excess, whole.excess / 2) / np.maximum(whole.variance, 1)
        missing = np.sum(weights * (_HELD_SHARE * whole.excess - self.excess))
        return bool(missing <= 2 * np.sqrt(np.sum(weights**2 * (whole.variance - self.variance))))
