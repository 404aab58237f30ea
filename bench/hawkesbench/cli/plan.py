"""``hawkesbench plan``."""

import argparse
import math

from hawkesbench.cli.options import count
from hawkesbench.plugins.registry import DEFAULT_METHOD


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    parser.add_argument("--d", type=count, required=True, help="the number of nodes")
    parser.add_argument("--k", type=count, required=True, help="the parents of each node")
    parser.add_argument(
        "--theta-min", type=float, required=True, help="the weakest weight (branching ratio times beta)"
    )
    parser.add_argument(
        "--mu", type=float, nargs="+", default=[1.0], help="the background rate, or its range (default: 1)"
    )
    parser.add_argument("--beta", type=float, default=1.0, help="the decay (default: 1)")
    parser.add_argument("--success", type=float, default=0.9, help="the wanted chance of exact recovery (default: 0.9)")
    parser.add_argument("--method", default=DEFAULT_METHOD, help="a name or a .py file (default: %(default)s)")
    parser.add_argument(
        "--hints", choices=["informed", "blind", "none"], help="default: blind for the default method, else informed"
    )
    parser.add_argument("--verify", action="store_true", help="also simulate at full size")
    parser.add_argument("--trials", type=count, default=100, help="for each point of that simulation (default: 100)")
    flags = vars(parser.parse_args(arguments))

    from hawkesbench.running.planning import plan

    answer = plan(**{**flags, "mu": (min(flags["mu"]), max(flags["mu"]))})
    goal = f"recover the whole graph exactly with chance {flags['success']:g}"
    scaled = answer.T / math.log(flags["d"])
    print(f"Observe for T = {answer.T:.4g} (T / log d = {scaled:.4g}) for {flags['method']} to {goal}.")
    print(f"Below T = {answer.floor:.4g} no method can promise that on every such network (the Fano floor).")
    if answer.simulated:
        T, low, high = answer.simulated
        print(
            f"Simulated: T = {T:.4g} (95% interval {low:.4g} to {high:.4g}); the plan is {answer.T / T:.2f} times that."
        )
    return 0
