"""The cells of the published leaderboard, and putting one more method on them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from hawkesbench.analysis.records import Record
from hawkesbench.model.hints import Track
from hawkesbench.plugins.estimate import Cut
from hawkesbench.running import published
from hawkesbench.running.cell import Choice
from hawkesbench.running.job import Job
from hawkesbench.running.protocol import Protocol
from hawkesbench.running.store import read_records

# The largest T / log d that is tried on each scenario of the paper's class, and on all others.
CLASS = {"weak": 1600, "quiet": 3200, "strong": 3200, "mixed": 9100}
_OTHER_REACH = 3200
KERNELS = ["wrong_decay", "node_decays", "power_law", "delayed", "inhibition", "saturating"]
BROKEN = [*KERNELS, "drifting", "hidden", "hubs", "spatial", "near_critical", "rounded"]
BOTH: list[Track] = ["informed", "blind"]
TIME_LIMIT = 120.0


class Block(NamedTuple):
    """Every combination of these, with so many trials at each point."""

    scenarios: Sequence[str]
    tracks: Sequence[Track]
    sizes: Sequence[int]
    trials: int
    cut: Cut = "own"


QUICK = [Block(["weak", "mixed"], ["informed"], [16], 10)]
FULL = [Block([*CLASS], BOTH, [16, 32], 20), Block(BROKEN, ["informed"], [16], 12)]


def board_jobs(method: Choice, blocks: Iterable[Block], protocol: Protocol) -> Iterator[Job]:
    """One job for each cell, with the most trials that any block gives it."""
    cells: dict[tuple[int, str, Track, Cut], int] = {}
    for block in blocks:
        for cell in product(block.sizes, block.scenarios, block.tracks, [block.cut]):
            cells[cell] = max(block.trials, cells.get(cell, 0))
    for (d, scenario, hints, cut), trials in cells.items():
        own = replace(protocol, trials=trials, max_T_over_log_d=CLASS.get(scenario, _OTHER_REACH))
        yield Job.checked(method, Choice.named("scenario", scenario), hints, d, "auto", own, cut)


def rivals(jobs: Iterable[Job]) -> list[Record]:
    """The published records on the cells of these jobs, and their ceilings'."""
    cells = {(job.cell.scenario.name, job.cell.d, hints) for job in jobs for hints in (job.cell.hints, "genie")}
    records = read_records([published.FOLDER])
    return [record for record in records if (record["scenario"], record["d"], record["hints"]) in cells]
