"""A public recording with a known graph, as a scenario. T is the length of the stretch that is observed."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field
from scipy import sparse

from hawkesbench.errors import Skip
from hawkesbench.model.events import Events
from hawkesbench.plugins.scenario import Instance, Scenario
from hawkesbench.scenarios.downloading import checked_files


@dataclass(frozen=True)
class Recorded(Scenario):
    """A trial is a random stretch of one recording. Self-loops are not scored.

    Attributes:
        folder: Where the files are, or where to put them. The default is the user's cache.
        download: Whether to fetch missing files from their makers.
        url: A mirror of the upstream folder or archive.
    """

    upstream: ClassVar[str]
    checksums: ClassVar[dict[str, str]]
    nodes: ClassVar[int]
    window: ClassVar[tuple[float, float]]
    event_count: ClassVar[int]

    # The checksums fix the data, so where it came from is no part of a result.
    folder: Annotated[str | None, Field(exclude=True)] = None
    download: Annotated[bool, Field(exclude=True)] = False
    url: Annotated[str | None, Field(exclude=True)] = None

    @abstractmethod
    def read(self, *files: Path) -> tuple[Events, np.ndarray]:
        """The whole recording, and its graph as ``[source, target]``, from the files in the order of `checksums`."""

    def stretch(self, events: Events, start: float, T: float) -> Events:
        """What is observed from ``start`` for the time T."""
        rows = slice(np.searchsorted(events.times, start), np.searchsorted(events.times, start + T, side="right"))
        times = np.minimum(events.times[rows] - start, T)
        sites = None if events.sites is None else events.sites[rows]
        return Events(times, events.nodes[rows], events.d, T, sites=sites, links=events.links)

    def draw(self, d: int, T: float, rng: np.random.Generator) -> Instance:
        first, last = self.window
        if (last - first) * (1 + 1e-9) < T:
            raise Skip(f"the recording lasts only {last - first:g}")
        whole = _whole(self)
        start = first + rng.uniform(0, max(last - first - T, 0))
        return replace(whole, events=self.stretch(whole.events, start, T))

    def size(self, d: int) -> int:
        _files(self)
        return self.nodes

    def event_rate(self, d: int) -> float:
        return self.event_count / (self.window[1] - self.window[0])

    def lengths(self) -> list[float]:
        return [(self.window[1] - self.window[0]) / share for share in (16, 8, 4, 2, 1)]


@cache
def _whole(data: Recorded) -> Instance:
    events, truth = data.read(*_files(data))
    return Instance(events, sparse.csr_array(truth.T != 0), sparse.eye_array(data.nodes, dtype=bool, format="csr"))


@cache
def _files(data: Recorded) -> list[Path]:
    import pooch

    folder = Path(data.folder).expanduser() if data.folder else pooch.os_cache("hawkesbench") / type(data).__name__
    return checked_files(folder, data.checksums, (data.url or data.upstream) if data.download else None)
