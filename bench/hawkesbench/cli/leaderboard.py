"""``hawkesbench leaderboard``."""

import argparse
from pathlib import Path

from hawkesbench.cli.options import count, parse_options, report_failures


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    add = parser.add_argument
    add("method", help="an installed method or preset, or a .py or .yaml file")
    add("options", nargs="*", metavar="NAME=VALUE", help="the method's options")
    size = parser.add_mutually_exclusive_group()
    size.add_argument("--quick", action="store_true", help="2 cells at d = 16, with 10 trials a point (the default)")
    size.add_argument("--full", action="store_true", help="33 cells at d = 16, with 30 trials a point")
    add("--cut", choices=["own", "refit"], default="own")
    add("--time-limit", type=count, default=120, help="seconds for one fit (default: 120, as published)")
    add("--out", type=Path, default=Path("leaderboard"), help="the result folder (default: leaderboard)")
    flags = parser.parse_intermixed_args(arguments)

    from hawkesbench.cli.report import report
    from hawkesbench.running import published
    from hawkesbench.running.cell import Choice
    from hawkesbench.running.devices import require_device
    from hawkesbench.running.leaderboard import FULL, QUICK, board_jobs, rivals
    from hawkesbench.running.protocol import Protocol
    from hawkesbench.running.store import read_records

    method, out = Choice.named("method", flags.method, parse_options(flags.options)), flags.out.resolve()
    blocks = [block._replace(cuts=[flags.cut]) for block in (FULL if flags.full else QUICK)]
    jobs = list(board_jobs(method, blocks, Protocol(str(out), time_limit=flags.time_limit, ceiling_up_to=0)))
    require_device(method.load())
    for job in jobs:
        job.pin()
    records = [record for job in jobs for record in job.run()]
    copied = [record for record in read_records([out]) if record.get("published")]
    published.pack(copied + rivals(jobs), out)
    report([out], out / "report")
    return report_failures(records)
