"""``hawkesbench log``."""

import argparse
from pathlib import Path


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    parser.add_argument("folder", type=Path, metavar="DIR", help="a result folder")
    parser.add_argument("--mode", choices=["offline", "online"], default="offline", help="default: offline")
    parser.add_argument("--project", help="default: $WANDB_PROJECT, else hawkesbench")
    parser.add_argument("--entity", help="default: $WANDB_ENTITY, else your default entity")
    parser.add_argument("--group", help="default: $WANDB_RUN_GROUP, else the folder's name")
    parser.add_argument("--again", action="store_true", help="also send the runs that were sent before, unchanged")
    flags = parser.parse_args(arguments)

    from hawkesbench.cli.report import report
    from hawkesbench.reporting.wandb_mirror import Mirror
    from hawkesbench.reporting.wandb_settings import WandbSettings

    folder = flags.folder.resolve()
    curves = report([folder], folder / "report")
    settings = WandbSettings(flags.mode, flags.project, flags.entity, flags.group)
    with Mirror(folder, folder.name, settings, flags.again) as mirror:
        return 0 if mirror.finish(curves) else 1
