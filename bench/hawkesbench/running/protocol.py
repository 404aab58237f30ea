"""How a cell is measured. Apart from the seed, nothing here changes the outcome of a trial that completes."""

import os
from dataclasses import dataclass
from typing import Annotated

import psutil
from pydantic import Field, NonNegativeInt, PositiveInt

from hawkesbench.errors import InputError

Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]


@dataclass(frozen=True)
class Protocol:
    """`docs/sweeps.md` describes each field."""

    out: str = "results"
    trials: PositiveInt = 20
    seed: NonNegativeInt = 0
    max_T_over_log_d: Positive | None = None
    ceiling_up_to: NonNegativeInt = 512
    time_limit: Positive = 1800.0
    memory_limit_gb: Positive | None = None
    retry_failed: bool = False
    cores: PositiveInt | None = None
    workers: PositiveInt | None = None
    shards: PositiveInt = 1
    shard: NonNegativeInt = 0

    def __post_init__(self) -> None:
        if self.shard >= self.shards:
            raise InputError(f"shard = {self.shard} must be below shards = {self.shards}")

    def usable_cores(self) -> int:
        """Launchers tell a job its share of the machine through these variables."""
        shares = [os.environ.get(name, "") for name in ("OMP_NUM_THREADS", "SLURM_CPUS_PER_TASK")]
        return self.cores or max(1, min([machine_cores(), *(int(share) for share in shares if share.isdigit())]))

    def usable_memory(self) -> float:
        """Bytes for all workers of this job: by default, its cores' share of most of the machine."""
        if self.memory_limit_gb:
            return self.memory_limit_gb * 1e9
        return 0.85 * psutil.virtual_memory().total * min(1, self.usable_cores() / machine_cores())


def machine_cores() -> int:
    """The cores that this process may use, within any container's quota."""
    import joblib

    return int(joblib.cpu_count())
