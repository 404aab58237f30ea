"""``hawkesbench check``."""

import argparse
import textwrap

from hawkesbench.cli.options import parse_options


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    parser.add_argument("method", help="an installed method or preset, or a .py or .yaml file")
    parser.add_argument("options", nargs="*", metavar="NAME=VALUE", help="the method's options")
    parser.add_argument("--time-limit", type=float, default=600, help="seconds for each check (default: 600)")
    flags = parser.parse_intermixed_args(arguments)

    from hawkesbench.running.checking import Verdict, check_method, passes

    verdicts: list[Verdict] = []
    for verdict in check_method(flags.method, parse_options(flags.options), flags.time_limit):
        print(f"{verdict.outcome:8}{verdict.check}" + (f": {verdict.reason}" if verdict.reason else ""), flush=True)
        # One bug usually fails many checks alike.
        if verdict.traceback and verdict.reason not in [earlier.reason for earlier in verdicts]:
            print(textwrap.indent(verdict.traceback, " " * 8), flush=True)
        verdicts.append(verdict)
    return int(not passes(verdicts))
