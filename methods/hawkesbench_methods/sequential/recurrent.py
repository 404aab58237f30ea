"""CAUSE's recurrent point process, and its integrated gradients."""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from hawkesbench_methods.sequential.training import PointProcess, path_from_blanks
from hawkesbench_methods.sequential.windows import Batch, Tokens

# Beside a constant, the intensity during a wait has Gaussians at 0 and at doubling lags, as in the paper.
_BUMPS = 3
# Gauss-Legendre points on the path from blanks to events. The authors take 50 equal steps.
_PATH_POINTS = 2
# One token in this many is blank in the baseline. The authors blank them all, but the network has never seen such a
# sequence, and its errors there then pass for influence.
_ONE_IN = 4


class Recurrent(PointProcess):
    """A GRU reads each token's type and gap. A residual layer turns its state into the weights of the bases."""

    events_to_read = 1000

    def __init__(self, tokens: Tokens, hidden: int, learning_rate: float) -> None:
        super().__init__()
        self.d, self.density, self.learning_rate = len(tokens.rates), tokens.density, learning_rate
        self.embedding = nn.Embedding(self.d + 1, hidden, padding_idx=self.d)
        self.gru = nn.GRU(hidden + 2, hidden, batch_first=True)
        self.residual = nn.Sequential(nn.Linear(hidden, hidden), nn.ReLU(), nn.Linear(hidden, hidden))
        self.level = nn.Linear(hidden, self.d)
        self.shape = nn.Linear(hidden, self.d * _BUMPS)
        longest = float(np.clip(np.quantile(tokens.waits, 0.95), 1e-6, 1))
        lags = longest * 2.0 ** np.arange(2 - _BUMPS, 1)
        self.means = nn.Buffer(torch.tensor(np.append(0, lags), dtype=torch.float32))
        self.deviations = nn.Buffer(torch.tensor(np.append(lags[0], lags) / 3, dtype=torch.float32))
        self.rates = nn.Buffer(torch.tensor(tokens.rates, dtype=torch.float32))
        with torch.no_grad():
            # Small embeddings keep the gates near linear, so that less noise is fitted and then attributed.
            self.embedding.weight *= 0.3
            # The network starts as the constant rate, with units that remember for about one decay time.
            self.level.weight.zero_()
            self.level.bias.zero_()
            self.shape.weight.zero_()
            self.shape.bias.fill_(-3.0)
            gates, update = dict(self.gru.named_parameters()), slice(hidden, 2 * hidden)
            gates["bias_hh_l0"][update] = np.log(tokens.density) + torch.linspace(-0.7, 0.7, hidden)
            gates["weight_ih_l0"][update].mul_(0.1)
            gates["weight_hh_l0"].mul_(0.3)

    def forward(self, batch: Batch) -> tuple[torch.Tensor, torch.Tensor]:
        return self._intensities(self.embedding(batch.types), batch)

    def influence(self, batch: Batch) -> torch.Tensor:
        """Integrated gradients of each node's expected events, from the same times with some types blank."""
        embedded = self.embedding(batch.types)
        influence = torch.zeros(*batch.types.shape, self.d, device=embedded.device)
        chosen = torch.arange(batch.types.shape[1], device=embedded.device) % _ONE_IN == 0
        for point, weight in path_from_blanks(_PATH_POINTS):
            presence = torch.full_like(batch.waits, point, requires_grad=True)
            integrals = self._intensities(torch.where(chosen, presence, 1)[..., None] * embedded, batch)[1]
            expected = torch.einsum("wt,wti->i", batch.scored, integrals)
            for target in range(self.d):
                influence[..., target] += weight * torch.autograd.grad(expected[target], presence, retain_graph=True)[0]
        return influence * _ONE_IN

    def _intensities(self, embedded: torch.Tensor, batch: Batch) -> tuple[torch.Tensor, torch.Tensor]:
        timing = torch.stack([torch.log1p(self.density * batch.gaps), -torch.expm1(-batch.gaps)], dim=2)
        state = self.gru(torch.cat([embedded, timing], dim=2))[0]
        state = state + self.residual(state)
        level = self.rates * functional.softplus(self.level(state) + np.log(np.e - 1))
        bumps = self.rates[:, None] * functional.softplus(self.shape(state)).unflatten(2, (self.d, _BUMPS))
        waits = batch.waits[..., None]
        reached, begun = (waits - self.means) / self.deviations, -self.means / self.deviations
        heights = torch.exp(-reached.square() / 2)
        areas = (torch.special.ndtr(reached) - torch.special.ndtr(begun)) * self.deviations * np.sqrt(2 * np.pi)
        return level + (bumps * heights[:, :, None]).sum(dim=3), level * waits + (bumps * areas[:, :, None]).sum(dim=3)
