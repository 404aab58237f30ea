"""Hydra's own features, and input of unreasonable size."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import hawkesbench as hb
from hawkesbench.cli import config
from hawkesbench.cli.sweep import expand
from helpers import call, cli, plugin


def test_chdir_a_dated_folder_and_an_unwritable_cache_leave_the_records_where_the_report_looks(tmp_path):
    (tmp_path / "note").write_text("")
    plugin(
        tmp_path, "mine", "open('note').close(); hb.kernels.States(events, 1.0).integrals; raise ValueError('\\udce9')"
    )
    # Nothing can be made inside a file, even by root.
    caches = dict.fromkeys(
        ["HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "NUMBA_CACHE_DIR"], str(tmp_path / "note/cache")
    )
    arguments = ["method=mine.py", "d=4,5", "T_over_log_d=20", "trials=1", "ceiling_up_to=0", "hydra.job.chdir=true"]
    printed = cli("run", "-m", *arguments, "out=r${now:%S%f}", cwd=tmp_path, env=os.environ | caches, status=1)
    (out,) = tmp_path.glob("r*")
    assert hb.load_results(out).reason.str.startswith("ValueError: \\udce9").tolist() == [True, True]
    assert f"Report: {out / 'report' / 'index.html'}" in printed
    assert "2 trials of mine (error)" in printed


def test_tab_completion(tmp_path):
    script = """
    eval "$(hawkesbench run -sc install=bash)"
    for typed in "ru" "run -m d=8 method=two_stage method.sc" "run scenario=qui"; do
        COMP_LINE="hawkesbench $typed"; words=($COMP_LINE); COMP_CWORD=$((${#words[@]} - 1))
        $(complete -p hawkesbench | grep -o "hydra_[a-z_]*"); echo "${COMPREPLY[@]}"
    done
    """
    env = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    printed = subprocess.check_output(["bash", "-c", script], env=env, cwd=tmp_path, text=True)
    assert printed.split() == ["run", "method.scaling=", "scenario=quiet"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run trials=1000000000", "less than or equal to 1000000"),
        ("run trials=1000000", "over all its points"),
        ("run -m seed=range(1000000000)", "from 1 to 20,000 jobs"),
        ("run -m scenario.alpha=interval(0.1,0.2)", "no list of values"),
        ("run -m hydra.sweeper._target_=hydra_plugins.any.Sweeper", "basic sweeper"),
        ("run method.device=mps", "no float64"),
        ("run method.device=cuda:99", "cuda:99 does not exist"),
        ("run launcher=slurm_gpu method.device=cuda:1", "has 1 CUDA devices"),
        ("run cut=best", "cut='best'"),
        ("plan --d 9 --k 2 --theta-min 0.2 --mu 1e-15", "mu / beta must be at least"),
        ("plan --d 9 --k 2 --theta-min 0.2 --mu 1e-9 1e9", "too wide a range"),
        ("plan --d 9 --k 2 --theta-min 0.2 --beta 1e300", "another time unit"),
        ("plan --d 9 --k 2 --theta-min 0.2 --verify --trials 1000000000", "over all its points"),
    ],
)
def test_what_cannot_work_is_refused_in_one_line(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (line,) = call(*arguments.split(), status=2).splitlines()
    assert message in line
    assert not list(tmp_path.iterdir())


def test_plan_follows_its_scaling_laws_at_extreme_rates():
    def planned(**rates):
        answer = hb.plan(d=100, k=2, **{"theta_min": 0.2, **rates})
        assert 0 < answer.floor < answer.T
        return answer.T

    # Events that are far apart each bring the same information, and a short kernel brings it in proportion.
    assert planned(mu=1e-9) == pytest.approx(1e3 * planned(mu=1e-6), rel=0.1)
    assert planned(beta=1e6) == pytest.approx(1e4 * planned(beta=100), rel=0.1)
    assert planned(theta_min=1e-9) == pytest.approx(1e10 * planned(theta_min=1e-4), rel=0.1)
    assert planned(mu=1e9) == pytest.approx(planned(mu=30), rel=0.1)


def test_few_jobs_share_all_the_cores():
    config.register()
    sweep = expand(["launcher=joblib", "hydra.launcher.n_jobs=8", "d=4,5", "rerun=true"])
    protocols = [sweep.launcher.equip(job, len(sweep.jobs)).protocol for job in sweep.jobs]
    assert [protocol.neighbours for protocol in protocols] == [2, 2]
    assert protocols[0].cores == max(1, sweep.jobs[0].protocol.usable_cores() // 2)
    assert protocols[0].reuse_from > 0
