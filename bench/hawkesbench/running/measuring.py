"""Metric plugins: taking them on a trial, at once or later on its kept estimate."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from hawkesbench.analysis.records import Record
from hawkesbench.errors import InputError, explain
from hawkesbench.plugins.estimate import Estimate
from hawkesbench.plugins.fingerprint import fingerprint
from hawkesbench.plugins.scenario import Instance
from hawkesbench.plugins.training import plain_number
from hawkesbench.running.cell import Choice
from hawkesbench.running.draws import Trial
from hawkesbench.running.estimates import KeptEstimates
from hawkesbench.running.recipes import Redrawer
from hawkesbench.running.store import Writer, read_records, trial_key

_FIELDS = ("metrics", "metric_codes", "metric_errors")


def metric_choices(names: Sequence[str]) -> tuple[Choice, ...]:
    choices = tuple(Choice.named("metric", name) for name in dict.fromkeys(names))
    if len({choice.name for choice in choices}) < len(choices):
        raise InputError(f"two of the metrics {', '.join(names)} have one name: rename one")
    return choices


def measured(
    record: Record,
    metrics: Sequence[Choice],
    codes: dict[str, str],
    estimate: Estimate,
    instance: Instance,
    strict: bool = False,
) -> Record:
    """The record, with these metrics in place of any former values. Unless ``strict``, an error is only noted."""
    renewed = {choice.name for choice in metrics}
    fields = {
        field: {name: value for name, value in record.get(field, {}).items() if name.split(".")[0] not in renewed}
        for field in _FIELDS
    }
    for choice in metrics:
        try:
            fields["metrics"] |= _figures(choice, estimate, instance)
            fields["metric_codes"][choice.name] = codes[choice.name]
        except Exception as error:
            if strict:
                raise
            fields["metric_errors"][choice.name] = explain(error)
    others = {name: value for name, value in record.items() if name not in _FIELDS}
    return others | {field: values for field, values in fields.items() if values}


def lacks_metrics(record: Record, codes: dict[str, str]) -> bool:
    return not codes.items() <= record.get("metric_codes", {}).items()


def remeasured(
    record: Record, metrics: Sequence[Choice], codes: dict[str, str], estimate: Estimate, instance: Instance
) -> Record:
    """A stored record's successor. It is only just later, since the trial itself is no newer than it was."""
    return measured(record, metrics, codes, estimate, instance) | {"finished": round(record["finished"] + 0.001, 3)}


def score_kept(folder: Path, metrics: Sequence[Choice], scenario_files: Sequence[str] = ()) -> Iterator[Record]:
    """Take the metrics on every kept estimate that lacks them, store the results, and yield every such record.

    A curve whose events can no longer be drawn is left out, and said so by an `InputError` after the others are done.
    """
    codes = {choice.name: choice.key(fingerprint(choice.load())) for choice in metrics}
    curves = sorted(path.parent.name for path in folder.glob("estimates/*/scenario.json"))
    if not curves:
        raise InputError(f"{folder} holds no estimates: run the sweep with keep_estimates=true")
    problems = []
    for curve in curves:
        try:
            yield from _score_curve(folder, curve, metrics, codes, scenario_files)
        except InputError as error:
            problems.append(str(error))
    if problems:
        raise InputError(f"{len(problems)} of {len(curves)} curves were left out: {problems[0]}")


def _score_curve(
    folder: Path, curve: str, metrics: Sequence[Choice], codes: dict[str, str], scenario_files: Sequence[str]
) -> Iterator[Record]:
    kept, writer = KeptEstimates(folder, curve), Writer(folder, curve)
    redrawer = Redrawer(kept.recipe(), scenario_files)
    for record in read_records([folder], curve):
        trial = Trial(*trial_key(record))
        if record["status"] != "ok" or not kept.has(trial):
            continue
        if lacks_metrics(record, codes):
            record = remeasured(record, metrics, codes, kept.load(trial), redrawer.draw(trial, record["events"]))
            writer.append(record)
        yield record


def _figures(choice: Choice, estimate: Estimate, instance: Instance) -> dict[str, float | None]:
    result = choice.load().measure(estimate, instance)
    named = {choice.name: result}
    if isinstance(result, dict):
        named = {f"{choice.name}.{key}": value for key, value in result.items()}
    return {name: None if value is None else plain_number(value) for name, value in named.items()}
