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
from hawkesbench.scenarios.public import Recorded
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
    for path, message in (("served", "checksum differs"), ("nowhere", "cannot download")):
        with pytest.raises(hb.InputError, match=message):
            Tiny(str(tmp_path / "cache"), True, f"{address}/{path}").size(2)
    assert not list((tmp_path / "cache").iterdir())


@pytest.mark.parametrize(
    ("pattern", "truth", "sequence", "least"),
    [
        ("spycon_ren_sim/*.npz", "spycon_ren_sim/*.npz", None, 0.9),
        ("csl2023_sample/alarm.csv", "csl2023_sample/true_graph.npy", None, 0.85),
        ("huawei*/Alarm.csv", "huawei*/DAG.npy", "device_id", 0.48),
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
    assert "data:image/png" in (tmp_path / "edges.html").read_text("utf-8")


def test_a_recording_is_a_scenario_that_shows_f1_against_length(shared, tmp_path):
    folder = f"scenario.folder={shared / 'csl2023_sample'}"
    cli("run", "scenario=csl2023", folder, "hints=none", "trials=1", "wandb.mode=disabled", cwd=tmp_path)
    curve = pd.read_csv(tmp_path / "results/report/curves.csv")
    assert curve.f1.iloc[-1] > max(curve.f1.iloc[0], 0.8, curve.f1_all_edges.max())
    assert list((tmp_path / "results/report/figures").glob("f1-*.png"))
