"""A random family of recordings: each trial draws its own troubles, and their strengths."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from pydantic import NonNegativeInt, PositiveFloat
from scipy import sparse

from hawkesbench.errors import InputError
from hawkesbench.model.hints import Hints
from hawkesbench.plugins.scenario import Instance, Scenario
from hawkesbench.scenarios.composing import Graph, record
from hawkesbench.scenarios.paper_class import distinct_draws
from hawkesbench.scenarios.troubles import Share, Spread, Troubles
from hawkesbench.scenarios.wiring import LoneEffect, shaped_edges, target_decays

Generator = np.random.Generator

# The most of a node's events that its parents may explain, and under the exponential link (see `MAX_GAIN`).
_MOST_CAUSED = 0.7
_MOST_MULTIPLIED = 0.5
_MOST_PREVENTED = 0.5  # Relative to the node's rate, the most events that its parents may prevent.
_HEAVIEST = 1.5  # The most events that one event may add or prevent.
_WEIGHTS = (1e-4, 1e3)  # The range in which a weight is sought.
_REDRAWS = 200


def _between(low: float, high: float, rng: Generator) -> float:
    """A log-uniform number."""
    return float(low * (high / low) ** rng.random())


# Each switch, and the options that it draws. A typical lag is 1.
_STRENGTHS: dict[str, Callable[[Generator], dict[str, Any]]] = {
    "decays": lambda rng: {"edge_spread": _between(1.5, 4, rng)},
    "latencies": lambda rng: {"edge_latency": _between(0.5, 4, rng)},
    "bumps": lambda rng: {"bumps": rng.uniform(0.3, 1)},
    "tails": lambda rng: {"tail": rng.uniform(1.2, 3)},
    "inhibition": lambda rng: {"inhibitory": rng.uniform(0.2, 0.5)},
    "multiplicative": lambda rng: {"multiplicative": True},
    "refractory": lambda rng: {"refractory": _between(0.03, 0.3, rng)},
    "bursts": lambda rng: {"bursts": rng.uniform(0.1, 0.4), "burst_time": _between(0.05, 0.5, rng)},
    "drift": lambda rng: {"depth": rng.uniform(0.3, 0.9), "period": _between(100, 3000, rng), "phases": rng.random()},
    "groups": lambda rng: {
        "groups": int(rng.integers(1, 5)),
        "group_depth": rng.uniform(0.3, 0.8),
        "group_time": _between(3, 300, rng),
    },
    "stimulus": lambda rng: {
        "stimulus": _between(2, 10, rng),
        "stimulus_period": _between(40, 200, rng),
        "stimulus_given": bool(rng.random() < 0.5),
    },
    "hidden": lambda rng: {"hidden": rng.uniform(0.1, 0.3)},
    "sites": lambda rng: {"sites": int(rng.integers(3, 11)), "spill": rng.uniform(0.2, 0.7)},
    "gaps": lambda rng: {"gaps": rng.uniform(0.05, 0.25), "gap_length": _between(20, 500, rng)},
    "sequences": lambda rng: {"sequence_length": _between(40, 200, rng)},
    "rounding": lambda rng: {"resolution": _between(0.05, 0.5, rng), "clocks": int(rng.integers(1, 4))},
}


@dataclass(frozen=True)
class Wild(Scenario):
    """Each trial draws its own mix of troubles, with every edge about equally hard for an oracle.

    Attributes:
        k: The in-degree is drawn from 0 to k.
        chance: The probability of each trouble whose switch is None. True forces it on, and False off.
        information: The least log likelihood ratio that an edge gives an oracle in unit time.
        information_spread: Edges give up to this many times as much.
        stimulus_given: Whether a stimulus's times come as inputs, or only as the starts of the sequences.
    """

    k: NonNegativeInt = 4
    chance: Share = 0.35
    information: PositiveFloat = 0.002
    information_spread: Spread = 3.0
    decays: bool | None = None
    latencies: bool | None = None
    bumps: bool | None = None
    tails: bool | None = None
    inhibition: bool | None = None
    multiplicative: bool | None = None
    refractory: bool | None = None
    bursts: bool | None = None
    drift: bool | None = None
    groups: bool | None = None
    stimulus: bool | None = None
    stimulus_given: bool | None = None
    hidden: bool | None = None
    sites: bool | None = None
    gaps: bool | None = None
    sequences: bool | None = None
    rounding: bool | None = None

    def __post_init__(self) -> None:
        if self.stimulus_given is False and self.sequences is False:
            raise InputError("a stimulus that is not given starts each sequence, so sequences cannot be off")

    def troubles(self, rng: Generator) -> Troubles:
        """One mix. It is the first thing that `draw` draws, and forcing one switch leaves the rest as they were."""
        options: dict[str, Any] = {}
        for name, strengths in _STRENGTHS.items():
            by_chance = rng.random() < self.chance
            drawn = strengths(rng)
            if by_chance if getattr(self, name) is None else getattr(self, name):
                options |= drawn
        troubles = Troubles(**options)
        if troubles.stimulus and self.stimulus_given is not None:
            troubles = replace(troubles, stimulus_given=self.stimulus_given)
        if troubles.stimulus_given or troubles.sequence_length:
            return troubles
        if self.sequences is False:
            return replace(troubles, stimulus_given=True)
        return replace(troubles, sequence_length=troubles.stimulus_period)

    def draw(self, d: int, T: float, rng: Generator) -> Instance:
        troubles = self.troubles(rng)
        graph = self.graph(troubles, troubles.nodes(d), rng)
        instance = record(troubles, graph, d, T, 1.0, rng)
        self_pairs = sparse.eye_array(d, dtype=bool, format="csr")
        return replace(instance, unscored=self_pairs if instance.unscored is None else instance.unscored + self_pairs)

    def graph(self, troubles: Troubles, nodes: int, rng: Generator) -> Graph:
        """Rates, and rows that are each drawn again until their edges can carry their information."""
        rates = _between(0.15, 1, rng) * _between(1.2, 3, rng) ** rng.uniform(-1, 1, nodes)
        decays = target_decays(troubles, 1.0, nodes, rng)
        pending = np.arange(nodes)
        kept_edges, kept_ratios = [], []
        for _ in range(_REDRAWS):
            degrees = rng.integers(0, self.k + 1, len(pending))
            others = distinct_draws(len(pending), nodes - 1, self.k, rng)[np.arange(self.k) < degrees[:, None]]
            targets = np.repeat(pending, degrees)
            edges = shaped_edges(troubles, targets, others + (others >= targets), decays, rng)
            information = self.information * self.information_spread ** rng.random(len(edges))
            edges["weight"], ratios = _weights(troubles, edges, information, rates)
            pending = np.flatnonzero(_overloaded(troubles, edges, ratios, rates))
            fits = ~np.isin(targets, pending)
            kept_edges.append(edges[fits])
            kept_ratios.append(ratios[fits])
            if not len(pending):
                break
        edges, ratios = np.concatenate(kept_edges), np.concatenate(kept_ratios)
        return Graph(_backgrounds(troubles, edges, ratios, rates), edges, ratios)

    def hints(self) -> Hints:
        # In the paper's model an edge gives theta^2 / (4 beta) times the ratio of the rates, which is at most 9.
        return Hints(beta=1.0, k=self.k, theta_min=float(np.sqrt(4 * self.information / 9)))

    def size(self, d: int) -> int:
        if d <= self.k:
            raise InputError(f"a node needs up to k = {self.k} other nodes as parents, but d = {d}")
        return d

    def event_rate(self, d: int) -> float:
        return float(d)

    def first_guess(self) -> float:
        return 5 / self.information


def _weights(
    troubles: Troubles, edges: np.ndarray, information: np.ndarray, rates: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The weight at which each edge gives its information, by bisection, and its branching ratio; inf if none does."""
    effect = LoneEffect(troubles, edges, rates[edges["target"]])
    wanted = information / (rates[edges["source"]] * (1 - troubles.gaps))
    signs = np.sign(edges["weight"])
    low, high = (np.full(len(edges), bound) for bound in _WEIGHTS)
    for _ in range(12):  # To within half a per cent.
        middle = np.sqrt(low * high)
        enough = effect.information(signs * middle) >= wanted
        low = np.where(enough, low, middle)
        high = np.where(enough, middle, high)
    return signs * high, np.where(high < _WEIGHTS[1], effect.ratios(signs * high), np.inf)


