"""How long must I observe?"""

import math
import tempfile
from contextlib import closing
from dataclasses import dataclass, replace

from hawkesbench.analysis.statistics import Crossing, interval
from hawkesbench.errors import InputError
from hawkesbench.model.hints import Track
from hawkesbench.model.network import positive
from hawkesbench.plugins.registry import DEFAULT_METHOD
from hawkesbench.running.cell import Choice
from hawkesbench.running.draws import Trial
from hawkesbench.running.job import Job
from hawkesbench.running.protocol import Protocol
from hawkesbench.running.runner import Runner
from hawkesbench.scenarios.paper_class import PaperClass
from hawkesbench.theory.fano import Floor, floors

# A size at which even a slow method gives its threshold within minutes.
_STAND_IN_NODES = 32
_STAND_IN_TRIALS = 60
# The kernels hold states and rates in float32.
_LARGEST_RATE = 1e18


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
    method: str = DEFAULT_METHOD,
    hints: Track | None = None,
    verify: bool = False,
    trials: int = 100,
) -> Plan:
    """The time to observe for exact recovery with chance ``success``, if each node has k parents of weight theta_min.

    For a method that is `Method.at_the_limit`, blind or informed, the answer is a formula. Any other is simulated
    on 32 nodes at most, and the formula carries that result to d.

    Args:
        mu: The background rate, or its lowest and highest value.
        hints: The method's track. The default is "blind" for a method at the limit, and otherwise "informed".
        trials: For each point of the verifying simulation.
    """
    from hawkesbench.theory.forecast import likelihood_time

    if not 0.05 <= success <= 0.9999:
        raise InputError(f"success must be from 0.05 to 0.9999, not {success}")
    if not 1 <= k < d or k > 100:
        raise InputError(f"k must be from 1 to 100 and below d, but k = {k} and d = {d}")
    low, high = mu if isinstance(mu, tuple | list) else (mu, mu)
    for name, rate in (("theta_min", theta_min), ("beta", beta), ("mu", low), ("mu", high)):
        if not 1 / _LARGEST_RATE <= positive(name, rate) <= _LARGEST_RATE:
            raise InputError(f"{name} must be from {1 / _LARGEST_RATE:g} to {_LARGEST_RATE:g}: use another time unit")
    choice = Choice("scenario", "weak", dict(k=k, alpha=theta_min, beta=beta, mu_min=low, mu_max=high), "planned")
    scenario, solver = choice.load(), Choice.named("method", method)
    at_the_limit = solver.load().at_the_limit
    track = hints or ("blind" if at_the_limit else "informed")
    if at_the_limit and track != "none":
        T = likelihood_time(scenario, d, success) * _learning_cost(d * k)
    else:
        size, level = min(d, max(_STAND_IN_NODES, 2 * k)), min(success, 0.8)
        growth = likelihood_time(scenario, d, success) / likelihood_time(scenario, size, level)
        T = growth * _simulate(solver, choice, track, size, level, _STAND_IN_TRIALS).T
    # Any one rate within the range gives a valid floor. The worst pair of rates could put it above a typical need.
    floor = _floor(replace(scenario, mu_min=(low + high) / 2, mu_max=(low + high) / 2), d).time(success)
    if not verify:
        return Plan(T, floor)
    if trials * (1 - success) < 2:
        raise InputError(f"a success rate of {success} takes at least {math.ceil(2 / (1 - success))} trials to verify")
    check = _simulate(solver, choice, track, d, success, trials, T)
    return Plan(T, floor, (check.T, *interval(check.draws)))


def _floor(scenario: PaperClass, d: int) -> Floor:
    """The tighter floor, unless its rate is so small beside the background's that the quadrature has lost it."""
    both = floors(scenario, d)
    return both["tight"] if both["tight"].rate > 1e-10 * scenario.mu_max else both["paper"]


def _learning_cost(edges: int) -> float:
    """A rough allowance for learning the prior from few edges. `scripts/check_plan.py` tests the whole formula."""
    return 1 + 0.8 / math.sqrt(edges)


def _simulate(
    method: Choice, scenario: Choice, hints: Track, d: int, level: float, trials: int, guess: float | None = None
) -> Crossing:
    import pandas as pd

    from hawkesbench.analysis.curves import curves_of
    from hawkesbench.running import transition
    from hawkesbench.running.job import locate

    with tempfile.TemporaryDirectory() as folder:
        job = Job.checked(method, scenario, hints, d, "auto", Protocol(out=folder, trials=trials))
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
        if record["status"] != "ok":
            raise InputError(f"{method.name} could not be simulated ({record['status']}): {record['reason']}")
    raise InputError(f"{method.name} did not reach a success rate of {level} at d = {d}, so it has no time to plan")
