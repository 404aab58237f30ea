"""The metrics of one trial, against scikit-learn, SciPy and their plain definitions."""

import json

import numpy as np
import pytest
from hypothesis import given, strategies
from hypothesis.extra.numpy import arrays
from scipy import sparse, stats
from sklearn import metrics

import hawkesbench as hb
from hawkesbench.analysis.metrics import score, score_trial
from helpers import draw

GRAPHS = arrays(bool, (4, 4), fill=strategies.nothing())
SCORES = arrays(float, (4, 4), elements=strategies.sampled_from([0.0, 1.0, 2.0, 3.0]), fill=strategies.nothing())
WEIGHTS = arrays(float, (4, 4), elements=strategies.sampled_from([0, 0, -0.5, 0.25, 1]), fill=strategies.nothing())


@given(GRAPHS, GRAPHS, SCORES, strategies.booleans())
def test_metrics_agree_with_scikit_learn(truth, found, scores, without_loops):
    unscored = np.eye(4, dtype=bool) & without_loops
    record = score(hb.Estimate(found, scores=scores), sparse.csr_array(truth), unscored)
    wrong = (truth != found) & ~unscored
    assert record["exact"] == (not wrong.any())
    assert record["rows_exact"] == 1 - wrong.any(axis=1).mean()
    assert (record["false_edges"], record["missed_edges"]) == ((wrong & found).sum(), (wrong & truth).sum())
    assert record["shd"] == wrong.sum()
    assert record["reversed_edges"] == (wrong & found & (wrong & truth).T).sum()
    truth, found, scores = truth[~unscored], found[~unscored], scores[~unscored]
    assert record["f1"] == pytest.approx(metrics.f1_score(truth, found, zero_division=1))
    at_cuts = [metrics.f1_score(truth, scores >= cut, zero_division=1) for cut in range(5)]
    assert record["best_f1"] == pytest.approx(max(at_cuts))
    assert record["separable"] == (max(at_cuts) == 1)
    if truth.any():
        assert record["average_precision"] == pytest.approx(metrics.average_precision_score(truth, scores), abs=1e-6)
    if truth.any() and not truth.all():
        assert record["auroc"] == pytest.approx(metrics.roc_auc_score(truth, scores), abs=1e-6)
    else:
        assert record["auroc"] is None


@given(WEIGHTS, WEIGHTS)
def test_signs_and_weights_follow_their_definitions(ratios, guessed):
    estimate = hb.Estimate(guessed, weights=3 * guessed, beta=3.0)
    record = score(estimate, ratios != 0, signs=np.sign(ratios), ratios=ratios, beta=100.0)
    json.dumps(record, allow_nan=False)
    edges = ratios != 0
    hits = edges & (guessed != 0)
    assert record["exact_signed"] == np.array_equal(np.sign(ratios), np.sign(guessed))
    if hits.any():
        assert record["sign_accuracy"] == pytest.approx(np.mean((ratios * guessed)[hits] > 0), abs=1e-6)
    if edges.any():
        error = np.linalg.norm(guessed - ratios) / np.linalg.norm(ratios)
        assert record["weight_error"] == pytest.approx(error, rel=1e-5)
    if len(set(ratios[edges])) < 2:
        assert record["weight_correlation"] is None
    elif len(set(guessed[edges])) > 1:
        expected = stats.spearmanr(guessed[edges], ratios[edges]).statistic
        assert record["weight_correlation"] == pytest.approx(expected, abs=1e-6)


def test_the_truth_scores_perfectly_and_a_flipped_sign_is_seen():
    instance = draw("mixed", 8, 5, 0, beta=2.0)
    theta = instance.network.theta
    record = score_trial(hb.Estimate(theta, weights=theta), instance)
    names = ("exact_signed", "auroc", "shd", "sign_accuracy", "weight_correlation", "weight_error")
    assert [record[name] for name in names] == [True, 1, 0, 1, 1, 0]
    flipped = score_trial(hb.Estimate(theta, weights=-theta), instance)
    assert [flipped[name] for name in ("exact", "exact_signed", "sign_accuracy")] == [True, False, 0]
    assert score_trial(hb.Estimate(theta), instance)["sign_accuracy"] is None
