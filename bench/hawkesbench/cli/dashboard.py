"""``hawkesbench dashboard``."""

import argparse

from hawkesbench.errors import InputError


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    parser.add_argument("--entity", required=True, help="your W&B user or team")
    parser.add_argument("--project", help="default: $WANDB_PROJECT, else hawkesbench")
    parser.add_argument("--metric", action="append", default=[], metavar="NAME", help="also draw this plugin metric")
    parser.add_argument("--dry-run", action="store_true", help="list the panels, and contact no server")
    flags = parser.parse_args(arguments)

    from hawkesbench.reporting.wandb_settings import WandbSettings
    from hawkesbench.reporting.workspace import build_workspace

    workspace = build_workspace(
        flags.entity, str(WandbSettings(project=flags.project).resolved().project), flags.metric
    )
    if flags.dry_run:
        for section in workspace.sections:
            titles = [getattr(panel, "title", None) or f"the table {panel.table_name}" for panel in section.panels]
            print(f"{section.name}: {'; '.join(titles)}")
        return 0
    try:
        print(workspace.save().url)
    except Exception as error:
        raise InputError(f"W&B did not save the workspace: {error}") from error
    return 0
