"""How long must I observe?"""

import math
import tempfile
from contextlib import closing
from dataclasses import dataclass, replace

from hawkesbench.analysis.records import FAILURES
from hawkesbench.analysis.statistics import Crossing, interval
from hawkesbench.errors import InputError
from hawkesbench.model.hints import Track
from hawkesbench.model.network import positive
from hawkesbench.running.cell import Choice, Trial
from hawkesbench.running.job import Job
from hawkesbench.running.protocol import Protocol
from hawkesbench.running.runner import Runner
from hawkesbench.theory.fano import floors

_STAND_IN_NODES = 32
_STAND_IN_TRIALS = 60


@dataclass(frozen=True)
class Plan:
    """Times are in the unit that the rates were given in.

    Attributes:
        T: How long the method must observe.
        floor: Fano's bound. Below it, no method reaches the wanted rate on every network of the class.
        simulated: With ``verify``, the time that a simulation at full size needed, and its 95% interval.
    """

    T: float
    floor: float
    simulated: tuple[float, float, float] | None = None


def plan(
    d: int,
    k: int,
    theta_min: float,
    mu: float | tuple[float, float] = 1.0,
    beta: float = 1.0,
    success: float = 0.9,
    method: str = "bayes",
    hints: Track | None = None,
    verify: bool = False,
    trials: int = 100,
) -> Plan:
    """The time to observe for exact recovery with chance ``success``, if each node has k parents of weight theta_min.

    For `bayes`, blind or informed, the answer is a formula. Any other method is simulated on 32 nodes at most,
    and the formula carries that result to d.

    Args:
        mu: The background rate, or its lowest and highest value.
        hints: The method's track. The default is "blind" for `bayes`, and otherwise "informed".
        trials: For each point of the verifying simulation.
    """
    from hawkesbench.theory.forecast import likelihood_time

    if not 0.05 <= success <= 0.9999:
        raise InputError(f"success must be from 0.05 to 0.9999, not {success}")
    if not 1 <= k < d or k > 100:
        raise InputError(f"k must be from 1 to 100 and below d, but k = {k} and d = {d}")
    low, high = mu if isinstance(mu, tuple | list) else (mu, mu)
    options = dict(k=k, alpha=positive("theta_min", theta_min), beta=positive("beta", beta))
    choice = Choice(
        "scenario", "weak", dict(options, mu_min=positive("mu", low), mu_max=positive("mu", high)), "planned"
    )
    scenario, track = choice.load(), hints or ("blind" if method == "bayes" else "informed")
    if method == "bayes" and track != "none":
        T = likelihood_time(scenario, d, success) * _learning_cost(d * k)
    else:
        size, level = min(d, max(_STAND_IN_NODES, 2 * k)), min(success, 0.8)
        measured = _simulate(method, choice, track, size, level, _STAND_IN_TRIALS)
        T = measured.T * likelihood_time(scenario, d, success) / likelihood_time(scenario, size, level)
    # Any one rate within the range gives a valid floor. The worst pair of rates could put it above a typical need.
    floor = floors(replace(scenario, mu_min=(low + high) / 2, mu_max=(low + high) / 2), d)["tight"].time(success)
    if not verify:
        return Plan(T, floor)
    if trials * (1 - success) < 2:
        raise InputError(f"a success rate of {success} takes at least {math.ceil(2 / (1 - success))} trials to verify")
    check = _simulate(method, choice, track, d, success, trials, T)
    return Plan(T, floor, (check.T, *interval(check.draws)))


def _learning_cost(edges: int) -> float:
    """A rough allowance for learning the prior from few edges. `scripts/check_plan.py` tests the whole formula."""
    return 1 + 0.8 / math.sqrt(edges)


def _simulate(
    method: str, scenario: Choice, hints: Track, d: int, level: float, trials: int, guess: float | None = None
) -> Crossing:
    import pandas as pd

    from hawkesbench.analysis.curves import curves_of
    from hawkesbench.running import transition
    from hawkesbench.running.job import locate

    with tempfile.TemporaryDirectory() as folder:
        job = Job.checked(Choice("method", method), scenario, hints, d, "auto", Protocol(out=folder))
        with closing(Runner(job.cell, job.protocol)) as runner:
            centre = locate(runner)[0] if guess is None else transition.nearest_step(guess / math.log(d))
            steps = [] if centre is None else [centre - 1, centre, centre + 1]
            while 0 < len(steps) <= 12:
                records = runner.run(
                    [Trial("main", 0, transition.lattice(step), n) for step in steps for n in range(trials)]
                )
                if any(record["status"] != "ok" for record in records):
                    break
                found = curves_of(pd.DataFrame(records))[0].crossings_of("exact", (level,))[level]
                short, long = (found.draws == 0).mean() > 0.02, (found.draws == math.inf).mean() > 0.02
                if found.found and (not (short or long) or len(steps) >= 6):
                    return found
                steps = [steps[0] - 1, *steps] if short else [*steps, steps[-1] + 1]
    for record in runner.used.values():
        if record["status"] in (*FAILURES, "skipped"):
            raise InputError(f"{method} could not be simulated ({record['status']}): {record['reason']}")
    raise InputError(f"{method} did not reach a success rate of {level} at d = {d}, so it has no time to plan")
