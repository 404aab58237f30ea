"""``hawkesbench report``."""

import argparse
from pathlib import Path


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    parser.add_argument("folders", nargs="+", type=Path, metavar="DIR", help="result folders; several are merged")
    parser.add_argument("--out", type=Path, help="where to write (default: report/ in the first folder)")
    flags = parser.parse_args(arguments)
    report(flags.folders, flags.out or flags.folders[0] / "report")
    return 0


def report(folders: list[Path], out: Path, shown: set[str] | None = None) -> None:
    """Write the report of all that is stored, and print the tables of the curves ``shown`` (default: all)."""
    from hawkesbench.reporting.report import load_tables, write_report
    from hawkesbench.reporting.summaries import terminal_summary

    tables = load_tables(folders)
    page = write_report(tables, out)
    print(f"\n{terminal_summary(tables, shown)}\n\nReport: {page}")
