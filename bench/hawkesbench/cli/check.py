"""``hawkesbench check``."""

import argparse

from hawkesbench.cli.options import parse_options


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    parser.add_argument("method", help="an installed method, or a .py file")
    parser.add_argument("options", nargs="*", metavar="NAME=VALUE", help="the method's options")
    parser.add_argument("--time-limit", type=float, default=600, help="seconds for each check (default: 600)")
    flags = parser.parse_intermixed_args(arguments)

    from hawkesbench.running.checking import check_method, passes

    verdicts = []
    for verdict in check_method(flags.method, parse_options(flags.options), flags.time_limit):
        print(f"{verdict.outcome:8}{verdict.check}" + (f": {verdict.reason}" if verdict.reason else ""), flush=True)
        verdicts.append(verdict)
    return int(not passes(verdicts))
