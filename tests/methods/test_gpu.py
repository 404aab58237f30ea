"""Whole methods and the command line on a real GPU. The kernels' own tests run there too: `pytest -m gpu`."""

import numpy as np
import pytest

import hawkesbench as hb
from hawkesbench_methods.bayes.exact import scores
from helpers import BLIND, NEEDS_GPU, cli, draw, outcomes, plugin, wrong_edges

pytestmark = NEEDS_GPU


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["bayes", "two_stage", "lasso_ls", "neural_granger", "nphc", "cause", "attention"])
def test_a_gpu_repeats_itself_and_ranks_pairs_as_the_processor_does(name):
    events, hints = draw("quiet", 6, 3000, 0).events, hb.load_scenario("quiet").hints()
    plain, first, second = (
        hb.load_method(name, device=device).recover(events, hints).scores.toarray().ravel()
        for device in ("cpu", "cuda", "cuda:0")
    )
    assert np.array_equal(first, second)
    assert np.corrcoef(plain, first)[0, 1] > 0.98


def test_bayes_is_exact_from_shortlists_made_on_a_gpu(monkeypatch):
    monkeypatch.setattr(scores, "MOST_FOR_ALL_PAIRS", 0)
    instance = draw("quiet", 300, 1500, 0)
    assert wrong_edges(hb.load_method("bayes", device="cuda").recover(instance.events, BLIND), instance.edges) == 0


def test_a_sweep_on_a_gpu_stores_the_outcomes_of_the_processor(tmp_path):
    sweep = ["run", "-m", "method=two_stage,lasso_ls", "d=12", "T_over_log_d=500", "trials=8", "ceiling_up_to=0"]
    for device in ("cpu", "cuda"):
        cli(*sweep, f"method.device={device}", f"out={tmp_path / device}")
    plain, found = (outcomes(tmp_path / device).sort_values(["method", "trial"]) for device in ("cpu", "cuda"))
    assert found.status.tolist() == ["ok"] * 16
    assert found.f1.tolist() == plain.f1.tolist()


def test_a_gpu_that_is_full_is_recorded_as_that(tmp_path):
    body = "import torch\ntorch.empty(1 << 42, device=self.device)"
    greedy = plugin(tmp_path, "greedy", body, options='device: str = "cuda"')
    cli("run", f"method={greedy}", "d=4", "T_over_log_d=50", "trials=2", "ceiling_up_to=0", f"out={tmp_path / 'out'}")
    assert outcomes(tmp_path / "out").status.tolist() == ["memory"] * 2
