"""The networks of a batch of targets, and their proximal training."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional

from hawkesbench_methods.neural_granger.inputs import Batch

# Steps between looks at all inputs. In between, only each target's working set is trained.
_ROUND = 8
_SPARE_INPUTS = 3
# A group this many times the threshold in size is no longer shrunk (the minimax concave penalty).
_CONCAVITY = 1.5
# Proximal steps on the quadratic model, which need no pass over the data, within each step that does.
_INNER_STEPS = 25
# Training ends once a round at the final penalty moves no log-likelihood by this many nats.
_SETTLED = 0.5


class Fit(NamedTuple):
    """(targets, sources) each z-score given the other sources, and the share of the target's events that it causes."""

    z: np.ndarray
    shares: np.ndarray


class _Network(NamedTuple):
    """``first`` is (targets, hidden, inputs), ``biases`` and ``outputs`` (targets, hidden), ``offset`` (targets,)."""

    first: torch.Tensor
    biases: torch.Tensor
    outputs: torch.Tensor
    offset: torch.Tensor

    def rates(self, drive: torch.Tensor) -> torch.Tensor:
        """(targets, points) rates relative to the target's mean, from the (targets, hidden, points) first layer."""
        hidden = functional.silu(drive + self.biases[:, :, None])
        return functional.softplus((self.outputs[:, :, None] * hidden).sum(dim=1) + self.offset[:, None], beta=4) + 1e-4


class _Look(NamedTuple):
    """One pass over the data. Losses are for each event of the target.

    Attributes:
        gradient: Of the loss, in the shape of a `_Network`.
        information: (targets, events) each event's Fisher information about a unit of drive.
    """

    loss: torch.Tensor
    gradient: _Network
    information: torch.Tensor


