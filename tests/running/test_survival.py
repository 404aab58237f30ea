"""Whatever goes wrong, a result is never lost or mixed."""

import os
import resource
import signal
import subprocess
import time

import pandas as pd
import psutil
import pytest

import hawkesbench as hb
from helpers import COMMAND, call, outcomes, plugin

QUICK = ["d=4", "T_over_log_d=20", "ceiling_up_to=0", "wandb.mode=disabled"]
FAULTS = """
fault = int(Path("count").read_text())
Path("count").write_text(str(fault + 1))
print("noise on the standard output")
if fault == 1:
    raise RuntimeError("<b>my bug</b>")
if fault == 2:
    os.kill(os.getpid(), signal.SIGSEGV)
if fault == 3:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    time.sleep(1000)
if fault == 4:
    hoard = [np.ones(10**7) for _ in range(100)]
if fault == 5:
    events.times.base[0] += 1
if fault == 6:
    return "a graph"
if fault == 7:
    return hb.Estimate(np.zeros((2, 2)))
if fault == 8:
    return hb.Estimate(np.full((4, 4), np.nan))
if fault == 9:
    raise SystemExit(0)
if fault == 10:
    raise hb.Skip("not today")
"""


def test_a_faulty_method_costs_that_trial_only(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "count").write_text("0")
    plugin(tmp_path, "faulty", f"from pathlib import Path{FAULTS}")
    run = [
        "run",
        "method=faulty.py",
        "scenario=poisson",
        "trials=12",
        "workers=1",
        "time_limit=4",
        "memory_limit_gb=0.5",
        *QUICK,
    ]
    call(*run, status=1)
    records = hb.load_results(tmp_path / "results")
    expected = {"ok": 2, "error": 3, "crashed": 1, "timeout": 1, "memory": 1, "invalid": 3, "skipped": 1}
    assert records.status.value_counts().to_dict() == expected
    point = pd.read_csv(tmp_path / "results/report/curves.csv").iloc[0]
    assert (point.trials, point.failed, point.exact_rate) == (11, 9, pytest.approx(2 / 11))
    page = (tmp_path / "results/report/index.html").read_text()
    assert all(
        cause in page for cause in ("SIGSEGV", "&lt;b&gt;my bug", "within 4 s", "altered its input", "not today")
    )
    call(*run, "retry_failed=true")
    assert set(hb.load_results(tmp_path / "results").status) == {"ok"}


def test_a_threshold_that_time_outs_decide_is_censored(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plugin(tmp_path, "slow", "if events.T < 20: time.sleep(100)")
    call(
        "run",
        "method=slow.py",
        "scenario=poisson",
        "trials=1",
        "time_limit=0.5",
        *QUICK,
        "T_over_log_d=[10,20]",
        status=1,
    )
    assert pd.read_csv(tmp_path / "results/report/thresholds.csv").censored.all()


def test_missing_hints_and_missing_memory_are_skips_with_reasons(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    call(
        "run",
        "-m",
        "method=two_stage,tick_lasso",
        "hints=blind",
        *QUICK,
        "d=5000",
        "T_over_log_d=100",
        "trials=1",
    )
    records = hb.load_results(tmp_path / "results").set_index("method")
    assert set(records.status) == {"skipped"}
    assert "theta_min" in records.reason["two_stage"]
    assert "would need about" in records.reason["tick_lasso"]


def test_an_edited_method_is_rerun_and_kept_apart(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for body in ("pass", "return hb.Estimate(np.eye(4))"):
        plugin(tmp_path, "mine", body)
        call("run", "method=mine.py", "scenario=poisson", "trials=2", *QUICK)
    assert pd.read_csv(tmp_path / "results/report/curves.csv").exact_rate.tolist() == [0]
    call("report", "results", "--all-versions")
    curves = pd.read_csv(tmp_path / "results/report/curves.csv")
    assert sorted(curves.exact_rate) == [0, 1]
    assert curves.options.nunique() == 2


def stored(out):
    return sum(path.read_bytes().count(b"\n") for path in out.glob("records/*"))


def start(arguments, **options):
    return subprocess.Popen([*COMMAND, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options)


def test_kills_a_full_disk_and_a_second_writer_change_no_result(tmp_path):
    method = plugin(
        tmp_path, "coin", "time.sleep(0.02)\nreturn hb.Estimate(np.random.default_rng(self.seed).random((4, 4)) < 0.5)"
    )
    run, out = ["run", f"method={method}", "trials=150", *QUICK], tmp_path / "troubled"
    call(*run, f"out={tmp_path / 'calm'}")
    for blow, status in ((signal.SIGKILL, -9), (signal.SIGINT, 130)):
        before, process = (
            stored(out),
            start([*run, f"out={out}"], preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)),
        )
        while stored(out) < before + 5:
            assert process.poll() is None
            time.sleep(0.01)
        workers = psutil.Process(process.pid).children(recursive=True)
        os.kill(process.pid, blow)
        assert process.wait(30) == status
        alive = psutil.wait_procs(workers, timeout=3)[1]
        assert all(worker.status() == psutil.STATUS_ZOMBIE for worker in alive)
        assert set(hb.load_results(out).status) == {"ok"}
    # A limit on file size tears a write in the middle, as a full disk does. The job's own order must fit within it.
    limit = (20_000, 20_000)
    full = start([*run, f"out={out}"], preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit))
    assert full.wait(120) != 0
    assert any(not path.read_bytes().endswith(b"\n") for path in out.glob("records/*"))
    assert 10 <= len(hb.load_results(out)) < 150
    assert [process.wait(120) for process in [start([*run, f"out={out}"]) for _ in range(2)]] == [0, 0]
    pd.testing.assert_frame_equal(outcomes(out), outcomes(tmp_path / "calm"))


@pytest.mark.parametrize("command", ["report", "log"])
def test_a_folder_without_results_is_refused(tmp_path, command):
    assert "holds no results" in call(command, tmp_path, status=2)
