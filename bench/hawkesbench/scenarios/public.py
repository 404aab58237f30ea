"""Public recordings with a known graph, as scenarios. T is the length of the stretch that is observed."""

import hashlib
import tarfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from hawkesbench.errors import InputError, Skip
from hawkesbench.plugins.scenario import Instance, Scenario

_GITHUB = "https://raw.githubusercontent.com"


@dataclass(frozen=True)
class Recorded(Scenario):
    """A trial is a random stretch of one recording. Self-loops are not scored, and no hint is given.

    Attributes:
        folder: Where the files are, or where to put them. The default is the user's cache.
        download: Whether to fetch missing files from their makers.
        url: A mirror of the upstream folder or archive.
    """

    upstream: ClassVar[str]
    checksums: ClassVar[dict[str, str]]  # The events' file first, and the truth's last.
    nodes: ClassVar[int]
    window: ClassVar[tuple[float, float]]
    event_count: ClassVar[int]
    sequence: ClassVar[str | None] = None

    # The checksums fix the data, so where it came from is no part of a result.
    folder: Annotated[str | None, Field(exclude=True)] = None
    download: Annotated[bool, Field(exclude=True)] = False
    url: Annotated[str | None, Field(exclude=True)] = None

    def draw(self, d: int, T: float, rng: np.random.Generator) -> Instance:
        from hawkesbench.reading.recording import Layout, read_recording
        from hawkesbench.reading.truth import read_truth

        (first, last), files = self.window, _files(self)
        if (last - first) * (1 + 1e-9) < T:
            raise Skip(f"the recording lasts only {last - first:g}")
        start = first + rng.uniform(0, max(last - first - T, 0))
        events = read_recording(_table(files[0]), Layout(sequence=self.sequence, start=start, end=start + T)).events
        edges, unscored = read_truth(files[-1], events.labels, "source")
        return Instance(events, edges, unscored)

    def size(self, d: int) -> int:
        _files(self)
        return self.nodes

    def event_rate(self, d: int) -> float:
        return self.event_count / (self.window[1] - self.window[0])

    def lengths(self) -> list[float]:
        return [(self.window[1] - self.window[0]) / share for share in (16, 8, 4, 2, 1)]


@cache
def _table(path: Path) -> Any:
    from hawkesbench.reading.sources import read_table

    return read_table(path, "utf-8", {"time": None, "node": None})


@cache
def _files(data: Recorded) -> list[Path]:
    """The data set's files, checked, and fetched first if that was asked for."""
    import pooch

    folder = Path(data.folder).expanduser() if data.folder else pooch.os_cache("hawkesbench") / type(data).__name__
    for name, checksum in data.checksums.items():
        if (folder / name).exists():
            _verify((folder / name).read_bytes(), checksum, folder / name)
        elif data.download:
            _fetch(data.url or data.upstream, folder / name, checksum)
        else:
            raise InputError(f"{folder} has no {name}: set scenario.folder to its folder, or scenario.download=true")
    return [folder / name for name in data.checksums]


def _fetch(address: str, path: Path, checksum: str) -> None:
    import tempfile

    import pooch

    packed = address.endswith(".tar.gz")
    address = address if packed else f"{address}/{path.name}"
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        draft = Path(scratch, "download")
        try:
            pooch.HTTPDownloader(timeout=60)(address, str(draft), None)
            if packed:
                with tarfile.open(draft) as archive:
                    members = [one for one in archive if one.isfile() and PurePosixPath(one.name).name == path.name]
                    content = archive.extractfile(members[0]).read() if members else b""  # type: ignore[union-attr]
                draft.write_bytes(content)
        except (OSError, tarfile.TarError) as error:
            raise InputError(f"cannot download {address}: {error}") from None
        _verify(draft.read_bytes(), checksum, address)
        draft.replace(path)


def _verify(content: bytes, checksum: str, origin: object) -> None:
    if hashlib.sha256(content).hexdigest() != checksum:
        raise InputError(f"{origin} is not the published file: its SHA-256 checksum differs")


@dataclass(frozen=True)
class HuaweiWireless(Recorded):
    """Real telecom alarms, a sequence for each device (Huawei Noah's Ark Lab, PCIC 2021; MIT licence)."""

    upstream = f"{_GITHUB}/gcastle-hub/dataset/e6bfbde898baf1d013cc1473ab484938e4d906d2/alarm/18V_55N_Wireless.tar.gz"
    checksums: ClassVar = {
        "Alarm.csv": "e0d00da11f2ebea500fc14c6abdcea5c444d0e6e1d222101881d6b455894e2ab",
        "DAG.npy": "1acce7e860038f82e0a723d809dcdc9949828b251c705b5b7ed70daf3afb7f18",
    }
    nodes, window, event_count, sequence = 18, (30_684, 20_774_868), 34_838, "device_id"


@dataclass(frozen=True)
class Csl2023(Recorded):
    """Alarms of the NeurIPS 2023 CSL competition's sample, all devices pooled (Huawei; Apache 2.0)."""

    upstream = (
        f"{_GITHUB}/huawei-noah/trustworthyAI/46c3d29be7447638942255eeb607ef9b4b8e4632/competition/NeurIPS2023/sample"
    )
    checksums: ClassVar = {
        "alarm.csv": "7d9acb9fbad677037b656dc06d3cc8be9ab80ae08db6514ad57eaa4e4040613b",
        "true_graph.npy": "a2f0ae36a2ff95775a6ac3a6cb37598ffb3c3a973cb5253b292193694fc49a3d",
    }
    nodes, window, event_count = 59, (0, 604_800), 30_691


@dataclass(frozen=True)
class SpyconRen(Recorded):
    """Simulated spike trains of 20 neurons (Donner et al. 2024, doi 10.1371/journal.pcbi.1011964; MIT licence)."""

    upstream = f"{_GITHUB}/christiando/spycon/9720cfa0a71ffd70a07c71c4e0e77a02baeba550/data/gt_data"
    checksums: ClassVar = {
        "ren_simulation_1917_Cell1Block1_long_340_20_ei5_example.npz": (
            "b510577afcba5de20e0137f2e3e78c0e3c5b1801f9e5280e9d78f2489fe02722"
        )
    }
    nodes, window, event_count = 20, (0, 3600), 93_699
