"""The published results must be what today's code gives."""

import pytest

import hawkesbench as hb
from hawkesbench.analysis.records import CEILING
from hawkesbench.plugins.registry import installed
from hawkesbench.running.cell import Cell, Choice, Trial
from hawkesbench.running.trial import run_trials
from helpers import ROOT

pytestmark = pytest.mark.xdist_group("reference")


@pytest.fixture(scope="module")
def published():
    return hb.load_results(ROOT / "docs" / "reference").query("phase == 'main' and status == 'ok'")


def cell_of(row):
    method = None if row.method == CEILING else Choice("method", row.method)
    return Cell(method, Choice("scenario", row.scenario), row.hints if method else "informed", row.d)


def test_every_curve_is_of_todays_code_and_defaults(published):
    ours = {name for name, points in installed("method").items() if points[0].dist.name == "hawkesbench"}
    assert set(published.method) == {*ours, CEILING}
    for row in published.drop_duplicates("curve").itertuples():
        assert cell_of(row).identity["curve"] == row.curve, f"{row.method} has changed: see docs/architecture.md"


@pytest.mark.parametrize("axis", ["method", "scenario", "hints"])
def test_trials_give_their_published_outcomes(published, axis):
    shortest = published.query("d == 16 and (method == 'bayes' or scenario == 'weak')").sort_values("T", kind="stable")
    for row in shortest.groupby(axis).head(2).itertuples():
        *_, outcome = run_trials(cell_of(row), [Trial("main", row.seed, row.T_over_log_d, row.trial)])
        if outcome["status"] != "skipped":
            assert (outcome["events"], outcome["exact"], outcome["rows_exact"]) == (
                row.events,
                row.exact,
                row.rows_exact,
            )
