"""Fitting a recording that need not follow the paper's model.

The flexible model gives each edge a choice of time scales, and each row a background that follows slow and shared
activity. If it fits no better than chance allows, the paper's model is used after all, and nothing is lost.
"""

import logging

import numpy as np

import hawkesbench as hb
from hawkesbench.kernels import States
from hawkesbench_methods.bayes.designs import Columns, Design, fit_all, for_rows, stack
from hawkesbench_methods.bayes.ladder import RUNG, Ladder, modest
from hawkesbench_methods.bayes.rows import Row, fit, price, search_rows
from hawkesbench_methods.bayes.time_scales import find_decays, refine

# A node's own past is background at scales this many times slower than the edges'.
_OWN_SLOWER = 6.0
# An edge must stand out from a two-sided smoothing of its source that is this many times slower.
_SHARED_SLOWER = 3.0
# What the flexible model gains on data from the paper's, in nats for each row, is well below this.
_CHANCE_GAIN = 2.5
_ALWAYS_TRY_PLAIN_UP_TO = 48
_log = logging.getLogger("hawkesbench")


def fit_flexibly(events: hb.Events, hints: hb.Hints, spare: int, device: str) -> tuple[dict[int, Row], Design]:
    """The rows under whichever model the recording calls for, and that model's design."""
    ladder = Ladder(events, hints.beta)
    _log.info("Following the background at %d time scales", len(ladder.decays))
    centres = [hints.beta] if hints.beta else find_decays(ladder, device)
    factors = [1.0] if hints.beta else [1.0, RUNG, 1 / RUNG]
    centre_of = {max(centre * factor, ladder.slowest): centre for centre in centres for factor in factors}
    shared = tuple(map(ladder.population_for, centre_of))

    def background(target: int) -> Columns:
        return ladder.free_background(target, max(centres[0] / _OWN_SLOWER, ladder.drift_decay(target)), shared)

    design = Design([ladder.states_for(decay) for decay in centre_of], for_rows(events, background))
    _log.info("Searching the parents of %d nodes", events.d)
    rows = search_rows(design, hints.k, spare, device)
    _log.info("Checking the model")
    return _plain_if_adequate(ladder, design, rows, hints, spare, device) or _against_shared_input(
        ladder, design, rows, np.array(list(centre_of.values())), hints.k
    )


def _plain_if_adequate(
    ladder: Ladder, flexible: Design, rows: dict[int, Row], hints: hb.Hints, spare: int, device: str
) -> tuple[dict[int, Row], Design] | None:
    events, charge = ladder.events, price(ladder.events.d)

    def scores(fitted: dict[int, Row]) -> np.ndarray:
        return np.array([row.subsets.likelihood[0] - charge * len(row.parents) for row in fitted.values()])

    parents = {target: np.unique(row.parents % events.d) for target, row in rows.items()}
    plain = Design([ladder.states_for(hints.beta or refine(ladder, flexible.states[0].beta, parents, {}))])
    if events.d > _ALWAYS_TRY_PLAIN_UP_TO:
        # Under a shared drive the plain search would fill every row with parents, slowly and in vain.
        same = for_rows(events, lambda i: fit_all(plain.columns(i, parents[i]))[1] - charge * len(parents[i]))
        if np.median(scores(rows) - list(same.values())) > 2 * _CHANCE_GAIN:
            return None
    plain_rows = search_rows(plain, hints.k, spare, device)
    if hints.beta is None:
        beta = refine(ladder, plain.states[0].beta, {target: row.parents for target, row in plain_rows.items()}, {})
        if abs(np.log(beta / plain.states[0].beta)) > 0.03:
            plain = Design([ladder.states_for(beta)])
            plain_rows = search_rows(plain, hints.k, spare, device)
    gains = scores(rows) - scores(plain_rows)
    return (plain_rows, plain) if gains.sum() < _CHANCE_GAIN * len(gains) + 8 and gains.max() < charge + 12 else None


def _against_shared_input(
    ladder: Ladder, design: Design, rows: dict[int, Row], centres: np.ndarray, k: int | None
) -> tuple[dict[int, Row], Design]:
    """Search again, with a two-sided smoothing of each parent in the background.

    An unrecorded input to two nodes raises their coincidences broadly and on both sides; an edge raises them
    sharply and on one.
    """
    events, backwards = ladder.events, ladder.events.reversed()
    slow = {centre: max(centre / _SHARED_SLOWER, ladder.slowest) for centre in centres}
    sides = {
        centre: (ladder.states_for(decay), States(backwards, decay, ladder.slowest, events.resolution))
        for centre, decay in slow.items()
    }

    def background(target: int) -> Columns:
        scales, sources = np.divmod(rows[target].parents, events.d)
        parts = []
        for centre, (before, after) in sides.items():
            others = np.setdiff1d(sources[centres[scales] == centre], [target])
            smooth = before.at_events(target, others) + after.at_events(target, others)[:, ::-1]
            parts.append((smooth, (before.integrals + after.integrals)[others]))
        return stack(design.backgrounds[target], modest(design.columns(target, rows[target].parents), stack(*parts)))

    guarded = Design(design.states, for_rows(events, background))
    return for_rows(events, lambda i: fit(guarded, i, rows[i].candidates, rows[i].parents, k)[0]), guarded
