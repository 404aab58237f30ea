"""Sending runs to W&B, each of them once."""

import contextlib
import json
import os
import re
import shutil
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from hawkesbench.analysis.curves import curves_of
from hawkesbench.analysis.editions import latest, told_apart
from hawkesbench.analysis.records import Record
from hawkesbench.analysis.tables import Tables
from hawkesbench.errors import InputError
from hawkesbench.files import write_text
from hawkesbench.reporting.selection import select
from hawkesbench.reporting.wandb_content import LENGTH, TRAINING_STEP, RunContent, curve_run, summary_run
from hawkesbench.reporting.wandb_settings import SUPERSEDED, Sent, WandbSettings, import_wandb
from hawkesbench.running.draws import digest
from hawkesbench.running.store import standing, stream_curves

_PRIVATE = {
    "console": "off",
    "disable_git": True,
    "save_code": False,
    "x_disable_meta": True,
    "x_disable_stats": True,
    "x_save_requirements": False,
}
# By default wandb retries for days. A failure is better told at once, since the records keep.
_IMPATIENT = {
    "init_timeout": 30,
    **{f"x_{part}_retry_max": 3 for part in ("file_stream", "file_transfer", "graphql")},
    **{f"x_{part}_retry_wait_max_seconds": 2 for part in ("file_stream", "file_transfer", "graphql")},
}
# The errors in wandb's log after which data is missing. Others are of single attempts, or of optional queries.
_GAVE_UP = re.compile("upload|filestream|artifact|runfiles|upsert", re.IGNORECASE)


def curve_runs(folder: Path, keys: set[str]) -> Iterator[RunContent]:
    """The runs of these curves, from their own records and the ceilings' alone."""
    trained = set()

    def noting_training() -> Iterator[Record]:
        for record in stream_curves(folder, keys):
            if record.get("training"):
                trained.add(record["curve"])
            yield record

    tables = Tables(told_apart(latest(curves_of(noting_training()), keys)))
    for curve in tables.methods:
        records = stream_curves(folder, {curve.key}) if curve.key in trained else ()
        own = standing(record for record in records if record["curve"] == curve.key and record["phase"] == "main")
        yield curve_run(curve, tables, [record for record in own if record.get("training")])


def summary_runs(folder: Path, keys: set[str]) -> Iterator[RunContent]:
    """The summary of these curves, if any is stored. It tells nothing of the folder's other curves."""
    whole = select(folder, current=keys)
    chosen = whole.narrowed([curve for curve in whole.tables.methods if curve.key in keys])
    figures = folder / "report" / "figures"
    if len(chosen.tables.methods) < len(whole.tables.methods):
        from hawkesbench.reporting.gallery import all_panels
        from hawkesbench.reporting.report import write_figures

        figures = folder / "wandb" / "figures"
        write_figures(all_panels(chosen), figures)
    if chosen.tables.methods:
        yield summary_run(chosen.tables, figures.glob("*.png"))


class Sender:
    """Keeps a receipt for each run in the result folder, and so knows what a destination already has."""

    def __init__(self, folder: Path, sweep: str, settings: WandbSettings, again: bool) -> None:
        self._folder, self._sweep, self._settings, self._again = folder, sweep, settings, again
        # Tables stage their files by absolute path, so all of it stays inside the result folder.
        homes = {f"WANDB_{name.upper()}_DIR": str(folder / "wandb" / name) for name in ("data", "cache", "artifact")}
        for inherited in ("WANDB_RUN_ID", "WANDB_SWEEP_ID", "WANDB_RESUME"):
            os.environ.pop(inherited, None)
        self._wandb = import_wandb(WANDB_MODE=settings.mode, WANDB_SILENT="true", **homes)

    def send(self, content: RunContent) -> Sent:
        settings = self._settings
        server = self._wandb.setup().settings.base_url
        destination = [settings.mode, server, settings.entity, settings.project]
        path = self._folder / "wandb" / "sent" / f"{digest([destination, content.subject]).hex()[:24]}.json"
        fingerprint = digest([settings.group, asdict(replace(content, images={}))]).hex()
        former = json.loads(path.read_bytes()) if path.exists() else {"ids": []}
        if former.get("fingerprint") == fingerprint and not self._again and self._still_has(former["ids"][0]):
            return Sent(former["address"], fresh=False)
        with self._run(name=content.name, job_type=content.job_type, config=content.config, group=self._group) as run:
            # Should this run stay incomplete, the next one must replace it too.
            write_text(path, json.dumps({"ids": [*former["ids"], run.id]}))
            self._fill(run, content)
            address = run.project_url if settings.mode == "online" else ""
            receipt = {"ids": [run.id], "fingerprint": fingerprint, "address": address}
        for run_id in former["ids"]:
            self._supersede(run_id)
        write_text(path, json.dumps(receipt))
        return Sent(address, fresh=True)

    @property
    def _group(self) -> str:
        return self._settings.group or self._sweep

    def _still_has(self, run_id: str) -> bool:
        return self._settings.mode == "online" or bool(self._offline_folders(run_id))

    def _offline_folders(self, run_id: str) -> list[Path]:
        return list(self._folder.glob(f"wandb/offline-run-*-{run_id}"))

    @contextlib.contextmanager
    def _run(self, **options: Any) -> Iterator[Any]:
        settings = self._settings
        private = self._wandb.Settings(mode=settings.mode, **_PRIVATE, **_IMPATIENT)
        where = {"project": settings.project, "entity": settings.entity, "dir": self._folder}
        with self._wandb.init(settings=private, **where, **options) as run:
            log = Path(run.settings.log_internal)
            yield run
        if settings.mode == "online":
            _raise_refusals(log)

    def _fill(self, run: Any, content: RunContent) -> None:
        steps: dict[str, set[str]] = defaultdict(set)
        for row in content.history:
            steps[LENGTH if LENGTH in row else TRAINING_STEP].update(row)
        for step, keys in steps.items():
            run.define_metric(step)
            for key in sorted(keys - {step}):
                run.define_metric(key, step_metric=step)
        for row in content.history:
            run.log(row)
        media = {name: self._wandb.Table(sheet["columns"], sheet["rows"]) for name, sheet in content.tables.items()}
        media |= {name: self._wandb.Image(str(path)) for name, path in content.images.items()}
        if media:
            run.log(media)
        run.summary.update(content.summary)

    def _supersede(self, run_id: str) -> None:
        """Online the run gets a tag that the workspace hides. Offline it goes, so that a sync does not send both."""
        for folder in self._offline_folders(run_id):
            shutil.rmtree(folder)
        if self._settings.mode == "online":
            # It may have been deleted there, which serves as well.
            with contextlib.suppress(self._wandb.Error), self._run(id=run_id, resume="must", tags=[SUPERSEDED]):
                pass


def _raise_refusals(log: Path) -> None:
    """``finish`` returns as usual when the server refuses a run's data. Only the run's own log tells."""
    for line in log.read_text("utf-8").splitlines():
        entry = json.loads(line)
        if entry["level"].startswith("ERROR") and _GAVE_UP.search(entry["msg"]):
            raise InputError(f"W&B did not take the upload: {entry['msg']} {entry.get('error', '')}".strip()[:400])
