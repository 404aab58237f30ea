"""Trials as plain files, for programs that are not Python. `docs/outside.md` describes the files."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from hawkesbench.errors import InputError
from hawkesbench.files import write_text
from hawkesbench.model.events import Events
from hawkesbench.plugins.scenario import Instance
from hawkesbench.running.draws import Trial, observed
from hawkesbench.running.job import Job
from hawkesbench.running.recipes import recipe

MANIFEST = "export.json"


def export(job: Job) -> int:
    """Write the job's trials into its folder, and return their number."""
    if job.lengths == "auto":
        raise InputError("an outside program cannot take part in a search: give T_over_log_d=[200,400,800] or so")
    cell, folder = job.cell, Path(job.protocol.out)
    manifest: dict[str, Any] = {"scenario": recipe(cell), "hints": cell.hints, "seed": job.protocol.seed}
    manifest["trials"] = _earlier_trials(folder, manifest)
    scenario = cell.scenario.load()
    for part in ("data", "truth", "answers"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    _write_manifest(folder, manifest)
    for length in job.lengths:
        for number in range(job.protocol.trials):
            trial = Trial("main", job.protocol.seed, float(length), number)
            name = f"T{repr(trial.T_over_log_d).removesuffix('.0')}_trial{number}"
            instance = trial.draw(scenario, cell.scenario.name, cell.d)
            events = observed(instance, cell.hints)
            for subfolder, tables in (("data", _data_tables(events)), ("truth", _truth_tables(instance))):
                for ending, table in tables.items():
                    table.to_csv(folder / subfolder / f"{name}{ending}.csv", index=False)
            place = {"T_over_log_d": trial.T_over_log_d, "trial": number}
            manifest["trials"][name] = {**place, "d": events.d, "T": events.T, "events": len(events)}
    told = scenario.hints().on_track(cell.hints)
    index = pd.DataFrame([{"name": name, **entry} for name, entry in manifest["trials"].items()])
    index.assign(beta=told.beta, k=told.k, theta_min=told.theta_min).to_csv(folder / "data/trials.csv", index=False)
    _write_manifest(folder, manifest)
    return len(index)


def read_manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        return {name: manifest[name] for name in ("scenario", "hints", "seed", "trials")}
    except FileNotFoundError, NotADirectoryError:
        raise InputError(f"{folder} is not a folder that `hawkesbench export` wrote: it has no {MANIFEST}") from None
    except ValueError, KeyError, TypeError:
        raise InputError(f"{folder / MANIFEST} is damaged: delete it, and export into a new folder") from None


def _write_manifest(folder: Path, manifest: dict[str, Any]) -> None:
    write_text(folder / MANIFEST, json.dumps(manifest, indent=1))


def _earlier_trials(folder: Path, manifest: dict[str, Any]) -> dict[str, Any]:
    """An export may be extended. Anything else in its place would be overwritten, or be taken for its answers."""
    if not (folder / MANIFEST).exists():
        if taken := [part for part in ("data", "truth", "answers") if any(folder.glob(f"{part}/*"))]:
            raise InputError(f"{folder / taken[0]} already holds files: choose another out folder")
        return {}
    earlier = read_manifest(folder)
    trials = earlier.pop("trials")
    if earlier != json.loads(json.dumps(manifest)):
        raise InputError(f"{folder} holds an export of another scenario, d, track or seed: choose another out folder")
    return trials


def _data_tables(events: Events) -> dict[str, pd.DataFrame]:
    """All that a method may see, by the ending of its file's name."""
    tables = {"": _event_table(events)}
    if events.x0 is not None:
        tables[".x0"] = pd.DataFrame({"node": np.arange(events.d), "x0": events.x0})
    if events.sequences > 1:
        windows = {"sequence": np.arange(events.sequences), "start": events.bounds[:-1], "end": events.bounds[1:]}
        tables[".windows"] = pd.DataFrame(windows)
    if events.links is not None:
        sites, neighbours = events.links.nonzero()
        tables[".links"] = pd.DataFrame({"site": sites, "neighbour": neighbours})
    if events.inputs is not None:
        tables[".inputs"] = _event_table(events.inputs)
    return tables


def _event_table(events: Events) -> pd.DataFrame:
    table = pd.DataFrame({"time": events.times, "node": events.nodes})
    if events.sequences > 1:
        table["sequence"] = np.repeat(np.arange(events.sequences), np.diff(events.offsets))
    if events.sites is not None:
        table["site"] = events.sites
    return table


def _truth_tables(instance: Instance) -> dict[str, pd.DataFrame]:
    tables = {"": _pair_table(instance.edges).assign(edge=1)}
    if instance.ratios is not None and len(edges := tables[""]):
        edges["ratio"] = sparse.csr_array(instance.ratios)[edges.target.to_numpy(), edges.source.to_numpy()]
    if instance.unscored is not None:
        tables[".unscored"] = _pair_table(instance.unscored)
    return tables


def _pair_table(matrix: Any) -> pd.DataFrame:
    targets, sources = matrix.nonzero()
    return pd.DataFrame({"source": sources, "target": targets})
