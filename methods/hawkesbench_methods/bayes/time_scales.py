"""Finding the time scales at which nodes trigger each other."""

import logging
from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize_scalar

from hawkesbench_methods.bayes.designs import Columns, Design, fit_all, for_rows
from hawkesbench_methods.bayes.ladder import RUNG, Ladder
from hawkesbench_methods.bayes.rows import price, search_rows

# Edges that only another time scale shows must be worth this many nats for that scale to be added.
_SECOND_SCALE = 10.0
_ONE_SCALE_SPANS = 2


def find_decays(ladder: Ladder, device: str) -> list[float]:
    """The decay with the most evidence of edges between nodes, and a second if it shows edges of its own.

    Without such edges the decay is that of the self-loops, and without those it is the typical event rate.
    """
    events = ladder.events
    backgrounds = for_rows(events, lambda target: ladder.background(target, np.inf))
    alone = for_rows(events, lambda target: fit_all(backgrounds[target])[1])
    bar = price(events.d**2) + 2
    found = []
    for number, states in enumerate(ladder.states, 1):
        logging.getLogger("hawkesbench").info("Trying time scale %d of %d", number, len(ladder.states))
        found.append(search_rows(Design([states], backgrounds), None, 4, device, rounds=1))
    gains = np.array(
        [
            [max(0, row.subsets.likelihood[0] - alone[i] - bar * len(row.parents)) for i, row in rows.items()]
            for rows in found
        ]
    )
    gains *= [[len(row.parents) > 0 for row in rows.values()] for rows in found]
    if not gains.any():
        return [_self_decay(ladder, bar)]
    top = int(gains.sum(axis=1).argmax())
    parents = [{target: row.parents for target, row in rows.items()} for rows in found]
    novel = [[not set(rung[target]) & set(parents[top][target]) for target in rung] for rung in parents]
    further = (gains * novel).sum(axis=1) * (np.abs(np.arange(len(found)) - top) >= _ONE_SCALE_SPANS)
    decays = [refine(ladder, ladder.decays[top], parents[top], backgrounds)]
    return [*decays, ladder.decays[further.argmax()]] if further.max() > _SECOND_SCALE else decays


def refine(ladder: Ladder, decay: float, parents: dict[int, np.ndarray], backgrounds: dict[int, Columns]) -> float:
    """The decay, within a rung of this one, that gives these parents the highest likelihood."""

    def likelihood(beta: float) -> float:
        design = Design([ladder.states_for(beta)], backgrounds)

        def row(target: int) -> float:
            return fit_all(design.columns(target, parents[target]))[1] if len(parents[target]) else 0.0

        return sum(for_rows(ladder.events, row).values())

    return _climb(likelihood, decay, ladder.slowest) if any(map(len, parents.values())) else decay


def _climb(likelihood: Callable[[float], float], decay: float, slowest: float) -> float:
    bounds = np.log([max(decay / RUNG, slowest), decay * RUNG])
    return float(np.exp(minimize_scalar(lambda x: -likelihood(np.exp(x)), bounds=bounds, options={"xatol": 0.02}).x))


def _self_decay(ladder: Ladder, bar: float) -> float:
    events = ladder.events
    backgrounds = for_rows(events, lambda target: ladder.background(target, ladder.drift_decay(target)))

    def gains(target: int) -> np.ndarray:
        alone, own = fit_all(backgrounds[target])[1], np.array([target])
        fast = [states.beta > ladder.drift_decay(target) for states in ladder.states]
        fits = [fit_all(Design([states], backgrounds).columns(target, own))[1] for states in ladder.states]
        return np.maximum(np.array(fits) - alone - bar, 0) * fast

    rows = for_rows(events, gains)
    total = np.sum(list(rows.values()), axis=0)
    if not total.any():
        return max(events.counts.max() / events.T, 10 * ladder.slowest)
    loops = {target: np.array([target] if gain.any() else [], int) for target, gain in rows.items()}
    return refine(ladder, ladder.decays[total.argmax()], loops, backgrounds)
