"""Where results go in Weights & Biases."""

import os
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

# The tag of a run that a later one has replaced.
SUPERSEDED = "superseded"


class Sent(NamedTuple):
    """Where a run can be seen, which is empty offline, and whether it was sent just now."""

    address: str
    fresh: bool


def import_wandb(**variables: str) -> Any:
    """wandb reads these at import. Without them it reports errors to its makers, even offline."""
    os.environ.update(WANDB_ERROR_REPORTING="false", **variables)
    import wandb

    return wandb


@dataclass(frozen=True)
class WandbSettings:
    """Nothing leaves the machine unless ``mode`` is "online". What is None comes from W&B's own variables."""

    mode: Literal["offline", "online", "disabled"] = "offline"
    project: str | None = None
    entity: str | None = None
    group: str | None = None

    def resolved(self) -> WandbSettings:
        return WandbSettings(
            self.mode,
            self.project or os.environ.get("WANDB_PROJECT") or "hawkesbench",
            self.entity or os.environ.get("WANDB_ENTITY") or None,
            self.group or os.environ.get("WANDB_RUN_GROUP") or None,
        )
