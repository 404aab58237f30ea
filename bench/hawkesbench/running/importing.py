"""Scoring an outside program's answers to exported trials, as a method that is marked as imported."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from hawkesbench.analysis.records import CEILING, Record
from hawkesbench.errors import InputError
from hawkesbench.model.events import Events
from hawkesbench.model.hints import Hints
from hawkesbench.plugins.estimate import Cut, Estimate
from hawkesbench.plugins.method import Method
from hawkesbench.plugins.registry import installed
from hawkesbench.running.answers import read_answer
from hawkesbench.running.cell import Cell, keyed
from hawkesbench.running.draws import Trial
from hawkesbench.running.estimates import KeptEstimates, packed
from hawkesbench.running.exporting import read_manifest
from hawkesbench.running.fitting import fit, judge
from hawkesbench.running.recipes import Redrawer
from hawkesbench.running.runner import record_of
from hawkesbench.running.store import Writer

# A program that gives up on the hard trials must not gain by it.
_NO_ANSWER = {"status": "error", "exact": False, "reason": "there is no answer file", "origin": "no answer file"}


@dataclass(frozen=True)
class _Answered(Method):
    """Gives the answer that was read, so that it is cut and judged just as any method's is."""

    answer: Estimate | None = None

    def recover(self, events: Events, hints: Hints) -> Estimate:
        assert self.answer is not None
        return self.answer


def import_answers(
    exported: Path,
    answers: Path,
    name: str,
    out: Path,
    cut: Cut = "own",
    scenario_files: Sequence[str] = (),
    encoding: str = "utf-8-sig",
) -> list[Record]:
    """Store a record and an estimate for each exported trial. If any answer cannot be read, nothing is stored."""
    _check_name(name)
    manifest = read_manifest(exported)
    redrawer, track = Redrawer(manifest["scenario"], scenario_files), manifest["hints"]
    files = {path.name.lower(): path for path in answers.glob("*")}
    if not any(f"{label}.csv".lower() in files for label in manifest["trials"]):
        raise InputError(f"{answers} holds no answer: each is named as its trial's events are in {exported / 'data'}")
    identity = _identity(name, Cell(None, redrawer.choice, track, manifest["scenario"]["d"], cut))
    results = []
    for label, entry in manifest["trials"].items():
        trial = Trial("main", manifest["seed"], entry["T_over_log_d"], entry["trial"])
        outcome, content = _NO_ANSWER, None
        if path := files.get(f"{label}.csv".lower()):
            method = _Answered(read_answer(path, entry["d"], cut, encoding))
            instance = redrawer.draw(trial, entry["events"])
            estimate, _ = fit(method, redrawer.scenario, instance, track, cut)
            outcome = judge(estimate, instance, redrawer.scenario.hints().on_track(track)) | {"status": "ok"}
            content = packed(estimate)
        results.append((trial, record_of(identity, trial, {"events": entry["events"], **outcome}), content))
    kept, writer = KeptEstimates(out, identity["curve"]), Writer(out, identity["curve"])
    for trial, record, content in results:
        if content:
            kept.save(trial, content, manifest["scenario"])
        writer.append(record)
    return [record for _, record, _ in results]


def _check_name(name: str) -> None:
    if not re.fullmatch(r"\w[\w.+-]{0,59}", name):
        raise InputError(f"a method's name is up to 60 letters, digits and the marks _ . + -, which {name!r} is not")
    if name in (*installed("method"), CEILING):
        raise InputError(f"the name {name} is taken by an installed method: choose another")


def _identity(name: str, cell: Cell) -> Record:
    """That of any method on this cell, with nothing known of the code."""
    method = {"method": name, "method_options": {}, "method_changes": "imported", "method_code": "imported"}
    return keyed({**method, "method_version": 1, "imported": True, **cell.setting})
