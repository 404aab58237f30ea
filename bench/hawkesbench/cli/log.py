"""``hawkesbench log``."""

import argparse
from pathlib import Path


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    parser.add_argument("folder", type=Path, metavar="DIR", help="a result folder")
    parser.add_argument("--mode", choices=["offline", "online"], default="offline", help="default: offline")
    parser.add_argument("--project", default="hawkesbench")
    parser.add_argument("--entity")
    parser.add_argument("--group", help="default: the folder's name")
    flags = parser.parse_args(arguments)

    from hawkesbench.cli.report import report
    from hawkesbench.reporting.wandb_mirror import Mirror
    from hawkesbench.reporting.wandb_settings import WandbSettings
    from hawkesbench.running.store import read_records

    folder = flags.folder.resolve()
    report([folder], folder / "report")
    with Mirror(folder, folder.name, WandbSettings(flags.mode, flags.project, flags.entity, flags.group)) as mirror:
        return int(not mirror.finish({record["curve"] for record in read_records([folder])}))
