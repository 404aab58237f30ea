"""``hawkesbench score``."""

import argparse
import sys
from pathlib import Path

from hawkesbench.cli.options import report_failures
from hawkesbench.errors import InputError


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    parser.add_argument("folder", type=Path, metavar="DIR", help="the folder of a sweep with keep_estimates=true")
    parser.add_argument("metrics", nargs="+", metavar="METRIC", help="an installed metric, or a .py or .yaml file")
    parser.add_argument("--scenario", nargs="+", default=[], metavar="FILE", help="the sweep's scenario files, if any")
    flags = parser.parse_args(arguments)

    import pandas as pd

    from hawkesbench.cli.report import report
    from hawkesbench.running.measuring import metric_choices, score_kept

    records, problem = [], ""
    try:
        for record in score_kept(flags.folder, metric_choices(flags.metrics), flags.scenario):
            records.append(record)
    except InputError as error:
        if not records:
            raise
        problem = str(error)
    report([flags.folder], flags.folder / "report", {record["curve"] for record in records})
    figures = pd.DataFrame([record.get("metrics", {}) for record in records], dtype=float)
    means = figures.groupby([record["method"] for record in records]).mean()
    print(f"Scored {len(records)} trials. Their means, by method; curves.csv has them for each point:")
    print(means.to_string(float_format="{:.4g}".format) if means.size else "none")
    if problem:
        print(problem, file=sys.stderr)
    return report_failures(records) or int(bool(problem))
