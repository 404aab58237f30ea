"""The published results: one file for each method, keyed by declared versions, so that tidying code costs nothing."""

import gzip
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from hawkesbench.analysis.records import CEILING, Record
from hawkesbench.files import write_whole
from hawkesbench.plugins.presets import resolve
from hawkesbench.plugins.registry import Kind, find, installed
from hawkesbench.running.cell import keyed, revision
from hawkesbench.running.store import FORMAT, read_file, record_files, trial_key
from hawkesbench.running.versions import CEILING_VERSION, SCORING

FOLDER = Path(__file__).parents[1] / "published"
_PLUGIN_FIELDS = [kind + end for kind in ("method", "scenario") for end in ("", "_options", "_changes", "_version")]
# A curve takes the place of an older one that agrees with it in these.
_CELL_FIELDS = ("method", "method_changes", "scenario", "scenario_changes", "hints", "d", "cut")
_KEY_FIELDS = [*_PLUGIN_FIELDS, "hints", "d", "cut", "bound", "scoring_version"]
# Of use only to whoever ran the trial.
_PRIVATE_FIELDS = ("code", "traceback", "replay", "training", "diagnostics")


def records(folder: Path = FOLDER, method: str = "") -> Iterator[Record]:
    """All published records, or one method's."""
    for path in record_files(folder, method and f"{method}."):
        yield from read_file(path)


def curve_key(identity: Record) -> str:
    """The key under which a cell's curve is published."""
    return str(_public_identity(identity)["curve"])


def update(fresh: list[Record], folder: Path = FOLDER) -> None:
    """Publish these curves, each in place of its cell's former one."""

    def cell(record: Record) -> tuple:
        return tuple(record[name] for name in _CELL_FIELDS)

    renewed = set(map(cell, fresh))
    for method in {record["method"] for record in fresh}:
        kept = [record for record in records(folder, method) if cell(record) not in renewed]
        pack(kept + [record for record in fresh if record["method"] == method], folder)


def pack(records: Iterable[Record], folder: Path = FOLDER) -> None:
    """Replace the file of each method among the records, and no other."""
    by_method: dict[str, dict[tuple, Record]] = defaultdict(dict)
    for record in map(_public, records):
        by_method[record["method"]][record["curve"], *trial_key(record)] = record
    for method, own in by_method.items():
        lines = [json.dumps(own[key], separators=(",", ":")) + "\n" for key in sorted(own)]
        write_whole(folder / "records" / f"{method}.jsonl.gz", gzip.compress("".join(lines).encode(), mtime=0))


def outdated(record: Record) -> str:
    """How a record's declared versions differ from those installed; empty if they do not."""
    versions: dict[str, tuple[int, int | None]]
    if record["method"] == CEILING:
        versions = {"the ceiling": (record["method_version"], CEILING_VERSION)}
    else:
        versions = {
            record["method"]: (record["method_version"], _installed_version("method", record["method"])),
            "the scoring": (record["scoring_version"], SCORING),
        }
    versions[record["scenario"]] = record["scenario_version"], _installed_version("scenario", record["scenario"])
    changes = [
        f"{name} was at version {then} and is now at {now}"
        for name, (then, now) in versions.items()
        if now not in (None, then)
    ]
    return "; ".join(changes)


def _installed_version(kind: Kind, name: str) -> int | None:
    """None for a name that is no plugin's, even through a preset."""
    plugin = resolve(kind, name)["plugin"] if name.isidentifier() else name
    return find(kind, plugin).version if plugin in installed(kind) else None


def _public_identity(record: Record) -> Record:
    identity = {name: record[name] for name in _KEY_FIELDS if name in record}
    identity |= {f"{kind}_code": revision(record[f"{kind}_version"]) for kind in ("method", "scenario")}
    return keyed(identity)


def _public(record: Record) -> Record:
    public = {name: value for name, value in record.items() if name not in _PRIVATE_FIELDS}
    # Clock readings at full length would be most of the compressed size.
    for name, digits in {"seconds": 2, "simulate_seconds": 1}.items():
        if name in record:
            public[name] = float(f"{record[name]:.{digits}g}")
    public["finished"] = record["finished"] // 1000 * 1000
    return {"format": FORMAT, **public, **_public_identity(record), "published": True}
