"""Where results go in Weights & Biases."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class WandbSettings:
    """Nothing leaves the machine unless ``mode`` is "online". ``group`` defaults to the sweep's name."""

    mode: Literal["offline", "online", "disabled"] = "offline"
    project: str = "hawkesbench"
    entity: str | None = None
    group: str | None = None
