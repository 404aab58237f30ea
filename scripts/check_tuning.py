"""Put each built-in method through the tuning protocol, and print how far its defaults are from its best setting.

python scripts/check_tuning.py [FOLDER [METHOD ...]]
"""

import sys
from typing import NamedTuple

from hawkesbench.analysis.statistics import ratio
from hawkesbench.analysis.tables import crosses
from hawkesbench.model.hints import Track
from hawkesbench.reporting.summaries import with_interval
from hawkesbench.running.cell import Choice
from hawkesbench.running.job import Job
from hawkesbench.running.protocol import Protocol
from hawkesbench.running.tuning import tune


class Effort(NamedTuple):
    """The settings tried, the calibration trials of each, and the trials for each point of the final curves."""

    settings: int
    calibration: int
    trials: int


class Case(NamedTuple):
    method: str
    hints: Track
    d: int
    scenarios: list[Choice]
    effort: Effort
    seed: int = 1  # Not one whose results guided the defaults.


FULL, LIGHT, LEAST = Effort(20, 40, 100), Effort(6, 12, 15), Effort(3, 4, 3)
MIXED, QUIET, WEAK = (Choice("scenario", name) for name in ("mixed", "quiet", "weak"))
# In-degrees from 0 to k.
UNEVEN = [Choice("scenario", name, {"k_min": 0}) for name in ("weak", "quiet", "strong")]
CASES = [
    Case("two_stage", "informed", 16, [*UNEVEN, MIXED], FULL, seed=0),
    Case("lasso_ls", "informed", 16, [WEAK, QUIET], FULL, seed=0),
    Case("lasso_ls", "blind", 16, [QUIET], FULL),
    *(Case(name, "blind", 8, [QUIET], LIGHT) for name in ("tick_lasso", "adm4", "neural_granger")),
    *(Case(name, "blind", 8, [QUIET], LIGHT) for name in ("hawkes_em", "mle_sgl", "nphc")),
    Case("tspe", "blind", 8, [QUIET], LIGHT, seed=2),
    *(Case(name, "blind", 4, [QUIET], LEAST) for name in ("thp", "cause")),
    Case("attention", "blind", 4, [QUIET], LEAST, seed=2),
]


def main(out: str = "results/tuning", *methods: str) -> None:
    for case in CASES:
        if not methods or case.method in methods:
            for scenario in case.scenarios:
                print(_gap(case, scenario, out), flush=True)


def _gap(case: Case, scenario: Choice, out: str) -> str:
    protocol = Protocol(out=out, trials=case.effort.trials, seed=case.seed, ceiling_up_to=0)
    job = Job.checked(Choice("method", case.method), scenario, case.hints, case.d, "auto", protocol)
    tuned = tune(job, case.effort.settings, case.effort.calibration)
    if crosses(tuned.default) and crosses(tuned.best):
        gap = "defaults over best " + with_interval(
            *ratio(tuned.default.crossings[0.5], tuned.best.crossings[0.5]), digits=2
        )
    else:
        right = tuned.settings.rows_exact
        gap = f"no T50; right rows in calibration {right.iloc[0]:.2f} at the defaults, and {right.max():.2f} at best"
    return f"{job.cell}: {gap}; best: {tuned.best.method_options or 'defaults'}"


if __name__ == "__main__":
    main(*sys.argv[1:])
