"""``export`` and ``import``."""

import shutil

import numpy as np
import pandas as pd
import pytest

import hawkesbench as hb
from hawkesbench.running.answers import read_answer
from hawkesbench.running.importing import import_answers
from helpers import call

EXPORT = ["export", "d=5", "T_over_log_d=[60,600.5]", "trials=2", "seed=1"]


@pytest.fixture
def exported(tmp_path):
    call(*EXPORT, f"out={tmp_path / 'exported'}")
    return tmp_path / "exported"


def test_the_files_hold_the_very_events_with_the_truth_apart(exported):
    index = pd.read_csv(exported / "data/trials.csv")
    assert (len(index), set(index.beta), set(index.k)) == (4, {1}, {2})
    for row in index.itertuples():
        trial = hb.load_trial("weak", d=5, T_over_log_d=row.T_over_log_d, trial=row.trial, seed=1)
        events = np.genfromtxt(exported / f"data/{row.name}.csv", delimiter=",", names=True)
        assert np.array_equal(events["time"], trial.events.times)
        assert np.array_equal(events["node"], trial.events.nodes)
        truth = pd.read_csv(exported / f"truth/{row.name}.csv")
        assert trial.edges.nnz == len(truth) == trial.edges.toarray()[truth.target, truth.source].sum()
    assert not any("source" in path.read_text() for path in exported.glob("data/*"))


@pytest.mark.parametrize(
    ("scenario", "ending"), [("short_sequences", "windows"), ("sites", "links"), ("stimulus", "inputs")]
)
def test_all_that_a_method_sees_is_exported_and_no_more(tmp_path, scenario, ending):
    call("export", f"scenario={scenario}", "d=6", "T_over_log_d=300", "trials=1", "hints=none", f"out={tmp_path}")
    assert {path.name for path in tmp_path.glob("data/T*")} == {"T300_trial0.csv", f"T300_trial0.{ending}.csv"}
    assert pd.read_csv(tmp_path / "data/trials.csv")[["beta", "k", "theta_min"]].isna().all(axis=None)


def test_an_export_overwrites_nothing_else(exported):
    assert "another scenario" in call(*EXPORT, "scenario=quiet", f"out={exported}", status=2)
    (exported / "export.json").unlink()
    assert "already holds files" in call(*EXPORT, f"out={exported}", status=2)


def test_answers_are_scored_and_a_missing_or_bad_one_is_never_an_empty_graph(exported, tmp_path):
    answers, out = exported / "answers", tmp_path / "results"
    for path in exported.glob("truth/*"):
        shutil.copy(path, answers)
    (answers / "T60_trial0.csv").unlink()
    (answers / "T60_trial1.csv").write_text("source,target\n1,5\n")
    assert "line 2 has the target 5" in call("import", exported, "--name", "tool", "--out", out, status=2)
    assert not out.exists()
    (answers / "T60_trial1.csv").write_text("source,target\n")
    records = import_answers(exported, answers, "tool", out)
    outcomes = [(record["status"], record["exact"], record.get("missed_edges")) for record in records]
    assert outcomes == [("error", False, None), ("ok", False, 10), ("ok", True, 0), ("ok", True, 0)]
    assert hb.load_results(out).imported.all()
    assert "is taken" in call("import", exported, "--name", "bayes", status=2)


@pytest.mark.parametrize(
    "text",
    [
        "source,target,weight\n0,1,0.25\n2,2,-1.5\n1,0,0\n",
        '"","Source","Target","weight","edge"\n"1",0,1,0.25,TRUE\n"2",2,2,-1.5,TRUE\n"3",1,0,0,FALSE\n',
        "\ufefftarget;source;weight\r\n1;0;0,25\r\n\r\n2;2;-1,5\r\n2;2;-1,5\r\n",
        "source\ttarget\tweights\tscore\n0.0\t1.000e+00\t2.5e-1\t\n2\t2\t-1.5\t",
    ],
)
def test_an_answer_reads_the_same_however_it_was_saved(tmp_path, text):
    (tmp_path / "answer.csv").write_bytes(text.encode())
    estimate = read_answer(tmp_path / "answer.csv", 3, "own")
    assert estimate.weights.toarray().tolist() == [[0, 0, 0], [0.25, 0, 0], [0, 0, -1.5]]
    assert estimate.edges.nnz == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("0,1\n1,2\n", "source"),
        ("source,target,score\n0,1,3\n", "--cut refit"),
        ("source,target,weight\n0,1,3\n0,1,4\n", "line 3 lists a pair again"),
        ("source,target,weight\n0,1,NaN\n", "finite"),
        ("source,target,adjacency\n0,1,0\n", "adjacency may decide"),
        ("source,target,edge\n0,1,0.4\n", "1 or 0"),
    ],
)
def test_an_unclear_answer_says_why(tmp_path, text, message):
    (tmp_path / "answer.csv").write_text(text)
    with pytest.raises(hb.InputError, match=message):
        read_answer(tmp_path / "answer.csv", 3, "own")
