"""Which model the recording calls for: the paper's, unless something speaks against it."""

from dataclasses import replace
from itertools import product

import numpy as np
from threadpoolctl import threadpool_limits

import hawkesbench as hb
from hawkesbench_methods.bayes.cascades.fitting import fit_cascades
from hawkesbench_methods.bayes.coincidence import at_loops_by_chance
from hawkesbench_methods.bayes.exact.fitting import fit_exactly
from hawkesbench_methods.bayes.limits import MOST_NODES
from hawkesbench_methods.bayes.pairs.observation import Observation, observe
from hawkesbench_methods.bayes.pairs.summary import fit_pairs

# An edge with this probability under the general model must be in the paper's graph too.
_SURE = 0.99
# Cascades: coincidences at this many times chance, beyond a handful, come to this share of the events. Simulated alarms
# and aftershocks gave 0.1 to 11, and spikes and `wild` under 0.01.
_FAR_ABOVE, _FEWEST_COINCIDENCES, _LEAST_SHARE = 9, 4, 0.05
# The reach that the correlograms pool is wider than that of one edge, which dilutes them.
_FAR_ABOVE_AT_SITES = 3
# A strong drive can lift a pair or two over so low a bar, whereas alarms put a hundred over it.
_FEWEST_PAIRS_AT_SITES = 6
# Among a handful of nodes, even a chain relates most pairs.
_FEW_PARTNERS = 4
# Two nodes that excite themselves and each other look just like a shared input. The paper's model may have them.
_LEEWAY = 2
# The z-score that the best few of some hundred pairs reach by chance.
_CLEAR = 3.0
# Triggering has a memory of a few events, and gives few of the nodes a self-loop.
_EVENTS_IN_MEMORY, _MANY_LOOPS = 4, 0.5
# Lenient, since it applies only to edges that the general model does not find, and one pair may be all there is.
_LOOP_LEVEL = 0.3
# A clock whose step is this share of the kernel's time scale turns about 1% of an edge round.
_REORDERS = 0.02


def fit(events: hb.Events, hints: hb.Hints, spare: int, device: str, seed: int) -> hb.Estimate:
    """Told the decay, the paper's model comes first, as it is far the cheaper. Otherwise the general one finds it."""
    is_too_large = events.d > MOST_NODES
    if not _knows_more(events, hints) and (hints.beta or is_too_large):
        beta = hints.beta or hb.kernels.estimate_decay(events)
        if exact := fit_exactly(events, hints, beta, spare, device, checked=True):
            return exact
    if is_too_large:
        raise hb.Skip(
            f"this recording needs the general model, which takes at most {MOST_NODES:,} nodes; "
            "flexible=false fits the paper's model all the same"
        )
    # The work is many small products, which threads of our own share out better than BLAS's would.
    with threadpool_limits(1, "blas"):
        return _general_first(events, hints, spare, device, seed)


def _general_first(events: hb.Events, hints: hb.Hints, spare: int, device: str, seed: int) -> hb.Estimate:
    seen = observe(events, seed)
    if seen.metronomes:
        # Whatever follows one beat foretells the next, but nothing drives a clock.
        into_clocks = set(product(seen.metronomes, range(events.d))) - set(hints.known)
        hints = replace(hints, forbidden=tuple(into_clocks | set(hints.forbidden)))
    mended, time_scale = seen.mended, _cascades(seen)
    general = fit_cascades(mended, hints, time_scale, spare) if time_scale else fit_pairs(seen, hints, spare, seed)
    assert general.beta is not None
    if hints.beta or _knows_more(events, hints) or _clocks_differ(mended, general.beta):
        return general
    sure = general.signs * (general.probabilities > _SURE)
    if np.any(sure.data < 0):
        return general
    events = mended.events.without_x0()
    # A few edges say little of the decay, and the general model misses most of them where coupling is near critical.
    beta = general.beta if sure.nnz > events.d / 2 else hb.kernels.estimate_decay(events)
    exact = fit_exactly(events, hints, beta, spare, device, checked=True, parents=general.edges.nnz / events.d)
    if exact is None or (sure > exact.edges).nnz or _is_shared_input(exact, general, events):
        return general
    # The bursts of a network near instability can pass for responses to an input.
    if general.diagnostics.get("unlisted_input"):
        return exact if _is_surer(exact, general) else general
    return general if _is_surer(general, exact) and _has_more_edges(exact, general) else exact


