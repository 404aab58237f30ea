"""The evidence for an edge, in Python and in a real browser."""

import logging
import time

import numpy as np
import pytest
from matplotlib.figure import Figure

import hawkesbench as hb
from browser import opened, settle
from hawkesbench.recovery import progress
from hawkesbench.recovery.evidence import weigh

LABELS = ["<img src=x onerror=alert(1)>", "</script><b>", "$x^$ &amp;", "quiet"]


def simulate(T, seed, first_edge=2.0):
    theta = np.zeros((4, 4))
    theta[1, 0], theta[2, 1] = first_edge, 2.0
    return hb.simulate(hb.Network(0.3, theta, 4.0), T, seed).labelled(LABELS)


@pytest.fixture(scope="module")
def recovery():
    return hb.recover(simulate(6000.0, 0))


def test_the_correlogram_counts_pairs_within_sequences():
    parts = [simulate(15.0, seed) for seed in range(150)]
    evidence = weigh(hb.recover(hb.Events.join(parts), beta=4.0), target=1, source=0)
    lags = np.concatenate([np.subtract.outer(part.by_node()[1], part.by_node()[0]).ravel() for part in parts])
    assert evidence.counts.sum(axis=0).tolist() == np.histogram(lags, evidence.lags)[0].tolist()
    assert evidence.lags[0] < 0 < evidence.lags[-1]


def test_the_kernel_makes_up_what_no_edge_leaves_out(recovery):
    evidence = weigh(recovery, target=1, source=0)
    widths = np.diff(evidence.lags)
    assert evidence.kernel @ widths == pytest.approx(0.5, abs=0.06)
    assert evidence.rate_without == pytest.approx(0.45, abs=0.06)
    assert (evidence.rate - evidence.fitted) @ widths == pytest.approx(0, abs=0.06)
    assert evidence.halves == "both"


def test_the_model_explains_an_indirect_path(recovery):
    evidence = weigh(recovery, target=2, source=0)
    assert evidence.rate.max() > 1.3 * evidence.rate[0]
    assert np.abs(evidence.z).max() < 3


def test_an_edge_that_ends_halfway_is_shown_as_such():
    events = hb.Events.join([simulate(3000.0, 1), simulate(3000.0, 2, first_edge=0.0)])
    assert weigh(hb.recover(events, beta=4.0), target=1, source=0).halves == "first only"


def test_a_recovery_in_python(recovery):
    graph = recovery.to_networkx()
    assert (list(graph), set(graph.edges)) == (LABELS, {(LABELS[0], LABELS[1]), (LABELS[1], LABELS[2])})
    assert graph.edges[LABELS[0], LABELS[1]]["branching_ratio"] == pytest.approx(0.5, abs=0.06)
    axes = recovery.plot_edge(LABELS[1], LABELS[2], Figure().add_subplot())
    axes.figure.draw_without_rendering()
    assert axes.get_title().startswith(f"source {LABELS[1]}, target {LABELS[2]}")
    assert "&lt;img" in recovery._repr_html_()
    assert "<img" not in recovery._repr_html_()
    with pytest.raises(hb.InputError, match="no node"):
        recovery.plot_edge("nobody", "quiet", axes)


def test_the_page(recovery, tmp_path):
    with opened(recovery.save(tmp_path / "edges.csv")[2]) as page:
        for figure in ("rates", "raster", "graph", "correlogram", "by-half", "fit"):
            assert page.locator(f"#{figure} .main-svg").count(), figure
        assert not page.locator("img, b").count()
        assert sorted(page.locator("#graph .textpoint").all_text_contents())[0] == LABELS[2]
        page.locator("#edges th", has_text="source").click()
        page.locator("#edges tbody tr").first.click()
        settle(page)
        assert page.inner_text("#pair") == f"source {LABELS[1]} → target {LABELS[2]}"
        assert "both halves" in page.inner_text("#halves")
        assert "fitted kernel" in page.text_content("#correlogram")
        node = page.locator("#graph .scatterlayer .trace").last.locator(".point").nth(1)
        node.click(force=True)
        page.wait_for_selector("#parents")
        assert LABELS[0] in page.inner_text("#parents")
        assert LABELS[2] in page.inner_text("#children")
        page.locator("#misses tbody tr").first.click()
        assert "Not an edge" in page.inner_text("#halves")
        page.evaluate("least.max = 2; least.value = 2; least.oninput()")
        assert page.inner_text("#drawn") == "0 of 2 edges"


def test_steps_feed_one_bar_rather_than_lines(capsys, monkeypatch):
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    # A sweep that an earlier test ran in this process has let Hydra switch every logger off.
    monkeypatch.setattr(logging.getLogger("hawkesbench"), "disabled", False)
    monkeypatch.setattr("sys.stderr.isatty", lambda: True, raising=False)
    with progress.progress_bar():
        for step in range(1, 51):
            logging.getLogger("hawkesbench").info("Row %d of %d", step, 50)
        printed = ""
        for _ in range(600):
            if "Row 50 of 50" not in (printed := printed + capsys.readouterr().err):
                time.sleep(0.05)
    assert " 80%" in printed
    assert "\n" not in printed
