"""What goes into each W&B run."""

import json
import math
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from hawkesbench.analysis.curves import Curve, curves_of
from hawkesbench.analysis.tables import Tables
from hawkesbench.reporting.summaries import leaderboard
from hawkesbench.reporting.wandb_settings import WandbSettings
from hawkesbench.running.store import read_records


def import_wandb(**variables: str) -> Any:
    """wandb reads these at import. Without them it reports errors to its makers, even offline."""
    os.environ.update(WANDB_ERROR_REPORTING="false", **variables)
    import wandb

    return wandb


def log_runs(
    folder: Path, group: str, settings: WandbSettings, keys: set[str], summarised: set[str] | None
) -> Iterator[None]:
    """One run for each of the curves ``keys``; then, unless None, one for the summary of ``summarised``."""
    # Tables stage their files by absolute path, so all of it stays inside the result folder.
    homes = {f"WANDB_{name.upper()}_DIR": str(folder / "wandb" / name) for name in ("data", "cache", "artifact")}
    wandb = import_wandb(WANDB_MODE=settings.mode, WANDB_SILENT="true", **homes)
    for inherited in ("WANDB_RUN_ID", "WANDB_SWEEP_ID"):
        os.environ.pop(inherited, None)
    private = {
        "console": "off",
        "disable_git": True,
        "save_code": False,
        "x_disable_meta": True,
        "x_disable_stats": True,
    }

    def start(name: str, job_type: str, config: dict[str, Any]) -> Any:
        where = {"project": settings.project, "entity": settings.entity, "group": group, "dir": folder}
        options = wandb.Settings(mode=settings.mode, init_timeout=30, x_save_requirements=False, **private)
        return wandb.init(name=name, job_type=job_type, config=config, settings=options, **where)

    tables = Tables(curves_of(pd.DataFrame(read_records([folder]))))
    for curve in tables.methods:
        if curve.key in keys:
            record = curve.records.iloc[0]
            config = {**curve.labels, "log_d": math.log(curve.d), "method_options": record.method_options}
            with start(
                f"{curve.variant} {curve.setting} {curve.hints} d={curve.d}",
                "curve",
                config | {"scenario_options": record.scenario_options},
            ) as run:
                _log_curve(run, curve, tables)
            yield None
    own = Tables([curve for curve in tables.everything if curve.key in (summarised or ()) or curve.is_ceiling])
    if summarised is not None and own.methods:
        with start("summary", "summary", {}) as run:
            sheets = {
                "leaderboard": leaderboard(own),
                **{name: getattr(own, name) for name in ("curves", "thresholds", "limits", "laws", "problems")},
            }
            logged = {
                name: wandb.Table(columns=list(sheet), data=_plain(sheet, "values"))
                for name, sheet in sheets.items()
                if len(sheet)
            }
            figures = sorted(folder.glob("report/figures/*.png"))
            run.log(logged | {f"figures/{path.stem}": wandb.Image(str(path)) for path in figures})
        yield None


def _log_curve(run: Any, curve: Curve, tables: Tables) -> None:
    run.define_metric("T_over_log_d")
    run.define_metric("*", step_metric="T_over_log_d")
    points = curve.points
    if len(tables.limits):
        limits = tables.limits.query(
            "scenario == @curve.scenario and options == @curve.scenario_options and d == @curve.d"
        )
        points = points.merge(limits.drop(columns=["scenario", "options", "d", "T"]), on="T_over_log_d", how="left")
    for point in _plain(points, "records"):
        run.log({name: value for name, value in point.items() if value is not None})
    summary: dict[str, Any] = {"log_d": math.log(curve.d), "total_failed": int(points.failed.sum())}
    for level, name in ((0.5, "50"), (0.9, "90")):
        row = tables.threshold(curve, level)
        names = {
            "T": f"T{name}",
            "T_over_log_d": f"c{name}",
            "ceiling_T": f"ceiling_T{name}",
            "fano_tight_T": f"floor_T{name}",
        }
        names |= {column: f"T{name}_{column}" for column in ("low", "high", "censored", "note")}
        summary |= {new: row[old] for old, new in names.items() if not pd.isna(row.get(old)) and row[old] != ""}
    if len(problems := Tables([curve]).problems):
        summary["problems"] = "; ".join(f"{row.trials} {row.status}: {row.reason}" for row in problems.itertuples())
    run.summary.update(summary)


def _plain(table: pd.DataFrame, orient: Any) -> Any:
    """Python values, with None for what is missing."""
    return json.loads(table.to_json(orient=orient, double_precision=15))
