"""Put each built-in method through the tuning protocol, and print how far its defaults are from its best setting.

python scripts/check_tuning.py [FOLDER]
"""

import sys

from hawkesbench.analysis.statistics import ratio
from hawkesbench.analysis.tables import crosses
from hawkesbench.model.hints import Track
from hawkesbench.reporting.summaries import with_interval
from hawkesbench.running.cell import Choice
from hawkesbench.running.job import Job
from hawkesbench.running.protocol import Protocol
from hawkesbench.running.tuning import tune

ALL = ("weak", "quiet", "strong", "mixed")
# Method, track, d, the trials for each point of the final curves, and the scenarios.
CELLS: list[tuple[str, Track, int, int, tuple[str, ...]]] = [
    ("two_stage", "informed", 32, 200, ALL),
    ("lasso_ls", "informed", 16, 100, ALL),
    ("lasso_ls", "blind", 16, 100, ALL),
    ("correlation", "blind", 8, 100, ALL),
    ("bayes", "blind", 16, 100, ALL),
    ("tick_lasso", "informed", 8, 60, ALL),
    ("adm4", "informed", 8, 40, ALL[:2]),
    ("neural_granger", "informed", 8, 40, ("weak", "quiet", "mixed")),
    ("neural_granger", "informed", 8, 150, ("strong",)),
    ("neural_granger", "blind", 8, 40, ALL[:1]),
]


def main(out: str = "results/tuning") -> None:
    for method, hints, d, trials, scenarios in CELLS:
        for scenario in scenarios:
            protocol = Protocol(out=out, trials=trials, ceiling_up_to=0)
            job = Job.checked(Choice("method", method), Choice("scenario", scenario), hints, d, "auto", protocol)
            tuned = tune(job, budget=20, trials=40)
            gap = "no T50"
            if crosses(tuned.default) and crosses(tuned.best):
                gap = with_interval(*ratio(tuned.default.crossings[0.5], tuned.best.crossings[0.5]), digits=2)
            print(f"{job.cell}: defaults over best {gap}; best: {tuned.best.method_options or 'defaults'}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
