"""Run the published result set, or one method's part of it.

    python scripts/reference.py --status                     # which published curves are of an older version
    python scripts/reference.py --method bayes --publish     # refresh one method
    python scripts/reference.py --publish                    # refresh every method and the ceiling

Without --publish, the results stay in --out. Stored trials are reused, so an interrupted run goes on where it stopped.
"""

import argparse
from pathlib import Path

from hawkesbench.analysis.records import Record
from hawkesbench.cli.report import report
from hawkesbench.plugins.registry import installed
from hawkesbench.running import published
from hawkesbench.running.cell import Choice
from hawkesbench.running.leaderboard import BOTH, BROKEN, CLASS, FULL, TIME_LIMIT, Block, board_jobs
from hawkesbench.running.protocol import Protocol
from hawkesbench.running.store import read_records

# A link to `published.FOLDER`.
PUBLISHED = Path(__file__).resolve().parents[1] / "docs" / "reference"
BUILT_IN = [name for name, points in installed("method").items() if points[0].module.startswith("hawkesbench_methods")]
FAST = ["bayes", "two_stage", "lasso_ls"]
SLOW = ["tick_lasso", "neural_granger", "adm4"]
TRIVIAL = ["correlation", "no_edges"]
_LARGE = [512, 1024, 2048]
# Which methods run on each block.
PLAN: list[tuple[list[str], Block]] = [
    (BUILT_IN, Block([*CLASS], BOTH, [16], 20)),
    (BUILT_IN, Block([*CLASS], ["informed"], [16], 20, cut="refit")),
    (BUILT_IN, Block(BROKEN, ["informed"], [16], 12)),
    (["bayes"], Block([*CLASS], ["blind"], [128], 100)),
    (["two_stage"], Block([*CLASS], ["informed"], [128], 100)),
    (["bayes"], Block([*CLASS], ["blind", "none"], [16], 40)),
    (FAST + TRIVIAL, Block([*CLASS], BOTH, [32, 64, 128, 256], 20)),
    (["bayes"], Block(BROKEN, ["none"], [16], 12)),
    (FAST + SLOW, Block(["fano"], ["informed"], [16], 20)),
    (SLOW, Block([*CLASS], BOTH, [32], 10)),
    (["bayes", "lasso_ls"], Block(["weak", "quiet"], ["blind"], _LARGE, 10)),
    (["two_stage"], Block(["weak", "quiet"], ["informed"], _LARGE, 10)),
    (SLOW, Block(["weak", "quiet"], BOTH, [64], 10)),
]


def measure(method: str, sizes: list[int] | None, protocol: Protocol) -> list[Record]:
    """The records of today's code alone, whatever else the folder holds."""
    blocks = [block for methods, block in PLAN if method in methods] or FULL
    if sizes:
        blocks = [FULL[0]._replace(sizes=sizes), *FULL[1:]]
    return [record for job in board_jobs(Choice.named("method", method), blocks, protocol) for record in job.run()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--out", type=Path, default=Path("results/reference"), help="default: %(default)s")
    parser.add_argument("--method", help="an installed method or a .py file (default: every built-in one)")
    parser.add_argument("--d", type=int, nargs="+", help="other sizes than the published ones")
    parser.add_argument("--publish", action="store_true", help="replace these methods' published files")
    parser.add_argument("--status", action="store_true", help="run nothing")
    flags = parser.parse_args()
    if flags.status:
        for change, count in published.outdated_curves(read_records([published.FOLDER])).items():
            print(f"{count} curves: {change}")
        return
    if flags.publish and (flags.d or flags.method not in (None, *BUILT_IN)):
        parser.error("only a built-in method can be published, and only at the published sizes")
    out = flags.out.resolve()
    protocol = Protocol(str(out), time_limit=TIME_LIMIT, ceiling_up_to=0 if flags.method else 256)
    methods = [flags.method] if flags.method else BUILT_IN
    records = [record for method in methods for record in measure(method, flags.d, protocol)]
    if flags.publish:
        published.pack(records)
    report([published.FOLDER] if flags.publish else [out, published.FOLDER], out / "report")


if __name__ == "__main__":
    main()
