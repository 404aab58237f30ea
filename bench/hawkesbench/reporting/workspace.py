"""The W&B workspace for the runs that a sweep logs. It opens as the report does."""

from collections.abc import Iterable
from typing import Any

from hawkesbench.analysis.records import MEASURES
from hawkesbench.errors import InputError
from hawkesbench.reporting.wandb_content import LENGTH, TRAINING_STEP
from hawkesbench.reporting.wandb_settings import SUPERSEDED, import_wandb

# W&B draws only ten runs in a panel unless it is told otherwise.
MOST_RUNS = 1000
_METRICS = ("f1", "best_f1", "auroc", "shd", "sign_accuracy", "weight_correlation", "weight_error")


def build_workspace(entity: str, project: str, metrics: Iterable[str] = ()) -> Any:
    """The workspace, unsaved: building it contacts no server. ``metrics`` are plugins' metrics to draw as well."""
    import_wandb()
    try:
        import wandb_workspaces.reports.v2 as panel
        import wandb_workspaces.workspaces as view
    except ImportError as error:
        raise InputError('the dashboard needs wandb-workspaces: in the checkout, pip install ".[dashboard]"') from error

    def lines(title: str, *keys: str, x: str = LENGTH, **options: Any) -> Any:
        # Runs of one curve, as from two machines, make one line.
        options |= {"groupby": panel.Config("curve"), "groupby_aggfunc": "mean", "groupby_rangefunc": "none"}
        return panel.LinePlot(
            title=title,
            x=x,
            y=list(keys),
            log_x=x != TRAINING_STEP,
            max_runs_to_show=MOST_RUNS,
            aggregate=True,
            **options,
        )

    def scatter(title: str, x: str, y: str, **options: Any) -> Any:
        return panel.ScatterPlot(title=title, x=panel.SummaryMetric(x), y=panel.SummaryMetric(y), **options)

    sections = {
        "Recovery": [
            lines("Exact recovery against T / log d", "exact_rate"),
            lines("With the genie ceiling and the Fano floor", "exact_rate", "ceiling_rate", "fano_tight"),
            lines("With Wilson intervals", "exact_rate", "exact_low", "exact_high"),
        ],
        "Ranking": [
            panel.MediaBrowser(title="Overall ranking", media_keys=["figures/ranking"]),
            panel.WeavePanelSummaryTable(table_name="ranking"),
        ],
        "Accuracy against compute time": [
            scatter("c50 against the seconds of one fit", "seconds_at_T50", "c50", log_x=True, log_y=True),
            lines("F1 against the seconds of one fit", "f1", x="seconds"),
            lines("Seconds for one fit", "seconds", log_y=True),
            lines("Failed trials", "failed"),
        ],
        "Leaderboard": [panel.WeavePanelSummaryTable(table_name=name) for name in ("leaderboard", "fixed_lengths")],
        "The law": [
            scatter("T50 against log d", "log_d", "T50"),
            scatter("The ceiling's T50 against log d", "log_d", "ceiling_T50"),
        ],
        "Metrics": [*(lines(MEASURES[name].title, name) for name in _METRICS), *(lines(one, one) for one in metrics)],
        "Inside the methods": [
            lines("Diagnostics", metric_regex=r"^diagnostics\."),
            lines("Training", x=TRAINING_STEP, metric_regex="^training/"),
        ],
    }
    return view.Workspace(
        entity=entity,
        project=project,
        name="hawkesbench",
        sections=[view.Section(name=name, panels=panels, is_open=True) for name, panels in sections.items()],
        settings=view.WorkspaceSettings(max_runs=MOST_RUNS),
        runset_settings=view.RunsetSettings(filters=[view.Tags().notin([SUPERSEDED])]),
    )
