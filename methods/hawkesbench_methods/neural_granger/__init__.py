"""Neural Granger causality (Tank, Covert, Foti, Shojaie and Fox, 2021) for point processes."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from pydantic import PositiveFloat, PositiveInt

import hawkesbench as hb
from hawkesbench_methods.selection import doubtful_bar
from hawkesbench_methods.warm_up import warm_up

_BATCH_ELEMENTS = {"cpu": 1 << 22, "cuda": 1 << 29}


@dataclass(frozen=True)
class NeuralGranger(hb.Method):
    """One small MLP for each target, on exponential filters of every source, with a group-sparse first layer.

    A nonzero group is an edge if it is clear among d^2 pairs, or if its effect is above `doubtful_bar`. Told ``k``,
    it keeps the k largest in each row.

    Attributes:
        hidden: Hidden units for each target.
        strength: Scales the penalty and the cut, which are z-scores of order ``sqrt(log d)``.
        steps: Full-batch proximal steps.
        scales: The filters' decays, as multiples of beta.
        device: "cpu" or "cuda".
    """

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

        device, d = hb.kernels.torch_device(self.device), events.d
        inputs = Inputs(events, hints.need("beta"), self.scales, device)
        strict = self.strength * np.sqrt(4 * np.log(d) + 4)
        # A light penalty keeps weak parents, but lets false groups grow, which only a bound on their number undoes.
        level = strict * (0.7 if hints.k is None else 0.45)
        edges, scores = np.zeros((d, d), bool), np.zeros((d, d))
        budget = _BATCH_ELEMENTS.get(device.type, _BATCH_ELEMENTS["cpu"])
        for targets in inputs.batches(budget):
            generator = torch.Generator().manual_seed(self.seed)
            edges[targets], scores[targets] = train(inputs.batch(targets), self.hidden, level, self.steps, generator)
        if hints.k is not None:
            scores *= hb.kernels.top_k(scores, hints.k)
        errors, clear = inputs.standard_errors(), edges & (scores > strict)
        effects = edges * scores * errors
        found = effects[effects >= hints.theta_min / 2 if hints.theta_min else clear]
        return hb.Estimate(clear | (effects > doubtful_bar(errors, found, d, hints)), scores=scores)

    def prepare(self) -> None:
        warm_up(self)

    def memory(self, d: int, events: float) -> float:
        return 8e8 + 40 * d * d + 100 * len(self.scales) * events

    def search_space(self, hints: hb.Hints) -> dict[str, list[Any]]:
        return {"strength": [0.8, 0.9, 1.0, 1.1, 1.2], "hidden": [2, 4, 8], "steps": [20, 40, 80]}
