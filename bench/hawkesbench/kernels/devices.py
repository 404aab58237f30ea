"""Naming a PyTorch device, without importing PyTorch until one is wanted."""

from typing import TYPE_CHECKING

from hawkesbench.errors import InputError, Skip

if TYPE_CHECKING:
    import torch


def torch_device(name: str) -> "torch.device":
    """The device called ``name``, with or without the prefix "torch:"; `Skip` if this machine lacks it."""
    import torch

    try:
        device = torch.device(name.removeprefix("torch:"))
    except RuntimeError as error:
        raise InputError(f"unknown device {name!r}: use cpu, cuda, cuda:N or torch:cpu") from error
    if device.type == "cuda" and not torch.cuda.is_available():
        raise Skip(f"device={name}, but PyTorch finds no CUDA device")
    return device
