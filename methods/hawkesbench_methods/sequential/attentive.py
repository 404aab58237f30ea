"""A self-attentive Hawkes process in which a source reaches a target only through that target's attention."""

import torch
from torch import nn
from torch.nn import functional

from hawkesbench_methods.sequential.training import PointProcess, path_from_blanks
from hawkesbench_methods.sequential.windows import Batch, Tokens

# Each head's logits fall with the lag at one of these slopes, in units of beta. Its value starts with this sign.
_SLOPES = (3.0, 1.0, 1.0, 1 / 3)
_SIGNS = (1.0, 1.0, -1.0, 1.0)
# The two points of Gauss-Legendre quadrature within a wait, and then its end.
_SHARES = (0.5 - 12**-0.5, 0.5 + 12**-0.5, 1.0)
# At first, a head gives all past events together this much attention, and the rest to the background.
_FIRST_ATTENTION = 0.03
_SHARPNESS = 4.0


class Attentive(PointProcess):
    """Events attend to earlier events, which tells how much each matters in its context. Then each target attends.

    A target's head is a softmax over a background key and the past events, whose logits add the product of query
    and key, the event's importance, and the head's slope times the lag. Its value is one signed number, so the
    identity of a source enters the intensity through attention alone.
    """

    events_to_read = 2000

    def __init__(self, tokens: Tokens, width: int, learning_rate: float) -> None:
        super().__init__()
        self.d, self.heads, self.learning_rate = len(tokens.rates), len(_SLOPES), learning_rate
        self.size = max(width // self.heads, 1)
        self.embedding = nn.Embedding(self.d + 1, width, padding_idx=self.d)
        self.projection = nn.Linear(width, 3 * self.heads * self.size)
        self.importance = nn.Sequential(
            nn.Linear(width + self.heads * self.size, width), nn.ReLU(), nn.Linear(width, self.heads)
        )
        self.keys = nn.Parameter(nn.init.orthogonal_(torch.empty(self.d + 1, width)))
        self.queries = nn.Parameter(torch.zeros(self.heads, self.d, width))
        self.values = nn.Parameter(torch.tensor(_SIGNS)[:, None].repeat(1, self.d))
        self.background = nn.Parameter(torch.ones(self.d))
        self.slopes = nn.Buffer(torch.tensor(_SLOPES))
        self.shares = nn.Buffer(torch.tensor(_SHARES))
        self.rates = nn.Buffer(torch.tensor(tokens.rates, dtype=torch.float32))
        self.offsets = nn.Parameter((self.slopes * _FIRST_ATTENTION / tokens.density).log()[:, None].repeat(1, self.d))
        # A rare target's rate can jump to many times its mean.
        self.reach = nn.Buffer(3 + 1 / self.rates.clamp(min=1e-3))
        nn.init.zeros_(self.importance.get_parameter("2.weight"))

    def forward(self, batch: Batch) -> tuple[torch.Tensor, torch.Tensor]:
        return self._intensities(batch, torch.ones(1, 1, 1, device=self.rates.device))

    def influence(self, batch: Batch) -> torch.Tensor:
        """The attention that each target pays to each token, weighted by what it adds to the expected events."""
        influence = torch.zeros(*batch.types.shape, self.d, device=self.rates.device)
        # Attention saturates, so what it adds is averaged as it grows from nothing.
        for point, weight in path_from_blanks(2):
            presence = torch.full_like(influence, point, requires_grad=True)
            expected = (self._intensities(batch, presence)[1] * batch.scored[..., None]).sum()
            influence += weight * torch.autograd.grad(expected, presence)[0]
        return influence

    def _intensities(self, batch: Batch, presence: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Tensors here are (windows, heads, tokens, ...)."""
        lags = batch.clock[:, :, None] - batch.clock[:, None]
        future = torch.ones_like(lags[0], dtype=torch.bool).triu(1)
        bias = (-self.slopes[:, None, None] * lags[:, None]).clamp(min=-30).masked_fill(future, -torch.inf)
        by_type = (self.queries @ self.keys.T * 3 + self.offsets[..., None]).permute(2, 0, 1).flatten(1)
        logits = functional.embedding(batch.types, by_type).unflatten(2, (self.heads, self.d))
        logits = logits + self._importance(batch, bias)[..., None]
        is_event = (batch.types < self.d)[..., None]
        odds = bias.exp() @ (logits.clamp(max=10).exp() * (presence * is_event)[:, :, None]).transpose(1, 2)
        fading = torch.exp(-self.shares[:, None, None, None] * self.slopes[:, None] * batch.waits[:, None])
        odds = odds * fading[..., None]
        drive = (odds / (1 + odds) * (self.values * self.reach)[:, None]).sum(dim=2)
        early, late, end = self.rates * functional.softplus(self.background + drive, beta=_SHARPNESS)
        return end, (early + late) / 2 * batch.waits[..., None]

    def _importance(self, batch: Batch, bias: torch.Tensor) -> torch.Tensor:
        """(windows, tokens, heads) from one layer of causal self-attention."""
        embedded = self.embedding(batch.types)
        projected = self.projection(embedded).unflatten(2, (3, self.heads, self.size))
        queries, keys, values = projected.permute(2, 0, 3, 1, 4)
        context = functional.scaled_dot_product_attention(queries, keys, values, bias).transpose(1, 2).flatten(2)
        return torch.tanh(self.importance(torch.cat([embedded, context], dim=2)) / 10) * 3
