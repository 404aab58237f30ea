"""``hawkesbench recover``."""

import argparse
import sys
from pathlib import Path

from hawkesbench.cli.options import parse_options


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    add = parser.add_argument
    add(
        "files",
        nargs="+",
        type=Path,
        metavar="FILE",
        help="a table, workbook, NWB, MATLAB or NumPy file, a folder, or - for standard input",
    )
    add("--out", type=Path, default=Path("edges.csv"), help="the edge list; .graphml and .html go beside it")
    _add_reading(parser.add_argument_group("how to read the file"))
    _add_knowledge(parser.add_argument_group("what you know"))
    add = parser.add_argument_group("fitting and scoring").add_argument
    add("--method", default=argparse.SUPPRESS, help="an installed method or a .py file (see hawkesbench list)")
    add("--set", nargs="+", default=[], metavar="NAME=VALUE", help="the method's options")
    add("--truth", type=Path, help="the true graph, for scores: a table of source and target, or an .npy matrix")
    add("--truth-rows", choices=["source", "target"], help="what the rows of that matrix are")
    flags = vars(parser.parse_args(arguments))
    files, out, options = flags.pop("files"), flags.pop("out").expanduser(), parse_options(flags.pop("set"))

    from hawkesbench.recovery.outputs import require_free

    require_free(out, [*files, *(flags[name] for name in ("truth", "links", "inputs", "known") if flags[name])])

    from hawkesbench.recovery.fitting import recover
    from hawkesbench.recovery.progress import progress_bar

    with progress_bar():
        recovery = recover(files, options=options, **flags)
        written = recovery.save(out)
    text = "\n".join([*recovery.summary, "Wrote " + ", ".join(map(str, written))])
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding))
    return 0


def _add_reading(group: argparse._ArgumentGroup) -> None:
    add = group.add_argument
    add("--time", metavar="COLUMN", help="numbers or dates; join several as date+time (default: the obvious column)")
    add("--node", metavar="COLUMN", help="who fired (default: the obvious column)")
    add("--sequence", metavar="COLUMN", help='tells separate recordings of one network apart; "" for none')
    add("--count", metavar="COLUMN", help='the number of events in each row; "" if each row is one')
    add("--wide", choices=["times", "counts"], help="each column is a node, and holds these")
    add("--grid", type=float, metavar="DEGREES", help="make nodes of cells of latitude and longitude")
    add("--sheet", metavar="NAME", help="of a workbook")
    add("--variable", metavar="NAME", help="of a MATLAB or .npz file: one, several with commas, or a pattern")
    add("--start", help="where the window begins (default: the first event)")
    add("--end", help="where it ends (default: the last event)")
    add("--decimal", choices=[".", ","], metavar="MARK", help=". or , if the file leaves it open")
    add("--date-order", choices=["dmy", "mdy", "ymd"], help="if the file leaves it open")
    add(
        "--time-format",
        metavar="FORMAT",
        help="number, elapsed, or a format such as %%y%%m%%d, if the file leaves it open",
    )
    add("--encoding", default="utf-8-sig", help="default: UTF-8")


def _add_knowledge(group: argparse._ArgumentGroup) -> None:
    add = group.add_argument
    add("--site", metavar="COLUMN", help="the place of each event, such as a device; all places share one clock")
    add("--links", type=Path, metavar="FILE", help="neighbouring sites: a table of pairs, or a square .npy matrix")
    add("--inputs", type=Path, metavar="FILE", help="time and node of outside events, such as stimuli")
    add("--known", type=Path, metavar="FILE", help="a table of source, target and edge (1 or 0)")
    add("--acyclic", action="store_true", help="the graph has no cycle, apart from self-loops")
    add("--beta", type=float, help="the decay, in the inverse of the data's unit (default: estimated)")
    add("--k", type=int, help="a bound on the in-degree")
    add("--theta-min", type=float, help="the weakest weight")
