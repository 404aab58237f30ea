"""Tables from made-up records, whose answers are known."""

import math
from itertools import chain

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies
from scipy import stats

from hawkesbench.analysis.curves import curves_of
from hawkesbench.analysis.editions import latest, told_apart
from hawkesbench.analysis.statistics import DRAWS, rate_draws
from hawkesbench.analysis.tables import Tables
from hawkesbench.reporting import summaries
from hawkesbench.running.store import standing
from stored import records


def tables(*curves):
    return Tables(told_apart(latest(curves_of(chain(*curves)))))


def names(*curves, **options):
    return [curve.variant for curve in told_apart(latest(curves_of(chain(*curves)), **options))]


def first_release(*arguments, **fields):
    return ({key: value for key, value in one.items() if key != "cut"} for one in records(*arguments, **fields))


REPEATS = strategies.tuples(
    strategies.sampled_from([0, 2**70, 2**70 + 1]),
    strategies.integers(0, 2),
    strategies.sampled_from(["ok", "skipped", "error"]),
    strategies.integers(0, 3),
)


@given(strategies.lists(REPEATS, min_size=1))
def test_curves_keep_the_records_that_the_store_keeps(repeats):
    base = next(records())
    rows = [
        base | {"seed": seed, "trial": trial, "status": status, "finished": finished, "metrics": {"row": row}}
        for row, (seed, trial, status, finished) in enumerate(repeats)
    ]
    (curve,) = curves_of(rows)
    assert curve.trials.numbers["row"].tolist() == [record["metrics"]["row"] for record in standing(rows)]
    assert bool(curve.crossings) == any(record["status"] != "skipped" for record in rows)


def test_means_and_their_margins_agree_with_pandas_and_scipy():
    def outcome(length, trial):
        return {"diagnostics": {"steps": trial**2 if trial % 3 else None}}

    rows = list(records(outcome=outcome))
    (curve,) = curves_of(pd.DataFrame(rows))
    by_length = pd.DataFrame(rows).groupby("T").f1
    assert curve.columns["f1"] == pytest.approx(by_length.mean().to_numpy())
    assert curve.margins["f1"] == pytest.approx(stats.t.ppf(0.975, 19) * by_length.sem().to_numpy())
    assert curve.columns["diagnostics.steps"] == pytest.approx(np.mean([n**2 for n in range(20) if n % 3]))


def test_the_draws_of_many_trials_are_those_of_the_plain_bootstrap():
    numbers = np.arange(3, 2500, 2)
    outcomes = numbers % 3 == 0
    stream = int(np.float32(50).view(np.uint32))
    won, lost = np.random.default_rng(stream).standard_gamma(0.5, (2, DRAWS))
    weights = np.random.default_rng([stream, 7, 1]).standard_exponential((2500, DRAWS))[numbers]
    expected = (won + outcomes @ weights) / (won + lost + weights.sum(axis=0))
    assert rate_draws(50.0, np.full(len(numbers), 7), numbers, outcomes) == pytest.approx(expected)


def test_pairs_that_share_no_trial_get_no_p_value_but_a_reason():
    far = records("far", 4000, lengths=[2000, 3000, 6000, 9000])
    table = tables(records("near"), records("next", 550), far).comparisons.set_index(["method", "against"])
    apart, close = table.loc["far", "near"], table.loc["near", "next"]
    assert math.isnan(apart.p_value)
    assert "no trial is shared" in apart.note
    assert apart.low < 10 < apart.high
    wins = sum(a["exact"] > b["exact"] for a, b in zip(records(), records(c50=550), strict=True))
    assert (close.shared_trials, close.wins, close.losses) == (100, wins, 0)
    assert close.p_value == pytest.approx(stats.binomtest(0, wins).pvalue)


def test_the_ranking_is_sure_only_of_clear_differences():
    slow = records("slow", 3000, lengths=[300])
    ranking = tables(records("best", 250), records("twin_a", 500), records("twin_b", 500), slow).ranking
    assert ranking.method.tolist() == ["best", "twin_a", "twin_b", "slow"]
    assert ranking.win_rate.tolist() == pytest.approx([1, 0.5, 0.5, 0])
    assert ranking[["rank_low", "rank_high"]].to_numpy()[:3].tolist() == [[1, 1], [2, 3], [2, 3]]


def test_the_ranking_is_unsure_where_scenarios_disagree_and_never_crosses_tracks():
    cells = [("a", 250, "one"), ("b", 700, "one"), ("a", 700, "two"), ("b", 250, "two")]
    curves = [records(name, c50, scenario=scenario) for name, c50, scenario in cells]
    ranking = tables(*curves, records("alone", 250, scenario="one", hints="blind")).ranking
    assert ranking[["method", "win_rate", "rank_low", "rank_high"]].to_numpy().tolist() == [
        ["a", 0.5, 1, 2],
        ["b", 0.5, 1, 2],
    ]


def test_a_law_needs_four_sizes():
    assert tables(records(d=8), records(d=16), records(d=32)).laws.empty
    law = tables(*(records(d=d, trials=200) for d in (8, 32, 128, 512))).laws.iloc[0]
    assert law.b_low < 400 < law.b_high


