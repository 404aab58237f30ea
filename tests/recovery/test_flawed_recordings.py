"""A flaw of the recording is named, and the graph is right all the same."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import hawkesbench as hb
from helpers import call, plugin

NAMES = np.array(["a", "b", "c", "d"])
CHAIN = {("a", "b"), ("b", "c")}


def chain(T=4000.0, seed=0, rate=0.1, beta=5.0, ratio=0.5):
    theta = np.zeros((4, 4))
    theta[1, 0] = theta[2, 1] = ratio * beta
    events = hb.simulate(hb.Network(rate, theta, beta), T, seed)
    return pd.DataFrame({"time": events.times, "node": NAMES[events.nodes]})


ROWS = chain()


def outcome(source, **options):
    recovery = hb.recover(source, **options)
    return set(zip(recovery.edges.source, recovery.edges.target, strict=True)), " ".join(recovery.summary)


def plus(rows, times, nodes):
    return pd.concat([rows, pd.DataFrame({"time": times, "node": nodes})], ignore_index=True)


FLAWED = {
    "row 0 (d at 0)": plus(pd.DataFrame({"time": [0.0], "node": "d"}), ROWS.time + 1.7e9, ROWS.node),
    "(Sum at 9000000)": plus(ROWS, [9e6], "Sum"),
    "2,000 events at one instant were left out, at 1234.5": plus(ROWS, 1234.5, np.tile(NAMES, 500)),
    "Gaps in which no node was recorded: 7": ROWS.assign(time=ROWS.time + ROWS.time // 500 * 86400),
    "Nodes with a coarser clock than the others: d (1 time units)": ROWS.assign(
        time=ROWS.time.where(ROWS.node != "d", ROWS.time.round())
    ),
    "'D' and 'd'": plus(ROWS, [77.0], "D"),
}


@pytest.mark.parametrize("words", FLAWED)
def test_the_flaw_is_named_and_the_graph_is_right(words):
    edges, summary = outcome(FLAWED[words])
    assert words in summary
    assert edges == CHAIN


def test_the_verdict_says_when_a_clock_is_too_coarse():
    edges, summary = outcome(ROWS.assign(time=ROWS.time.where(ROWS.node != "c", ROWS.time // 5 * 5)))
    assert ("c", "b") not in edges
    assert "the clock of c is too coarse" in summary


def test_markers_with_one_event_may_come_first_and_last():
    assert outcome(plus(ROWS, [-1.0, 4001.0], ["START", "STOP"]))[0] == CHAIN


def test_spikes_counted_twice_are_no_edge():
    spikes = chain(T=400.0, rate=4.0, beta=200.0, ratio=0.2)
    copies = spikes.time[spikes.node == "c"][::5] + 2e-4
    edges, summary = outcome(plus(spikes, copies, "d"))
    assert "A likely duplicate: c and d" in summary
    assert edges == CHAIN
    assert "duplicate" not in outcome(spikes)[1]
    in_samples = plus(spikes, copies, "d").assign(time=lambda rows: rows.time * 3e4).rename(columns={"node": "unit"})
    assert outcome(in_samples)[0] == CHAIN


def test_a_fast_network_has_no_duplicates():
    edges, summary = outcome(
        chain(beta=2e4).assign(time=lambda rows: pd.Timestamp("2024") + pd.to_timedelta(rows.time, "s"))
    )
    assert edges == CHAIN
    assert "duplicate" not in summary


def test_lengths_read_as_people_write_them():
    summary = outcome(ROWS.assign(time=pd.Timestamp("2024") + pd.to_timedelta(ROWS.time * 120, "s")), beta=1 / 24)[1]
    assert "over 5.5" in summary
    assert " days, from 2024-01-01" in summary
    assert "lasts about 24 s" in summary


def test_control_characters_leave_the_graphml_valid_and_the_nodes_apart(tmp_path):
    labels = dict(zip(NAMES, ["a\x02b", "a\\x02b", "\x1b[31m", "x\uffff"], strict=True))
    recovery = hb.recover(ROWS.assign(node=ROWS.node.map(labels)))
    graph = nx.read_graphml(recovery.save(tmp_path / "edges.csv")[1])
    assert (len(graph), len(graph.edges)) == (4, 2)
    assert set(recovery.to_networkx()) == set(labels.values())


def test_known_edges_sites_and_inputs_reach_the_method(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ROWS.assign(device=ROWS.index % 3).to_csv("in.csv", index=False)
    files = {"links": "0,1\n", "inputs": "time,node\n100,tone\n", "known": "source,target,edge\nd,a,1\na,b,0\n"}
    for name, text in files.items():
        (tmp_path / f"{name}.csv").write_text(text)
    body = """
        assert (hints.known, hints.forbidden, hints.acyclic) == (((0, 3),), ((1, 0),), True)
        assert (events.sites.max(), events.links.nnz, events.inputs.labels) == (2, 2, ("tone",))
    """
    flags = [word for name in files for word in (f"--{name}", f"{name}.csv")]
    call("recover", "in.csv", "--method", plugin(tmp_path, "told", body), "--site", "device", "--acyclic", *flags)
    assert pd.read_csv("edges.csv")[["source", "target"]].to_numpy().tolist() == [["d", "a"]]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([("a", "z", 1)], "no node 'z'"),
        ([("a", "b", 2)], "neither 1 nor 0"),
        ([("a", "b", 1), ("a", "b", 0)], "both as an edge and as none"),
        ([("a", "b", 1), ("b", "a", 1)], "form a cycle"),
    ],
)
def test_impossible_knowledge_is_refused(rows, message):
    with pytest.raises(hb.InputError, match=message):
        hb.recover(ROWS, known=pd.DataFrame(rows, columns=["source", "target", "edge"]), acyclic=True)


def stated(folder, probability):
    body = f"""
        weights = np.zeros((4, 4))
        weights[1, 0], weights[2, 1] = 2.5, -0.5
        shared = np.zeros((4, 4))
        shared[0, 3] = shared[3, 0] = 1
        return hb.Estimate(
            weights, weights=weights, beta=5.0, latencies=abs(weights), ambiguous=shared, notes=("A note.",),
            graph_probability={probability},
        )
    """
    return str(plugin(folder, f"stated{len(list(folder.iterdir()))}", body))


def test_what_a_method_states_is_passed_on(tmp_path):
    recovery = hb.recover(ROWS, stated(tmp_path, 0.96))
    assert recovery.edges[["weight", "latency"]].to_numpy().tolist() == [[2.5, 2.5], [-0.5, 0.5]]
    for words in ("A note.", "shared input, and so are not listed as edges: a and d.", "inhibitory: 1", "enough? Yes"):
        assert words in repr(recovery)
    assert "enough? Yes" not in repr(hb.recover(ROWS, stated(tmp_path, 0.94)))
    assert "enough? Yes" not in repr(hb.recover(ROWS, stated(tmp_path, None)))
    assert "too short" in repr(hb.recover(ROWS, stated(tmp_path, 0.99), end=30))


def test_a_method_with_no_weights_gets_signed_ones(tmp_path):
    rng = np.random.default_rng(0)
    source, target = np.sort(rng.uniform(0, 5000, 1500)), rng.uniform(0, 5000, 5000)
    since = target - np.append(-np.inf, source)[np.searchsorted(source, target)]
    trains = [source, target[rng.random(5000) > 0.8 * np.exp(-5 * since)]]
    method = plugin(tmp_path, "bare", "return hb.Estimate([[0, 0], [1, 0]])")
    assert hb.recover(trains, str(method), beta=5.0).edges.weight.item() == pytest.approx(-0.8, abs=0.15)
