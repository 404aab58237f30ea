"""Which methods run on which cells in the published set. The parts that matter most come first."""

import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from hawkesbench.analysis.records import CEILING
from hawkesbench.cli import config
from hawkesbench.cli.sweep import expand
from hawkesbench.model.hints import Track
from hawkesbench.plugins.estimate import Cut
from hawkesbench.running.cell import Choice
from hawkesbench.running.job import Job
from hawkesbench.running.leaderboard import BOTH, BROKEN, CLASS, WILD_LENGTHS, Block, board_jobs, with_trials
from hawkesbench.running.protocol import Protocol

# By the time of one fit on 40,000 events: about 0.01 s, up to 0.5 s, 1 to 4 s, and over 10 s.
PAPERS = ["two_stage", "two_stage_paper"]
FAST = ["lasso_ls", "correlation"]
LEARNERS = ["tick_lasso", "neural_granger"]
SLOW = [*LEARNERS, "adm4"]
SLOWER = ["hawkes_em", "mle_sgl", "thp"]
SLOWEST = ["cause", "attention"]
# Quick, but never exact within the search's reach: one sees no self-loop, and the other needs far more data.
NEVER_EXACT = ["tspe", "nphc"]
METHODS = ["bayes", *PAPERS, *FAST, *SLOW, *SLOWER, *SLOWEST, *NEVER_EXACT, "no_edges"]
AT_ONE_LENGTH = [*SLOWER, *SLOWEST, *NEVER_EXACT]
MANY, SOME, FEW = 100, 30, 10
CUTS: list[Cut] = ["own", "refit"]
TRACKS: list[Track] = ["none", "blind", "informed"]
# The option that each named experiment varies.
EXPERIMENTS = {"coupling": "alpha", "in_degree": "k", "background": "mu_min", "decay": "beta"}
# Each recording's folder within --data.
RECORDINGS = {
    "spycon_ren": "spycon_ren_sim",
    "huawei_wireless": "huawei_18V_55N_Wireless",
    "huawei_microwave": "huawei_25V_474N_Microwave",
    "csl2023": "csl2023_sample",
    "causalnet_exp": "causalnet_sim/exp_v30_n40",
    "causalnet_wb": "causalnet_sim/wb_2.0",
    "snap_infopath": "snap_infopath",
}
# The length at which all methods meet: near the best T50 on `wild`, and about twice the ceiling's elsewhere.
WILD_LENGTH = WILD_LENGTHS[1]
CLASS_LENGTHS = {"weak": 673.0, "quiet": 951.0, "strong": 1130.0, "mixed": 2690.0}
BROKEN_LENGTH = 1130.0
_WILD_CURVE = [1600.0, 2260.0, 3200.0, 4530.0, 6400.0, 12800.0, 25600.0]
# The law is measured for each method on the track that it is made for.
_LAW: dict[str, Track] = {"bayes": "blind", "two_stage": "informed", "lasso_ls": "blind", CEILING: "blind"}

Entry = tuple[list[str], Block]


def _wild(trials: int, lengths: list[float], cuts: list[Cut] = CUTS) -> Block:
    return Block(["wild"], ["none"], [16], trials, cuts, lengths)


def _class_at_one_length(methods: list[str], trials: int, cuts: list[Cut]) -> list[Entry]:
    return [(methods, Block([name], BOTH, [16], trials, cuts, [length])) for name, length in CLASS_LENGTHS.items()]


def _law(scenarios: list[str], sizes: list[int], trials: int, ceiling: bool) -> list[Entry]:
    runners = [name for name in _LAW if ceiling or name != CEILING]
    return [([name], Block(scenarios, [_LAW[name]], sizes, trials)) for name in runners]


