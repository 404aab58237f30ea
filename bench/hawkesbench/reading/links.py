"""Which sites are neighbours."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from hawkesbench.errors import InputError
from hawkesbench.reading.arrays import load_arrays
from hawkesbench.reading.cells import label, listing, row_name
from hawkesbench.reading.columns import matches
from hawkesbench.reading.layout import Layout
from hawkesbench.reading.sources import opened


def linked_sites(sites: np.ndarray | None, labels: list[str], layout: Layout) -> tuple[np.ndarray | None, Any]:
    """The number of each event's site, and the matrix of links between those numbers."""
    links = layout.links
    if links is None:
        return sites, None
    if sites is None:
        raise InputError("--links joins sites, so it needs --site to name their column")
    if isinstance(links, str | Path) and Path(links).suffix.lower() == ".npy":
        links = load_arrays(Path(links))[""]
    if isinstance(links, np.ndarray) or sparse.issparse(links):
        return _numbers(labels, links.shape)[sites], sparse.csr_array(links != 0)
    pairs = _pairs(pd.DataFrame(links) if isinstance(links, list | tuple) else links, labels, layout.encoding)
    # A site with no events still joins its neighbours.
    names = pd.Index([*labels, *sorted(set(pairs.ravel()) - set(labels))], dtype=object)
    ends = [names.get_indexer(side) for side in pairs.T]
    return sites, sparse.csr_array((np.ones(len(pairs), bool), ends), shape=(len(names), len(names)))


def _numbers(labels: list[str], shape: tuple[int, ...]) -> np.ndarray:
    if len(shape) != 2 or shape[0] != shape[1]:
        raise InputError(f"--links must be a square matrix or a table of pairs, not an array of shape {shape}")
    if others := [name for name in labels if not (name.isdecimal() and int(name) < shape[0])]:
        raise InputError(
            f"--links is a matrix of the sites 0 to {shape[0] - 1}, but the recording has {listing(others)}"
        )
    return np.array(labels).astype(np.int32)


def _pairs(source: Any, labels: list[str], encoding: str) -> np.ndarray:
    """(links, 2) labels. The two columns may have any names, or none."""
    with opened(source, Layout(encoding=encoding), {"source": "source", "target": "target"}) as table:
        frame = table.whole()
    places = [place for side in ("source", "target") for place in matches(frame.columns, side, side)]
    cells = frame.astype(object).fillna("").map(label)
    if len(places) != 2:
        places = [place for place in range(frame.shape[1]) if (cells.iloc[:, place] != "").any() or frame.empty]
    if len(places) > 2:
        places = [place for place in places if cells.iloc[:, place].isin(labels).mean() > 0.5]
    if len(places) != 2:
        raise InputError("--links must have two columns of sites, or name those source and target")
    frame, pairs = frame.iloc[:, places], cells.iloc[:, places].to_numpy(object)
    if (blank := (pairs == "").any(axis=1)).any():
        raise InputError(f"--links: {row_name(frame.index, int(blank.argmax()))} lacks a site")
    header = [label(name) for name in frame.columns]
    if isinstance(source, str | Path) and table.has_header and set(header) & {*labels, *pairs.ravel()}:
        pairs = np.vstack([np.array(header, object), pairs])
    if len(pairs) and not set(pairs.ravel()) & set(labels):
        raise InputError(
            f"--links names none of the recording's sites: it has {pairs[0, 0]!r}, the recording {labels[0]!r}"
        )
    return pairs
