"""Running the contract checks on a method."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from hawkesbench.errors import Skip, explain, traceback_text
from hawkesbench.machine import machine_cores
from hawkesbench.plugins.calling import Invalid
from hawkesbench.plugins.checks import CHECKS, Breach
from hawkesbench.running.cell import Choice
from hawkesbench.running.worker import Worker, WorkerLost


@dataclass(frozen=True)
class Verdict:
    """``outcome`` is "passed", "failed" or "skipped"."""

    check: str
    outcome: str
    reason: str = ""
    traceback: str = ""


def check_method(name: str | Path, options: dict[str, Any], time_limit: float = 600) -> Iterator[Verdict]:
    """Run each check in a worker, so that a crash or a hang fails that check alone."""
    choice, worker = Choice.named("method", name, options), Worker(machine_cores())
    choice.load()
    try:
        for check in CHECKS:
            worker.start(_run_check, choice, check)
            try:
                yield worker.receive(time_limit)
            except WorkerLost as lost:
                yield Verdict(check, "failed", str(lost))
    finally:
        worker.stop()


def assert_contract(name: str | Path, /, **options: Any) -> None:
    """For pytest: raise `AssertionError` unless the method, by name or path, passes every check."""
    verdicts = list(check_method(name, options))
    if not passes(verdicts):
        problems = [f"{one.check} {one.outcome}: {one.reason}" for one in verdicts if one.outcome != "passed"]
        tracebacks = [verdict.traceback for verdict in verdicts if verdict.traceback]
        raise AssertionError("\n".join([f"{name} breaks the contract", *problems, *tracebacks[:1]]))


def passes(verdicts: list[Verdict]) -> bool:
    """A method may decline tiny input, with a reason, but nothing else."""
    return all(one.outcome == "passed" or (one.check, one.outcome) == ("tiny input", "skipped") for one in verdicts)


def _run_check(choice: Choice, check: str) -> Iterator[Verdict]:
    try:
        method = replace(choice.load(), seed=1)
        method.prepare()
        CHECKS[check](method)
        yield Verdict(check, "passed")
    except Skip as skip:
        yield Verdict(check, "skipped", str(skip))
    except (Breach, Invalid) as breach:
        yield Verdict(check, "failed", str(breach))
    except (Exception, SystemExit) as error:
        yield Verdict(check, "failed", explain(error), traceback_text(error))
