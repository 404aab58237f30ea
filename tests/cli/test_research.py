"""Debugging, keeping and measuring, and tuning."""

import io
import pdb
import shlex
import sys

import numpy as np
import pytest
from hypothesis import given, settings, strategies
from scipy import sparse

import hawkesbench as hb
from hawkesbench.analysis.curves import curves_of
from hawkesbench.running.draws import Trial
from hawkesbench.running.estimates import KeptEstimates, packed
from hawkesbench.running.replay import describe_failures, failure_groups
from hawkesbench.running.store import read_records
from hawkesbench.running.tuning import search
from helpers import call, plugin
from jobs import small_job

TWO_BUGS = """
import json
self.log_training(loss=np.float32(2), step=5)
self.log_training(loss=float("nan"), step=6)
if len(events) % 2:
    json.loads(f"{len(events)} {self.text} {self.sizes}")
raise KeyError(f"{len(events)} {self.text} {self.sizes} {self.seed}")
"""


def test_failures_group_by_place_and_each_replay_command_meets_the_same_error(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    method = plugin(tmp_path, "mine", TWO_BUGS, "text: str = ''\n    sizes: tuple[float, ...] = ()")
    options = {"text": 'a "b", c', "sizes": [1e-7, 2.0]}
    records = small_job(tmp_path, method, options=options, trials=8, seed=3).run()
    assert records[0]["training"] == {"loss": [[5, 2.0], [6, None]]}
    groups = failure_groups(records)
    assert sorted(group["origin"] for group in groups) == [f"mine.py, line {n}, in recover" for n in (16, 17)]
    assert sum(group["count"] for group in groups) == 8
    for group in groups:
        assert group["replay"] in "\n".join(describe_failures(groups))
        assert str(tmp_path) not in group["traceback"] + group["replay"]
        printed = call(*shlex.split(group["replay"])[1:], status=1)
        assert printed.splitlines()[-1] == group["traceback"].splitlines()[-1]
    assert 'File "mine.py", line' in call("check", method, status=1)


@pytest.mark.parametrize(("body", "flags"), [("breakpoint()", []), ("1 / 0", ["--pdb"])])
def test_the_debugger_opens_within_the_method(tmp_path, monkeypatch, body, flags):

    # pytest puts a debugger of its own in these places.
    monkeypatch.setattr(pdb, "set_trace", lambda: pdb.Pdb(nosigint=True).set_trace(sys._getframe(1)))
    monkeypatch.setattr("sys.stdin", io.StringIO("p 'nodes', events.d\nc\n"))
    method = plugin(tmp_path, "mine", body)
    assert "('nodes', 5)" in call("trial", f"method={method}", "d=5", "T_over_log_d=9", *flags, status=len(flags))


def test_trial_lists_the_wrong_edges_of_the_trial_that_load_trial_gives(tmp_path):
    truth = hb.load_trial("mixed", d=6, T_over_log_d=40, trial=3, seed=2, alpha=0.05).edges.toarray()
    answer = truth.copy()
    missed, false = np.argwhere(truth)[0], np.argwhere(~truth)[-1]
    answer[tuple(missed)], answer[tuple(false)] = False, True
    method = plugin(tmp_path, "mine", f"return hb.Estimate(np.array({answer.tolist()}))")
    place = ["scenario=mixed", "scenario.alpha=0.05", "d=6", "T_over_log_d=40", "trial=3", "seed=2"]
    lines = call("trial", f"method={method}", *place).splitlines()
    for heading, (target, source) in (("1 false edges:", false), ("1 missed edges:", missed)):
        assert lines[lines.index(heading) + 1].split()[:2] == ["source", "target"]
        assert lines[lines.index(heading) + 2].split()[:2] == [str(source), str(target)]


def test_auto_measures_16_times_T50_and_load_trial_knows_each_phase(tmp_path):
    records = small_job(tmp_path, "correlation", "weak", lengths="auto", trials=10).run()
    results = hb.load_results(tmp_path)
    long = results.query("phase == 'long'")
    assert list(long.status) == ["ok"] * 2
    assert list(long["T"] / curves_of(results)[0].crossings[0.5].T) == pytest.approx([16, 16], rel=0.1)
    for record in {record["phase"]: record for record in records}.values():
        place = {name: record[name] for name in ("d", "T_over_log_d", "trial", "phase")}
        assert len(hb.load_trial("weak", **place).events) == record["events"]
    tight = small_job(tmp_path, "correlation", "weak", lengths="auto", trials=10, long_trials=3, time_limit=1e-9).run()
    assert [record["status"] for record in tight if record["phase"] == "long"] == ["ok", "ok", "skipped"]


METRIC = """
import hawkesbench as hb

class Mine(hb.Metric):
    def measure(self, estimate, instance):
        return {}
"""


def test_a_metric_is_the_same_at_once_and_later_and_is_taken_again_when_edited(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    body = """
    open("fits", "a").write("x")
    weights = np.random.default_rng(self.seed).normal(size=(4, 4))
    return hb.Estimate(weights > 0, weights=weights, diagnostics={"size": np.int64(3), "f": print, "row": weights[0]})
    """
    plugin(tmp_path, "mine", body)
    (tmp_path / "m.py").write_text(METRIC.format("estimate.diagnostics['row'].sum() + instance.events.times[0]"))
    run = ["run", "method=mine.py", "scenario=poisson", "d=4", "T_over_log_d=9", "trials=2", "wandb.mode=disabled"]
    run += ["ceiling_up_to=0", "workers=1"]

    def stored(folder, field="metrics"):
        return [record[field] for record in read_records([tmp_path / folder])]

    call(*run, "metrics=m.py", "out=now")
    assert "keep_estimates=true" in call("score", "now", "m.py", status=2)
    call(*run, "keep_estimates=true", "out=later")
    call("score", "later", "m.py")
    assert stored("later") == stored("now") != [{}] * 2
    assert stored("later", "diagnostics") == [{"size": 3}] * 2
    (tmp_path / "m.py").write_text(METRIC.format("{'edges': estimate.edges.nnz}"))
    (tmp_path / "broken.py").write_text(METRIC.format("1 / 0"))
    assert "the metric broken failed: ZeroDivisionError" in call(
        *run, "metrics=[m.py,broken.py]", "out=later", status=1
    )
    rows = [row for _, row in hb.load_results("later").iterrows()]
    assert stored("later") == [{"m.edges": hb.load_estimate("later", row).edges.nnz} for row in rows]
    assert stored("later", "status") == ["ok"] * 2
    assert (tmp_path / "fits").read_text() == "xxxx"


def test_a_kept_estimate_is_the_estimate(tmp_path):

    scores = sparse.csr_array(([0.0, -1.0], ([0, 1], [1, 0])), shape=(2, 2))
    estimate = hb.Estimate(np.eye(2), scores=scores, mu=[1, 2], beta=0.5, notes=("a",), diagnostics={"a:b": scores})
    kept, trial = KeptEstimates(tmp_path, "curve"), Trial("main", 0, 1.5, 2)
    kept.save(trial, packed(estimate), {})
    again = kept.load(trial)
    assert (again.scores.nnz, again.diagnostics["a:b"].nnz, (again.edges != estimate.edges).nnz) == (2, 2, 0)
    assert (again.mu.tolist(), again.beta, again.notes, again.weights, again.cut) == ([1, 2], 0.5, ("a",), None, "own")


@settings(max_examples=8)
@given(strategies.integers(1, 30), strategies.integers(0, 99))
def test_the_search_spends_its_budget_on_different_settings_and_returns_the_best(budget, seed):
    tried = []

    def merit(options):
        tried.append(options)
        return -abs(options.get("a", 2.5) - 4) - (options.get("b") != "y")

    space = {"a": [5, 1, 2, 3, 4], "b": ["x", "y", None]}
    best = search(space, {"a": 2.5, "b": None}, merit, budget, seed)
    assert tried[0] == {}
    assert len(tried) == len(set(map(str, tried))) == min(budget, 18)
    assert best == max(list(tried), key=merit)
    assert budget < 18 or best == {"a": 4, "b": "y"}


def test_tune_overwrites_no_file_of_the_users(tmp_path):
    (tmp_path / "mine.yaml").write_text("plugin: correlation")
    assert "did not write it" in call("tune", "correlation", "--save", tmp_path / "mine.yaml", status=2)
