"""Naming a PyTorch device, without importing PyTorch until one is wanted."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np

from hawkesbench.errors import InputError, Skip

if TYPE_CHECKING:
    import torch

# Part of a matrix over pairs: a NumPy array, or a tensor that stays on its device. Arithmetic is the same on both.
type Block = Any


def beside(block: Block, values: np.ndarray) -> Block:
    """The values in a form that can be combined with the block."""
    return values if isinstance(block, np.ndarray) else block.new_tensor(values)


def torch_device(name: str) -> torch.device:
    """The device called ``name``, with or without the prefix "torch:"; `Skip` if this machine lacks it."""
    import torch

    advice = "use cpu, cuda, cuda:N or torch:cpu"
    try:
        device = torch.device(name.removeprefix("torch:"))
    except RuntimeError as error:
        raise InputError(f"unknown device {name!r}: {advice}") from error
    if device.type == "mps":
        raise InputError(f"device={name} cannot be used, since it lacks the float64 that event times need: {advice}")
    if device.type not in ("cpu", "cuda"):
        raise InputError(f"device={name} is not supported: {advice}")
    if device.type == "cuda":
        found = torch.cuda.device_count() if torch.cuda.is_available() else 0
        if not found:
            raise Skip(f"device={name}, but PyTorch finds no CUDA device")
        if (device.index or 0) >= found:
            raise InputError(f"device={name}, but the last CUDA device that PyTorch finds is cuda:{found - 1}")
        # cuBLAS repeats its results only with a fixed work space, and reads this once, as it starts.
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    return device


@contextmanager
def deterministic() -> Iterator[None]:
    """A context, or a decorator, within which PyTorch uses only algorithms that repeat their results bit for bit.

    On CUDA, sums by index are otherwise taken in whatever order the threads arrive.
    """
    import torch

    before = torch.get_deterministic_debug_mode()
    torch.set_deterministic_debug_mode("error")
    try:
        yield
    finally:
        torch.set_deterministic_debug_mode(before)
