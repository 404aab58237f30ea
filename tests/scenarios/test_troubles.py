"""Each trouble's law, measured on the recorded events alone."""

import numpy as np
import pytest
from scipy import sparse, stats

import hawkesbench as hb
from hawkesbench.plugins.registry import installed
from hawkesbench.scenarios.observing import joined_unseen
from hawkesbench.scenarios.recorded import Recorded
from hawkesbench.scenarios.wiring import tail_mixture

# One parent each, and roots so rare that an event's parent is the last event of the source before it.
SPARSE = {"k": 1, "alpha": 0.5, "mu_min": 1e-5, "mu_max": 1e-5}


def run(name, d, T, seed=0, **options):
    return hb.load_scenario(name, **options).draw(d, T, np.random.default_rng(seed))


def since_last(times, earlier):
    return times - np.append(-np.inf, earlier)[earlier.searchsorted(times)]


def counts_in_bins(events, width):
    return np.array([np.histogram(train, np.arange(0, events.T + width / 2, width))[0] for train in events.by_node()])


def lags_by_edge(instance):
    """For edges between nodes on no short cycle, the edge's term and the lags of its children."""
    trains = instance.events.by_node()
    terms = instance.mechanism.process.terms
    parent = dict(zip(terms["target"], terms["source"], strict=True))
    for term in terms:
        if term["target"] not in (term["source"], parent[term["source"]]):
            lags = since_last(trains[term["target"]], trains[term["source"]])
            yield term, lags[lags < 100]


@pytest.mark.parametrize(
    ("name", "field", "low", "high"), [("edge_decays", "decay", 1 / 4, 4), ("edge_latencies", "latency", 0, 3)]
)
def test_each_edge_has_its_own_kernel(name, field, low, high):
    instance = run(name, 40, 2e8, **{**SPARSE, "alpha": 0.05})
    levels = [
        stats.gamma(term["order"], term["latency"], 1 / term["decay"]).cdf(lags)
        for term, lags in lags_by_edge(instance)
    ]
    assert sum(map(len, levels)) > 3000
    assert stats.kstest(np.concatenate(levels), "uniform").pvalue > 0.001
    values = instance.mechanism.process.terms[field]
    assert low <= values.min() < low + 0.3 and 0.8 * high < values.max() <= high


@pytest.mark.parametrize("tail", [1.2, 1.5, 3.0, 10.0])
def test_the_mixture_of_exponentials_is_the_power_law(tail):
    decays, shares = tail_mixture(tail)
    lags = np.geomspace(0.01, 1000, 50)
    assert np.exp(-np.outer(lags, decays)) @ shares == pytest.approx(stats.lomax(tail, scale=tail).sf(lags), abs=0.002)


def test_a_refractory_node_is_a_renewal_process_with_its_hazard():
    gaps = np.diff(run("refractory", 2, 1e4, k=0, refractory=0.5).events.by_node()[0]) - 0.5
    assert gaps.min() > 0
    assert stats.kstest(gaps - 0.5 * (1 - np.exp(-gaps / 0.5)), "expon").pvalue > 0.001


def test_bursts_are_brief_and_have_their_mean_size():
    train = run("bursting", 2, 2e7, k=0, mu_min=1e-3, mu_max=1e-3).events.by_node()[0]
    assert len(train) / 2e4 == pytest.approx(1 / 0.7, rel=0.03)
    assert np.mean(np.diff(train) < 2) == pytest.approx(0.3, abs=0.015)


def test_a_multiplicative_edge_has_the_rate_of_campbells_formula():
    instance = run("multiplicative", 30, 5000, k=1, alpha=0.3)
    # The nominal rate is 1 / 0.7, so an event raises the log of its target's rate by 0.21 at first.
    rates = instance.events.counts / 5000
    targets, sources = instance.edges.nonzero()
    per_event = np.trapezoid(np.expm1(0.21 * np.exp(-np.arange(0, 20, 0.01))), dx=0.01)
    assert np.log(rates[targets]).mean() == pytest.approx(per_event * rates[sources].mean(), rel=0.08)
    assert instance.ratios.data == pytest.approx(per_event / 0.7, rel=0.01)


