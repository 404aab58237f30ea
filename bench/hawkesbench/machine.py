"""The cores, the memory and the terminal that this process really has."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

import psutil

# The rest is left to the system, and to the processes that start and watch the work.
USABLE_SHARE = 0.85
_MEBIBYTE = 2**20


def machine_cores() -> int:
    """The cores that this process may use, within any container's quota."""
    import joblib

    return int(joblib.cpu_count())


def machine_memory() -> float:
    """Bytes: the least of the host's memory, any container's limit and any Slurm job's allocation."""
    return float(min([psutil.virtual_memory().total, *cgroup_limits(), *_slurm_limits()]))


def usable_memory() -> float:
    """The bytes that one fit may take. It does not depend on the number of cores."""
    return USABLE_SHARE * machine_memory()


def refresh_seconds() -> float:
    """How often a progress bar is drawn. A log file keeps every drawing."""
    return 0.2 if sys.stderr.isatty() else 5.0


def cgroup_limits(root: Path = Path("/")) -> Iterator[int]:
    """The memory limits of this process's control group and of those above it, in version 1 or 2."""
    membership = root / "proc/self/cgroup"
    if not membership.exists():
        return
    for line in membership.read_text().splitlines():
        _, controllers, group = line.split(":", 2)
        if not controllers:
            mount, name = root / "sys/fs/cgroup", "memory.max"
        elif "memory" in controllers.split(","):
            mount, name = root / "sys/fs/cgroup/memory", "memory.limit_in_bytes"
        else:
            continue
        own = Path(group.lstrip("/"))
        for folder in (own, *own.parents):
            file = mount / folder / name
            if os.access(file, os.R_OK) and (limit := file.read_text().strip()).isdigit():
                yield int(limit)


def _slurm_limits() -> Iterator[int]:
    """Not every cluster enforces an allocation through a control group. To Slurm, 0 means the whole node."""
    per_node = _variable("SLURM_MEM_PER_NODE")
    per_core = _variable("SLURM_MEM_PER_CPU") * _variable("SLURM_CPUS_ON_NODE")
    yield from (size * _MEBIBYTE for size in (per_node, per_core) if size)


def _variable(name: str) -> int:
    text = os.environ.get(name, "")
    return int(text) if text.isdigit() else 0
