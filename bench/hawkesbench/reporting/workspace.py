"""The W&B workspace for the runs that a sweep logs."""

from typing import Any

from hawkesbench.errors import InputError
from hawkesbench.reporting.wandb_log import import_wandb


def build_workspace(entity: str, project: str) -> Any:
    """The workspace, unsaved: building it contacts no server."""
    import_wandb()
    try:
        import wandb_workspaces.reports.v2 as panel
        import wandb_workspaces.workspaces as view
    except ImportError as error:
        raise InputError('the dashboard needs wandb-workspaces: in the checkout, pip install ".[dashboard]"') from error

    def lines(title: str, *metrics: str, **options: Any) -> Any:
        return panel.LinePlot(
            title=title, x="T_over_log_d", y=list(metrics), log_x=True, max_runs_to_show=100, **options
        )

    def against_d(title: str, metric: str) -> Any:
        return panel.ScatterPlot(title=title, x=panel.SummaryMetric("log_d"), y=panel.SummaryMetric(metric))

    sections = {
        "Recovery": [
            lines("Exact recovery against T / log d", "exact_rate"),
            lines("With the genie ceiling and the Fano floor", "exact_rate", "ceiling_rate", "fano_tight"),
            lines("With Wilson intervals", "exact_rate", "exact_low", "exact_high"),
        ],
        "The law": [against_d("T50 against log d", "T50"), against_d("The ceiling's T50 against log d", "ceiling_T50")],
        "Cost": [lines("Seconds for one fit", "seconds", log_y=True), lines("Failed trials", "failed")],
        "Leaderboard": [panel.WeavePanelSummaryTable(table_name="leaderboard")],
    }
    return view.Workspace(
        entity=entity,
        project=project,
        name="hawkesbench",
        sections=[view.Section(name=name, panels=panels, is_open=True) for name, panels in sections.items()],
    )
