"""``hawkesbench recover``."""

import argparse
import logging
from pathlib import Path

from hawkesbench.cli.options import parse_options


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    add = parser.add_argument
    add(
        "files",
        nargs="+",
        type=Path,
        metavar="FILE",
        help="a table, .npz, EasyTPP .json, phy folder, or files of times",
    )
    add("--out", type=Path, default=Path("edges.csv"), help="the edge list; .graphml and .html go beside it")
    add("--time", metavar="COLUMN", help="numbers or dates (default: the obvious column)")
    add("--node", metavar="COLUMN", help="who fired (default: the obvious column)")
    add("--sequence", metavar="COLUMN", help="tells separate recordings of one network apart")
    add("--grid", type=float, metavar="DEGREES", help="make nodes of cells of latitude and longitude")
    add("--start", help="where the window begins (default: the first event)")
    add("--end", help="where it ends (default: the last event)")
    add("--decimal", choices=[".", ","], metavar="MARK", help=". or , if the file leaves it open")
    add("--date-order", choices=["dmy", "mdy"], help="if the file leaves it open")
    add("--encoding", default="utf-8-sig", help="default: UTF-8")
    add("--method", default="bayes", help="an installed method or a .py file (default: bayes)")
    add("--set", nargs="+", default=[], metavar="NAME=VALUE", help="the method's options")
    add("--beta", type=float, help="the decay, in the inverse of the data's unit (default: estimated)")
    add("--k", type=int, help="a bound on the in-degree")
    add("--theta-min", type=float, help="the weakest weight")
    add("--truth", type=Path, help="the true graph, for scores: a table of source and target, or an .npy matrix")
    add("--truth-rows", choices=["source", "target"], help="what the rows of that matrix are")
    flags = vars(parser.parse_args(arguments))
    files, out, options = flags.pop("files"), flags.pop("out"), parse_options(flags.pop("set"))

    from hawkesbench.recovery.fitting import recover
    from hawkesbench.recovery.outputs import output_paths, require_free
    from hawkesbench.recovery.page import write_recovery

    require_free(out, [path for path in [*files, flags["truth"]] if path])
    log = logging.getLogger("hawkesbench")
    log.handlers, log.level = [logging.StreamHandler()], logging.INFO
    recovery = recover(files[0] if len(files) == 1 else files, options=options, **flags)
    write_recovery(recovery, out)
    print(*recovery.summary, "Wrote " + ", ".join(map(str, output_paths(out))), sep="\n")
    return 0
