"""Run whatever the published set lacks, or holds at an older version, and publish it.

    python scripts/reference.py --status               # what is missing
    python scripts/reference.py --data FOLDER          # run all of it; the public recordings lie in FOLDER
    python scripts/reference.py wild --method bayes    # only some parts, or some methods

Finished curves are published every few minutes, so a run can be stopped, and taken up on any machine.
"""

import argparse
import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path

from hawkesbench.analysis.records import Record
from hawkesbench.running import published
from hawkesbench.running.job import Job
from hawkesbench.running.leaderboard import TIME_LIMIT
from hawkesbench.running.protocol import Protocol
from reference_plan import PARTS, jobs_of

# At 16 times T50 a trial costs as much as half a point of the curve. This many show a method that always fails there.
_LONG_TRIALS = 5
# Publishing rewrites the method's whole file, which takes seconds.
_SECONDS_UNPUBLISHED = 300


class Stock:
    """How many trials the published set has at each point of each curve."""

    def __init__(self) -> None:
        self._trials: dict[str, Counter[float]] = defaultdict(Counter)
        for record in published.records():
            if record["phase"] == "main":
                self._trials[record["curve"]][record["T_over_log_d"]] += 1

    def lacks(self, job: Job) -> bool:
        points = self._trials[published.curve_key(job.cell.identity)]
        lengths = list(points) if job.lengths == "auto" else job.lengths
        return not lengths or min(points[length] for length in lengths) < job.protocol.trials


def method_of(job: Job) -> str:
    return str(job.cell.identity["method"])


def publish(jobs: Iterable[Job]) -> None:
    """Run the jobs of one method. If that is interrupted, the finished ones are published all the same."""
    fresh: list[Record] = []
    last = time.monotonic()
    try:
        for job in jobs:
            fresh += [record for record in job.run() if record["phase"] != "pilot"]
            if time.monotonic() - last > _SECONDS_UNPUBLISHED:
                published.update(fresh)
                fresh, last = [], time.monotonic()
    finally:
        published.update(fresh)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"default: {' '.join(PARTS)}")
    parser.add_argument("--method", nargs="+", help="default: all")
    parser.add_argument("--data", type=Path, help="the folder of the public recordings")
    parser.add_argument("--out", type=Path, default=Path("results/reference"), help="default: %(default)s")
    parser.add_argument("--cores", type=int, help="default: all")
    parser.add_argument("--status", action="store_true", help="run nothing")
    flags = parser.parse_args()
    if unknown := set(flags.parts) - set(PARTS):
        parser.error(f"no part is called {min(unknown)}")
    out = str(flags.out.resolve())
    protocol = Protocol(out, time_limit=TIME_LIMIT, ceiling_up_to=0, long_trials=_LONG_TRIALS, cores=flags.cores)
    for part in flags.parts or PARTS:
        jobs = [
            job for job in jobs_of(part, protocol, flags.data) if method_of(job) in (flags.method or [method_of(job)])
        ]
        missing = sorted(filter(Stock().lacks, jobs), key=method_of)
        counts = ", ".join(f"{name} {count}" for name, count in Counter(map(method_of, missing)).items())
        print(f"{part}: {len(missing)} of {len(jobs)} curves are missing" + f" ({counts})" * bool(missing), flush=True)
        for _, own in groupby(() if flags.status else missing, method_of):
            publish(own)


if __name__ == "__main__":
    main()
