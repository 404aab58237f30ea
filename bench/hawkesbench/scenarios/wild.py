"""A random family of recordings: each trial draws its own troubles, and their strengths."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from pydantic import NonNegativeInt, PositiveFloat

from hawkesbench.errors import InputError
from hawkesbench.model.hints import Hints
from hawkesbench.plugins.scenario import Instance, Scenario
from hawkesbench.scenarios.balancing import Balance, BalancedGraph
from hawkesbench.scenarios.composing import record
from hawkesbench.scenarios.paper_class import other_parents
from hawkesbench.scenarios.troubles import Share, Spread, Troubles
from hawkesbench.scenarios.wiring import shaped_edges, target_decays

Generator = np.random.Generator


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

    states_mechanism = True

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
        return record(troubles, graph, d, T, 1.0, rng, score_self_pairs=False)

    def graph(self, troubles: Troubles, nodes: int, rng: Generator) -> BalancedGraph:
        """Rates, and rows that are each drawn again until their node can bear them, as it can a row with no edge."""
        rates = _between(0.15, 1, rng) * _between(1.2, 3, rng) ** rng.uniform(-1, 1, nodes)
        balance = Balance(troubles, rates)
        decays = target_decays(troubles, 1.0, nodes, rng)
        pending = np.arange(nodes)
        kept = []
        while len(pending):
            targets, sources = other_parents(pending, rng.integers(0, self.k + 1, len(pending)), nodes, rng)
            information = self.information * self.information_spread ** rng.random(len(targets))
            edges, ratios = balance.weighted(shaped_edges(troubles, targets, sources, decays, rng), information)
            bearable = balance.bearable(balance.row_shares(edges, ratios))
            kept.append([values[bearable[targets]] for values in (edges, ratios, information)])
            pending = np.flatnonzero(~bearable)
        edges, ratios, information = map(np.concatenate, zip(*kept, strict=True))
        mu = rates * balance.background_share(balance.row_shares(edges, ratios))
        return BalancedGraph(mu, edges, ratios, np.arange(nodes), balance=balance, information=information)

    def hints(self) -> Hints:
        # In the paper's model an edge gives theta^2 / (4 beta) times the ratio of the rates, which is at most 9.
        return Hints(beta=1.0, k=self.k, theta_min=float(np.sqrt(4 * self.information / 9)))

    def first_guess(self) -> float:
        return 3 / self.information
