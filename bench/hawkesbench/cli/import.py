"""``hawkesbench import``."""

import argparse
import sys
from pathlib import Path


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    add = parser.add_argument
    add("exported", type=Path, metavar="DIR", help="the folder that `export` wrote")
    add("--name", required=True, help="what to call the method")
    add("--answers", type=Path, help="the folder of the program's answers (default: DIR/answers)")
    add("--out", type=Path, default=Path("results"), help="the result folder (default: results)")
    add("--cut", choices=["own", "refit"], default="own", help="refit: make the graph from the program's scores")
    add("--scenario", nargs="+", default=[], metavar="FILE", help="the scenario's .py file, if it has one")
    add("--encoding", default="utf-8-sig", help="of the answers (default: UTF-8)")
    flags = parser.parse_args(arguments)

    from hawkesbench.cli.report import report
    from hawkesbench.running.importing import import_answers

    answers = flags.answers or flags.exported / "answers"
    records = import_answers(flags.exported, answers, flags.name, flags.out, flags.cut, flags.scenario, flags.encoding)
    report([flags.out], flags.out / "report", {records[0]["curve"]})
    if missing := sum(record["status"] != "ok" for record in records):
        print(f"{missing} of {len(records)} trials have no answer in {answers}, and count as failed.", file=sys.stderr)
    return int(missing > 0)
