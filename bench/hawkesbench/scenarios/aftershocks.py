"""A simulated earthquake catalogue on a grid, after the epidemic-type aftershock model. Times are in days."""

from dataclasses import dataclass
from math import isqrt
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat
from scipy import sparse

from hawkesbench.errors import InputError
from hawkesbench.model.events import Events
from hawkesbench.model.hints import Hints
from hawkesbench.model.simulation import require_room
from hawkesbench.plugins.scenario import Instance, Scenario
from hawkesbench.scenarios.troubles import ProperShare

MAGNITUDES = 4.0  # The range above the least recorded magnitude, in which each unit is ten times as rare as the last.
# In days. Omori's law has so heavy a tail that it must be cut off.
LONGEST_LAG = 365.0
_BURN_IN = 5 * LONGEST_LAG
_RATE_SPREAD = 3.0  # Backgrounds are log-uniform within this factor of mu either way.
_AROUND = np.array([(row, column) for row in (-1, 0, 1) for column in (-1, 0, 1) if row or column])


class Catalogue(NamedTuple):
    """Earthquakes in order of time, with magnitudes above the least recorded one."""

    times: np.ndarray
    cells: np.ndarray
    magnitudes: np.ndarray


@dataclass(frozen=True)
class Aftershocks(Scenario):
    """Earthquakes in the cells of a grid trigger more in the same cell and in some of its neighbours. T is in days.

    Attributes:
        k: A cell has 0 to k parents among its eight neighbours.
        own, ratio: The branching ratio within a cell, and the largest between cells; the least is half of that.
        productivity: A unit of magnitude brings ``10 ** productivity`` times as many aftershocks.
        c, p: Omori's law: the rate of aftershocks falls as ``(c + lag) ** -p``, for a year.
    """

    k: Annotated[int, Field(ge=0, le=8)] = 3
    mu: PositiveFloat = 0.05
    own: ProperShare = 0.4
    ratio: PositiveFloat = 0.12
    productivity: Annotated[NonNegativeFloat, Field(lt=1)] = 0.7
    c: PositiveFloat = 0.01
    p: Annotated[float, Field(gt=1)] = 1.15

    def __post_init__(self) -> None:
        if self.own + self.k * self.ratio >= 1:
            raise InputError(
                f"the grid is unstable: own + k ratio = {self.own + self.k * self.ratio:.4g} must be below 1"
            )

    def draw(self, d: int, T: float, rng: np.random.Generator) -> Instance:
        ratios = self.ratios(d, rng)
        quakes = self.catalogue(ratios, T, rng)
        self_pairs = sparse.eye_array(d, dtype=bool, format="csr")
        return Instance(Events(quakes.times, quakes.cells, d, T), ratios != 0, self_pairs, ratios=ratios)

    def ratios(self, d: int, rng: np.random.Generator) -> sparse.csr_array:
        """The branching ratios between different cells. Cell i lies at ``divmod(i, width(d))``."""
        width = self.width(d)
        rows, columns = (place[:, None] for place in np.divmod(np.arange(d), width))
        steps = _AROUND[rng.random((d, len(_AROUND))).argsort(axis=1)]
        rows, columns = rows + steps[..., 0], columns + steps[..., 1]
        sources = rows * width + columns
        on_grid = (columns >= 0) & (columns < width) & (sources >= 0) & (sources < d)
        chosen = on_grid & (on_grid.cumsum(axis=1) <= rng.integers(0, self.k + 1, (d, 1)))
        weights = self.ratio * rng.uniform(0.5, 1, chosen.sum())
        return sparse.csr_array((weights, (chosen.nonzero()[0], sources[chosen])), shape=(d, d))

    def catalogue(self, ratios: sparse.csr_array, T: float, rng: np.random.Generator) -> Catalogue:
        """The earthquakes in ``(0, T]``, drawn a generation at a time."""
        d = ratios.shape[0]
        require_room(self.event_rate(d) * (T + _BURN_IN))
        offspring = sparse.csr_array(ratios.T + self.own * sparse.eye_array(d))
        rates = self.mu * _RATE_SPREAD ** rng.uniform(-1, 1, d)
        cells = np.repeat(np.arange(d), rng.poisson(rates * (T + _BURN_IN)))
        times = rng.uniform(-_BURN_IN, T, len(cells))
        generations: list[Catalogue] = []
        while len(times) or not generations:
            magnitudes = -np.log10(rng.uniform(10**-MAGNITUDES, 1, len(times)))
            generations.append(Catalogue(times, cells, magnitudes))
            pairs = offspring[cells].tocoo()
            children = rng.poisson(pairs.data * self._fertility(magnitudes)[pairs.row])
            times = np.repeat(times[pairs.row], children) + self._lags(children.sum(), rng)
            cells = np.repeat(pairs.col, children)[times <= T]
            times = times[times <= T]
        quakes = Catalogue(*map(np.concatenate, zip(*generations, strict=True)))
        order = np.argsort(quakes.times)[np.count_nonzero(quakes.times <= 0) :]
        return Catalogue(*(column[order] for column in quakes))

    def _fertility(self, magnitudes: np.ndarray) -> np.ndarray:
        """How many aftershocks each magnitude brings, relative to the mean."""
        slack = 1 - self.productivity
        mean = (1 - 10 ** (-slack * MAGNITUDES)) / (slack * (1 - 10**-MAGNITUDES))
        return 10 ** (self.productivity * magnitudes) / mean

    def _lags(self, count: int, rng: np.random.Generator) -> np.ndarray:
        survival = rng.uniform((1 + LONGEST_LAG / self.c) ** (1 - self.p), 1, count)
        return self.c * (survival ** (1 / (1 - self.p)) - 1)

    @staticmethod
    def width(d: int) -> int:
        """The cells in a row of the grid, which is as square as it can be."""
        return isqrt(d - 1) + 1

    def hints(self) -> Hints:
        beta = 0.1 / self.c  # About a third of the lags are below ten times c.
        return Hints(beta, self.k + 1, beta * self.ratio / 6)

    def event_rate(self, d: int) -> float:
        return d * self.mu * _RATE_SPREAD / 2 / (1 - self.own - self.k * self.ratio / 2)

    def first_guess(self) -> float:
        return 100 / self.mu
