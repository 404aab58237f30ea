"""The contract of a metric."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from hawkesbench.plugins.estimate import Estimate
from hawkesbench.plugins.scenario import Instance


@dataclass(frozen=True)
class Metric(ABC):
    """A figure of your own for each trial. Subclass it as a frozen dataclass; the fields are its options.

    Register the class under the entry-point group ``hawkesbench.metrics``, or pass its file as
    ``metrics=[path/to/file.py]``. Its figure takes the name of the entry point or the file.
    """

    @abstractmethod
    def measure(self, estimate: Estimate, instance: Instance) -> float | dict[str, float] | None:
        """A number; several, by name; or None where the metric does not apply. Change neither argument."""

    def files(self) -> Iterable[str | Path]:
        """As `Method.files`."""
        return ()
