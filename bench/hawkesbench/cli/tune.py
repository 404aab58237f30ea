"""``hawkesbench tune``."""

import argparse
import shlex
from pathlib import Path

from hawkesbench.cli.options import count, parse_options, report_failures


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    add = parser.add_argument
    add("method", help="an installed method or preset, or a .py or .yaml file")
    add("options", nargs="*", metavar="NAME=VALUE", help="the method's options to hold fixed")
    add("--scenario", default="weak", help="default: weak")
    add("--set", nargs="+", default=[], metavar="NAME=VALUE", help="the scenario's options")
    add("--d", type=count, default=32, help="default: 32")
    add("--hints", choices=["informed", "blind", "none"], default="informed")
    add("--cut", choices=["own", "refit"], default="own")
    add("--budget", type=count, default=24, help="settings to try at most (default: 24)")
    add("--calibration-trials", type=count, default=60, help="for each setting (default: 60)")
    add("--trials", type=count, default=100, help="for each point of the final curves (default: 100)")
    add("--seed", type=int, default=0)
    add("--out", default="results", help="the result folder (default: results)")
    add("--save", type=Path, metavar="FILE", help="where to save the best setting (default: OUT/METHOD_tuned.yaml)")
    flags = parser.parse_intermixed_args(arguments)

    from hawkesbench.plugins.registry import build
    from hawkesbench.reporting.summaries import tuning_summary
    from hawkesbench.running.cell import Choice
    from hawkesbench.running.devices import require_device
    from hawkesbench.running.job import Job
    from hawkesbench.running.protocol import Protocol
    from hawkesbench.running.tuning import check_preset_path, save_preset, tune

    build(Protocol, {"trials": flags.calibration_trials}, "tune")
    settings = {"out": flags.out, "trials": flags.trials, "seed": flags.seed, "ceiling_up_to": 0}
    method = Choice.named("method", flags.method, parse_options(flags.options))
    scenario = Choice.named("scenario", flags.scenario, parse_options(flags.set))
    job = Job.checked(method, scenario, flags.hints, flags.d, "auto", build(Protocol, settings, "tune"), flags.cut)
    require_device(method.load())
    preset = flags.save or Path(flags.out, f"{method.name}_tuned.yaml")
    check_preset_path(preset)
    tuned = tune(job, flags.budget, flags.calibration_trials)
    save_preset(job, tuned.options, preset)
    print(tuning_summary(tuned))
    print(f"\nSaved the best setting. Use it as: hawkesbench run {shlex.quote(f'method={preset}')}")
    return report_failures(tuned.records)
