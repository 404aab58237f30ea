"""What the harness does for every method: the lent decay, the jitter, the shared refit and known edges."""

from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
import pytest
from hypothesis import given
from scipy import sparse

import hawkesbench as hb
from hawkesbench.plugins.calling import checked_recover
from hawkesbench.plugins.jitter import jittered
from helpers import BLIND, draw, small_events, wrong_edges


@dataclass(frozen=True)
class Fixed(hb.Method):
    """Gives a ready answer, and remembers what it was shown."""

    needs: ClassVar = ("beta",)
    answer: Any = None
    shown: list = field(default_factory=list)

    def recover(self, events, hints):
        self.shown.extend([events, hints])
        return self.answer


def test_every_method_is_lent_the_same_decay_and_no_start_state():
    instance = draw("weak", 8, 2000, 0, beta=20.0, alpha=4.0, mu_min=20.0, mu_max=20.0)
    method = Fixed(hb.Estimate(np.zeros((8, 8))))
    lent = checked_recover(method, instance.events, hb.Hints())[0].beta
    estimate = checked_recover(hb.load_method("lasso_ls"), instance.events, hb.Hints())[0]
    assert method.shown[0].x0 is None
    assert method.shown[1].beta == lent == estimate.beta == pytest.approx(20, rel=0.1)
    assert wrong_edges(estimate, instance.edges) == 0
    assert checked_recover(method, instance.events, BLIND)[0].beta is None


@given(small_events(sequences=3))
def test_jitter_parts_ties_and_keeps_each_event_in_its_sequence(events):
    moved = jittered(events, seed=0)
    assert np.all(np.diff(moved.times) > 0)
    assert np.array_equal(moved.times, jittered(events, seed=0).times)
    assert [part.counts.tolist() for part in moved.split()] == [part.counts.tolist() for part in events.split()]


def test_jitter_leaves_untied_times_alone():
    events = draw("weak", 4, 50, 0).events
    assert jittered(events, seed=0) is events


@pytest.mark.parametrize("name", ["lasso_ls", "two_stage", "neural_granger"])
def test_rounded_times_do_not_break_a_baseline(name):
    instance = draw("rounded", 8, 2000, 0)
    estimate = checked_recover(hb.load_method(name), instance.events, hb.load_scenario("rounded").hints())[0]
    assert wrong_edges(estimate, instance.edges) <= 2


def test_scores_alone_get_the_refit_and_say_so():
    instance = draw("mixed", 12, 8000, 0)
    scores = hb.load_method("correlation").recover(instance.events, BLIND).scores
    estimate = checked_recover(Fixed(hb.Estimate(scores=scores)), instance.events, BLIND)[0]
    assert estimate.cut == "refit"
    assert wrong_edges(estimate, instance.edges) == 0
    assert (estimate.scores != scores).nnz == 0
    assert checked_recover(hb.load_method("correlation"), instance.events, BLIND)[0].cut == "own"


def test_the_refit_cannot_rescue_scores_that_say_nothing():
    instance = draw("weak", 24, 2000, 0)
    for scores in (np.ones((24, 24)), sparse.csr_array((24, 24))):
        estimate = checked_recover(Fixed(hb.Estimate(scores=scores)), instance.events, BLIND, "refit")[0]
        assert estimate.edges.nnz < instance.edges.nnz / 2


def test_the_refit_keeps_inhibition():
    instance = draw("inhibition", 8, 2500, 0)
    method = hb.load_method("neural_granger")
    own, refitted = (checked_recover(method, instance.events, BLIND, cut)[0] for cut in ("own", "refit"))
    assert wrong_edges(refitted, instance.edges) == 0
    assert (refitted.weights < 0).nnz > 3
    assert (refitted.signs != own.weights.sign()).nnz == 0


@given(small_events(sequences=2))
def test_the_refit_and_the_decay_take_any_input(events):
    estimate = checked_recover(Fixed(hb.Estimate(scores=np.ones((events.d,) * 2))), events, hb.Hints())[0]
    assert 0 < estimate.beta < np.inf
    assert not estimate.edges.toarray()[events.counts == 0].any()


def test_any_graph_obeys_what_is_known():
    scores = np.array([[9, 0, 1, 5], [3, 0, 0, 0], [0, 2, 0, 0], [0, 0, 0, 0]])
    hints = hb.Hints(1.0, known=((3, 1),), forbidden=((0, 3),), acyclic=True)
    estimate = checked_recover(Fixed(hb.Estimate(scores, weights=scores)), hb.Events([], [], 4, 1.0), hints)[0]
    assert np.argwhere(estimate.edges.toarray()).tolist() == [[0, 0], [1, 0], [2, 1], [3, 1]]
    assert estimate.notes


def test_an_estimate_needs_edges_or_scores():
    with pytest.raises(hb.InputError, match="edges or scores"):
        hb.Estimate()
