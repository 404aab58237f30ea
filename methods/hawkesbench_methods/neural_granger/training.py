"""The networks of a batch of targets, and their proximal training."""

import numpy as np
import torch
from torch.nn import functional

from hawkesbench_methods.neural_granger.inputs import Batch

# Steps between looks at all inputs. In between, only each target's working set is trained.
_ROUND = 10
_SPARE_INPUTS = 3
# A group this many times the threshold in size is no longer shrunk (the minimax concave penalty).
_CONCAVITY = 1.5


def intensity(drive: torch.Tensor, biases: torch.Tensor, outputs: torch.Tensor, offset: torch.Tensor) -> torch.Tensor:
    """(targets, points) rates relative to the target's mean, from the (targets, hidden, points) first layer."""
    hidden = functional.silu(drive + biases[:, :, None])
    return functional.softplus((outputs[:, :, None] * hidden).sum(dim=1) + offset[:, None], beta=4) + 1e-4


def train(
    batch: Batch, hidden: int, level: float, steps: int, generator: torch.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Each target's nonzero groups, and every group's size in standard errors; both (targets, d)."""
    targets, inputs, _ = batch.at_events.shape
    device, filters = batch.on_grid.device, batch.filters
    first = torch.zeros(targets, hidden, inputs, device=device)
    biases = (torch.linspace(-0.5, 1.5, hidden + 2)[1:-1] + 0.1 * torch.randn(hidden, generator=generator)).to(device)
    outputs = torch.full((targets, hidden), hidden**-0.5, device=device)
    offset = 1 - outputs @ functional.silu(biases)
    head = [biases.repeat(targets, 1), outputs, offset]
    noise = batch.event_weights[:, 0].sqrt()
    rounds = -(-steps // _ROUND)
    for done in range(rounds + 1):
        (gradient, *_), curvature = _evaluate(batch, first, head, None)
        size = _group_norms(first, filters) * curvature.sqrt()[:, None]
        merit = (
            _group_norms(first - gradient / curvature[:, None, None], filters)
            * curvature.sqrt()[:, None]
            / noise[:, None]
        )
        if done == rounds:
            return (size > 0).cpu().numpy(), merit.cpu().numpy()
        # The penalty falls to its level over the first rounds, so that strong parents explain their echoes first.
        bar = torch.clamp(merit.amax(dim=1) * 0.5 ** (done + 1) * (done < rounds - 3), min=level)
        width = min(int(((size > 0) | (merit > bar[:, None])).sum(dim=1).max()) + _SPARE_INPUTS, inputs // filters)
        groups = (merit + 1e9 * (size > 0)).topk(width, dim=1).indices
        working = (groups[:, :, None] * filters + torch.arange(filters, device=device)).flatten(1)
        small = batch._replace(at_events=batch.at_events[torch.arange(targets, device=device)[:, None], working])
        place = working[:, None].expand(-1, hidden, -1)
        weights, head = _descend(small, batch.on_grid[working], first.gather(2, place), head, bar * noise)
        first = torch.zeros_like(first).scatter_(2, place, weights)
    raise AssertionError


def _descend(
    batch: Batch, grid: torch.Tensor, first: torch.Tensor, head: list[torch.Tensor], threshold: torch.Tensor
) -> tuple[torch.Tensor, list[torch.Tensor]]:
    """Proximal gradient steps, in units of each target's curvature."""
    correlation = (grid * batch.grid_weights) @ grid.transpose(1, 2)
    rate = 0.9 / torch.linalg.eigvalsh(correlation)[:, -1].clamp(min=1)
    for _ in range(_ROUND):
        (gradient, *slopes), curvature = _evaluate(batch, first, head, grid)
        moved = first - (rate / curvature)[:, None, None] * gradient
        norms, cut = _group_norms(moved, batch.filters), (threshold / curvature.sqrt())[:, None]
        shrunk = (norms - rate[:, None] * cut).clamp(min=0) / (1 - rate[:, None] / _CONCAVITY)
        factor = torch.minimum(shrunk, norms) / norms.clamp(min=1e-20)
        first = moved * factor.repeat_interleave(batch.filters, dim=1)[:, None]
        pace = 0.3 / curvature.clamp(min=1)
        biases, outputs, offset = head
        outputs = outputs - pace[:, None] * slopes[1]
        # An output layer of fixed norm cannot grow to make up for a shrunken first layer.
        head = [biases - pace[:, None] * slopes[0], functional.normalize(outputs, dim=1), offset - pace * slopes[2]]
    return first, head


def _evaluate(
    batch: Batch, first: torch.Tensor, head: list[torch.Tensor], grid: torch.Tensor | None
) -> tuple[tuple[torch.Tensor, ...], torch.Tensor]:
    """The gradients of the Poisson loss for each event, and each target's Fisher information in one input."""
    parameters = [tensor.detach().requires_grad_() for tensor in (first, *head)]
    first, *head = parameters
    drive = first @ batch.at_events
    on_grid = first @ (batch.on_grid if grid is None else grid)
    loss = intensity(on_grid, *head) @ batch.grid_weights - (intensity(drive, *head).log() * batch.event_weights).sum(
        dim=1
    )
    *gradients, each = torch.autograd.grad(loss.sum(), [*parameters, drive])
    curvature = each.square().sum(dim=(1, 2)) / batch.event_weights[:, 0]
    return tuple(gradients), curvature.clamp(min=1e-3)


def _group_norms(first: torch.Tensor, filters: int) -> torch.Tensor:
    """(targets, sources) norms over hidden units and filters."""
    return first.square().sum(dim=1).unflatten(1, (-1, filters)).sum(dim=2).sqrt()
