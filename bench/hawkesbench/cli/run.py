"""``hawkesbench run``: a Hydra run or multirun, checked first and reported last."""

import argparse
import json
import sys
import time
import uuid
from dataclasses import dataclass, replace
from pathlib import Path

import hydra
from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig, OmegaConf

from hawkesbench.analysis.records import FAILURES
from hawkesbench.cli import config
from hawkesbench.cli.sweep import CONFIGS, expand, with_plugin_files
from hawkesbench.errors import InputError
from hawkesbench.reporting.wandb_mirror import Mirror
from hawkesbench.running.job import Job

_INFORMATION = ("-h", "--help", "--hydra-help", "-c", "--cfg", "-i", "--info", "-sc", "--shell-completion", "--version")


@dataclass
class Task:
    """What each Hydra job runs. It leaves a receipt, because Hydra hands back no results and stops at an error."""

    receipts: Path

    def __call__(self, composed: DictConfig) -> None:
        launcher = HydraConfig.get()
        number = 0 if OmegaConf.is_missing(launcher.job, "num") else launcher.job.num
        try:
            job = config.job_of(composed)[0]
            if "LocalLauncher" in launcher.launcher._target_ and job.protocol.cores is None:
                job = replace(job, protocol=replace(job.protocol, cores=1))  # It starts all jobs at once.
            receipt = {"failed": sum(record["status"] in FAILURES for record in job.run())}
        except (InputError, OSError) as error:
            receipt = {"error": str(error)}  # type: ignore[dict-item]
        try:
            self.receipts.mkdir(parents=True, exist_ok=True)
            draft = self.receipts / f"{number}.part"
            draft.write_text(json.dumps(receipt))
            draft.rename(draft.with_suffix(".json"))
        except OSError as error:
            print(f"hawkesbench run: {error}", file=sys.stderr)


def main(_: argparse.ArgumentParser, arguments: list[str]) -> int:
    config.register()
    arguments = with_plugin_files(arguments)
    if any(argument.split("=")[0] in _INFORMATION for argument in arguments):
        _launch(Path(), arguments)
        return 0
    jobs, wandb = expand(arguments)
    out, sweep = Path(jobs[0].protocol.out), f"{time.strftime('%Y-%m-%d_%H-%M-%S')}_{uuid.uuid4().hex[:4]}"
    receipts = out / "hydra" / sweep / "receipts"
    receipts.mkdir(parents=True)
    # Quoted, since a folder's name may hold anything that Hydra's grammar gives a meaning.
    home = "'" + str(receipts.parent).replace("'", r"\'").replace("${", r"\${") + "'"
    with Mirror(out, sweep, wandb) as mirror:
        mirror.follow(lambda: _finished_curves(jobs, receipts))
        _launch(receipts, [f"hydra.run.dir={home}", f"hydra.sweep.dir={home}", *arguments])
        return _conclude(jobs, receipts, mirror)


def _launch(receipts: Path, arguments: list[str]) -> None:
    task = Task(receipts)

    def hawkesbench(composed: DictConfig) -> None:
        task(composed)

    # Hydra's parser takes its overrides in one piece, so they go after the flags.
    flags = [argument for argument in arguments if "=" not in argument or argument.startswith("-")]
    sys.argv = ["hawkesbench run", *flags, *(argument for argument in arguments if argument not in flags)]
    try:
        hydra.main(CONFIGS, "config", version_base="1.3")(hawkesbench)()
    except SystemExit:
        if receipts == Path():
            raise  # Otherwise a launcher has lost a job and said so. What the other jobs stored is still reported.


def _finished_curves(jobs: list[Job], receipts: Path) -> set[str]:
    done = {int(path.stem) for path in receipts.glob("*.json")}
    waiting = {job.cell.identity["curve"] for number, job in enumerate(jobs) if number not in done}
    return {job.cell.identity["curve"] for job in jobs} - waiting


def _conclude(jobs: list[Job], receipts: Path, mirror: Mirror) -> int:
    from hawkesbench.cli.report import report

    outcomes = [json.loads(path.read_text()) for path in receipts.glob("*.json")]
    for error in {outcome["error"] for outcome in outcomes if "error" in outcome}:
        print(f"hawkesbench run: a job stopped: {error}", file=sys.stderr)
    out, curves = Path(jobs[0].protocol.out), {job.cell.identity["curve"] for job in jobs}
    report([out], out / "report", curves)
    mirror.finish(curves)
    lost = len(jobs) - sum("failed" in outcome for outcome in outcomes)
    failed = sum(outcome.get("failed", 0) for outcome in outcomes)
    if lost:
        print(f"{lost} of {len(jobs)} jobs did not finish; the same command goes on from there.", file=sys.stderr)
    if failed:
        print(f"{failed} trials failed, pilots included; retry_failed=true runs them again.", file=sys.stderr)
    return int(bool(lost or failed))
