"""Public recordings: fetched from a local server, and read from ../shared/data where that exists."""

import hashlib
import tarfile
import threading
from dataclasses import dataclass
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pandas as pd
import pytest

import hawkesbench as hb
from hawkesbench.scenarios.recorded import Recorded
from helpers import call, cli


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A data set of our own, its folder, and its address on a local server."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    folder = tmp_path / "served"
    folder.mkdir()
    (folder / "events.csv").write_text("time,node\n1,0\n2,1\n9,0\n")
    np.save(folder / "truth.npy", [[0, 1], [0, 0]])

    @dataclass(frozen=True)
    class Tiny(Recorded):
        checksums = {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in sorted(folder.iterdir())}  # noqa: RUF012
        nodes, window, event_count = 2, (0, 10), 3

        def read(self, events, truth):
            table = pd.read_csv(events)
            return hb.Events(table.time, table.node, 2, 10), np.load(truth)

    with tarfile.open(tmp_path / "all.tar.gz", "w:gz") as archive:
        archive.add(folder, "inner")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield Tiny, folder, f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize("path", ["served", "all.tar.gz"])
def test_a_download_is_made_only_on_request_and_then_kept(served, tmp_path, path):
    Tiny, _, address = served
    with pytest.raises(hb.InputError, match=r"scenario\.download=true"):
        Tiny(str(tmp_path / "cache"), url=f"{address}/{path}").size(2)
    Tiny(str(tmp_path / "cache"), True, f"{address}/{path}").size(2)
    instance = Tiny(str(tmp_path / "cache")).draw(2, 10.0, np.random.default_rng(0))
    assert (len(instance.events), np.argwhere(instance.edges.toarray()).tolist()) == (3, [[1, 0]])


def test_a_changed_or_missing_download_leaves_nothing(served, tmp_path):
    Tiny, folder, address = served
    (folder / "events.csv").write_text("time,node\n")
    with tarfile.open(tmp_path / "changed.tar.gz", "w:gz") as archive:
        archive.add(folder, "inner")
    for path, message in (
        ("served", "does not match"),
        ("changed.tar.gz", "checksum differs"),
        ("nowhere", "cannot download"),
    ):
        with pytest.raises(hb.InputError, match=message):
            Tiny(str(tmp_path / "cache"), True, f"{address}/{path}").size(2)
    assert not list((tmp_path / "cache").iterdir())


@pytest.mark.parametrize(
    ("pattern", "truth", "sequence", "least"),
    [
        ("spycon_ren_sim/*.npz", "spycon_ren_sim/*.npz", None, 0.9),
        ("csl2023_sample/alarm.csv", "csl2023_sample/true_graph.npy", None, 0.85),
        ("huawei*Wireless/Alarm.csv", "huawei*Wireless/DAG.npy", "device_id", 0.48),
    ],
)
def test_development_scores_hold(shared, pattern, truth, sequence, least):
    events, graph = (next(shared.glob(name)) for name in (pattern, truth))
    assert hb.recover(events, truth=graph, truth_rows="source", sequence=sequence).scores["f1"] >= least


@pytest.mark.parametrize(
    ("pattern", "options"),
    [
        ("glmcc_sim20", []),
        ("etas_catalogs/*.csv", ["--grid", 1]),
        ("usgs_comcat/*.csv", ["--grid", 1]),
        ("easytpp*/*.json", []),
    ],
)
def test_recordings_without_a_truth_give_a_page(shared, tmp_path, pattern, options):
    assert "Long enough?" in call("recover", next(shared.glob(pattern)), *options, "--out", tmp_path / "edges.csv")
    assert "Goodness of fit" in (tmp_path / "edges.html").read_text("utf-8")


def test_a_recording_is_a_scenario_that_shows_f1_against_length(shared, tmp_path):
    folder = f"scenario.folder={shared / 'csl2023_sample'}"
    cli("run", "scenario=csl2023", folder, "hints=none", "trials=1", "wandb.mode=disabled", cwd=tmp_path)
    curve = pd.read_csv(tmp_path / "results/report/curves.csv")
    assert curve.f1.iloc[-1] > max(curve.f1.iloc[0], 0.8, curve.f1_all_edges.max())
    assert list((tmp_path / "results/report/figures").glob("f1-*.png"))


@pytest.mark.parametrize(
    ("name", "folder", "edges", "sites", "links", "longest_lag"),
    [
        ("huawei_wireless", "huawei_18V_55N_Wireless", 69, 55, None, 60),
        ("huawei_microwave", "huawei_25V_474N_Microwave", 148, 474, 440, None),
        ("csl2023", "csl2023_sample", 147, 45, 166, 60),
        ("causalnet_exp", "causalnet_sim/exp_v30_n40", 228, 40, 146, 60),
        ("causalnet_wb", "causalnet_sim/wb_2.0", 228, 40, 146, 60),
        ("spycon_ren", "spycon_ren_sim", 18, None, None, 0.006),
        ("snap_infopath", "snap_infopath", 57, None, None, 1),
    ],
)
def test_each_recording_is_whole_and_its_graph_points_forwards(shared, name, folder, edges, sites, links, longest_lag):
    scenario = hb.load_scenario(name, folder=str(shared / folder))
    instance = scenario.draw(scenario.size(2), scenario.lengths()[-1], np.random.default_rng(0))
    events = instance.events
    assert (len(events), events.d, instance.edges.nnz) == (scenario.event_count, scenario.nodes, edges)
    assert (None if events.sites is None else len(set(events.sites))) == sites
    assert (None if events.links is None else events.links.nnz // 2) == links
    assert scenario.hints().acyclic == (sites is not None)
    if longest_lag:  # The microwave set's truth is too weak to show its direction.
        trains = events.by_node()

        def following(source, target):
            before, after = (trains[target].searchsorted(trains[source] + lag, "right") for lag in (0, longest_lag))
            return (after - before).sum()

        targets, sources = instance.edges.nonzero()
        assert np.mean([following(j, i) > following(i, j) for i, j in zip(targets, sources, strict=True)]) > 0.5


def test_devices_can_be_sequences_in_place_of_sites(shared):
    scenario = hb.load_scenario("csl2023", folder=str(shared / "csl2023_sample"), by_device=True)
    events = scenario.draw(59, scenario.lengths()[-1], np.random.default_rng(0)).events
    assert (events.sequences, len(events), events.sites) == (45, 30_691, None)
