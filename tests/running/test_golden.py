"""The golden trials fail when a result changes, so that a declared version always means one thing."""

import copy
import runpy
from types import SimpleNamespace

import pytest

import hawkesbench as hb
from hawkesbench.running import fitting
from helpers import ROOT

golden = SimpleNamespace(**runpy.run_path(str(ROOT / "scripts/golden.py")))
STORED = golden.read()
CHEAP = golden.Case("correlation")
pytestmark = pytest.mark.xdist_group("golden")


@pytest.mark.parametrize("case", golden.cases(), ids=lambda case: case.name)
def test_a_trial_gives_its_golden_outcome(case):
    entry = STORED.get(case.name)
    assert entry, "run scripts/golden.py to give it a trial"
    try:
        outcome = golden.observe(case, entry["T_over_log_d"], entry["trial"])
    except hb.Skip as skip:
        pytest.skip(str(skip))
    assert not golden.objection(case, entry, outcome)
    assert entry["versions"] == golden.versions(case), "a version was raised: run scripts/golden.py"


def test_most_trials_are_near_the_transition():
    metrics = [entry["outcome"]["metrics"] for entry in STORED.values() if entry["outcome"]["metrics"]]
    assert sum(0.5 < one["f1"] < 1 for one in metrics) > len(metrics) / 2
    assert {one["separable"] for one in metrics} == {True, False}


def test_a_changed_metric_is_refused_until_the_scoring_version_is_raised(monkeypatch):
    stored = golden.rewritten({}, [CHEAP])
    assert golden.rewritten(stored, [CHEAP]) == stored
    true_score = fitting.score_trial

    def wrong_score(*arguments, **options):
        record = true_score(*arguments, **options)
        return {**record, "separable": not record["separable"]}

    monkeypatch.setattr(fitting, "score_trial", wrong_score)
    with pytest.raises(SystemExit, match="separable changed; raise SCORING"):
        golden.rewritten(stored, [CHEAP])
    stored[CHEAP.name]["versions"]["scoring"] -= 1
    assert golden.rewritten(stored, [CHEAP])[CHEAP.name]["versions"] == golden.versions(CHEAP)


@pytest.mark.parametrize(("factor", "noticed"), [(1 + 1e-6, False), (1.001, True)])
def test_a_weight_may_move_by_rounding_and_no_more(factor, noticed):
    entry = STORED[CHEAP.name]
    outcome = copy.deepcopy(entry["outcome"])
    outcome["answer"]["weights"] = [factor * weight for weight in outcome["answer"]["weights"]]
    assert ("raise `version` of the method" in golden.objection(CHEAP, entry, outcome)) == noticed
