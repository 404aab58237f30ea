"""Neural point processes that read the events as one sequence: `cause` and `attention`."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from pydantic import PositiveFloat, PositiveInt

import hawkesbench as hb
from hawkesbench_methods.evidence import excess_spread, graph_by_z, no_edges, weight_errors

if TYPE_CHECKING:
    from hawkesbench_methods.sequential.training import PointProcess
    from hawkesbench_methods.sequential.windows import Tokens

# On the paper's model, training left the pairs without an edge up to this much wider than counting noise.
_TRAINING_NOISE = 1.5


@dataclass(frozen=True)
class _Sequential(hb.Method):
    """Train with early stopping, then ask the network how many events of each node one event of each source causes.

    An edge is such a number that is clear against the counting noise of a kernel with decay beta, or against the
    spread of all pairs if training has left that wider.
    """

    needs: ClassVar = ("beta",)

    epochs: PositiveInt = 60
    patience: PositiveInt = 4
    strength: PositiveFloat = 1.0
    device: str = "cpu"

    @abstractmethod
    def _network(self, tokens: Tokens) -> PointProcess: ...

    def recover(self, events: hb.Events, hints: hb.Hints) -> hb.Estimate:
        import torch

        from hawkesbench_methods.sequential.training import Schedule, children_per_event, train
        from hawkesbench_methods.sequential.windows import Windows, tokenise

        device, beta, rng = hb.kernels.torch_device(self.device), hints.need("beta"), np.random.default_rng(self.seed)
        if len(events) < 2:
            return no_edges(events.d)
        tokens = tokenise(events, beta, rng)
        windows = Windows(tokens, device)
        with hb.kernels.deterministic(), torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(self.seed)
            network = self._network(tokens).to(device)
            diagnostics = train(network, windows, Schedule(self.epochs, self.patience), rng, self.log_training)
            weights = beta * children_per_event(network, windows, rng) * (events.counts > 0)[:, None]
        z = np.abs(weights) / weight_errors(events, beta)
        edges = graph_by_z(z / min(excess_spread(z, events.counts), _TRAINING_NOISE), weights, hints, self.strength)
        return hb.Estimate(edges, scores=z, weights=weights * edges, signs=np.sign(weights), diagnostics=diagnostics)

    def prepare(self) -> None:
        # Two events load all that PyTorch loads late.
        replace(self, epochs=1).recover(hb.Events([1.0, 2.0], [0, 1], 2, 3.0), hb.Hints(1.0))

    def memory(self, d: int, events: float) -> float:
        # Up to six blanks follow an event, and a batch holds some 100 numbers for each of its tokens and each node.
        return 7e8 + 400 * events + 3e6 * d + 60 * d * d


@dataclass(frozen=True)
class Cause(_Sequential):
    """CAUSE (Zhang, Panum, Jha, Chalasani and Page, 2020): a recurrent point process, read by integrated gradients.

    Attributes:
        hidden: The width of the GRU.
        learning_rate: Adam's, at first.
        epochs: The most passes over the events.
        patience: Training stops after this many checks of the held-out likelihood that find no gain.
        strength: Scales the z-score that an edge needs.
        device: "cpu" or "cuda".
    """

    hidden: PositiveInt = 32
    learning_rate: PositiveFloat = 0.01

    def _network(self, tokens: Tokens) -> PointProcess:
        from hawkesbench_methods.sequential.recurrent import Recurrent

        return Recurrent(tokens, self.hidden, self.learning_rate)

    def search_space(self, hints: hb.Hints) -> dict[str, list[Any]]:
        return {"hidden": [16, 32, 64], "learning_rate": [0.005, 0.01, 0.02], "strength": [0.7, 0.85, 1.0, 1.2]}


@dataclass(frozen=True)
class Attention(_Sequential):
    """A self-attentive Hawkes process (Zhang, Lipani, Kirnap and Yilmaz, 2020), whose attention is the influence.

    Attributes:
        width: The size of an event's embedding.
        learning_rate, epochs, patience, strength, device: As for `cause`.
    """

    width: PositiveInt = 32
    learning_rate: PositiveFloat = 0.02
    # Attention starts near 0 and training stops early, so its z-scores are shrunk, with an edge or without.
    strength: PositiveFloat = 0.7

    def _network(self, tokens: Tokens) -> PointProcess:
        from hawkesbench_methods.sequential.attentive import Attentive

        return Attentive(tokens, self.width, self.learning_rate)

    def search_space(self, hints: hb.Hints) -> dict[str, list[Any]]:
        return {"width": [16, 32, 64], "learning_rate": [0.01, 0.02, 0.04], "strength": [0.55, 0.7, 0.85, 1.0]}
