"""Fitting the paper's model, and giving it up where the recording speaks against it."""

import numpy as np
from scipy.optimize import minimize_scalar

import hawkesbench as hb
from hawkesbench.kernels import States
from hawkesbench_methods.bayes.exact.checks import contradicted, drifts
from hawkesbench_methods.bayes.exact.rows import Row, RowSearch
from hawkesbench_methods.bayes.exact.summary import summarise

# Shared input fills every row with parents, which would take long to search, and in vain.
_CROWDED = 12
# A drift slows the search even where it does not crowd the rows, so in a large network a few are tried first.
_PILOT_ROWS = 6
# A change of the decay by less than this share moves the likelihood too little to search again for.
_SAME_DECAY = 0.03
# This many rows settle the decay to well within that.
_ROWS_FOR_DECAY = 64
# The first guess is taken to be right within this factor.
_DECAY_RANGE = 4.0


def fit_exactly(
    events: hb.Events,
    hints: hb.Hints,
    beta: float,
    spare: int,
    device: str,
    checked: bool,
    parents: float | None = None,
) -> hb.Estimate | None:
    """None if the model is ``checked``, and fails. ``beta`` is only a start, unless it is the hint.

    ``parents`` is the mean in-degree that another fit found, if one was made.
    """
    for may_refine in (hints.beta is None, False):
        states = States(events, beta, resolution=events.resolution)
        search = RowSearch(states, hints.k, spare, device)
        if checked and _fails_at_once(search, hints, parents):
            return None
        rows = search.rows()
        beta = _likeliest_decay(events, beta, rows) if may_refine else beta
        if abs(np.log(beta / states.beta)) < _SAME_DECAY:
            break
    if checked and contradicted(states, rows, search.screens):
        return None
    return summarise(rows, events, states.beta, hints)


def _fails_at_once(search: RowSearch, hints: hb.Hints, parents: float | None) -> bool:
    selected = {target: found.selected.sum() for target, found in search.screens.items()}
    crowded = _CROWDED if parents is None else max(_CROWDED / 2, 2 * parents)
    if np.mean(list(selected.values())) > max(crowded, 2 * (hints.k or 0)):
        return True
    if len(selected) <= 4 * _PILOT_ROWS:
        return False
    pilot = list(selected)[:: len(selected) // _PILOT_ROWS]
    return drifts(search.states, search.first_rows(pilot))


def _likeliest_decay(events: hb.Events, beta: float, rows: dict[int, Row]) -> float:
    driven = [target for target, row in rows.items() if len(row.parents)][:_ROWS_FOR_DECAY]

    def loss(log_ratio: float) -> float:
        ratio = np.exp(log_ratio)
        states = States(events, beta * ratio, resolution=events.resolution)

        def likelihood(target: int) -> float:
            row = rows[target]
            start = row.weights * np.append(1, np.full(len(row.parents), ratio))
            return hb.kernels.fit_nonnegative(*states.design(target, row.parents), np.arange(len(start)), start)[1]

        return -sum(hb.kernels.thread_map(likelihood, driven))

    if not driven:
        return beta
    reach = np.log(_DECAY_RANGE)
    return float(beta * np.exp(minimize_scalar(loss, bounds=(-reach, reach), options={"xatol": _SAME_DECAY / 2}).x))
