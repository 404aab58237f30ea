"""The ways in which a recording may depart from the paper's model."""

from dataclasses import dataclass
from math import ceil
from typing import Annotated

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat

Share = Annotated[float, Field(ge=0, le=1)]
ProperShare = Annotated[float, Field(ge=0, lt=1)]
SiteCount = Annotated[int, Field(ge=1, le=10_000)]
Spread = Annotated[float, Field(ge=1)]


@dataclass(frozen=True)
class Troubles:
    """Options that combine freely; each is off by default. `docs/scenarios.md` describes them."""

    # Kernels
    factor: PositiveFloat = 1.0
    spread: Spread = 1.0
    edge_spread: Spread = 1.0
    latency: NonNegativeFloat = 0.0
    edge_latency: NonNegativeFloat = 0.0
    bumps: Share = 0.0
    tail: Annotated[float, Field(gt=1)] | None = None
    # The link, and a node's own past
    inhibitory: Share = 0.0
    cap: PositiveFloat | None = None
    multiplicative: bool = False
    synergy: NonNegativeFloat = 0.0
    refractory: NonNegativeFloat = 0.0
    bursts: ProperShare = 0.0
    burst_time: PositiveFloat = 0.2
    # Backgrounds
    depth: Share = 0.0
    period: PositiveFloat = 500.0
    phases: Share = 0.0
    groups: NonNegativeInt = 0
    group_depth: Annotated[float, Field(gt=0, le=1.5)] = 0.5
    group_time: PositiveFloat = 50.0
    stimulus: NonNegativeFloat = 0.0
    stimulus_period: PositiveFloat = 50.0
    stimulus_given: bool = True
    # Places
    hidden: NonNegativeFloat = 0.0
    sites: SiteCount = 1
    spill: Share = 0.5
    # The recording
    gaps: ProperShare = 0.0
    gap_length: PositiveFloat = 50.0
    sequence_length: PositiveFloat | None = None
    resolution: NonNegativeFloat = 0.0
    clocks: Annotated[int, Field(ge=1, le=30)] = 1

    def nodes(self, d: int) -> int:
        """The number of nodes that act, when d are recorded."""
        return d + ceil(self.hidden * d)
