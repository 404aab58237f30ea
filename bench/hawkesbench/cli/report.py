"""``hawkesbench report``."""

import argparse
from pathlib import Path
from typing import Any


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    parser.add_argument("folders", nargs="+", type=Path, metavar="DIR", help="result folders; several are merged")
    parser.add_argument("--out", type=Path, help="where to write (default: report/ in the first folder)")
    parser.add_argument("--methods", type=_names, metavar="A,B", help="only these methods")
    parser.add_argument("--scenario", type=_names, metavar="S,T", help="only these scenarios")
    parser.add_argument("--hints", type=_names, metavar="TRACK", help="only these tracks")
    parser.add_argument("--d", type=_names, metavar="16,32", help="only these sizes")
    parser.add_argument("--all-versions", action="store_true", help="also show earlier edits of a plugin")
    parser.add_argument(
        "--format",
        dest="file_format",
        choices=["pdf", "svg", "png"],
        help="draw every figure in this format, at a journal's column width, and write the tables as LaTeX",
    )
    flags = vars(parser.parse_args(arguments))
    folders, out = flags.pop("folders"), flags.pop("out")
    report(folders, out or folders[0] / "report", **flags)
    return 0


def report(
    folders: list[Path], out: Path, shown: set[str] | None = None, file_format: str | None = None, **filters: Any
) -> set[str]:
    """Write the report, and print the tables of the curves ``shown`` (default: all). Returns the keys of all."""
    from hawkesbench.reporting.report import write_report
    from hawkesbench.reporting.selection import select
    from hawkesbench.reporting.terminal import terminal_summary

    chosen = select(folders, current=shown or (), **filters)
    undrawn = write_report(chosen, out, file_format)
    print(f"\n{terminal_summary(chosen.tables, shown)}\n")
    for remark in chosen.remarks:
        print(remark)
    if undrawn:
        print(f"{undrawn} more figures are on the page only; `report --format png` or `pdf` draws them as files.")
    if file_format:
        print(f"Figures: {out / 'figures'}\nLaTeX tables: {out / 'tables'}")
    print(f"Report: {out / 'index.html'}")
    return {curve.key for curve in chosen.tables.methods}


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]
