"""``hawkesbench tune``."""

import argparse

from hawkesbench.cli.options import count, parse_options


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    parser.add_argument("method", help="an installed method, or a .py file")
    parser.add_argument("--scenario", default="weak", help="default: weak")
    parser.add_argument("--set", nargs="+", default=[], metavar="NAME=VALUE", help="the scenario's options")
    parser.add_argument("--d", type=count, default=32, help="default: 32")
    parser.add_argument("--hints", choices=["informed", "blind", "none"], default="informed")
    parser.add_argument("--budget", type=count, default=24, help="settings to try at most (default: 24)")
    parser.add_argument("--calibration-trials", type=count, default=60, help="for each setting (default: 60)")
    parser.add_argument("--trials", type=count, default=100, help="for each point of the final curves (default: 100)")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", default="results", help="the result folder (default: results)")
    flags = parser.parse_args(arguments)

    from hawkesbench.analysis.records import FAILURES
    from hawkesbench.plugins.registry import build
    from hawkesbench.reporting.summaries import tuning_summary
    from hawkesbench.running.cell import Choice
    from hawkesbench.running.job import Job
    from hawkesbench.running.protocol import Protocol
    from hawkesbench.running.tuning import tune

    protocol = build(
        Protocol, {"out": flags.out, "trials": flags.trials, "seed": flags.seed, "ceiling_up_to": 0}, "tune"
    )
    scenario = Choice("scenario", flags.scenario, parse_options(flags.set))
    job = Job.checked(Choice("method", flags.method), scenario, flags.hints, flags.d, "auto", protocol)
    tuned = tune(job, flags.budget, flags.calibration_trials)
    print(tuning_summary(tuned))
    return int(any(record["status"] in FAILURES for record in tuned.records))
