"""Drawing a trial's events again, long after it ran."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import NonNegativeInt

from hawkesbench.analysis.records import Record
from hawkesbench.errors import InputError
from hawkesbench.model.hints import Track
from hawkesbench.model.simulation import require_room
from hawkesbench.plugins.fingerprint import fingerprint
from hawkesbench.plugins.registry import build
from hawkesbench.plugins.scenario import Instance, Scenario
from hawkesbench.running.cell import Cell, Choice
from hawkesbench.running.draws import Phase, Trial, observed
from hawkesbench.running.protocol import Positive

# Ten times what the largest machines could simulate near T50.
MAX_NODES = 1_000_000


def load_trial(
    scenario: str | Path,
    /,
    d: int,
    T_over_log_d: float,
    trial: int = 0,
    seed: int = 0,
    phase: Phase = "main",
    hints: Track = "informed",
    **options: Any,
) -> Instance:
    """The very events that every method got in a trial, as ``.events``, and its true graph, as ``.edges``.

    The arguments are those of `run`, and columns of `load_results`. ``options`` are the scenario's.

    >>> load_trial("weak", d=16, T_over_log_d=400, trial=3, seed=0).edges.nnz
    32
    """
    place = build(
        _Place, dict(d=d, T_over_log_d=T_over_log_d, trial=trial, seed=seed, phase=phase, hints=hints), "trial"
    )
    choice = Choice.named("scenario", scenario, options)
    source = choice.load()
    size = checked_size(source, place.d)
    drawn = Trial(place.phase, place.seed, place.T_over_log_d, place.trial)
    require_room(source.event_rate(size) * drawn.T(size))
    instance = drawn.draw(source, choice.name, size)
    return replace(instance, events=observed(instance, place.hints))


@dataclass(frozen=True)
class _Place:
    d: int
    T_over_log_d: Positive
    trial: NonNegativeInt
    seed: NonNegativeInt
    phase: Phase
    hints: Track


def checked_size(scenario: Scenario, d: int) -> int:
    """The scenario's number of nodes when ``d`` are asked for."""
    if not 2 <= d <= MAX_NODES:
        raise InputError(f"d must be from 2 (so that log d is above 0) to {MAX_NODES:,}, not {d}")
    return scenario.size(d)


def recipe(cell: Cell) -> Record:
    """What a `Redrawer` needs, as JSON values."""
    choice = cell.scenario
    return {
        "plugin": Path(choice.plugin).name,
        "options": choice.options,
        "label": choice.label,
        "code": cell.identity["scenario_code"],
        "d": cell.d,
    }


class Redrawer:
    """A recipe may come from anyone, so it can neither start a download nor run a file that is not among ``files``."""

    def __init__(self, recipe: Record, files: Sequence[str] = ()) -> None:
        plugin = recipe["plugin"]
        if plugin.endswith(".py"):
            given = [file for file in files if Path(file).name == plugin]
            if not given:
                raise InputError(f"the trials came from the scenario file {plugin}: give its path with --scenario")
            plugin = str(Path(given[0]).resolve())
        options = {name: value for name, value in recipe["options"].items() if name != "download"}
        self.choice = Choice("scenario", plugin, options, recipe["label"])
        self.scenario: Scenario = self.choice.load()
        self._d = checked_size(self.scenario, recipe["d"])
        if self.choice.describe(fingerprint(self.scenario))["scenario_code"] != recipe["code"]:
            raise self._changed()

    def draw(self, trial: Trial, events: int) -> Instance:
        """``events`` is the number that the trial had."""
        instance = trial.draw(self.scenario, self.choice.name, self._d)
        if len(instance.events) != events:
            raise self._changed()
        return instance

    def _changed(self) -> InputError:
        return InputError(f"the scenario {self.choice.name} has changed since these trials were drawn")