def test_synergy_needs_both_sources():
    instance = run("synergy", 3, 1e6)
    [target] = set(instance.edges.nonzero()[0])
    trains = instance.events.by_node()
    child = trains.pop(target)
    grid = np.arange(0, 1e6, 1.0)

    def rate_when(condition):
        at_events, at_grid = (condition(*(since_last(times, train) for train in trains)) for times in (child, grid))
        return at_events.sum() / at_grid.sum()

    assert rate_when(lambda a, b: (a < 1) & (b > 8)) == pytest.approx(0.05, rel=0.1)
    assert rate_when(lambda a, b: (a > 8) & (b < 1)) == pytest.approx(0.05, rel=0.1)
    assert rate_when(lambda a, b: (a < 1) & (b < 1)) == pytest.approx(0.05 + 2 * (1 - 1 / np.e) ** 2, rel=0.15)


def test_each_node_drifts_in_its_own_phase():
    waves = np.array(
        [2 * np.exp(2j * np.pi * train / 500).mean() for train in run("phased", 40, 1e4, k=0).events.by_node()]
    )
    assert np.abs(waves) == pytest.approx(0.5, abs=0.06)
    assert stats.kstest(np.angle(waves), stats.uniform(-np.pi, 2 * np.pi).cdf).pvalue > 0.001


def test_a_drive_is_shared_within_groups_alone_and_has_its_time_scale():
    instance = run("group_drives", 12, 1e5, k=0)
    counts = counts_in_bins(instance.events, 25)
    groups = instance.mechanism.process.units["group"]
    correlations = np.corrcoef(counts)
    assert np.array_equal(correlations > 0.3, groups[:, None] == groups)
    assert len(set(groups)) == 3
    assert counts.mean() == pytest.approx(25, rel=0.03)
    pooled = counts[groups == 0].sum(axis=0)
    soon, later = (np.corrcoef(pooled[lag:], pooled[:-lag])[0, 1] for lag in (1, 3))
    assert later / soon == pytest.approx(1 / np.e, abs=0.08)


@pytest.mark.parametrize("options", [{}, {"sequence_length": 50.0}, {"sequence_length": 50.0, "stimulus_given": False}])
def test_responses_follow_the_stimulus_whether_it_is_given_or_starts_each_sequence(options):
    events = run("stimulus", 30, 2e4, k=0, **options).events
    assert (events.inputs is not None) == options.get("stimulus_given", True)
    onsets = events.bounds[:-1] if events.inputs is None else events.inputs.times
    assert len(onsets) == pytest.approx(400, rel=0.1)
    lags = [since_last(train, onsets) for train in events.by_node()]
    extra = np.array([np.sum(own < 12) - np.sum((own > 12) & (own < 24)) for own in lags]) / len(onsets)
    assert 0.5 < np.mean(extra > 1.2) < 0.9
    assert extra[extra > 1.2].mean() == pytest.approx(5, rel=0.3)
    assert np.ptp([np.median(own[own < 12]) for own, more in zip(lags, extra, strict=True) if more > 1.2]) > 2


def test_gaps_silence_all_nodes_for_their_share_of_the_time():
    pauses = np.diff(run("gaps", 16, 1e5, k=0).events.times)
    assert pauses[pauses > 1].sum() == pytest.approx(2e4, rel=0.01)
    assert pauses[pauses > 1].mean() == pytest.approx(50, rel=0.05)


def test_short_sequences_last_T_together_and_begin_in_running_activity():
    events = run("short_sequences", 8, 2e4).events
    assert (events.sequences, events.T) == (1000, pytest.approx(2e4))
    early = np.sum(since_last(events.times, events.bounds) < 0.5)
    assert early / (0.5 * 1000 * 8) == pytest.approx(1 / 0.6, rel=0.05)


