import os

import numpy as np
import pytest
import torch

import hawkesbench as hb
from hawkesbench import kernels
from hawkesbench.kernels import on_device
from helpers import draw


@pytest.mark.parametrize("name", ["mps", "torch:mps", "meta"])
def test_devices_that_cannot_work_are_refused(name):
    with pytest.raises(hb.InputError, match="use cpu, cuda") as refusal:
        kernels.torch_device(name)
    assert not isinstance(refusal.value, hb.Skip)


def test_a_gpu_beyond_the_last_is_refused(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(os, "environ", {})
    assert kernels.torch_device("cuda:1").index == 1
    assert "CUBLAS_WORKSPACE_CONFIG" in os.environ
    with pytest.raises(hb.InputError, match="finds is cuda:1"):
        kernels.torch_device("cuda:2")


def test_the_pytorch_path_allows_only_deterministic_algorithms_and_then_lets_go(monkeypatch):
    modes, chunks = [], on_device._chunks

    def watched(*arguments):
        modes.append(torch.are_deterministic_algorithms_enabled())
        return chunks(*arguments)

    monkeypatch.setattr(on_device, "_chunks", watched)
    events = draw("weak", 4, 50, 0).events
    kernels.cross_moments(events, 1.0, device="torch:cpu")
    bins = kernels.Bins(events, 1.0, 0.1, 5.0, "torch:cpu")
    bins.pair_sums(np.array([0]), np.array([1]), bins.cross_sums()[1] / bins.n)
    assert modes == [True] * 3
    assert not torch.are_deterministic_algorithms_enabled()
