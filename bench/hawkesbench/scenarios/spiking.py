"""A network of integrate-and-fire cells, of which a few are recorded. Times are in seconds."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field, NonNegativeFloat, NonNegativeInt
from scipy import sparse

from hawkesbench.errors import InputError
from hawkesbench.model.events import Events
from hawkesbench.model.hints import Hints
from hawkesbench.model.simulation import require_room
from hawkesbench.plugins.scenario import Instance, Scenario
from hawkesbench.scenarios.observing import joined_unseen, unscored_pairs
from hawkesbench.scenarios.paper_class import distinct_draws, other_parents
from hawkesbench.scenarios.troubles import Share, Spread

Latency = Annotated[float, Field(ge=1e-4, le=0.012)]

# In seconds, like all times here: 25 of the slowest membrane times.
_BURN_IN = 0.5
_MEMBRANE_TIMES = (0.01, 0.02)
_DEVIATION = 0.2  # Of a potential, from private noise.
# Mean potentials, which give excitatory cells about 1 to 8 spikes a second and inhibitory ones up to twice that.
_EXCITATORY_MEANS = (0.45, 0.62)
_INHIBITORY_MEANS = (0.55, 0.7)
_SHARED_TIMES = (0.01, 0.2)
_VOLLEY_CHARGE = 0.33  # Enough to make coincidences within a millisecond about half as common again.
_VOLLEY_SHARE = 0.5
_VOLLEY_WIDTHS = (0.001, 0.005)


@dataclass(frozen=True)
class Spiking(Scenario):
    """Integrate-and-fire cells of both signs under shared input, most of them unrecorded. T is in seconds.

    Attributes:
        k: A recorded cell has 0 to k recorded parents.
        hidden, hidden_parents: There are ``hidden`` times d further cells. A recorded cell has ``hidden_parents``
            parents among them, and each of them has as many among all cells.
        inhibitory: The share of the cells whose synapses all inhibit.
        weight, weight_spread: A synapse's charge, as a share of the way from rest to threshold, is
            log-uniform within ``weight_spread`` times ``weight`` either way.
        latency_min, latency_max: A synapse's latency is uniform between them.
        shared: The deviation of a potential that is due to the shared input.
        volleys: The rate of brief pulses that each reach half of the cells within a few milliseconds.
    """

    k: NonNegativeInt = 4
    hidden: NonNegativeFloat = 4.0
    hidden_parents: NonNegativeInt = 3
    inhibitory: Share = 0.25
    weight: Annotated[float, Field(gt=0, le=0.3)] = 0.1
    weight_spread: Spread = 2.0
    latency_min: Latency = 1e-4
    latency_max: Latency = 8e-3
    shared: NonNegativeFloat = 0.06
    volleys: Annotated[float, Field(ge=0, le=1000)] = 4.0

    def __post_init__(self) -> None:
        if self.latency_min > self.latency_max:
            raise InputError(f"latency_min = {self.latency_min} is above latency_max = {self.latency_max}")

    def draw(self, d: int, T: float, rng: np.random.Generator) -> Instance:
        from hawkesbench.model.neurons import STEP, integrate_and_fire

        n = d + int(np.ceil(self.hidden * d))
        require_room(self.event_rate(d) * T)
        inhibits = rng.random(n) < self.inhibitory
        charges = self.synapses(d, inhibits, rng)
        delays = np.round(rng.uniform(self.latency_min, self.latency_max, charges.nnz) / STEP).astype(np.int64)
        synapses = (charges.indptr.astype(np.int64), charges.indices.astype(np.int64), charges.data, delays)
        shared_time = float(np.exp(rng.uniform(*np.log(_SHARED_TIMES))))
        volleys = (float(self.volleys), _VOLLEY_SHARE, _VOLLEY_CHARGE, round(rng.uniform(*_VOLLEY_WIDTHS) / STEP))

        burn_in = round(_BURN_IN / STEP)
        cells = self._cells(inhibits, rng)
        steps, nodes = integrate_and_fire(rng, burn_in + int(T / STEP), cells, synapses, shared_time, volleys)
        seen = (steps > burn_in) & (nodes < d)
        events = Events((steps[seen] - burn_in) * STEP, nodes[seen], d, T)
        graph = charges.tocsr()
        edges = graph[:d, :d] != 0
        # Nearly every pair is joined by some long path, but an effect hardly outlasts two synapses.
        joined = joined_unseen(graph, d, longest=1)
        return Instance(events, edges, unscored_pairs(edges, joined, self_pairs=True), signs=graph[:d, :d].sign())

    def synapses(self, d: int, inhibits: np.ndarray, rng: np.random.Generator) -> sparse.csc_array:
        """``[target, source]``: the signed charge of each synapse. The first d cells are recorded."""
        n = len(inhibits)
        fan = min(self.hidden_parents, n - d)
        recorded = other_parents(np.arange(d), rng.integers(0, self.k + 1, d), d, rng)
        from_hidden = (np.repeat(np.arange(d), fan), d + distinct_draws(d, n - d, fan, rng).ravel())
        to_hidden = other_parents(np.arange(d, n), np.full(n - d, fan), n, rng)
        targets, sources = np.concatenate([recorded, from_hidden, to_hidden], axis=1)
        charges = self.weight * self.weight_spread ** rng.uniform(-1, 1, len(sources))
        charges[inhibits[sources]] *= -1
        return sparse.csc_array((charges, (targets, sources)), shape=(n, n))

    def _cells(self, inhibits: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        n = len(inhibits)
        membrane_times = rng.uniform(*_MEMBRANE_TIMES, n)
        means = np.where(inhibits, rng.uniform(*_INHIBITORY_MEANS, n), rng.uniform(*_EXCITATORY_MEANS, n))
        loads = self.shared * rng.uniform(0.5, 1.5, n)
        return tuple(values.astype(np.float32) for values in (membrane_times, means, np.full(n, _DEVIATION), loads))

    def hints(self) -> Hints:
        # An effect lasts about 5 ms, and the weakest synapse adds about 0.01 spikes for each of its source's.
        return Hints(beta=200.0, k=self.k, theta_min=2.0)

    def event_rate(self, d: int) -> float:
        return 8.0 * d * (1 + self.hidden)

    def first_guess(self) -> float:
        return 1000.0
