"""``hawkesbench trial``."""

import argparse
import sys
import traceback
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from pydantic import NonNegativeInt

from hawkesbench.cli.options import parse_options
from hawkesbench.errors import InputError, Skip

if TYPE_CHECKING:
    from hawkesbench.running.trial import Attempt

# Of each kind. A method that is far off has thousands.
_EDGES_LISTED = 40


@dataclass(frozen=True)
class _Place:
    trial: NonNegativeInt = 0
    phase: Literal["main", "long", "pilot", "tune"] = "main"


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    parser.add_argument(
        "overrides", nargs="*", metavar="KEY=VALUE", help="those of `run`, with one T_over_log_d, and trial= and phase="
    )
    parser.add_argument("--pdb", action="store_true", help="open the debugger where the trial raises")
    parser.add_argument("--ceiling", action="store_true", help="run the genie ceiling in place of a method")
    parser.add_argument(
        "--all-edges", action="store_true", help=f"list more than {_EDGES_LISTED} wrong edges of a kind"
    )
    flags = parser.parse_intermixed_args(arguments)
    attempt = _attempt(flags.overrides, flags.ceiling)
    trial = attempt.trial
    print(f"{attempt.cell}, T = {trial.T(attempt.cell.d):.6g}, trial {trial.trial} of seed {trial.seed}", flush=True)
    try:
        for _ in attempt.stages():
            pass
    except Skip as skip:
        print(f"Skipped: {skip}")
        return 0
    except (Exception, SystemExit) as error:
        return _show_failure(error, flags.pdb)
    _show_outcome(attempt, None if flags.all_edges else _EDGES_LISTED)
    return 0


def _attempt(overrides: list[str], ceiling: bool) -> Attempt:
    from hawkesbench.cli.sweep import single_job
    from hawkesbench.plugins.registry import build

    own = [override for override in overrides if override.partition("=")[0] in ("trial", "phase")]
    place = build(_Place, parse_options(own), "trial")
    job = single_job([override for override in overrides if override not in own])
    if job.lengths == "auto" or len(job.lengths) != 1:
        raise InputError("give the trial's length as one number, such as T_over_log_d=400")

    from hawkesbench.running.draws import Trial
    from hawkesbench.running.trial import Attempt
    from hawkesbench.theory.ceiling import has_ceiling

    if ceiling and not has_ceiling(job.cell.scenario.load()):
        raise InputError(f"{job.cell.scenario.name} has no ceiling")
    cell = job.cell.ceiling() if ceiling else job.cell
    return Attempt(cell, Trial(place.phase, job.protocol.seed, job.lengths[0], place.trial), strict=True)


def _show_failure(error: BaseException, debug: bool) -> int:
    import bdb
    import pdb

    if not isinstance(error, bdb.BdbQuit):
        traceback.print_exception(error, file=sys.stderr)
        if debug:
            pdb.post_mortem(error.__traceback__)
    return 1


def _show_outcome(attempt: Attempt, most: int | None) -> None:
    from hawkesbench.running.mistakes import wrong_edges

    outcome = attempt.outcome
    figures = {**outcome, **outcome.get("metrics", {}), **outcome.get("diagnostics", {})}
    figures |= {f"last {name}": points[-1][1] for name, points in outcome.get("training", {}).items()}
    for name, value in figures.items():
        if isinstance(value, int | float):
            print(f"  {name:20} {_short(value)}")
    if attempt.estimate is None or attempt.instance is None:
        return
    for kind, table in wrong_edges(attempt.estimate, attempt.instance).items():
        print(f"{len(table)} {kind} edges" + ":" * bool(len(table)))
        if len(table):
            print(table[:most].to_string(index=False, na_rep="", float_format=_short))
        if most is not None and len(table) > most:
            print(f"and {len(table) - most} more; --all-edges lists them")


def _short(value: Any) -> str:
    return f"{value:.4g}" if isinstance(value, float) else str(value)