def train(
    batch: Batch, hidden: int, level: float, steps: int, generator: torch.Generator, log: Callable[..., None]
) -> Fit:
    """Alternate between choosing each target's working set of sources, and training on that."""
    targets, inputs, _ = batch.at_events.shape
    device, filters = batch.on_grid.device, batch.filters
    network = _start(targets, hidden, inputs, generator, device)
    noise = batch.event_weights[:, 0].sqrt()
    rounds = -(-steps // _ROUND)
    look = _look(batch, network, batch.on_grid)
    for done in range(rounds):
        merit, alive = _merit(batch, network, look), _group_norms(network.first, filters) > 0
        # The penalty falls to its level over the first rounds, so that strong parents explain their echoes first.
        bar = torch.clamp(merit.amax(dim=1) * 0.5 ** (done + 1) * (done < rounds - 3), min=level)
        width = min(int((alive | (merit > bar[:, None])).sum(dim=1).max()) + _SPARE_INPUTS, inputs // filters)
        groups = (merit + 1e9 * alive).topk(width, dim=1).indices
        working = (groups[:, :, None] * filters + torch.arange(filters, device=device)).flatten(1)
        small = batch._replace(at_events=batch.at_events[torch.arange(targets, device=device)[:, None], working])
        place = working[:, None].expand(-1, hidden, -1)
        trained = _descend(
            small, batch.on_grid[working], network._replace(first=network.first.gather(2, place)), bar * noise
        )
        network = trained._replace(first=torch.zeros_like(network.first).scatter_(2, place, trained.first))
        before, look = look.loss, _look(batch, network, batch.on_grid)
        log(loss=look.loss.mean().item())
        if bar.max() <= level * 1.001 and ((before - look.loss).abs() / noise.square()).max() < _SETTLED:
            break
    z = _merit(batch, network, look)
    z.scatter_(1, groups, z.gather(1, groups) * _own_share(small, trained, look).sqrt())
    shares = torch.zeros_like(z).scatter_(1, groups, _shares(batch, working, trained))
    return Fit(z.cpu().numpy(), shares.cpu().numpy())


def _shares(batch: Batch, working: torch.Tensor, network: _Network) -> torch.Tensor:
    """(targets, groups) how far the mean relative rate falls when each working source is put at rest."""
    grid = batch.on_grid[working]
    drive, shares = network.first @ grid, []
    for first in range(0, working.shape[1], batch.filters):
        own = slice(first, first + batch.filters)
        without = drive - network.first[:, :, own] @ (grid[:, own] - batch.at_rest[working[:, own], None])
        shares.append((network.rates(drive) - network.rates(without)) @ batch.grid_weights)
    return torch.stack(shares, dim=1) * (_group_norms(network.first, batch.filters) > 0)


def _start(targets: int, hidden: int, inputs: int, generator: torch.Generator, device: torch.device) -> _Network:
    """The constant rate, from units that bend at different drives."""
    biases = (torch.linspace(-0.5, 1.5, hidden + 2)[1:-1] + 0.1 * torch.randn(hidden, generator=generator)).to(device)
    outputs = torch.full((targets, hidden), hidden**-0.5, device=device)
    first = torch.zeros(targets, hidden, inputs, device=device)
    return _Network(first, biases.repeat(targets, 1), outputs, 1 - outputs @ functional.silu(biases))


def _merit(batch: Batch, network: _Network, look: _Look) -> torch.Tensor:
    """(targets, sources) each group's size after a Newton step of its own, in standard errors."""
    curvature = torch.einsum("te,tie->ti", look.information, batch.at_events.square()).clamp(min=1e-3)[:, None]
    sizes = (network.first * curvature - look.gradient.first) / curvature.sqrt()
    return _group_norms(sizes, batch.filters) / batch.event_weights[:, :1].sqrt()


def _hessian(batch: Batch, look: _Look) -> tuple[torch.Tensor, torch.Tensor]:
    """The Fisher information of the inputs about their (targets, inputs) means, and those means."""
    weighted = batch.at_events * look.information[:, None]
    totals = weighted.sum(dim=2)
    means = totals / look.information.sum(dim=1, keepdim=True).clamp(min=1e-6)
    ridge = 1e-3 * torch.eye(means.shape[1], device=means.device)
    return weighted @ batch.at_events.transpose(1, 2) - totals[:, :, None] * means[:, None] + ridge, means


def _own_share(batch: Batch, network: _Network, look: _Look) -> torch.Tensor:
    """(targets, groups) the share of a live group's information that the other live groups do not hold too."""
    alive = (_group_norms(network.first, batch.filters) > 0).repeat_interleave(batch.filters, dim=1)
    hessian = _hessian(batch, look)[0].double()
    group = torch.arange(alive.shape[1], device=alive.device) // batch.filters
    among_live = hessian * ((alive[:, :, None] & alive[:, None]) | (group[:, None] == group))
    alone = torch.linalg.inv(hessian * (group[:, None] == group)).diagonal(dim1=1, dim2=2)
    shares = alone / torch.linalg.inv(among_live).diagonal(dim1=1, dim2=2)
    return shares.unflatten(1, (-1, batch.filters)).mean(dim=2).float().clamp(0, 1)


def _descend(batch: Batch, grid: torch.Tensor, network: _Network, threshold: torch.Tensor) -> _Network:
    """Proximal Newton steps on the first layer, and gradient steps on the rest.

    Near criticality the sources are so alike that plain gradient steps leave a parent's weight on its echoes.
    A step that raises a target's loss by more than the penalty can explain is taken back and halved.
    """
    look, trust = _look(batch, network, grid), torch.ones_like(threshold)
    for _ in range(_ROUND):
        hessian, means = _hessian(batch, look)
        _, biases, outputs, offset = look.gradient
        centred = look.gradient.first - biases[:, :, None] * means[:, None]
        change = trust[:, None, None] * (
            _minimum(network.first, centred, hessian, threshold, batch.filters) - network.first
        )
        pace = 0.4 * trust / look.information.sum(dim=1).clamp(min=0.3)
        moved = _Network(
            network.first + change,
            network.biases - pace[:, None] * biases - (change * means[:, None]).sum(dim=2),
            # An output layer of fixed norm cannot grow to make up for a shrunken first layer.
            functional.normalize(network.outputs - pace[:, None] * outputs, dim=1),
            network.offset - pace * offset,
        )
        reached = _look(batch, moved, grid)
        good = reached.loss <= look.loss + threshold.square() * _CONCAVITY / 2 * (change.shape[2] / batch.filters)
        network = _Network(*_either(good, moved, network))
        gradient = _Network(*_either(good, reached.gradient, look.gradient))
        loss, information = _either(good, (reached.loss, reached.information), (look.loss, look.information))
        look = look._replace(loss=loss, gradient=gradient, information=information)
        trust = torch.where(good, (2 * trust).clamp(max=1), trust / 2)
    return network


def _either(good: torch.Tensor, new: tuple[torch.Tensor, ...], old: tuple[torch.Tensor, ...]) -> list[torch.Tensor]:
    return [torch.where(good.view(-1, *[1] * (one.ndim - 1)), one, other) for one, other in zip(new, old, strict=True)]


def _minimum(
    first: torch.Tensor, gradient: torch.Tensor, hessian: torch.Tensor, threshold: torch.Tensor, filters: int
) -> torch.Tensor:
    """The first layer that minimises the quadratic model plus the penalty, in units of each group's curvature."""
    scale = hessian.diagonal(dim1=1, dim2=2).unflatten(1, (-1, filters)).mean(dim=2).sqrt()
    scale = scale.repeat_interleave(filters, dim=1)[:, None]
    correlation = hessian / scale / scale.transpose(1, 2)
    rate = 1 / torch.linalg.eigvalsh(correlation)[:, -1:].clamp(min=1)
    sizes = first * scale
    pull = sizes @ correlation - gradient / scale
    for _ in range(_INNER_STEPS):
        moved = sizes + rate[:, None] * (pull - sizes @ correlation)
        norms = _group_norms(moved, filters)
        shrunk = (norms - rate * threshold[:, None]).clamp(min=0) / (1 - rate / _CONCAVITY)
        factor = torch.minimum(shrunk, norms) / norms.clamp(min=1e-20)
        sizes = moved * factor.repeat_interleave(filters, dim=1)[:, None]
    return sizes / scale


def _look(batch: Batch, network: _Network, grid: torch.Tensor) -> _Look:
    network = _Network(*(tensor.detach().requires_grad_() for tensor in network))
    at_events, on_grid = network.first @ batch.at_events, network.first @ grid
    expected = network.rates(on_grid) @ batch.grid_weights
    loss = expected - (network.rates(at_events).log() * batch.event_weights).sum(dim=1)
    *gradients, each = torch.autograd.grad(loss.sum(), [*network, at_events])
    information = each.square().sum(dim=1) / batch.event_weights[:, :1]
    return _Look(loss.detach(), _Network(*gradients), information)


def _group_norms(first: torch.Tensor, filters: int) -> torch.Tensor:
    """(targets, sources) norms over hidden units and filters."""
    return first.square().sum(dim=1).unflatten(1, (-1, filters)).sum(dim=2).sqrt()
