"""What a method is told beside the events."""

from dataclasses import dataclass
from typing import Any, Literal

from hawkesbench.errors import InputError, Skip
from hawkesbench.model.network import positive

Track = Literal["informed", "blind", "none"]


@dataclass(frozen=True)
class Hints:
    """What is known beforehand. None, or nothing listed, means not told.

    Attributes:
        beta, k, theta_min: The decay, a bound on the in-degree and the weakest weight of the class.
        known, forbidden: ``(target, source)`` pairs that are edges, and that are not.
        acyclic: The graph has no cycle, apart from self-loops.
    """

    beta: float | None = None
    k: int | None = None
    theta_min: float | None = None
    known: tuple[tuple[int, int], ...] = ()
    forbidden: tuple[tuple[int, int], ...] = ()
    acyclic: bool = False

    def __post_init__(self) -> None:
        for name in ("beta", "theta_min"):
            if getattr(self, name) is not None:
                vars(self)[name] = positive(name, getattr(self, name))
        if self.k is not None and self.k < 0:
            raise InputError(f"k must not be negative, but is {self.k}")
        if both := set(self.known) & set(self.forbidden):
            raise InputError(f"the (target, source) pair {min(both)} is both known and forbidden")

    def on_track(self, track: Track) -> Hints:
        """The part of these hints that a track gives."""
        return {"informed": self, "blind": Hints(beta=self.beta), "none": Hints()}[track]

    def need(self, name: str) -> Any:
        """The named hint, or `Skip` if it was not given."""
        value = getattr(self, name)
        if value is None:
            raise Skip(f"needs the hint {name}")
        return value
