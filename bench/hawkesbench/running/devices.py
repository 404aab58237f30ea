"""The device that a method asks for through its option ``device``."""

import re

from hawkesbench.errors import InputError
from hawkesbench.plugins.method import Method


def gpu_of(method: Method | None) -> str | None:
    """The GPU that the method runs on, as ``cuda:N``."""
    named = re.fullmatch(r"cuda(?::(\d+))?", _device(method))
    return f"cuda:{named[1] or 0}" if named else None


def require_device(method: Method, gpus: int | None = None) -> None:
    """Refuse a device that cannot work. ``gpus`` is the number that a job will have, if not this machine's.

    A plain ``cuda`` is let through, so that one sweep can serve machines with and without a GPU; it is then skipped.
    """
    device = _device(method)
    if device.startswith("mps"):
        raise InputError("device=mps cannot be used, since Apple's GPUs have no float64: use cpu or cuda")
    if numbered := re.fullmatch(r"cuda:(\d+)", device):
        if gpus is None:
            import torch

            gpus = torch.cuda.device_count()
        if int(numbered[1]) >= gpus:
            raise InputError(f"device={device} does not exist: a job has {gpus} CUDA devices, numbered from 0")


def _device(method: Method | None) -> str:
    return str(getattr(method, "device", "")).removeprefix("torch:")
