"""The contract of a method."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from hawkesbench.model.events import Events
from hawkesbench.model.hints import Hints
from hawkesbench.plugins import training
from hawkesbench.plugins.estimate import Estimate


@dataclass(frozen=True)
class Method(ABC):
    """A way to recover a graph from events. Subclass it as a frozen dataclass; the fields are its options.

    Give each option a type and a default. Only `recover` is required. Register the class under the
    entry-point group ``hawkesbench.methods``, or pass its file as ``method=path/to/file.py``.

    Attributes:
        version: Raise it when the method's results change. Published results are keyed by it.
        needs: The hints that `recover` cannot do without. A track that lacks one is skipped, except that
            ``beta`` is then estimated and lent.
        takes_ties: Whether it allows for times that were rounded to a lattice. If not, they are jittered for it.
        finds_self_loops, finds_cycles: Whether it can. If not, the contract checks give it networks without them.
        check_length: The contract checks watch their networks this many times longer, for a method that by its
            nature needs more data.
        at_the_limit: Whether its T50 on the paper's class is the ceiling's even when blind, so that ``plan`` can
            use a formula in place of a simulation.
        seed: Set by the harness for each trial. Use no other source of randomness.
    """

    version: ClassVar[int] = 1
    needs: ClassVar[tuple[str, ...]] = ()
    takes_ties: ClassVar[bool] = False
    finds_self_loops: ClassVar[bool] = True
    finds_cycles: ClassVar[bool] = True
    check_length: ClassVar[float] = 1.0
    at_the_limit: ClassVar[bool] = False
    seed: int = field(default=0, kw_only=True)

    @abstractmethod
    def recover(self, events: Events, hints: Hints) -> Estimate:
        """Estimate the graph, leaving ``events`` unchanged. Raise `Skip` to decline with a reason."""

    def prepare(self) -> None:
        """Import heavy libraries here, so that the first trial is not timed with them. May raise `Skip`."""
        return

    def memory(self, d: int, events: float) -> float:
        """Roughly the bytes that `recover` needs. A trial that cannot fit is skipped before it starts."""
        return 0.0

    def search_space(self, hints: Hints) -> dict[str, list[Any]]:
        """The values that ``hawkesbench tune`` tries for each option."""
        return {}

    def files(self) -> Iterable[str | Path]:
        """Files or folders, other than Python code, that the result depends on, such as weights or a program.

        A change to one starts a new curve. A relative path is sought beside the method's file, and in the working
        folder.
        """
        return ()

    def log_training(self, step: int | None = None, **values: Any) -> None:
        """Call this within `recover`, as in ``self.log_training(loss=loss)``, to add a point to a training curve.

        The curves are stored with the trial, even if it then raises. Outside a trial this does nothing.
        """
        training.log(step, values)
