"""``hawkesbench dashboard``."""

import argparse

from hawkesbench.errors import InputError


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    parser.add_argument("--entity", required=True, help="your W&B user or team")
    parser.add_argument("--project", default="hawkesbench")
    parser.add_argument("--dry-run", action="store_true", help="list the panels, and contact no server")
    flags = parser.parse_args(arguments)

    from hawkesbench.reporting.workspace import build_workspace

    workspace = build_workspace(flags.entity, flags.project)
    if flags.dry_run:
        for section in workspace.sections:
            print(
                f"{section.name}: "
                + "; ".join(getattr(panel, "title", None) or type(panel).__name__ for panel in section.panels)
            )
        return 0
    try:
        print(workspace.save().url)
    except Exception as error:
        raise InputError(f"W&B did not save the workspace: {error}") from error
    return 0