_BLOCKS: dict[str, list[Entry]] = {
    "wild": [
        (["bayes"], _wild(MANY, _WILD_CURVE, ["own"])),
        (["bayes"], _wild(SOME, WILD_LENGTHS, ["refit"])),
        ([*PAPERS, "no_edges"], _wild(FEW, [WILD_LENGTH], ["own"])),
        (FAST, _wild(MANY, WILD_LENGTHS)),
        ([*LEARNERS, *NEVER_EXACT], _wild(SOME, WILD_LENGTHS)),
        (["adm4", "hawkes_em", "mle_sgl"], _wild(SOME, [WILD_LENGTH])),
        (["thp", *SLOWEST], _wild(FEW, [WILD_LENGTH])),
        ([CEILING], Block(["wild"], ["none"], [16], SOME)),
    ],
    "class": [
        (["bayes", *FAST], Block(CLASS, BOTH, [16], MANY, CUTS)),
        (PAPERS, Block(CLASS, ["informed"], [16], MANY, CUTS)),
        ([CEILING], Block([*CLASS, "fano"], ["informed"], [16], MANY)),
        (["bayes", "two_stage", "lasso_ls"], Block(["fano"], ["informed"], [16], MANY)),
        *_class_at_one_length(["no_edges"], FEW, ["own"]),
    ],
    "law": [*_law(["weak", "quiet"], [32, 64, 128], MANY, True), *_law(["strong", "mixed"], [32, 64, 128], SOME, True)],
    "class_slow": [
        (LEARNERS, Block(CLASS, BOTH, [16], SOME)),
        (["adm4"], Block(["weak", "quiet", "strong"], BOTH, [16], SOME)),
        # One curve of it there takes over half an hour.
        (["adm4"], Block(["mixed"], BOTH, [16], SOME, lengths=[CLASS_LENGTHS["mixed"]])),
    ],
    "broken": [
        *((["bayes", "lasso_ls"], Block(BROKEN, [track], [16], SOME)) for track in TRACKS),
        (["two_stage"], Block(BROKEN, ["informed"], [16], SOME)),
        ([CEILING], Block(BROKEN, ["informed"], [16], SOME)),
    ],
    "law_large": [*_law(["weak"], [256, 512], SOME, False), *_law(["quiet"], [256, 512, 1024, 2048], SOME, False)],
    "broken_slow": [(LEARNERS, Block(BROKEN, TRACKS, [16], SOME, lengths=[BROKEN_LENGTH]))],
    "class_refit": [
        (LEARNERS, Block(CLASS, BOTH, [16], SOME, ["refit"])),
        *_class_at_one_length(["adm4"], SOME, ["refit"]),
        (["bayes"], Block(CLASS, ["none"], [16], SOME)),
    ],
    "class_slowest": [
        *_class_at_one_length(NEVER_EXACT, SOME, CUTS),
        *_class_at_one_length(SLOWER + SLOWEST, FEW, CUTS),
    ],
}
PARTS = ["wild", "class", "recordings", "law", "experiments", *list(_BLOCKS)[3:]]


def jobs_of(part: str, protocol: Protocol, data: Path | None) -> Iterator[Job]:
    """The ceilings are jobs of their own. Without ``data``, the recordings have none."""
    if part == "experiments":
        for name in EXPERIMENTS:
            yield from experiment_jobs(name, protocol)
        return
    for methods, block in _recordings(data) if part == "recordings" else _BLOCKS[part]:
        for name in methods:
            jobs = board_jobs(Choice.named("method", "no_edges" if name == CEILING else name), [block], protocol)
            yield from map(_ceiling_of, jobs) if name == CEILING else jobs


def _ceiling_of(job: Job) -> Job:
    return replace(job, cell=job.cell.ceiling())


def experiment_jobs(name: str, protocol: Protocol) -> Iterator[Job]:
    config.register()
    for job in expand([f"experiment={name}"]).jobs:
        own = replace(job, protocol=replace(with_trials(protocol, MANY), long_trials=0))
        yield own
        if own.cell.method and own.cell.method.name == "bayes":
            yield _ceiling_of(own)


def _recordings(data: Path | None) -> Iterator[Entry]:
    """Each method once on the whole recording, told nothing."""
    for name, folder in RECORDINGS.items() if data else ():
        choice = Choice.named("scenario", name, {"folder": str(Path(data or "", folder))})
        scenario = choice.load()
        d = scenario.size(2)
        whole = [scenario.lengths()[-1] / math.log(d)]
        yield METHODS, Block([choice], ["none"], [d], 1, lengths=whole)
        if scenario.hints().acyclic:
            yield ["bayes", "thp"], Block([choice], ["informed"], [d], 1, lengths=whole)
