"""Total spiking probability edges (De Blasi, Ciba, Bahmer and Thielemann, 2019), as Elephant implements it."""

import warnings
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from pydantic import PositiveFloat, PositiveInt

import hawkesbench as hb
from hawkesbench_methods.evidence import excess_spread, graph_by_z, no_edges, poisson_z
from hawkesbench_methods.warm_up import warm_up

# The authors' windows, in bins: those on both sides of a peak, and the peak's own.
_SURROUNDING = [3, 4, 5, 6, 7, 8]
_OBSERVED = [2, 3, 4, 5, 6]
_PADDING = max(_SURROUNDING)
# With no edge, the best of the delays is typically this many standard errors from 0.
_BEST_DELAY = 1.5
# Near the bar, searching some ten independent delays adds this much to a z-score.
_SEARCH = 0.5


@dataclass(frozen=True)
class Tspe(hb.Method):
    """Edge filters on each pair's correlogram: a peak is excitation and a trough inhibition.

    An edge is a score that stands out from the spread of all scores. It looks at pairs alone, and sees no self-loop.

    Attributes:
        bin_width: In units of ``1 / beta``. The authors' 1 ms is about a third of a synapse's time scale.
        max_delay: The longest latency, in bins.
        strength: Scales the z-score that an edge needs.
    """

    needs: ClassVar = ("beta",)
    finds_self_loops: ClassVar = False

    bin_width: PositiveFloat = 0.3
    max_delay: PositiveInt = 25
    strength: PositiveFloat = 0.8

    def recover(self, events: hb.Events, hints: hb.Hints) -> hb.Estimate:
        beta, d, active = hints.need("beta"), events.d, np.flatnonzero(events.counts)
        if len(active) < 2:
            return no_edges(d)
        width, pairs = self.bin_width / beta, np.ix_(active, active)
        response, delays = np.zeros((d, d)), np.zeros((d, d), int)
        response[pairs], delays[pairs] = self._filtered(events, width)
        np.fill_diagonal(response, 0)
        filters = _filters(self.max_delay)
        # The coincidences expected in one bin, and the response as so many more of them in a peak of a few bins.
        chance = np.maximum(np.outer(events.counts, events.counts), 1) * width / events.T
        peak_bins = np.mean(_OBSERVED)
        excess = response / np.linalg.norm(filters, axis=1)[delays] * np.sqrt(peak_bins)
        z = np.where(excess > 0, poisson_z(excess, peak_bins * chance), -excess / np.sqrt(peak_bins * chance))
        z[_is_mirror_image(response, delays)] = 0
        weights = beta * response / np.maximum(events.counts, 1) / self._response_to_one_child(filters)
        edges = graph_by_z(z / excess_spread(z, events.counts, _BEST_DELAY) - _SEARCH, weights, hints, self.strength)
        return hb.Estimate(
            edges, scores=z, weights=weights * edges, signs=np.sign(response), latencies=(delays + 0.5) * width * edges
        )

    def prepare(self) -> None:
        warm_up(self)

    def memory(self, d: int, events: float) -> float:
        # Elephant holds two dense tables of nodes by bins. Sparse spikes fill some eight bins for each event.
        return 3e8 + 16 * d * 8 * events + 50 * (self.max_delay + 2 * _PADDING) * d * d

    def search_space(self, hints: hb.Hints) -> dict[str, list[Any]]:
        return {"bin_width": [0.15, 0.3, 0.5], "max_delay": [8, 15, 25], "strength": [0.6, 0.7, 0.8, 0.9, 1.0]}

    def _filtered(self, events: hb.Events, width: float) -> tuple[np.ndarray, np.ndarray]:
        """Elephant's scores among the active nodes, in units of coincidences, and their delays in bins."""
        import quantities
        from elephant.conversion import BinnedSpikeTrain
        from elephant.functional_connectivity import total_spiking_probability_edges
        from scipy import sparse

        # No correlogram spans a longer silence, so shortening it saves memory and changes no count.
        reach = self.max_delay + _PADDING + 1
        steps = np.minimum(np.diff(np.floor(events.times / width), prepend=0), reach).astype(np.int64)
        steps[events.offsets[:-1][events.offsets[:-1] < len(events)]] = reach
        bins = np.cumsum(steps)
        size = int(bins[-1]) + reach
        counts = sparse.csr_matrix((np.ones(len(events), np.int32), (events.nodes, bins)), (events.d, size))
        counts = counts[np.flatnonzero(events.counts)]
        with warnings.catch_warnings(action="ignore", category=quantities.QuantitiesDeprecationWarning):
            trains = BinnedSpikeTrain(counts.toarray(), bin_size=quantities.ms, t_start=0 * quantities.ms)
        scores, delays = total_spiking_probability_edges(trains, _SURROUNDING, _OBSERVED, max_delay=self.max_delay)
        squares = np.ravel(counts.power(2).sum(axis=1)) - np.ravel(counts.sum(axis=1)) ** 2 / size
        deviations = np.sqrt(squares / (size - 1))
        return scores * np.outer(deviations, deviations) * size, delays

    def _response_to_one_child(self, filters: np.ndarray) -> float:
        """The peak response to one child for each event at the paper's delays, which binning spreads over two bins."""
        lags = np.arange(-_PADDING, self.max_delay + _PADDING + 1)
        arrived = sum(1 - np.exp(-self.bin_width * np.maximum(lags - shift, 0)) for shift in (0.25, 0.75)) / 2
        return float((filters @ np.diff(arrived)).max())


def _filters(max_delay: int) -> np.ndarray:
    """(delays, lags) the sum of Elephant's filters, as one matrix that acts on a correlogram."""
    from elephant.functional_connectivity_src.total_spiking_probability_edges import generate_filter_pairs
    from scipy.signal import convolve

    lags = np.eye(max_delay + 2 * _PADDING)
    total = np.zeros((max_delay, len(lags)))
    for pair in generate_filter_pairs(_SURROUNDING, _OBSERVED, [0]):
        window = lags[_PADDING - pair.needed_padding : max_delay + _PADDING + pair.needed_padding]
        total += convolve(convolve(window, pair.edge_filter[:, None], "valid"), pair.running_total_filter[:, None])
    return total


def _is_mirror_image(response: np.ndarray, delays: np.ndarray) -> np.ndarray:
    """A peak just after lag 0 lies in the flank of the reverse pair's filter, and shows there with the other sign."""
    near = delays + delays.T <= _PADDING + max(_OBSERVED)
    return near & (response * response.T < 0) & (np.abs(response) < np.abs(response.T))