def _is_surer(one: hb.Estimate, other: hb.Estimate) -> bool:
    assert one.graph_probability is not None and other.graph_probability is not None
    return one.graph_probability > max(other.graph_probability, 0.5)


def _has_more_edges(exact: hb.Estimate, general: hb.Estimate) -> bool:
    """A faint shared input passes the check, and leaves the paper's fit with doubtful edges beside the true ones."""
    targets, sources = (exact.edges > general.edges).nonzero()
    return bool(np.sum(targets != sources) > _LEEWAY)


def _is_shared_input(exact: hb.Estimate, general: hb.Estimate, events: hb.Events) -> bool:
    """Whether the paper's graph is mostly news, and slow, faint or full of self-loops, as shared input makes it."""
    assert exact.beta is not None
    loops = exact.edges.diagonal()
    targets, sources = exact.edges.nonzero()
    is_between = targets != sources
    targets, sources = targets[is_between], sources[is_between]
    if not len(targets):
        return False
    expected = general.probabilities[targets, sources].sum()
    if expected < len(targets) / 2 and at_loops_by_chance(exact.edges) < _LOOP_LEVEL:
        return True
    is_slow = np.median(events.counts) / events.T > _EVENTS_IN_MEMORY * exact.beta
    is_news = expected < (len(targets) - _LEEWAY) / 2
    is_faint = (exact.weights > _CLEAR * exact.errors).nnz < exact.edges.nnz / 2
    return bool(is_news and (is_slow or is_faint or loops.mean() > _MANY_LOOPS))


def _cascades(seen: Observation) -> float | None:
    """The time scale of the recording's cascades, if it is made of them, as alarms and earthquakes are.

    Least squares then loses most of what the events say, and shared input is too weak to matter.
    """
    events, data = seen.mended.events, seen.data
    if events.inputs is not None:
        return None
    excess = (data.covariance[..., 1:] * data.exposure[1:]).cumsum(axis=-1)
    chance = np.multiply.outer(data.chance, data.exposure[1:].cumsum())
    far_above = _FAR_ABOVE if events.sites is None else _FAR_ABOVE_AT_SITES
    excess *= excess > far_above * chance + _FEWEST_COINCIDENCES
    largest, others = excess.max(axis=-1), ~np.eye(events.d, dtype=bool)
    between = largest[others].sum()
    least = _LEAST_SHARE * len(events)
    most_of_one_pair = np.inf if events.sites is None else least / _FEWEST_PAIRS_AT_SITES
    if np.minimum(largest[others], most_of_one_pair).sum() < least:
        return None
    # With no sites, a few strong synapses look the same but for a cell's own past, and so do bursts of all nodes.
    is_everywhere = np.count_nonzero(largest[others]) > max(others.sum() / 2, _FEW_PARTNERS * events.d)
    if events.sites is None and (np.trace(largest) < between / 2 or is_everywhere):
        return None
    # The lags up to about an exponential's time constant stand out most from chance.
    clearest = data.lags.borders[1:][(excess**2 / (chance + 1)).argmax(axis=-1)][others]
    ticks = np.quantile(clearest, 0.5, weights=np.sqrt(largest[others]), method="inverted_cdf")
    return float(ticks * seen.clock.tick) if seen.clock.blur.max() < ticks else None


def _knows_more(events: hb.Events, hints: hb.Hints) -> bool:
    """Whether something is given that the paper's model has no place for."""
    about_edges = bool(hints.known or hints.forbidden or hints.acyclic)
    return about_edges or events.sites is not None or events.inputs is not None


def _clocks_differ(mended: hb.kernels.Mended, beta: float) -> bool:
    """Whether some node's stamps are coarser than the lattice of all events, by enough to matter."""
    return bool(mended.resolutions.max() > max(1.5 * mended.events.resolution, _REORDERS / beta))
