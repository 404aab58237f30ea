"""The command that runs one trial again, and failures grouped by where they arose."""

import re
import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from hawkesbench.analysis.records import Record
from hawkesbench.plugins.registry import defaults_of, find
from hawkesbench.running.cell import Cell, Choice
from hawkesbench.running.draws import Trial
from hawkesbench.running.failures import went_wrong


def replay_command(cell: Cell, trial: Trial) -> str:
    """To be run in the folder in which the sweep was."""
    words = [*_choose(cell.method), f"hints={cell.hints}", f"cut={cell.cut}"] if cell.method else ["--ceiling"]
    words += [*_choose(cell.scenario), f"d={cell.d}", f"T_over_log_d={trial.T_over_log_d!r}"]
    if cell.metrics:
        words.append(f"metrics={_spell([_nearby(metric.plugin) for metric in cell.metrics])}")
    words += [f"trial={trial.trial}", f"seed={trial.seed}", f"phase={trial.phase}"]
    return shlex.join(["hawkesbench", "trial", *words])


def failure_groups(records: Iterable[Record]) -> list[Record]:
    """One example for each place at which trials went wrong, with the ``count`` of those trials."""
    groups = defaultdict(list)
    for record in filter(went_wrong, records):
        if record["status"] == "ok":
            reason = "; ".join(f"the metric {name} failed: {text}" for name, text in record["metric_errors"].items())
            record = {**record, "fault": "metrics", "reason": reason, "origin": " ".join(record["metric_errors"])}
        groups[_place(record)].append(record)
    examples = []
    for group in groups.values():
        cheapest = min(group, key=lambda record: (record["d"], record["T"], record["trial"]))
        examples.append({**cheapest, "count": len(group)})
    return examples


def describe_failures(examples: Iterable[Record]) -> Iterator[str]:
    """Lines for the terminal, from the `failure_groups` of one job or of many."""
    merged: dict[tuple[str, ...], Record] = {}
    for example in examples:
        merged.setdefault(_place(example), {**example, "count": 0})["count"] += example["count"]
    for example in merged.values():
        trials = "1 trial" if example["count"] == 1 else f"{example['count']} trials"
        charge = "not counted" if "fault" in example else example["status"]
        yield f"{trials} of {example['method']} ({charge}): {example['reason']}"
        if "replay" in example:
            yield f"  {example['replay']}"


def _place(record: Record) -> tuple[str, ...]:
    return record["method"], record["status"], record["origin"]


def _choose(choice: Choice) -> Iterator[str]:
    yield f"{choice.kind}={_nearby(choice.plugin)}"
    if choice.label:
        yield f"{choice.kind}.label={_spell(choice.label)}"
    defaults = defaults_of(find(choice.kind, choice.plugin))
    for name, value in choice.options.items():
        if value != defaults.get(name):
            yield f"{'++' if isinstance(value, dict) else ''}{choice.kind}.{name}={_spell(value)}"


def _nearby(plugin: str) -> str:
    path = Path(plugin)
    return str(path.relative_to(Path.cwd())) if path.is_relative_to(Path.cwd()) else plugin


def _spell(value: Any) -> str:
    """A value in Hydra's grammar."""
    if isinstance(value, list | tuple):
        return "[" + ",".join(map(_spell, value)) + "]"
    if isinstance(value, dict):
        return "{" + ",".join(f"{key}:{_spell(inner)}" for key, inner in value.items()) + "}"
    if value is None:
        return "null"
    if not isinstance(value, str):
        return str(value).lower()
    plain = re.fullmatch(r"[A-Za-z_/][\w./:-]*", value, re.ASCII)
    if plain and value.lower() not in ("null", "true", "false", "inf", "nan"):
        return value
    return '"' + value.replace('"', r"\"") + '"'
