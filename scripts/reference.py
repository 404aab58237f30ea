"""Run the reference result set, or put one more method on its cells.

    python scripts/reference.py --out FOLDER                    # every built-in method, then pack and report
    python scripts/reference.py --out FOLDER --method mine.py   # your method alone

Stored trials are reused, so an interrupted run goes on where it stopped.
"""

import argparse
import gzip
import json
import math
from collections.abc import Iterator
from itertools import groupby, product
from pathlib import Path
from typing import NamedTuple

from hawkesbench.cli.report import report
from hawkesbench.model.hints import Track
from hawkesbench.reporting.files import write_whole
from hawkesbench.reporting.report import load_tables
from hawkesbench.running.cell import Choice
from hawkesbench.running.job import Job
from hawkesbench.running.protocol import Protocol
from hawkesbench.running.store import read_records

PUBLISHED = Path(__file__).resolve().parents[1] / "docs" / "reference"
# The largest T / log d that is tried on each; it is 3200 on all others.
CLASS = {"weak": 1600, "quiet": 3200, "strong": 3200, "mixed": 9100}
KERNELS = ["wrong_decay", "node_decays", "power_law", "delayed", "inhibition", "saturating"]
BROKEN = [*KERNELS, "drifting", "hidden", "hubs", "spatial", "near_critical", "rounded"]
FAST, SLOW = ["bayes", "two_stage", "lasso_ls"], ["tick_lasso", "neural_granger", "adm4"]
TRIVIAL = ["correlation", "no_edges"]
BOTH: list[Track] = ["informed", "blind"]


class Block(NamedTuple):
    methods: list[str]
    scenarios: list[str]
    tracks: list[Track]
    sizes: list[int]
    trials: int


BLOCKS = [
    Block(FAST + SLOW + TRIVIAL, [*CLASS], BOTH, [16], 20),
    Block(["bayes"], [*CLASS], ["blind"], [128], 100),
    Block(["two_stage"], [*CLASS], ["informed"], [128], 100),
    Block(["bayes"], [*CLASS], ["blind", "none"], [16], 40),
    Block(FAST + TRIVIAL, [*CLASS], BOTH, [32, 64, 128, 256], 20),
    Block(FAST + SLOW + TRIVIAL, BROKEN, ["informed"], [16], 12),
    Block(["bayes"], BROKEN, ["none"], [16], 12),
    Block(FAST + SLOW, ["fano"], ["informed"], [16], 20),
    Block(SLOW, [*CLASS], BOTH, [32], 10),
    Block(["bayes"], ["weak", "quiet"], ["blind"], [512, 1024, 2048], 10),
    Block(["two_stage"], ["weak", "quiet"], ["informed"], [512, 1024, 2048], 10),
    Block(["lasso_ls"], ["weak", "quiet"], ["blind"], [512, 1024, 2048], 10),
    Block(SLOW, ["weak", "quiet"], BOTH, [64], 10),
]


def jobs(blocks: list[Block], out: Path) -> Iterator[Job]:
    """One job for each cell, with the most trials that any block gives it."""
    cells: dict[tuple[int, str, str, Track], int] = {}
    for block in blocks:
        for cell in product(block.sizes, block.methods, block.scenarios, block.tracks):
            cells[cell] = max(block.trials, cells.get(cell, 0))
    for (d, method, scenario, hints), trials in cells.items():
        reach = CLASS.get(scenario, 3200)
        protocol = Protocol(str(out), trials, max_T_over_log_d=reach, time_limit=120, ceiling_up_to=256)
        yield Job.checked(Choice("method", method), Choice("scenario", scenario), hints, d, "auto", protocol)


def long_runs(out: Path) -> Iterator[Job]:
    """`bayes` at four times its T50, to show that recovery does not level off."""
    for curve in load_tables([out]).methods:
        if (curve.method, curve.hints, curve.d) == ("bayes", "blind", 128):
            lengths = [float(math.floor(4 * curve.crossings[0.5].T / math.log(128) / 50) * 50)]
            choices = Choice("method", "bayes"), Choice("scenario", curve.scenario)
            yield Job.checked(*choices, "blind", 128, lengths, Protocol(str(out), 100, ceiling_up_to=0))


def pack(folder: Path) -> None:
    """Replace the records by one compressed file for each curve."""
    loose = list(folder.glob("records/*.jsonl"))
    for curve, records in groupby(read_records([folder]), lambda record: record["curve"]):
        # Clock readings are most of the compressed size.
        lines = [json.dumps(_rounded(record), separators=(",", ":")) + "\n" for record in records]
        write_whole(folder / "records" / f"{curve}.jsonl.gz", gzip.compress("".join(lines).encode(), mtime=0))
    for path in loose:
        path.unlink()


def _rounded(record: dict) -> dict:
    times = {name: float(f"{record[name]:.1g}") for name in ("seconds", "simulate_seconds") if name in record}
    return {**record, **times, "finished": record["finished"] // 1000 * 1000}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--out", type=Path, required=True, help="the result folder")
    parser.add_argument("--method", help="an installed method or a .py file")
    parser.add_argument("--d", type=int, nargs="+", default=[16, 32], help="its sizes (default: 16 32)")
    flags = parser.parse_args()
    out, blocks, shown = flags.out.resolve(), BLOCKS, []
    if flags.method:
        blocks = [
            Block([flags.method], [*CLASS], BOTH, flags.d, 20),
            Block([flags.method], BROKEN, ["informed"], [16], 12),
        ]
        shown = [PUBLISHED]
    for job in jobs(blocks, out):
        job.run()
    if not flags.method:
        for job in long_runs(out):
            job.run()
        pack(out)
    report([out, *shown], out / "report")


if __name__ == "__main__":
    main()