def test_an_edge_acts_at_its_site_and_at_linked_ones_alone():
    events = run("sites", 30, 3e7, **{**SPARSE, "alpha": 0.1, "mu_min": 1e-5, "spill": 0.3}).events
    soon = np.flatnonzero(np.diff(events.times) < 3)
    first, second = events.sites[soon], events.sites[soon + 1]
    assert len(soon) > 700
    assert np.mean(first == second) == pytest.approx(0.7, abs=0.06)
    assert np.mean((first == second) | events.links.toarray()[first, second]) > 0.97
    assert events.links.nnz < 0.5 * 8 * 7


def test_each_node_can_have_its_own_clock():
    trains = run("rounded", 20, 300, clocks=3).events.by_node()
    assert {np.diff(np.unique(train)).min() for train in trains} == {0.5, 0.25, 0.125}


def test_hidden_nodes_join_the_ends_of_a_chain_and_the_children_of_one_parent():
    # Nodes from 5 are hidden: 0 -> 5 -> 6 -> 1, and 7 -> 2, 3; but 3 -> 4 is a recorded link.
    sources, targets = [0, 5, 6, 7, 7, 3], [5, 6, 1, 2, 3, 4]
    edges = sparse.csr_array((np.ones(6), (targets, sources)), shape=(8, 8))

    def pairs(**options):
        return {(i, j) for i, j in np.argwhere(joined_unseen(edges, 5, **options).toarray()) if i != j}

    assert pairs() == {(1, 0), (2, 3), (3, 2)}
    assert pairs(longest=1) == {(2, 3), (3, 2)}
    instance = run("hidden", 30, 1.0)
    assert instance.unscored.nnz > 0 == instance.unscored.multiply(instance.edges).nnz


@pytest.mark.parametrize(("name", "scored"), [("refractory", False), ("bursting", False), ("phased", True)])
def test_self_pairs_are_scored_only_where_a_self_loop_means_something(name, scored):
    unscored = run(name, 5, 1.0).unscored
    assert unscored is None if scored else np.array_equal(unscored.toarray(), np.eye(5))


def test_the_truth_of_inhibition_is_signed():
    ratios = run("inhibition", 3000, 1.0).ratios.data
    assert set(ratios) == {-0.2, 0.2}
    assert np.mean(ratios < 0) == pytest.approx(0.5, abs=0.03)


def test_every_simulated_scenario_has_a_form_with_no_edges():
    names = [name for name in installed("scenario") if not isinstance(hb.load_scenario(name), Recorded)]
    assert {"wild", "spiking", "fano", "hubs"} <= set(names)
    for name in names:
        instance = run(name, 12, 200.0 if name != "spiking" else 2.0, k=0)
        assert len(instance.events) > 0 == instance.edges.nnz, name


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("stimulus", {"stimulus_given": False}, "needs a sequence_length"),
        ("bursting", {"bursts": 0.7}, "unstable"),
        ("synergy", {"k": 3}, "needs k = 2 or 0"),
        ("wild", {"stimulus_given": False, "sequences": False}, "sequences cannot be off"),
        ("spiking", {"latency_min": 0.01}, "above latency_max"),
        ("aftershocks", {"own": 0.9}, "unstable"),
    ],
)
def test_options_that_cannot_go_together_are_refused(name, options, cause):
    with pytest.raises(hb.InputError, match=cause):
        hb.load_scenario(name, **options)


@pytest.mark.parametrize("name", ["wild", "spiking", "aftershocks", "gaps", "short_sequences", "stimulus"])
def test_a_length_that_cannot_fit_is_refused_at_once(name):
    with pytest.raises(hb.InputError, match="would need"):
        run(name, 16, 1e13)
