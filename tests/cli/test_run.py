"""One real sweep, and all that it leaves behind."""

import importlib.util
import re
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import hawkesbench as hb
from helpers import ROOT, SWEEP, call, cli, outcomes

pytestmark = pytest.mark.xdist_group("sweep")


def test_the_sweep_ends_with_a_table_and_a_report_whose_curves_rise(sweep):
    out, printed = sweep
    assert "over ceiling" in printed
    assert f"Report: {out / 'report' / 'index.html'}" in printed
    curves, thresholds = (pd.read_csv(out / "report" / f"{name}.csv") for name in ("curves", "thresholds"))
    for _, curve in curves.groupby(["method", "d"]):
        assert curve.exact_rate.iloc[0] < 0.35 < 0.8 < curve.exact_rate.iloc[-1]
    assert (curves.exact_low <= curves.exact_rate).all()
    half = thresholds.query("level == 0.5")
    assert len(half) == 4
    assert (half.fano_tight_T < half["T"]).all()
    assert half["T"].to_numpy() == pytest.approx(half.T_over_log_d * np.log(half.d))
    assert len(list(out.glob("report/figures/*.png"))) >= 6


def test_the_curves_are_the_stored_trials_without_the_pilot(sweep):
    records = hb.load_results(sweep[0])
    assert (records.phase == "pilot").any()
    main = records.query("phase == 'main' and method != 'genie_ceiling'")
    rates = main.groupby(["method", "d", "T_over_log_d"]).exact.mean()
    curves = pd.read_csv(sweep[0] / "report" / "curves.csv").set_index(["method", "d", "T_over_log_d"])
    assert curves.exact_rate.sort_index().tolist() == pytest.approx(rates.tolist())
    assert set(curves.trials) == {12}


def test_methods_and_the_ceiling_see_the_same_events(sweep):
    shared = hb.load_results(sweep[0]).groupby(["phase", "d", "T", "trial"]).events
    assert shared.size().max() == 3
    assert shared.nunique().max() == 1


def test_a_rerun_does_nothing_and_more_trials_reuse_the_rest(sweep, tmp_path):
    shutil.copytree(sweep[0] / "records", tmp_path / "records")
    before = hb.load_results(tmp_path)
    call(*SWEEP, f"out={tmp_path}", "wandb.mode=disabled")
    pd.testing.assert_frame_equal(hb.load_results(tmp_path), before)
    point = before.query("phase == 'main' and method == 'bayes' and d == 6").T_over_log_d.iloc[0]
    call(
        "run", "d=6", f"T_over_log_d={point}", "trials=14", "ceiling_up_to=0", f"out={tmp_path}", "wandb.mode=disabled"
    )
    after = hb.load_results(tmp_path)
    assert len(after) == len(before) + 2
    assert set(before.finished) < set(after.finished)


def test_report_merges_folders(sweep, tmp_path):
    for number, path in enumerate(sorted((sweep[0] / "records").iterdir())):
        for folder in {"ab"[number % 2], "ab"[number % 3 == 0]}:
            (tmp_path / folder / "records").mkdir(parents=True, exist_ok=True)
            shutil.copy(path, tmp_path / folder / "records")
    call("report", tmp_path / "a", tmp_path / "b", "--out", tmp_path / "both")
    for name in ("curves.csv", "thresholds.csv"):
        assert (tmp_path / "both" / name).read_text() == (sweep[0] / "report" / name).read_text()


def test_swept_options_give_separately_labelled_curves(tmp_path):
    axes = ["method=two_stage", "method.m=4,8", "scenario.alpha=0.1,0.2", "T_over_log_d=[50,60]"]
    call("run", "-m", *axes, "d=8", "trials=2", "ceiling_up_to=0", f"out={tmp_path}", "wandb.mode=disabled")
    curves, thresholds = (pd.read_csv(tmp_path / "report" / f"{name}.csv") for name in ("curves", "thresholds"))
    assert set(curves.options) == {"m=4", "m=8", "m=4 scenario.alpha=0.1", "m=8 scenario.alpha=0.1"}
    assert thresholds["T"].isna().all()
    assert thresholds.note.str.startswith("does not cross").all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("trails=3", "no option 'trails'. Did you mean trials?"),
        ("method=bayse", "Did you mean bayes?"),
        ("method=two_stage method.mm=3", "two_stage has no option 'mm'"),
        ("-m method=two_stage method.h=0.1,-1", "h=-1"),
        ("scenario.alpha=0.6", "unstable"),
        ("-m d=16,1", "d must be from 2"),
        ("d=100000 T_over_log_d=1e6", "GB"),
        ("d=8,16", "add -m"),
        ("hints=some", "hints='some'"),
        ("T_over_log_d=soon", "T_over_log_d"),
        ("method=nowhere.py", "no file nowhere.py"),
        ("scenario=csl2023 scenario.folder=nowhere", "scenario.download=true"),
    ],
)
def test_mistakes_are_named_before_any_work(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    printed = call("run", *arguments.split(), status=2)
    assert message in printed
    assert len(printed.splitlines()) == 1
    assert not list(tmp_path.iterdir())


def test_help_and_config_errors_load_no_heavy_library(tmp_path):
    code = (
        "import sys; from hawkesbench.cli.main import main; "
        "main(['run', '-m', 'method=neural_granger,tick_lasso,bayes', 'd=8,1']); "
        "print({'torch', 'tick', 'wandb', 'numba', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True, cwd=tmp_path).strip() == "set()"
    assert "T_over_log_d: auto" in cli("run", "--help", cwd=tmp_path)


def test_every_named_config_composes():
    from hawkesbench.cli import config
    from hawkesbench.cli.sweep import expand

    config.register()
    listed = call("list")
    for path in (ROOT / "conf").glob("*/*.yaml"):
        if path.stem == "ray" and not importlib.util.find_spec("ray"):
            continue
        jobs = expand([f"{path.parent.name}={path.stem}"]).jobs
        assert len({job.cell.identity["curve"] for job in jobs}) == len(jobs) > 3 * (path.parent.name == "experiment")
        assert re.search(rf"\n  {path.stem} +\w", listed)


def test_tuning_keeps_to_its_budget_and_its_own_seeds(tmp_path):
    printed = call("tune", "correlation", "--hints", "blind", "--d", 6, "--set", "alpha=0.1", "--budget", 4,
                   "--calibration-trials", 20, "--trials", 10, "--out", tmp_path)  # fmt: skip
    records = outcomes(tmp_path)
    assert records.query("phase == 'tune'").groupby("curve").size().tolist() == [20] * 4
    first = records.query("trial == 0 and method_changes == '' and phase != 'pilot'").groupby("T").events
    assert (first.nunique() == first.size()).all()
    assert first.size().max() == 2
    assert "On the reported seeds" in printed
