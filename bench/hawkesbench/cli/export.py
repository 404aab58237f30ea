"""``hawkesbench export``."""

import argparse
import shlex
from pathlib import Path


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    parser.add_argument(
        "overrides",
        nargs="*",
        metavar="KEY=VALUE",
        help="as for `run`: scenario and its options, d, hints, T_over_log_d, trials, seed and out",
    )
    overrides = parser.parse_args(arguments).overrides

    from hawkesbench.cli.sweep import single_job

    job = single_job(["out=exported", *overrides])

    from hawkesbench.running.exporting import export

    count, out = export(job), Path(job.protocol.out)
    print(f"{count} trials are in {out / 'data'}, listed in trials.csv; their truth is apart, in {out / 'truth'}.")
    print(f"Write a table of source and target for each into {out / 'answers'}, under the same name. Then run:")
    print(" ", shlex.join(["hawkesbench", "import", str(out), "--name", "NAME"]))
    return 0