def _shares(edges: np.ndarray, ratios: np.ndarray, rates: np.ndarray) -> np.ndarray:
    """For each node, the events that these edges add, as a share of its rate."""
    return np.bincount(edges["target"], ratios * rates[edges["source"]], len(rates)) / rates


def _overloaded(troubles: Troubles, edges: np.ndarray, ratios: np.ndarray, rates: np.ndarray) -> np.ndarray:
    """For each node, whether its edges ask too much of it."""
    most = (_MOST_MULTIPLIED if troubles.multiplicative else _MOST_CAUSED) * (1 - troubles.bursts)
    overloaded = _shares(edges, np.maximum(ratios, 0), rates) > most
    overloaded |= _shares(edges, np.maximum(-ratios, 0), rates) > _MOST_PREVENTED
    scale = rates[edges["target"]] / troubles.sites if troubles.multiplicative else 1.0
    overloaded[edges["target"][np.abs(edges["weight"]) * scale > _HEAVIEST]] = True
    return overloaded


def _backgrounds(troubles: Troubles, edges: np.ndarray, ratios: np.ndarray, rates: np.ndarray) -> np.ndarray:
    """The backgrounds that give each node about its rate, so that a rate says little of a node's parents."""
    shares = _shares(edges, ratios, rates)
    if troubles.multiplicative:
        return rates * (1 - troubles.bursts) * np.exp(-shares)
    return rates * (1 - troubles.bursts - shares)
