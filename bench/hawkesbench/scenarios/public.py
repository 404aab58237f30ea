"""The public recordings. The checksums fix each file's form, so each is read as just that."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import numpy as np

from hawkesbench.model.events import Events
from hawkesbench.model.hints import Hints
from hawkesbench.scenarios.recorded import Recorded

_GITHUB = "https://raw.githubusercontent.com"
_HUAWEI = f"{_GITHUB}/gcastle-hub/dataset/e6bfbde898baf1d013cc1473ab484938e4d906d2/alarm"
_CAUSALNET = f"{_GITHUB}/CGCL-codes/CausalNET/aaccce6dbd25eb4baa3711c250405aa1d8d6e7b1/datasets/synthetic"
_CAUSALNET_GRAPHS = {
    "true_graph.npy": "f62f9d7679e08aa05c1953873158da4590d0c8a492a6d3d954f631ed7bf421d2",
    "topology.npy": "48a3ccd4e512246b8214b664119ab97d1601c031f8feb9f63b57f657a85be39c",
}


@dataclass(frozen=True)
class Alarms(Recorded):
    """Alarms on devices, which are the sites. Their makers ask for an acyclic graph.

    Attributes:
        by_device: Give each device as a sequence of its own instead, for methods that know nothing of sites.
    """

    by_device: bool = False

    def read(self, *files: Path) -> tuple[Events, np.ndarray]:
        import pandas as pd

        alarms, truth, *topology = files
        table = pd.read_csv(alarms)
        links = np.load(topology[0]) if topology else None
        events = Events(
            table.start_timestamp, table.alarm_id, self.nodes, self.window[1], sites=table.device_id, links=links
        )
        return events, np.load(truth)

    def stretch(self, events: Events, start: float, T: float) -> Events:
        part = super().stretch(events, start, T)
        if not self.by_device:
            return part
        assert events.sites is not None
        masks = (part.sites == device for device in np.unique(events.sites))
        return Events.join([Events(part.times[own], part.nodes[own], part.d, T) for own in masks])

    def hints(self) -> Hints:
        return Hints(acyclic=True)


@dataclass(frozen=True)
class HuaweiWireless(Alarms):
    """Real telecom alarms on 55 devices (Huawei Noah's Ark Lab, PCIC 2021; MIT licence)."""

    version = 2
    upstream = f"{_HUAWEI}/18V_55N_Wireless.tar.gz"
    checksums: ClassVar = {
        "Alarm.csv": "e0d00da11f2ebea500fc14c6abdcea5c444d0e6e1d222101881d6b455894e2ab",
        "DAG.npy": "1acce7e860038f82e0a723d809dcdc9949828b251c705b5b7ed70daf3afb7f18",
    }
    nodes = 18
    window = (30_684, 20_774_868)
    event_count = 34_838


@dataclass(frozen=True)
class HuaweiMicrowave(Alarms):
    """Real telecom alarms on 474 linked devices (Huawei Noah's Ark Lab, PCIC 2021; MIT licence)."""

    upstream = f"{_HUAWEI}/25V_474N_Microwave.tar.gz"
    checksums: ClassVar = {
        "Alarm.csv": "10432befe2fc99e9854630f75fdf71f5e687d5a160343dfd8afba4028030df0a",
        "DAG.npy": "c7e13e0595959a00328a156c76066cc14de0c4e5428a126a67d0f1d1ed94b896",
        "Topology.npy": "16e0e0949ec1b92069a6c03fdad4142b832bc29a62c5951c6d18eb05630ecdc2",
    }
    nodes = 25
    window = (0, 518_400)
    event_count = 48_572


@dataclass(frozen=True)
class Csl2023(Alarms):
    """Alarms on 45 linked devices: the NeurIPS 2023 CSL competition's sample (Huawei; Apache 2.0)."""

    version = 2
    upstream = (
        f"{_GITHUB}/huawei-noah/trustworthyAI/46c3d29be7447638942255eeb607ef9b4b8e4632/competition/NeurIPS2023/sample"
    )
    checksums: ClassVar = {
        "alarm.csv": "7d9acb9fbad677037b656dc06d3cc8be9ab80ae08db6514ad57eaa4e4040613b",
        "true_graph.npy": "a2f0ae36a2ff95775a6ac3a6cb37598ffb3c3a973cb5253b292193694fc49a3d",
        "topology.npy": "c6f18bbb272509d1b374d2cfd87d6a5f7f05d037ffa3a1c29bf39cf5767bd6dc",
    }
    nodes = 59
    window = (0, 604_800)
    event_count = 30_691


@dataclass(frozen=True)
class CausalnetExp(Alarms):
    """Simulated alarms on 40 linked devices: CausalNET's set exp_v30_n40 (IJCAI 2024; MIT licence)."""

    upstream = f"{_CAUSALNET}/exp_v30_n40"
    checksums: ClassVar = {
        "alarm.csv": "429b9a22f7a302da7e5dd93eef33c9848f16fea9755074f0734a23ba89c3e573",
        **_CAUSALNET_GRAPHS,
    }
    nodes = 30
    window = (0, 1_750_000)
    event_count = 30_348


@dataclass(frozen=True)
class CausalnetWb(Alarms):
    """Simulated alarms on the same graphs: CausalNET's set wb_2.0 (IJCAI 2024; MIT licence)."""

    upstream = f"{_CAUSALNET}/wb_2.0"
    checksums: ClassVar = {
        "alarm.csv": "759299eb8818f0fd1f391394f165417306c3f9c340c667d2030b2ef978f682ea",
        **_CAUSALNET_GRAPHS,
    }
    nodes = 30
    window = (0, 2_700_000)
    event_count = 31_002


@dataclass(frozen=True)
class SpyconRen(Recorded):
    """Simulated spike trains of 20 neurons (Donner et al. 2024, doi 10.1371/journal.pcbi.1011964; MIT licence)."""

    version = 2
    upstream = f"{_GITHUB}/christiando/spycon/9720cfa0a71ffd70a07c71c4e0e77a02baeba550/data/gt_data"
    checksums: ClassVar = {
        "ren_simulation_1917_Cell1Block1_long_340_20_ei5_example.npz": (
            "b510577afcba5de20e0137f2e3e78c0e3c5b1801f9e5280e9d78f2489fe02722"
        )
    }
    nodes = 20
    window = (0, 3600)
    event_count = 93_699

    def read(self, *files: Path) -> tuple[Events, np.ndarray]:
        with np.load(files[0]) as arrays:
            events = Events(arrays["times"], arrays["ids"], self.nodes, self.window[1])
            sources, targets, weights = arrays["marked_edges"].T
        truth = np.zeros((self.nodes, self.nodes))
        truth[sources.astype(int), targets.astype(int)] = np.nan_to_num(weights)  # Only self-pairs are unknown.
        return events, truth


@dataclass(frozen=True)
class SnapInfopath(Recorded):
    """1,000 simulated cascades, in each of which a node fires at most once: SNAP's InfoPath example (BSD licence)."""

    upstream = f"{_GITHUB}/snap-stanford/snap/6924a035aabd1ce0a547b94e995e142f29eb5040/examples/infopath"
    checksums: ClassVar = {
        "example-cascades.txt": "fcb1e674655812db6cdbd92897b8a948ef427ae76050d7467aab648eb0bc80ca",
        "example-network.txt": "956d1b8519941826d5695633817e5a3c560cc88d5b099877707effe370a6977e",
    }
    nodes = 32
    window = (0, 10_000)
    event_count = 13_582
    cascade_length: ClassVar = 10.0  # No cascade in the file lasts longer.

    def read(self, *files: Path) -> tuple[Events, np.ndarray]:
        # Each file lists the nodes, and then its rows after a blank line.
        cascades, edges = (file.read_text("ascii").split("\n\n")[1].split() for file in files)
        sequences = []
        for cascade in cascades:
            nodes, times = np.array(cascade.split(";")[1].split(","), float).reshape(-1, 2).T
            sequences.append(Events(times - times.min(), nodes.astype(int), self.nodes, self.cascade_length))
        sources, targets = np.loadtxt(edges, int, delimiter=",", usecols=(0, 1), unpack=True)
        truth = np.zeros((self.nodes, self.nodes))
        truth[sources, targets] = 1
        return Events.join(sequences), truth

    def stretch(self, events: Events, start: float, T: float) -> Events:
        first = int(start / self.cascade_length)
        count = max(round(T / self.cascade_length), 1)
        return Events.join(list(events.split())[first : first + count])
