"""Where results go in Weights & Biases."""

import os
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class WandbSettings:
    """Nothing leaves the machine unless ``mode`` is "online". What is None comes from W&B's own variables."""

    mode: Literal["offline", "online", "disabled"] = "offline"
    project: str | None = None
    entity: str | None = None
    group: str | None = None

    def resolved(self) -> "WandbSettings":
        return WandbSettings(
            self.mode,
            self.project or os.environ.get("WANDB_PROJECT") or "hawkesbench",
            self.entity or os.environ.get("WANDB_ENTITY") or None,
            self.group or os.environ.get("WANDB_RUN_GROUP") or None,
        )
