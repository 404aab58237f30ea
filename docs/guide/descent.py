"""The method of docs/guide.md, as first written. It has two bugs, which the guide finds."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from pydantic import PositiveFloat, PositiveInt
from scipy.signal import lfilter

import hawkesbench as hb


@dataclass(frozen=True)
class Descent(hb.Method):
    """Predict each node's counts from the decaying past of all nodes, by gradient descent."""

    needs: ClassVar = ("beta",)

    width: PositiveFloat = 0.5  # of a bin, in units of 1 / beta
    steps: PositiveInt = 5
    strength: PositiveFloat = 1.0

    def prepare(self) -> None:
        import torch  # noqa: F401

    def recover(self, events: hb.Events, hints: hb.Hints) -> hb.Estimate:
        import torch

        d, bins = events.d, (events.times * hints.need("beta") / self.width).astype(int)
        binned = np.bincount(bins * d + events.nodes, minlength=(bins.max(initial=0) + 1) * d).reshape(-1, d)
        counts = torch.from_numpy(standardised(binned))
        past = torch.from_numpy(standardised(lfilter([0, 1], [1, -np.exp(-self.width)], binned, axis=0)))
        slopes = torch.zeros(d, d, requires_grad=True)
        for _ in range(self.steps):
            loss = (counts - past @ slopes).square().mean(dim=0).sum()
            (gradient,) = torch.autograd.grad(loss, slopes)
            slopes = slopes - 0.25 * gradient
            self.log_training(loss=loss)
        z = slopes.detach().numpy() * np.sqrt(len(binned))
        edges = z > self.strength * np.sqrt(4 * np.log(d) + 4)
        return hb.Estimate(edges, scores=z, diagnostics={"gradient_norm": gradient.norm()})

    def search_space(self, hints: hb.Hints) -> dict[str, list[Any]]:
        return {"strength": [0.8, 0.9, 1.0, 1.1], "width": [0.5, 1.0], "steps": [5, 10, 20]}


def standardised(columns: np.ndarray) -> np.ndarray:
    return (columns - columns.mean(axis=0)) / (columns.std(axis=0) + 1e-12)
