"""How a cell is measured. Apart from the seed, nothing here changes the outcome of a trial that completes."""

import os
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field, NonNegativeInt, PositiveInt

from hawkesbench.errors import InputError
from hawkesbench.machine import machine_cores, usable_memory
from hawkesbench.running.transition import TOP_RATE

# A job holds its records in memory, at some 3 kB each. 10,000 trials already fix a rate to within 0.01.
MAX_TRIALS = 1_000_000
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
# The command line sets these; they are not options.
INTERNAL = ("neighbours", "reuse_from")


@dataclass(frozen=True)
class Protocol:
    """`docs/sweeps.md` describes each option.

    Attributes:
        neighbours: The jobs that run on this machine at once, this one included.
        reuse_from: Trials stored before this time are run again.
    """

    out: str = "results"
    trials: Annotated[int, Field(ge=1, le=MAX_TRIALS)] = 20
    seed: NonNegativeInt = 0
    max_T_over_log_d: Positive | None = None
    top_rate: Annotated[float, Field(ge=0.5, le=1)] = TOP_RATE
    long_trials: Annotated[int, Field(ge=0, le=MAX_TRIALS)] | None = None
    ceiling_up_to: NonNegativeInt = 512
    time_limit: Positive = 1800.0
    memory_limit_gb: Positive | None = None
    retry_failed: bool = False
    keep_estimates: bool = False
    cores: PositiveInt | None = None
    workers: PositiveInt | None = None
    shards: PositiveInt = 1
    shard: NonNegativeInt = 0
    neighbours: PositiveInt = 1
    reuse_from: float = 0.0

    def __post_init__(self) -> None:
        if self.shard >= self.shards:
            raise InputError(f"shard = {self.shard} must be below shards = {self.shards}")

    def usable_cores(self) -> int:
        """Launchers tell a job its share of the machine through these variables."""
        shares = [os.environ.get(name, "") for name in ("OMP_NUM_THREADS", "SLURM_CPUS_PER_TASK")]
        return self.cores or max(1, min([machine_cores(), *(int(share) for share in shares if share.isdigit())]))

    def usable_memory(self) -> float:
        """The bytes that one trial may take, whatever else runs beside it."""
        return self.memory_limit_gb * 1e9 if self.memory_limit_gb else usable_memory()
