"""Why methods fail, and whether their probabilities can be believed."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from hawkesbench.analysis.curves import Curve
from hawkesbench.analysis.metrics import calibration
from hawkesbench.analysis.statistics import wilson
from hawkesbench.analysis.tables import grouped
from hawkesbench.reporting.panels import add_legend, colours, log_axis, panels
from hawkesbench.scenarios.paper_class import PaperClass
from hawkesbench.theory.screening_gap import closing_coupling, gap_against_coupling

_FEWEST_IN_BIN = 5


def reliability_table(curves: list[Curve], of_graphs: bool) -> pd.DataFrame:
    """For each tenth of stated probability: the count, the mean stated, and the share that was right."""
    records = pd.concat(
        [curve.tried.reindex(columns=["calibration", "graph_probability", "exact"]) for curve in curves]
    )
    graphs = records.dropna(subset="graph_probability")
    if of_graphs:
        rows = calibration(graphs.graph_probability.to_numpy(float), graphs.exact.to_numpy(float))
    else:
        rows = [row for trial in records.calibration.dropna() for row in trial]
    table = pd.DataFrame(rows, columns=["tenth", "cases", "stated", "right"]).groupby("tenth").sum()
    return table.assign(stated=table.stated / table.cases, share=table.right / table.cases)


def reliability(curves: list[Curve]) -> Figure:
    figure, grid = panels(["edges", "whole graphs"], height=3.8)
    groups = grouped(curves, lambda curve: f"{curve.variant}, {curve.setting}, {curve.hints}")
    for of_graphs, axes in enumerate(grid):
        axes.plot([0, 1], [0, 1], color="grey", linewidth=0.8)
        for name, colour in colours(groups).items():
            table = reliability_table(groups[name], bool(of_graphs)).query(f"cases >= {_FEWEST_IN_BIN}").astype(float)
            ends = np.array(wilson(table.right.to_numpy(), table.cases.to_numpy()))
            axes.errorbar(
                table.stated,
                table.share,
                np.abs(ends - table.share.to_numpy()),
                fmt="o",
                color=colour,
                label=name,
                elinewidth=0.7,
            )
        axes.set(xlabel="stated probability", ylabel="share that was right")
    return add_legend(figure)


def losses(curves: list[Curve]) -> Figure:
    """For methods that report candidate sets: the trials lost in screening, and those lost afterwards."""
    groups, colour = grouped(curves, lambda curve: curve.variant), colours(curve.d for curve in curves)
    figure, grid = panels(list(groups))
    for axes, group in zip(grid, groups.values(), strict=True):
        for curve in group:
            points = curve.points
            axes.plot(
                points.T_over_log_d, points.lost_in_screening, "o-", color=colour[curve.d], label=f"d = {curve.d}"
            )
            axes.plot(points.T_over_log_d, points.lost_later, "x--", color=colour[curve.d], linewidth=0.9)
        axes.plot([], [], "o-", color="grey", label="lost in screening")
        axes.plot([], [], "x--", color="grey", label="lost in thresholding")
        axes.set(xlabel="T / log d", ylabel="share of trials", ylim=(-0.03, 1.03))
        log_axis(axes, "x")
    return add_legend(figure)


def screening_gaps(classes: dict[str, tuple[PaperClass, int]]) -> Figure:
    """Proposition A.3's gap against the coupling, for each class at one d."""
    figure, grid = panels(list(classes), columns=4 if len(classes) == 4 else 3)
    for axes, (scenario, d) in zip(grid, classes.values(), strict=True):
        alphas, gaps = gap_against_coupling(scenario, d)
        closes = closing_coupling(alphas, gaps)
        axes.plot(alphas, gaps, label="gap over the bound (13)")
        axes.axhline(0, color="grey", linewidth=0.8)
        axes.axhline(1, color="grey", linestyle=":", label="the bound (13)")
        axes.axvline(scenario.alpha, color="black", linestyle="--", linewidth=0.8, label="the scenario's alpha")
        fate = "stays open" if closes is None else f"closes at alpha = {closes:.2g}"
        axes.set(
            title=f"{axes.get_title()}, d = {d}: {fate}",
            xlabel="alpha",
            ylabel="worst gap in nine networks",
            ylim=(-3, 4),
        )
    return add_legend(figure)
