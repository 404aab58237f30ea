"""Recordings that trouble people who fit Hawkes networks."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import hawkesbench as hb
from helpers import call, draw


def table(events):
    return pd.DataFrame({"time": events.times, "node": events.nodes})


def pairs(recovery):
    return set(zip(recovery.edges.source, recovery.edges.target, strict=True))


def true_pairs(edges):
    return {(str(source), str(target)) for target, source in np.argwhere(edges.toarray())}


def says(recovery, words):
    return any(words in line for line in recovery.summary)


@pytest.fixture(scope="module")
def instance():
    return draw("weak", 6, 2500, 0, alpha=0.3, mu_min=0.1, mu_max=0.1)


def test_a_drives_b_in_every_output(tmp_path):
    A = np.random.default_rng(0).uniform(0, 2000, 300)
    pd.DataFrame({"when": [*A, *A + 0.1], "who": ["A"] * 300 + ["B"] * 300}).to_csv(tmp_path / "in.csv", index=False)
    (tmp_path / "truth.csv").write_text("source,target\nA,B\n")
    columns = ["--time", "when", "--node", "who", "--truth", tmp_path / "truth.csv"]
    printed = call("recover", tmp_path / "in.csv", *columns, "--out", tmp_path / "edges.csv")
    assert pd.read_csv(tmp_path / "edges.csv")[["source", "target"]].to_numpy().tolist() == [["A", "B"]]
    assert list(nx.read_graphml(tmp_path / "edges.graphml").edges) == [("A", "B")]
    assert "F1 1.000 (predicting every edge: 0.667)" in printed
    assert "Long enough?" in (tmp_path / "edges.html").read_text("utf-8")


def test_the_unit_and_origin_of_time_play_no_part(instance):
    rows = table(instance.events)
    dates = (pd.Timestamp("2020-01-01") + pd.to_timedelta(rows.time, "s")).dt.strftime("%Y-%m-%dT%H:%M:%S.%f")
    for times, unit in (
        (rows.time, 1),
        (1000 * rows.time, 1000),
        (rows.time + 1.6e9, 1),
        (rows.time - 50, 1),
        (dates, 1),
    ):
        recovery = hb.recover(rows.assign(time=times))
        assert pairs(recovery) == true_pairs(instance.edges)
        assert recovery.beta * unit == pytest.approx(1, rel=0.15)
        assert recovery.events.T / unit == pytest.approx(np.ptp(rows.time))


def test_tied_and_shuffled_rows_give_the_same_graph(instance):
    rows = table(instance.events)
    rows["time"] = (instance.events.times * 8).round() / 8
    assert 0.25 < rows.time.duplicated(keep=False).mean() < 0.45
    for order in (rows, rows.sample(frac=1, random_state=0)):
        assert pairs(hb.recover(order)) == true_pairs(instance.edges)


def test_events_that_always_tie_do_not_excite_each_other():
    times = np.random.default_rng(0).uniform(0, 1000, 500)
    assert not pairs(hb.recover([times, times]))


def test_repeats_silent_nodes_and_single_events_are_kept(instance):
    trains = instance.events.by_node()
    recovery = hb.recover([np.append(trains[0], trains[0][:2]), *trains[1:], [], [77.0]])
    assert pairs(recovery) == true_pairs(instance.edges)
    assert recovery.events.d == 8
    assert says(recovery, "kept as further events: 2")
    assert np.isfinite(recovery.edges.weight).all()
    assert np.isfinite(recovery.estimate.mu).all()


def test_many_short_recordings_are_one_network(instance):
    parts = [table(hb.simulate(instance.network, 40.0, seed)).assign(trial=seed) for seed in range(150)]
    assert pairs(hb.recover(pd.concat(parts))) == true_pairs(instance.edges)


def test_nothing_carries_over_between_recordings():
    rng = np.random.default_rng(0)
    sequences = [[np.array([100.0]), np.array([0.0]), rng.uniform(0, 100, 20)] for _ in range(200)]
    assert ("0", "1") not in pairs(hb.recover(sequences, beta=1.0, start=0, end=100.01))


@pytest.mark.parametrize("seed", range(3))
def test_a_slow_shared_drive_is_no_edge(seed):
    assert not pairs(hb.recover(table(draw("drifting", 8, 1500, seed, k=0, depth=0.9).events)))


def test_one_slow_node_gives_its_self_loop_with_no_decay_given():
    recovery = hb.recover(table(hb.simulate(hb.Network(0.02, [[0.024]], 0.03), 3000.0, seed=0)))
    assert pairs(recovery) == {("0", "0")}
    assert 0.01 < recovery.beta < 0.09


def test_five_events_are_too_short():
    recovery = hb.recover([[1.0, 4.0, 4.5], [2.0, 9.0]])
    assert not pairs(recovery)
    assert says(recovery, "too short")


def test_an_unstable_fit_says_so():
    rng = np.random.default_rng(0)
    recovery = hb.recover([np.log(rng.uniform(1, 3000, 3000)) * 3], method="lasso_ls", beta=1.0)
    assert says(recovery, "unstable: its spectral radius is 1.")


@pytest.mark.parametrize("method", ["tick_lasso", "neural_granger"])
def test_another_method_is_given_an_estimated_decay(instance, method):
    pytest.importorskip("tick")
    recovery = hb.recover(table(instance.events), method, k=2)
    assert pairs(recovery) == true_pairs(instance.edges)
    assert recovery.edges.weight.to_numpy() == pytest.approx(0.3, abs=0.12)


def test_labels_are_kept_as_typed_and_stay_inert(tmp_path, instance):
    labels = np.array(["007", "NA", "Zürich", "=A1", "<b>", "$x^$"])
    table(instance.events).assign(node=labels[instance.events.nodes]).to_csv(tmp_path / "in.csv", index=False)
    call("recover", tmp_path / "in.csv", "--beta", 1, "--out", tmp_path / "edges.csv")
    edges = pd.read_csv(tmp_path / "edges.csv", dtype=str, keep_default_na=False)
    assert set(edges.target) == {"007", "NA", "Zürich", "'=A1", "<b>", "$x^$"}
    assert set(nx.read_graphml(tmp_path / "edges.graphml")) == set(labels)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--beta 0", "beta must be positive and finite, not 0"),
        ("--method two_stage", "--k and --theta-min"),
        ("--out in.csv", "would overwrite an input"),
        ("--start 9 --end 3", "start must come before"),
    ],
)
def test_bad_options_are_refused_and_nothing_is_lost(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.csv").write_text("time,node\n1,a\n2,b\n")
    assert message in call("recover", "in.csv", *arguments.split(), status=2)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["time,node\n1,a\n2,b\n"]
