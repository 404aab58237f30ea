"""``T_over_log_d=auto``: finding a method's transition, and spending trials there.

All methods share one geometric lattice. A pilot on its own seeds places the transition, and is then discarded.
Every reported point has the same fixed number of fresh trials.
"""

import math
from collections.abc import Callable

import numpy as np

# A curve in the paper's model rises from 0.1 to 0.9 in about one doubling.
STEPS_PER_DOUBLING = 4
# Times the scenario's first guess.
DEFAULT_REACH = 16
# Sixteen trials near the transition place it to about one step.
PILOT_ROUNDS = 8
PILOT_TRIALS = 2
# Enough to follow a slow rise for four doublings.
MAX_POINTS = 12
# All but one of the default 20 trials.
TOP_RATE = 0.95
# From T50 to 16 times T50.
LONG_STEPS = 4 * STEPS_PER_DOUBLING


def lattice(step: int) -> float:
    """T / log d at a step of the lattice: ``100 * 2^(step / 4)``, to three digits."""
    return float(f"{100 * 2 ** (step / STEPS_PER_DOUBLING):.3g}")


def nearest_step(T_over_log_d: float) -> int:
    return round(STEPS_PER_DOUBLING * math.log2(T_over_log_d / 100))


def pilot(probe: Callable[[float, range], list[bool | None]], start: int, top: int) -> tuple[int | None, int]:
    """The step nearest T50, or None if nothing succeeded; and the highest step worth trying.

    ``probe(T_over_log_d, trial numbers)`` gives each outcome, with None for a trial that did not complete.
    Each round goes to the posterior mean of a logistic curve's midpoint, by a doubling at most.
    """
    step, midpoints = min(start, top), np.arange(min(start, top) - 48, top + 4.1, 0.25)
    belief, seen, bracketed = np.ones(len(midpoints)), set[bool](), 0
    for number in range(PILOT_ROUNDS + 12):
        outcomes = probe(lattice(step), range(PILOT_TRIALS * number, PILOT_TRIALS * (number + 1)))
        if all(outcome is None for outcome in outcomes):
            top = step  # What times out or breaks here will do no better on more data.
        chance = 0.01 + 0.96 / (1 + np.exp(midpoints - step))
        for outcome in outcomes:
            belief *= chance if outcome else 1 - chance
            seen.add(bool(outcome))
        if seen == {False} and step == top:
            return None, top
        bracketed += len(seen) == 2
        aim = round(float(midpoints @ belief / belief.sum())) if bracketed else -(10**6) if True in seen else top
        step = min(int(np.clip(aim, step - STEPS_PER_DOUBLING, step + STEPS_PER_DOUBLING)), top)
        if bracketed == PILOT_ROUNDS:
            break
    return step, top


def rate_that_bounds_T90(trials: int) -> float:
    """T90's interval has an upper end only if some point lies this high: two standard errors above 0.9."""
    return min(0.9 + 1.96 * math.sqrt(0.9 * 0.1 / trials), 1)


def cover(
    measure: Callable[[list[float]], list[float]], centre: int | None, top: int, top_rate: float = TOP_RATE
) -> None:
    """Measure around ``centre``, then outwards until the curve runs from 0.1 to ``top_rate`` or the budget is spent."""
    if centre is None:
        steps = [top - 4 * STEPS_PER_DOUBLING, top - 2 * STEPS_PER_DOUBLING, top]
        measure([lattice(step) for step in steps])
        return
    steps = list(range(centre - 1, min(centre + 2, top) + 1))
    while True:
        rates = measure([lattice(step) for step in steps])
        lower = [steps[0] - (1 if rates[0] >= 0.5 else 2)] if rates[0] > 0.1 else []
        # A curve with a long tail is followed in strides that grow.
        stride = 1 if rates[-1] < 0.5 else max(2, sum(rate >= 0.5 for rate in rates) - 2)
        higher = [min(steps[-1] + stride, top)] if rates[-1] < top_rate and steps[-1] < top else []
        if not lower + higher or len(steps + lower + higher) > MAX_POINTS:
            return
        steps = lower + steps + higher
