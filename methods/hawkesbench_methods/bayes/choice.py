"""Which model the recording calls for: the paper's, unless something speaks against it."""

import numpy as np

import hawkesbench as hb
from hawkesbench_methods.bayes.exact.fitting import fit_exactly
from hawkesbench_methods.bayes.pairs.summary import fit_pairs

# An edge with this probability under the general model must be in the paper's graph too.
_SURE = 0.99
# Two nodes that excite themselves and each other look just like a shared input. The paper's model may have them.
_LEEWAY = 2
# A clock whose step is this share of the kernel's time scale turns about 1% of an edge round.
_REORDERS = 0.02


def fit(events: hb.Events, hints: hb.Hints, spare: int, device: str, seed: int) -> hb.Estimate:
    """Told the decay, the paper's model comes first, as it is far the cheaper. Otherwise the general one finds it."""
    has_place = not _knows_more(events, hints)
    if hints.beta and has_place and (exact := fit_exactly(events, hints, hints.beta, spare, device, checked=True)):
        return exact
    mended = hb.kernels.mend(events)
    general = fit_pairs(mended, hints, spare, seed)
    assert general.beta is not None
    if hints.beta or not has_place or _clocks_differ(mended, general.beta):
        return general
    sure = general.signs * (general.probabilities > _SURE)
    if np.any(sure.data < 0):
        return general
    exact = fit_exactly(mended.events.without_x0(), hints, general.beta, spare, device, checked=True)
    if exact is None or (sure > exact.edges).nnz:
        return general
    # The exact likelihood sees fainter edges, but where most of them are news, they are shared input.
    between = exact.edges.nnz - exact.edges.diagonal().sum()
    expected = general.probabilities * exact.edges
    return exact if expected.sum() - expected.diagonal().sum() >= (between - _LEEWAY) / 2 else general


def _knows_more(events: hb.Events, hints: hb.Hints) -> bool:
    """Whether something is given that the paper's model has no place for."""
    about_edges = bool(hints.known or hints.forbidden or hints.acyclic)
    return about_edges or events.sites is not None or events.inputs is not None


def _clocks_differ(mended: hb.kernels.Mended, beta: float) -> bool:
    """Whether some node's stamps are coarser than the lattice of all events, by enough to matter."""
    return bool(mended.resolutions.max() > max(1.5 * mended.events.resolution, _REORDERS / beta))
