"""Training a neural point process by likelihood, with early stopping, and reading its influences."""

import copy
from abc import abstractmethod
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional
from torch.optim import swa_utils

from hawkesbench_methods.sequential.windows import Batch, Windows

# The share of the windows that decides when to stop.
_HELD_OUT = 0.1
# Tokens in a batch. A GPU would run larger ones no slower, but one size keeps the results alike on every device.
_BATCH_TOKENS = 3000
# The held-out likelihood is checked after each epoch, or after this many steps if epochs are shorter.
_FEWEST_STEPS = 20
# Each time that it fails to improve, the learning rate falls by this factor.
_SLOWING = 0.5
# What is checked and kept is a running mean of the weights, which has less of the batches' noise.
_AVERAGING = 0.95


class PointProcess(torch.nn.Module):
    """A network that gives the intensity of every node throughout the wait after each token.

    Attributes:
        learning_rate: Adam's, at first.
        events_to_read: Influences are averaged over about this many events of each source, at most.
    """

    learning_rate: float
    events_to_read: float

    @abstractmethod
    def forward(self, batch: Batch) -> tuple[torch.Tensor, torch.Tensor]:
        """(windows, tokens, d) the intensities at the end of each wait, and their integrals over it."""

    @abstractmethod
    def influence(self, batch: Batch) -> torch.Tensor:
        """(windows, tokens, d) each token's share in each node's expected events, over the scored waits."""


def path_from_blanks(points: int) -> Iterator[tuple[float, float]]:
    """Gauss-Legendre points between 0, where events are absent, and 1, each with its weight."""
    places, weights = np.polynomial.legendre.leggauss(points)
    return zip(((places + 1) / 2).tolist(), (weights / 2).tolist(), strict=True)


class Schedule(NamedTuple):
    epochs: int
    patience: int


def train(
    network: PointProcess, windows: Windows, schedule: Schedule, rng: np.random.Generator, log: Callable[..., None]
) -> dict[str, float]:
    """Leave the network at its best held-out likelihood. Losses are in nats for each token."""
    order = rng.permutation(len(windows))
    held_out = order[: int(np.ceil(_HELD_OUT * len(order)))]
    fitted = order[len(held_out) :] if len(order) > 1 else order
    optimiser = torch.optim.Adam(network.parameters(), network.learning_rate)
    averaged = swa_utils.AveragedModel(network, multi_avg_fn=swa_utils.get_ema_multi_avg_fn(_AVERAGING))
    best, best_state, failures = _mean_loss(network, windows, held_out), copy.deepcopy(network.state_dict()), 0
    for epoch in range(1, schedule.epochs + 1):
        losses: list[float] = []
        while len(losses) < _FEWEST_STEPS:
            for batch in _batches(windows, rng.permutation(fitted)):
                optimiser.zero_grad()
                loss = _loss(network, batch) / batch.scored.sum()
                loss.backward()
                torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
                optimiser.step()
                averaged.update_parameters(network)
                losses.append(loss.item())
        reached = _mean_loss(averaged.module, windows, held_out)
        log(epoch, loss=float(np.mean(losses)), held_out=reached)
        if reached < best:
            best, best_state = reached, copy.deepcopy(averaged.module.state_dict())
            continue
        failures += 1
        if failures == schedule.patience:
            break
        optimiser.param_groups[0]["lr"] *= _SLOWING
    network.load_state_dict(best_state)
    return {"epochs": epoch, "held_out_loss": best}


def children_per_event(network: PointProcess, windows: Windows, rng: np.random.Generator) -> np.ndarray:
    """(targets, sources) the mean influence of one event. Windows are read until each source has enough events."""
    d, device = windows.d, windows.device
    network.requires_grad_(False)
    total, seen = torch.zeros(d, d + 1, device=device), np.zeros(d + 1)
    tokens = windows.tokens
    wanted = np.minimum(np.bincount(tokens.types, minlength=d + 1), network.events_to_read)[:d]
    for batch in _batches(windows, rng.permutation(len(windows))):
        sources = functional.one_hot(batch.types, d + 1).float()
        total += torch.einsum("wti,wtj->ij", network.influence(batch), sources)
        seen += torch.einsum("wt,wtj->j", batch.scored, sources).cpu().numpy()
        if np.all(seen[:d] >= wanted):
            break
    return (total.cpu().numpy() / np.maximum(seen, 1))[:, :d]


def _batches(windows: Windows, numbers: np.ndarray) -> Iterator[Batch]:
    count = int(np.ceil(len(numbers) * windows.length / _BATCH_TOKENS))
    return map(windows.batch, np.array_split(numbers, min(count, len(numbers))))


def _loss(network: torch.nn.Module, batch: Batch) -> torch.Tensor:
    """Minus the log-likelihood of the scored waits."""
    intensities, integrals = network(batch)
    d = intensities.shape[2]
    at_events = intensities.gather(2, batch.outcomes.clamp(max=d - 1)[..., None])[..., 0]
    return ((integrals.sum(dim=2) - (at_events + 1e-20).log() * (batch.outcomes < d)) * batch.scored).sum()


@torch.no_grad()
def _mean_loss(network: torch.nn.Module, windows: Windows, numbers: np.ndarray) -> float:
    total = sum(_loss(network, batch).item() for batch in _batches(windows, numbers))
    return total / float((windows.stops - windows.first_scored)[numbers].sum())
