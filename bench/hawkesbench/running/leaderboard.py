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
from hawkesbench.running.job import Job, Lengths
from hawkesbench.running.protocol import Protocol
from hawkesbench.running.transition import rate_that_bounds_T90

CLASS = ["weak", "quiet", "strong", "mixed"]
KERNELS = ["wrong_decay", "node_decays", "edge_decays", "power_law", "delayed", "edge_latencies"]
RESPONSES = ["inhibition", "saturating", "multiplicative", "synergy", "refractory", "bursting"]
SHARED_INPUTS = ["drifting", "phased", "group_drives", "stimulus", "hidden"]
RECORDERS = ["sites", "gaps", "short_sequences", "rounded"]
GRAPHS = ["hubs", "spatial", "near_critical"]
BROKEN = [*KERNELS, *RESPONSES, *SHARED_INPUTS, *RECORDERS, *GRAPHS]
BOTH: list[Track] = ["informed", "blind"]
# From where no method is exact on `wild` to where the best has long been.
WILD_LENGTHS = [1600.0, 4530.0, 12800.0]
TIME_LIMIT = 120.0
# The largest T / log d that is tried: some four times the ceiling's T50, or more.
_REACH = {"weak": 3200, "quiet": 6400, "strong": 6400, "mixed": 12800, "synergy": 25600, "wild": 51200}
_OTHER_REACH = 4530


class Block(NamedTuple):
    """Every combination of these, with so many trials at each point."""

    scenarios: Sequence[str | Choice]
    tracks: Sequence[Track]
    sizes: Sequence[int]
    trials: int
    cuts: Sequence[Cut] = ("own",)
    lengths: Lengths = "auto"


QUICK = [Block(["weak", "mixed"], ["informed"], [16], 10)]
FULL = [
    Block(["wild"], ["none"], [16], 30, lengths=WILD_LENGTHS),
    Block(CLASS, BOTH, [16], 30),
    Block(BROKEN, ["blind"], [16], 30),
]


def with_trials(protocol: Protocol, trials: int) -> Protocol:
    return replace(protocol, trials=trials, top_rate=rate_that_bounds_T90(trials))


def board_jobs(method: Choice, blocks: Iterable[Block], protocol: Protocol) -> Iterator[Job]:
    for block in blocks:
        for d, scenario, hints, cut in product(block.sizes, block.scenarios, block.tracks, block.cuts):
            choice = Choice.named("scenario", scenario) if isinstance(scenario, str) else scenario
            own = replace(with_trials(protocol, block.trials), max_T_over_log_d=_REACH.get(choice.name, _OTHER_REACH))
            yield Job.checked(method, choice, hints, d, block.lengths, own, cut)


def rivals(jobs: Iterable[Job]) -> list[Record]:
    """The published records on the cells of these jobs, and their ceilings'."""
    cells = {(job.cell.scenario.name, "", job.cell.d, hints) for job in jobs for hints in (job.cell.hints, "genie")}
    fields = ("scenario", "scenario_changes", "d", "hints")
    return [record for record in published.records() if tuple(record[name] for name in fields) in cells]