def test_thresholds_give_intervals_in_both_units_and_a_reason_for_each_blank():
    failing = records("fails", status="error", reason="bug", exact=False, f1=None)
    every = tables(records(), records("late", 5000), records("brief", 390, lengths=[380, 420], trials=60), failing)
    half = every.thresholds.query("level == 0.5").set_index("method")
    assert half.T_over_log_d_low["mine"] == half.low["mine"] / math.log(16) < 400 < half.T_over_log_d_high["mine"]
    assert "still below at T / log d = 900" in half.note["late"]
    assert "every trial failed" in half.note["fails"]
    assert "no ceiling was run" in half.note["mine"]
    for table in (every.thresholds, every.curves, every.comparisons):
        assert (table.note[table.isna().any(axis=1)] != "").all()
    assert (summaries.leaderboard(every).drop(columns="options") != "").all(axis=None)


def test_the_long_run_is_reported_but_is_no_point_of_the_curve():
    def falling(length, trial):
        return {"exact": trial == 0}

    long = records(lengths=[3000, 6400], trials=4, outcome=falling, phase="long", curve="c")
    both = tables(records(curve="c"), long)
    assert both.curves.T_over_log_d.max() == 900
    half = both.thresholds.iloc[0]
    assert half["T"] == tables(records()).thresholds["T"][0]
    assert (half.long_T, half.long_trials, half.long_exact_rate) == (6400 * math.log(16), 4, 0.25)
    assert summaries.leaderboard(both)["exact at 16 T50"][0] == "25% of 4"


def test_both_cuts_stand_beside_the_best_one_and_the_looser_ceiling_is_named():
    both = tables(records(c50=600), records(cut="refit"), records("genie_ceiling", 250, hints="genie", bound="loose"))
    (row,) = summaries.cuts(both).to_dict("records")
    own, refit, best = (float(row[f"{cut} c50"].split()[0]) for cut in ("own", "refit", "best cut"))
    assert max(refit, best) < own
    for table in (both.curves, both.thresholds, both.ranking, both.fixed_lengths, summaries.leaderboard(both)):
        assert set(table.cut) == {"own", "refit"}
    assert set(both.thresholds.ceiling) == {"looser ceiling"}
    assert summaries.leaderboard(both)["over ceiling"].str.contains("looser").all()


def test_failures_group_by_origin_and_keep_a_replay():
    def failing(length, trial):
        return {"status": "error", "reason": f"index {trial}", "origin": f"line {trial % 2}", "replay": f"go {trial}"}

    problems = tables(records(outcome=failing)).problems
    assert problems[["trials", "reason", "replay"]].to_numpy().tolist() == [
        [50, "index 0", "go 0"],
        [50, "index 1", "go 1"],
    ]


def test_only_the_latest_edit_shows_unless_the_sweep_just_used_an_earlier_one():
    old, new = list(records(d=8, method_code="111111")), list(records(method_code="222222", finished=2))
    assert [curve.d for curve in tables(old, new).methods] == [16]
    assert [curve.d for curve in latest(curves_of(old + new), {old[0]["curve"]})] == [8]
    assert [curve.variant for curve in told_apart(curves_of(old + new))] == ["mine code=111111", "mine code=222222"]
    rebuilt = curves_of(chain(records(code="aaaaaa"), records(code="bbbbbb", finished=2)))
    assert [curve.identity["code"] for curve in latest(rebuilt)] == ["bbbbbb"]
    assert len({curve.variant for curve in told_apart(rebuilt)}) == 2


def test_options_that_name_different_files_are_no_edits():
    curves = [records(method_options={"weights": f"{n}.pt"}, method_changes=f"{n}.pt", method_code=n) for n in "ab"]
    assert names(*curves) == ["mine a.pt", "mine b.pt"]


def test_a_method_that_gives_scores_alone_is_labelled_by_the_cut_that_it_got():
    asked = [list(records(cut=cut, cut_used="refit")) for cut in ("own", "refit")]
    assert names(asked[0]) == names(*asked, current={curve[0]["curve"] for curve in asked}) == ["mine (refit)"]


def test_published_curves_give_way_only_in_their_own_cell():
    published = [records(d=d, method_code="r1", published=True, finished=9) for d in (8, 16)]
    kept = tables(*published, records(d=16)).methods
    assert [(curve.variant, curve.d, curve.identity["method_code"]) for curve in kept] == [
        ("mine", 8, "r1"),
        ("mine", 16, "a" * 10),
    ]
    assert names(records(d=8, published=True), records(method_version=2)) == ["mine", "mine version=1"]


def test_the_first_releases_curves_are_neither_hidden_nor_taken_for_new_ones():
    lasso = first_release("lasso", method_options={"cut": "refit"})
    adm4 = first_release("adm4", method_options={"lasso_share": 0.9, "shortlist": 12})
    new = [records("lasso", cut=cut, method_code="new", finished=2) for cut in ("own", "refit")]
    assert names(lasso, adm4, first_release("plain", method_options={"cut": "none"}), *new) == [
        "adm4 (old refit)",
        "lasso",
        "lasso (refit)",
        "lasso release=0.1 (old refit)",
        "plain",
    ]
