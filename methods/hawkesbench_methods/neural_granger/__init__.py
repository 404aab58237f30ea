"""Neural Granger causality (Tank, Covert, Foti, Shojaie and Fox, 2021) for point processes."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from pydantic import PositiveFloat, PositiveInt

import hawkesbench as hb
from hawkesbench_methods.evidence import clear_z, graph_by_z
from hawkesbench_methods.warm_up import warm_up

# Numbers in a batch's inputs: about a processor's cache, or 2 GB of a GPU.
_BATCH_ELEMENTS = {"cpu": 1 << 22, "cuda": 1 << 29}


@dataclass(frozen=True)
class NeuralGranger(hb.Method):
    """One small MLP for each target, on exponential filters of every source, with a group-sparse first layer.

    An edge is a nonzero group that is clear given the others. Its weight counts the events that the target would
    lose without the source, and is negative for inhibition.

    Attributes:
        hidden: Hidden units for each target.
        strength: Scales the penalty and the cut, which are z-scores of order ``sqrt(log d)``.
        steps: The most full-batch proximal steps.
        scales: The filters' decays, as multiples of beta.
        device: "cpu" or "cuda".
    """

    version: ClassVar = 2
    needs: ClassVar = ("beta",)

    hidden: PositiveInt = 4
    strength: PositiveFloat = 1.0
    steps: PositiveInt = 40
    scales: tuple[PositiveFloat, ...] = (1.0,)
    device: str = "cpu"

    def recover(self, events: hb.Events, hints: hb.Hints) -> hb.Estimate:
        import torch

        from hawkesbench_methods.neural_granger.inputs import Inputs
        from hawkesbench_methods.neural_granger.training import train

        device, beta, d = hb.kernels.torch_device(self.device), hints.need("beta"), events.d
        # A light penalty keeps weak parents, but lets false groups grow, which only a bound on their number undoes.
        level = self.strength * clear_z(d) * (0.7 if hints.k is None else 0.45)
        z, shares = np.zeros((d, d)), np.zeros((d, d))
        with hb.kernels.deterministic():
            inputs = Inputs(events, beta, self.scales, device)
            for targets in inputs.batches(_BATCH_ELEMENTS[device.type]):
                generator = torch.Generator().manual_seed(self.seed)
                fit = train(inputs.batch(targets), self.hidden, level, self.steps, generator, self.log_training)
                z[targets], shares[targets] = fit
        weights = beta * shares * np.outer(events.counts, 1 / np.maximum(events.counts, 1))
        edges = graph_by_z(z * (weights != 0), weights, hints, self.strength)
        return hb.Estimate(edges, scores=z, weights=weights * edges, signs=np.sign(weights))

    def prepare(self) -> None:
        warm_up(self)

    def memory(self, d: int, events: float) -> float:
        return 8e8 + 60 * d * d + 100 * len(self.scales) * events

    def search_space(self, hints: hb.Hints) -> dict[str, list[Any]]:
        return {"strength": [0.8, 0.9, 1.0, 1.1, 1.2], "hidden": [2, 4, 8], "steps": [8, 24, 40, 80]}
