"""A folder of spikes that Kilosort sorted and phy curated. Its ``params.py`` is searched, never run."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from hawkesbench.errors import InputError
from hawkesbench.reading.arrays import load_arrays
from hawkesbench.reading.cells import listing
from hawkesbench.reading.columns import matches
from hawkesbench.reading.delimited import read_delimited
from hawkesbench.reading.header import read_text
from hawkesbench.reading.layout import Spelling
from hawkesbench.reading.numbers import NUMBER, parse_numbers
from hawkesbench.reading.table import Table, numbered

# A person's curation comes before the sorter's own labels.
_LABEL_FILES = ("cluster_group.tsv", "cluster_groups.csv", "cluster_info.tsv", "cluster_kslabel.tsv")


def is_phy(folder: Path) -> bool:
    return "spike_times.npy" in _files(folder)


def _files(folder: Path) -> dict[str, Path]:
    """By their names in lower case, which is how Windows and macOS find them. Of two such, the one so spelt wins."""
    return {path.name.lower(): path for path in sorted(folder.iterdir()) if path.is_file()}


def read_phy(folder: Path, encoding: str) -> Table:
    files = _files(folder)
    clusters = files.get("spike_clusters.npy") or files.get("spike_templates.npy")
    if clusters is None:
        raise InputError(f"{folder.name} has spike_times.npy, but neither spike_clusters.npy nor spike_templates.npy")
    paths = [files["spike_times.npy"], clusters]
    times, nodes = (load_arrays(path)[""].ravel() for path in paths)
    if len(times) != len(nodes):
        raise InputError(f"{paths[0].name} has {len(times)} spikes, but {paths[1].name} has {len(nodes)}")
    frame, notes = numbered(pd.DataFrame({"time": times, "node": nodes}, copy=False)), []
    if noise := _noise_clusters(files, encoding):
        is_noise = np.isin(nodes, noise)
        frame = frame[~is_noise]
        notes.append(
            f"Clusters curated as noise, left out: {len(noise):,} ({listing(noise)}), with {is_noise.sum():,} spikes."
        )
    settings = read_text(files["params.py"], encoding) if "params.py" in files else ""
    rate = re.search(rf"(?m)^\s*sample_rate\s*=\s*(?:[\w.]+\()?({NUMBER})", re.sub(r"(?<=\d)_", "", settings))
    if rate and 0 < float(rate[1]) < np.inf:
        return Table(frame, settled=True, of_cells=True, unit="seconds", ticks=float(rate[1]), notes=notes)
    return Table(frame, settled=True, of_cells=True, unit="samples", notes=notes)


def _noise_clusters(files: dict[str, Path], encoding: str) -> list[int]:
    for name in _LABEL_FILES:
        if name not in files or not files[name].stat().st_size:
            continue
        table = read_delimited(files[name], encoding, {"node": None, "group": "group"})
        ids = matches(table.columns, "node", None)
        groups = matches(table.columns, "group", "group") or matches(table.columns, "group", "KSLabel")
        if ids and groups:
            noise = table.iloc[:, ids[0]][table.iloc[:, groups[0]].str.lower() == "noise"]
            return np.unique(parse_numbers(noise, Spelling())).astype(int).tolist()
    return []
