"""Events as tokens, cut into overlapping windows of one length. Time is in units of ``1 / beta``."""

from typing import NamedTuple

import numpy as np
import torch

import hawkesbench as hb

# A blank token marks each of these lags in a silence, so that no wait is long beside the time scale of its intensity.
_SILENCE = np.array([0.5, 1.5, 3.5, 7.5])
# Blanks at random, as a share of the events. They teach a network that a blank, which attribution uses for "no
# event", has no effect.
_RANDOM_BLANKS = 0.1
# A window opens with the tokens of this many decay times as history, within these bounds.
_MEMORY = 3.0
_HISTORY = (8, 128)


class Tokens(NamedTuple):
    """Each sequence starts with a blank, whose type is d.

    Attributes:
        types: Each token's node, or d.
        waits: The time to the next token, or to the end of the sequence.
        starts: The first token of each sequence, then the number of tokens.
        rates: (d,) events for each unit of time; never quite 0.
        density: The tokens within one unit of time before a typical event.
    """

    types: np.ndarray
    waits: np.ndarray
    starts: np.ndarray
    rates: np.ndarray
    density: float


def tokenise(events: hb.Events, beta: float, rng: np.random.Generator) -> Tokens:
    bounds, numbers = beta * events.bounds, np.arange(events.sequences)
    scattered = rng.uniform(0, bounds[-1], int(_RANDOM_BLANKS * len(events)))
    times = np.concatenate([bounds[:-1], beta * events.times, scattered])
    types = np.concatenate([np.full(len(numbers), events.d), events.nodes, np.full(len(scattered), events.d)])
    homes = np.searchsorted(bounds[1:-1], scattered)
    sequence = np.concatenate([numbers, np.repeat(numbers, np.diff(events.offsets)), homes])
    order = np.lexsort((times, sequence))
    times, types, sequence = times[order], types[order], sequence[order]
    # A sequence ends where the next one's opening blank stands.
    waits = np.maximum(np.diff(times, append=bounds[-1]), 0)

    pieces = 1 + np.searchsorted(_SILENCE, waits)
    owner = np.repeat(np.arange(len(waits)), pieces)
    piece = np.arange(len(owner)) - np.repeat(np.cumsum(pieces) - pieces, pieces)
    marks = np.concatenate([[0], _SILENCE, [np.inf]])
    types = np.where(piece == 0, types[owner], events.d)
    times = times[owner] + marks[piece]
    waits = np.minimum(waits[owner], marks[piece + 1]) - marks[piece]

    recent = np.arange(len(times)) - np.searchsorted(times, times - 1)
    starts = np.searchsorted(sequence[owner], np.arange(events.sequences + 1))
    rates = np.maximum(events.counts, 0.01) / bounds[-1]
    return Tokens(types, waits, starts, rates, 1 + float(recent[types < events.d].mean()))


class Batch(NamedTuple):
    """Each is (windows, tokens).

    Attributes:
        types, waits: As in `Tokens`.
        gaps: The time since the previous token.
        clock: The sum of the gaps so far. Each counts for at most 50, which keeps short ones precise in float32.
        outcomes: The type of the token that ends each wait.
        scored: 1 where the wait counts in this window; 0 on its history and padding.
    """

    types: torch.Tensor
    waits: torch.Tensor
    gaps: torch.Tensor
    clock: torch.Tensor
    outcomes: torch.Tensor
    scored: torch.Tensor


class Windows:
    """Every wait is scored in exactly one window, and no window spans two sequences."""

    def __init__(self, tokens: Tokens, device: torch.device) -> None:
        self.tokens, self.device, self.d = tokens, device, len(tokens.rates)
        history = int(np.clip(_MEMORY * tokens.density, *_HISTORY))
        self.length = min(max(3 * history, 48), int(np.diff(tokens.starts).max()))
        spans = []
        for start, stop in zip(tokens.starts[:-1].tolist(), tokens.starts[1:].tolist(), strict=True):
            spans.append((start, start, min(start + self.length, stop)))
            while (scored := spans[-1][2]) < stop:
                spans.append((scored - history, scored, min(scored - history + self.length, stop)))
        self.firsts, self.first_scored, self.stops = np.array(spans).T

    def __len__(self) -> int:
        return len(self.firsts)

    def batch(self, numbers: np.ndarray) -> Batch:
        tokens = self.tokens
        places = self.firsts[numbers, None] + np.arange(self.length)
        inside = places < self.stops[numbers, None]
        types = np.where(inside, tokens.types.take(places, mode="clip"), self.d)
        waits = tokens.waits.take(places, mode="clip") * inside
        gaps = np.pad(waits[:, :-1], [(0, 0), (1, 0)])
        # The last wait of all wraps round to the first token, which is a blank.
        outcomes = tokens.types.take(places + 1, mode="wrap")
        scored = inside & (places >= self.first_scored[numbers, None])

        def tensor(values: np.ndarray, dtype: torch.dtype = torch.float32) -> torch.Tensor:
            return torch.tensor(values, dtype=dtype, device=self.device)

        clock = np.minimum(gaps, 50).cumsum(axis=1)
        return Batch(
            types=tensor(types, torch.long),
            waits=tensor(waits),
            gaps=tensor(gaps),
            clock=tensor(clock),
            outcomes=tensor(outcomes, torch.long),
            scored=tensor(scored),
        )
