"""``hawkesbench run``: a Hydra run or multirun, checked first and reported last."""

import argparse
import contextlib
import json
import os
import pickle
import sys
import time
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest import mock

import hydra
from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig, OmegaConf

from hawkesbench.cli import config
from hawkesbench.cli.sweep import CONFIGS, expand, quoted, with_plugin_files
from hawkesbench.errors import InputError, explain
from hawkesbench.files import write_text
from hawkesbench.reporting.wandb_mirror import Mirror
from hawkesbench.running.job import Job
from hawkesbench.running.replay import describe_failures, failure_groups

_INFORMATION = ("-h", "--help", "--hydra-help", "-c", "--cfg", "-i", "--info", "-sc", "--shell-completion", "--version")


@dataclass
class Desk:
    """The folder through which jobs get their orders and leave receipts.

    A job runs just what was checked, whenever and wherever it starts. Hydra hands back no results, and stops at the
    first error.
    """

    folder: Path
    working_folder: Path

    def hand_out(self, jobs: list[Job]) -> None:
        self.folder.mkdir(parents=True)
        for number, job in enumerate(jobs):
            (self.folder / f"{number}.pickle").write_bytes(pickle.dumps(job))

    def work(self) -> None:
        """What each Hydra job does."""
        own = HydraConfig.get().job
        order = self.folder / f"{0 if OmegaConf.is_missing(own, 'num') else own.num}.pickle"
        if not order.exists():
            raise FileNotFoundError(f"{order} is not on this machine: put `out` on a shared file system")
        receipt: dict[str, Any]
        try:
            # Relative paths in options mean what they meant to the user, even under hydra.job.chdir.
            with contextlib.chdir(self.working_folder if self.working_folder.is_dir() else "."):
                receipt = {"failures": failure_groups(pickle.loads(order.read_bytes()).run())}
        except (InputError, OSError) as error:
            receipt = {"error": str(error)}
        try:
            write_text(order.with_suffix(".json"), json.dumps(receipt))
            order.unlink()
        except OSError as error:
            print(f"hawkesbench run: {error}", file=sys.stderr)

    def receipts(self) -> list[dict[str, Any]]:
        return [json.loads(path.read_text()) for path in sorted(self.folder.glob("*.json"))]

    def finished_curves(self, jobs: list[Job]) -> set[str]:
        done = {int(path.stem) for path in self.folder.glob("*.json")}
        waiting = [job for number, job in enumerate(jobs) if number not in done]
        return _curves(jobs) - _curves(waiting)


def main(_: argparse.ArgumentParser, arguments: list[str]) -> int:
    config.register()
    arguments = with_plugin_files(arguments)
    if any(argument.split("=")[0] in _INFORMATION for argument in arguments):
        launch(arguments)
        return 0
    sweep = expand(arguments)
    jobs = [sweep.launcher.equip(job, len(sweep.jobs)) for job in sweep.jobs]
    for job in jobs:
        job.pin()
    out, name = Path(jobs[0].protocol.out), f"{time.strftime('%Y-%m-%d_%H-%M-%S')}_{uuid.uuid4().hex[:4]}"
    home = out / "hydra" / name
    desk = Desk(home / "jobs", Path.cwd())
    desk.hand_out(jobs)
    places = [f"hydra.run.dir={quoted(home)}", f"hydra.sweep.dir={quoted(home)}"]
    if sweep.launcher.kind in ("Slurm", "Local"):
        places.append(f"hydra.launcher.submitit_folder={quoted(home / '.submitit' / '%j')}")
    with Mirror(out, name, sweep.wandb) as mirror:
        mirror.follow(lambda: desk.finished_curves(jobs))
        with sweep.launcher.attending(home), _surviving_lost_jobs():
            launch([*places[:2], *arguments, *places[2:]], desk)
        return _conclude(jobs, desk, mirror)


def launch(arguments: list[str], desk: Desk | None = None) -> None:
    """Hand over to Hydra. Without a desk, the arguments must only ask for information."""

    def hawkesbench(_: DictConfig) -> None:
        assert desk is not None
        desk.work()

    # Hydra's parser takes its overrides in one piece, so they go after the flags and their values.
    flags = [
        argument
        for before, argument in zip(["", *arguments], arguments, strict=False)
        if "=" not in argument or argument.startswith("-") or before in ("-sc", "--shell-completion")
    ]
    sys.argv = ["hawkesbench", *flags, *(argument for argument in arguments if argument not in flags)]
    # argparse insists that each help be a string, and one of Hydra 1.3's is made on demand.
    with mock.patch.object(argparse.ArgumentParser, "_check_help"):
        hydra.main(CONFIGS, "config", version_base="1.3")(hawkesbench)()


@contextlib.contextmanager
def _surviving_lost_jobs() -> Iterator[None]:
    """A launcher raises when it loses a job. What the other jobs stored is still reported."""
    os.environ["HYDRA_FULL_ERROR"] = "1"  # Or Hydra prints a traceback and exits.
    try:
        yield
    except Exception as error:
        print(f"The launcher stopped: {explain(error)}", file=sys.stderr)


def _curves(jobs: list[Job]) -> set[str]:
    return {job.cell.identity["curve"] for job in jobs}


def _conclude(jobs: list[Job], desk: Desk, mirror: Mirror) -> int:
    from hawkesbench.cli.report import report

    receipts, out = desk.receipts(), Path(jobs[0].protocol.out)
    failures = [group for receipt in receipts for group in receipt.get("failures", [])]
    lost = len(jobs) - sum("failures" in receipt for receipt in receipts)
    news = sorted({f"A job stopped: {receipt['error']}" for receipt in receipts if "error" in receipt})
    try:
        report([out], out / "report", _curves(jobs))
        mirror.finish(_curves(jobs))
    except InputError as error:
        if not lost:
            raise
        news.append(f"There is no report: {error}")
    if lost:
        news.append(f"{lost} of {len(jobs)} jobs did not finish; the same command goes on from there.")
    if failures:
        news.append("Trials failed, pilots included; retry_failed=true runs them again. To replay one:")
        news += describe_failures(failures)
    for line in news:
        print(line, file=sys.stderr)
    return int(bool(lost or failures))
