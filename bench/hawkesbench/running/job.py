"""One job of a sweep: a cell, measured at some lengths of observation, beside its ceiling."""

import math
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from hawkesbench.analysis.records import Record
from hawkesbench.errors import InputError
from hawkesbench.model.hints import Track
from hawkesbench.model.simulation import require_room
from hawkesbench.plugins.estimate import Cut
from hawkesbench.running import transition
from hawkesbench.running.cell import Cell, Choice
from hawkesbench.running.draws import Trial
from hawkesbench.running.protocol import MAX_TRIALS, Protocol
from hawkesbench.running.recipes import checked_size
from hawkesbench.running.runner import Runner
from hawkesbench.theory.ceiling import has_ceiling

Lengths = list[float] | Literal["auto"]
# By default one long trial for so many at each point. It is 16 times as long, so they add about 40% to the events.
_TRIALS_PER_LONG_TRIAL = 5


@dataclass(frozen=True)
class Job:
    cell: Cell
    lengths: Lengths
    protocol: Protocol

    @classmethod
    def checked(
        cls,
        method: Choice,
        scenario: Choice,
        hints: Track,
        d: int,
        lengths: Lengths,
        protocol: Protocol,
        cut: Cut = "own",
        metrics: tuple[Choice, ...] = (),
    ) -> Job:
        """A job that is known to make sense, or an error that says why not. No trial is run."""
        for plugin in (method, *metrics):
            plugin.load()
        source = scenario.load()
        d = checked_size(source, d)
        if lengths == "auto" and source.lengths():
            lengths = [T / math.log(d) for T in source.lengths()]
        if (total := protocol.trials * (transition.MAX_POINTS if lengths == "auto" else len(lengths))) > MAX_TRIALS:
            raise InputError(f"a curve may have {MAX_TRIALS:,} trials over all its points, not {total:,}")
        longest = min(source.first_guess(), protocol.max_T_over_log_d or np.inf) if lengths == "auto" else max(lengths)
        require_room(source.event_rate(d) * longest * math.log(d))
        return cls(Cell(method, scenario, hints, d, cut, metrics), lengths, protocol)

    @cached_property
    def ceiling(self) -> Cell | None:
        wanted = self.cell.d <= self.protocol.ceiling_up_to and has_ceiling(self.cell.scenario.load())
        return self.cell.ceiling() if wanted else None

    def pin(self) -> list[str]:
        """Fix the keys of the job's curves and metrics to the code as it is now, and return them."""
        curves = [cell.identity["curve"] for cell in (self.cell, self.ceiling) if cell]
        return [*curves, *self.cell.metric_codes.values()]

    def run(self) -> list[Record]:
        """Run what the store lacks. Returns every record that the job rests on, old or new, pilots too."""
        if self.protocol.shard >= self.protocol.trials:
            return []
        self.pin()
        records = self._measure(self.cell)
        if self.ceiling and any(record["status"] != "skipped" for record in records):
            records += self._measure(self.ceiling)
        return records

    def _measure(self, cell: Cell) -> list[Record]:
        with closing(Runner(cell, self.protocol)) as runner:
            if self.lengths == "auto":
                self._search(runner)
            else:
                self._rates(runner, list(dict.fromkeys(self.lengths)))
            return list(runner.used.values())

    def _search(self, runner: Runner) -> None:
        def measure(lengths: list[float]) -> list[float]:
            return self._rates(runner, lengths)

        centre, top = locate(runner)
        if all(record["status"] == "skipped" for record in runner.used.values()):
            measure([transition.lattice(top)])
            return
        if self.protocol.shards > 1 and centre is not None:
            # A shard sees only its own trials, so all shards must agree on the points from the pilot alone.
            measure([transition.lattice(centre + step) for step in (-3, -1, 0, 1, 2, 4, 6) if centre + step <= top])
        else:
            transition.cover(measure, centre, top, self.protocol.top_rate)
            centre = _measured_centre(runner) if runner.method and self.protocol.shards == 1 else None
        if centre is not None and runner.method is not None:
            self._measure_long(runner, transition.lattice(centre + transition.LONG_STEPS))

    def _rates(self, runner: Runner, lengths: list[float]) -> list[float]:
        """The share of exact trials at each length."""
        numbers = self._own(self.protocol.trials)
        records = runner.run([Trial("main", self.protocol.seed, float(c), n) for c in lengths for n in numbers])
        exact = [bool(record.get("exact")) for record in records]
        return np.reshape(exact, (len(lengths), -1)).mean(axis=1).tolist()

    def _measure_long(self, runner: Runner, length: float) -> None:
        """Far beyond T50, where a wrong model turns into certain false edges."""
        protocol = self.protocol
        count = protocol.long_trials
        if count is None:
            count = math.ceil(protocol.trials / _TRIALS_PER_LONG_TRIAL)
        timed = [record for record in runner.used.values() if "seconds" in record]
        seconds = length * float(np.median([record["seconds"] / record["T_over_log_d"] for record in timed] or [0]))
        refusal = f"would take longer than the limit of {protocol.time_limit:g} s"
        trials = [Trial("long", protocol.seed, length, number) for number in self._own(count)]
        runner.run(trials, refusal if seconds > protocol.time_limit else None)

    def _own(self, trials: int) -> range:
        return range(self.protocol.shard, trials, self.protocol.shards)


def _measured_centre(runner: Runner) -> int | None:
    """The step of the lattice nearest the T50 that the report will give, if there is one."""
    from hawkesbench.analysis.curves import crosses, curves_of

    (curve,) = curves_of(runner.used.values())
    return transition.nearest_step(curve.crossings[0.5].T / math.log(curve.d)) if crosses(curve) else None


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
