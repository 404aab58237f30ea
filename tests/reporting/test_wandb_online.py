"""Online mode, against a stand-in server on loopback."""

import json
import os

import pytest

from hawkesbench.reporting.wandb_mirror import Mirror
from hawkesbench.reporting.wandb_settings import WandbSettings
from helpers import call, cli
from stored import records, store
from wandb_server import serving


@pytest.fixture
def server(tmp_path, monkeypatch):
    with serving() as server:
        for name, value in server.environment(tmp_path).items():
            monkeypatch.setenv(name, value)
        yield server


def trained(trials):
    def outcome(length, trial):
        training = {"loss": [[0, 2.0 + trial], [1, None], [2, length / 100]]}
        return {"diagnostics": {"epochs": 10 + trial}, "metrics": {"mine": 0.5, "f1": 7}, "training": training}

    return records(lengths=[300, 600], trials=trials, outcome=outcome, curve="c")


def visible(server):
    return {run["displayName"]: run for run in server.runs.values() if "superseded" not in run.get("tags", ())}


def test_runs_arrive_where_the_variables_say_with_all_that_a_method_tells(server, tmp_path, monkeypatch):
    monkeypatch.setenv("WANDB_PROJECT", "thesis")
    monkeypatch.setenv("WANDB_RUN_GROUP", "chapter_2")
    store(tmp_path, trained(2))
    assert f"2 runs logged: {server.url}/someone/thesis" in call("log", tmp_path, "--mode", "online")
    assert {(run["project"], run["groupName"]) for run in server.runs.values()} == {("thesis", "chapter_2")}
    history = visible(server)["mine made_up informed d=16"]["history"]
    points = [row for row in history if "T_over_log_d" in row]
    assert [(row["diagnostics.epochs"], row["mine"], row["metrics.f1"]) for row in points] == [(10.5, 0.5, 7)] * 2
    key = "training/loss/T_over_log_d_600_seed_0_trial_1"
    assert [(row["training_step"], row[key]) for row in history if key in row] == [(0, 3), (2, 6)]
    assert "0 runs logged, 2 already there" in call("log", tmp_path, "--mode", "online")
    assert len(server.runs) == 2


def test_a_refusal_fails_with_its_cause_and_the_next_log_replaces_what_it_left(server, tmp_path):
    store(tmp_path, trained(2))
    server.refused = "file_stream"
    assert "the storage quota is used up" in call("log", tmp_path, "--mode", "online", status=1)
    server.refused = None
    call("log", tmp_path, "--mode", "online")
    assert len(server.runs) == 3
    assert [run.get("tags") for run in server.runs.values()] == [["superseded"], None, None]
    assert all(run["history"] for run in visible(server).values())


@pytest.mark.parametrize("refused", ["/upload", "createArtifact", "upsertBucket"])
def test_every_kind_of_refusal_is_noticed(server, tmp_path, refused, capsys):
    server.refused = refused
    with Mirror(store(tmp_path, trained(1)), "sweep", WandbSettings("online")) as mirror:
        assert not mirror.finish({"c"})
    assert "the storage quota is used up" in capsys.readouterr().err


def test_the_saved_workspace_hides_replaced_runs_and_is_not_cut_to_ten(server):
    printed = cli("dashboard", "--entity", "someone", "--metric", "my_metric", env=dict(os.environ))
    assert f"{server.url}/someone/hawkesbench?nw=" in printed
    (view,) = server.views
    section = json.loads(view["spec"])["section"]
    assert '"maxRuns": 1000' in json.dumps(section)
    assert "superseded" in json.dumps(section["runSets"][0]["filters"])
    assert "my_metric" in view["spec"]
