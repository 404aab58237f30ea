"""One job of a sweep: a cell, measured at some lengths of observation, beside its ceiling."""

import math
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from hawkesbench.analysis.records import Record
from hawkesbench.errors import InputError
from hawkesbench.model.hints import Track
from hawkesbench.model.simulation import require_room
from hawkesbench.running import transition
from hawkesbench.running.cell import Cell, Choice, Trial
from hawkesbench.running.protocol import Protocol
from hawkesbench.running.runner import Runner
from hawkesbench.theory.ceiling import has_ceiling

MAX_NODES = 1_000_000
Lengths = list[float] | Literal["auto"]


@dataclass(frozen=True)
class Job:
    cell: Cell
    lengths: Lengths
    protocol: Protocol

    @classmethod
    def checked(
        cls, method: Choice, scenario: Choice, hints: Track, d: int, lengths: Lengths, protocol: Protocol
    ) -> "Job":
        """A job that is known to make sense, or an error that says why not. No trial is run."""
        method.load()
        source = scenario.load()
        if not 2 <= d <= MAX_NODES:
            raise InputError(f"d must be from 2 (so that log d is above 0) to {MAX_NODES:,}, not {d}")
        d = source.size(d)
        if lengths == "auto" and source.lengths():
            lengths = [T / math.log(d) for T in source.lengths()]
        longest = min(source.first_guess(), protocol.max_T_over_log_d or np.inf) if lengths == "auto" else max(lengths)
        require_room(source.event_rate(d) * longest * math.log(d))
        return cls(Cell(method, scenario, hints, d), lengths, protocol)

    def run(self) -> list[Record]:
        """Run what the store lacks. Returns every record that the job rests on, old or new, pilots too."""
        with closing(Runner(self.cell, self.protocol)) as runner:
            records = self._measure(runner)
        ran = any(record["status"] != "skipped" for record in records)
        if ran and has_ceiling(runner.scenario) and self.cell.d <= self.protocol.ceiling_up_to:
            with closing(Runner(replace(self.cell, method=None), self.protocol)) as genie:
                records += self._measure(genie)
        return records

    def _measure(self, runner: Runner) -> list[Record]:
        protocol = self.protocol

        def measure(lengths: list[float]) -> list[float]:
            numbers = range(protocol.shard, protocol.trials, protocol.shards)
            records = runner.run([Trial("main", protocol.seed, float(c), n) for c in lengths for n in numbers])
            return (
                np.reshape([bool(record.get("exact")) for record in records], (len(lengths), -1)).mean(axis=1).tolist()
            )

        if protocol.shard >= protocol.trials:
            return []
        if self.lengths != "auto":
            measure(list(dict.fromkeys(self.lengths)))
            return list(runner.used.values())
        centre, top = locate(runner)
        if all(record["status"] == "skipped" for record in runner.used.values()):
            measure([transition.lattice(top)])
        elif protocol.shards > 1 and centre is not None:
            # A shard sees only its own trials, so all shards must agree on the points from the pilot alone.
            measure([transition.lattice(centre + step) for step in (-3, -1, 0, 1, 2, 4, 6) if centre + step <= top])
        else:
            transition.cover(measure, centre, top)
        return list(runner.used.values())


def locate(runner: Runner) -> tuple[int | None, int]:
    """Run the pilot of a cell; see `transition.pilot`."""
    protocol, guess = runner.protocol, runner.scenario.first_guess()
    reach = protocol.max_T_over_log_d or transition.DEFAULT_REACH * guess
    top = transition.nearest_step(reach)
    top -= transition.lattice(top) > reach

    def probe(T_over_log_d: float, numbers: range) -> list[bool | None]:
        records = runner.run([Trial("pilot", protocol.seed, T_over_log_d, number) for number in numbers])
        return [record["exact"] if record["status"] == "ok" else None for record in records]

    return transition.pilot(probe, transition.nearest_step(guess), top)
