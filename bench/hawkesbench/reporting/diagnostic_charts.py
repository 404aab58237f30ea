"""Charts of why methods fail, and of whether their probabilities can be believed."""

import numpy as np

from hawkesbench.analysis.curves import Curve, grouped
from hawkesbench.analysis.metrics import calibration
from hawkesbench.analysis.statistics import wilson
from hawkesbench.reporting.cell_charts import cell_title, mean_series
from hawkesbench.reporting.charts import LENGTH_AXIS, SHARE_RANGE, Axis, Chart, Series
from hawkesbench.reporting.law_charts import numbered, track_title
from hawkesbench.reporting.looks import CEILING_LOOK, GUIDE_LOOK, Look
from hawkesbench.scenarios.paper_class import PaperClass
from hawkesbench.theory.screening_gap import closing_coupling, gap_against_coupling

# A tenth with fewer cases has an interval that spans nearly the whole axis.
_FEWEST_IN_BIN = 5


def reliability(curves: list[Curve], looks: dict[str, Look]) -> list[Chart]:
    """For one scenario: how often stated probabilities came true, of edges and of whole graphs."""
    charts = []
    for subject, tenths_of in (("edges", _edge_tenths), ("whole graphs", _graph_tenths)):
        series = []
        for name, own in grouped(curves, lambda curve: curve.variant).items():
            tenths = tenths_of(own)
            cases, stated, right = tenths[tenths[:, 0] >= _FEWEST_IN_BIN].T
            if len(cases):
                ends = wilson(right, cases)
                series.append(Series("points", name, looks[name], stated / cases, right / cases, ends, variant=name))
        if series:
            series.append(Series("line", "calibrated", GUIDE_LOOK, [0, 1], [0, 1]))
            x = Axis(f"stated probability of {subject}", span=SHARE_RANGE)
            charts.append(Chart(track_title(curves), x, Axis("share that was right", span=SHARE_RANGE), series))
    return charts


def losses(cell: list[Curve], looks: dict[str, Look]) -> Chart | None:
    """For methods that report candidate sets: the trials lost in screening, and those lost afterwards."""
    series = []
    for curve in cell:
        if not np.isnan(curve.columns["lost_in_screening"]).all():
            for number, (name, stage) in enumerate((("lost_in_screening", "in screening"), ("lost_later", "later"))):
                look = numbered(looks[curve.variant], number)
                series.append(mean_series(curve, name, look, f"{curve.variant}: {stage}"))
    y = Axis("share of trials lost", span=SHARE_RANGE)
    return Chart(cell_title(cell[0]), LENGTH_AXIS, y, series) if series else None


def screening_gap(name: str, scenario: PaperClass, d: int) -> Chart:
    """Proposition A.3's gap against the coupling, from the exact covariance."""
    alphas, gaps = gap_against_coupling(scenario, d)
    closes = closing_coupling(alphas, gaps)
    fate = "stays open" if closes is None else f"closes at alpha = {closes:.2g}"
    span = (-3, 4)
    ends = [min(alphas), max(alphas)]
    series = [
        Series("line", "gap over the bound (13)", Look("#000000"), alphas, gaps),
        Series("line", "", Look("#888888"), ends, [0, 0]),
        Series("line", "the bound (13)", GUIDE_LOOK, ends, [1, 1]),
        Series("line", "the scenario's alpha", CEILING_LOOK, [scenario.alpha] * 2, span),
    ]
    return Chart(f"{name}, d = {d}: {fate}", Axis("alpha"), Axis("worst gap in nine networks", span=span), series)


def _edge_tenths(curves: list[Curve]) -> np.ndarray:
    return np.sum([curve.trials.calibration for curve in curves], axis=0)


def _graph_tenths(curves: list[Curve]) -> np.ndarray:
    stated = np.concatenate([curve.trials.numbers["graph_probability"] for curve in curves])
    exact = np.concatenate([curve.trials.numbers["exact"] == 1 for curve in curves])
    known = ~np.isnan(stated)
    return np.reshape(calibration(stated[known], exact[known]), (-1, 4))[:, 1:]
