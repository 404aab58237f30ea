"""The real offline runs, read back."""

import json
import os
import subprocess
import sys
import time

import pytest

import hawkesbench as hb
from hawkesbench.reporting.workspace import build_workspace
from helpers import COMMAND, call, cli, plugin
from stored import records, store

pytestmark = pytest.mark.xdist_group("sweep")


def read_runs(out):
    runs = []
    for folder in sorted(out.glob("wandb/offline-run-*")):
        command = [sys.executable, "-m", "wandb", "leet", "inspect", "--json", folder]
        env = {**os.environ, "WANDB_MODE": "offline", "WANDB_ERROR_REPORTING": "false"}
        entries = [json.loads(line) for line in subprocess.check_output(command, text=True, env=env).splitlines()]
        parts = {
            kind: [one[kind] for one in entries if kind in one] for kind in ("run", "history", "summary", "metric")
        }
        summary = {key: value for part in parts["summary"] for key, value in part.get("update", {}).items()}
        history = [part["item"] for part in parts["history"]]
        runs.append({**parts["run"][0], "history": history, "summary": summary, "metrics": parts["metric"]})
    return runs


@pytest.fixture(scope="module")
def runs(sweep):
    return read_runs(sweep[0])


def test_each_curve_is_a_run_that_mirrors_its_records(sweep, runs):
    trials = hb.load_results(sweep[0]).query("phase == 'main'")
    assert sorted(run["job_type"] for run in runs) == ["curve"] * 4 + ["summary"]
    assert len({run["run_group"] for run in runs}) == 1
    for run in (run for run in runs if run["job_type"] == "curve"):
        config = run["config"]["update"]
        rates = (
            trials[(trials.method == config["method"]) & (trials.d == config["d"])].groupby("T_over_log_d").exact.mean()
        )
        assert {row["T_over_log_d"]: row["exact_rate"] for row in run["history"]} == pytest.approx(rates.to_dict())
        assert all(row["exact_low"] <= row["exact_rate"] <= row["exact_high"] for row in run["history"])
        assert "T_over_log_d" in [metric.get("step_metric") for metric in run["metrics"]]


def test_the_workspace_opens_as_the_report_and_draws_only_what_runs_log(runs):
    logged = {key.split(".")[0] for run in runs for row in [*run["history"], run["summary"]] for key in row}
    workspace, drawn = build_workspace("someone", "hawkesbench"), set()
    assert [part.name for part in workspace.sections[:3]] == ["Recovery", "Ranking", "Accuracy against compute time"]
    for panel in (panel for section in workspace.sections[:-1] for panel in section.panels):
        if hasattr(panel, "x"):
            axes = [panel.x, *(panel.y if isinstance(panel.y, list) else [panel.y])]
        else:
            axes = getattr(panel, "media_keys", None) or [panel.table_name]
        drawn |= {getattr(axis, "name", axis) for axis in axes}
    assert {"T_over_log_d", "exact_rate", "ceiling_rate", "T50", "seconds", "auroc", "leaderboard"} <= drawn
    assert drawn - logged == {"weight_correlation"}  # All of this scenario's weights are equal.
    assert "Leaderboard" in call("dashboard", "--entity", "someone", "--dry-run")


def test_offline_a_second_log_adds_nothing_and_more_trials_replace_the_run(tmp_path):
    store(tmp_path, records(lengths=[300], trials=2))
    assert "2 runs logged" in call("log", tmp_path)
    assert "0 runs logged, 2 already there" in call("log", tmp_path)
    store(tmp_path, records(lengths=[300], trials=3))
    call("log", tmp_path)
    curve, _ = sorted(read_runs(tmp_path), key=lambda run: run["job_type"])
    assert [row["trials"] for row in curve["history"]] == [3]


def test_a_curve_is_logged_with_its_failures_while_the_sweep_goes_on(tmp_path):
    plugin(tmp_path, "fails", "raise ValueError('my bug')")
    plugin(tmp_path, "waits", "while not os.path.exists('go'): time.sleep(0.1)")
    run = [
        "run",
        "-m",
        "method=fails.py,waits.py",
        "d=4",
        "T_over_log_d=20",
        "trials=1",
        "ceiling_up_to=0",
        "time_limit=60",
    ]
    with subprocess.Popen([*COMMAND, *run], cwd=tmp_path) as process:
        while not list(tmp_path.glob("results/wandb/offline-run-*")):
            assert process.poll() is None
            time.sleep(0.1)
        (tmp_path / "go").touch()
    assert hb.load_results(tmp_path / "results").set_index("method").status["waits"] == "ok"
    assert "1 error: ValueError: my bug" in read_runs(tmp_path / "results")[0]["summary"]["problems"]


def test_an_outage_loses_nothing(tmp_path):
    (tmp_path / "wandb.py").write_text("raise ConnectionError('the server is down')")
    run = ["run", "method=no_edges", "d=4", "T_over_log_d=20", "trials=2", "ceiling_up_to=0", "wandb.mode=online"]
    printed = cli(*run, f"out={tmp_path / 'out'}", env={**os.environ, "PYTHONPATH": str(tmp_path)})
    assert "the server is down" in printed
    assert len(hb.load_results(tmp_path / "out")) == 2
    assert (tmp_path / "out" / "report" / "index.html").exists()
