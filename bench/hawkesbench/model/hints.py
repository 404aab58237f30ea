"""What a method is told beside the events."""

from dataclasses import dataclass
from typing import Any, Literal

from hawkesbench.errors import InputError, Skip
from hawkesbench.model.network import positive

Track = Literal["informed", "blind", "none"]


@dataclass(frozen=True)
class Hints:
    """The decay, a bound on the in-degree and the weakest weight of the class. None means not told."""

    beta: float | None = None
    k: int | None = None
    theta_min: float | None = None

    def __post_init__(self) -> None:
        for name in ("beta", "theta_min"):
            if getattr(self, name) is not None:
                vars(self)[name] = positive(name, getattr(self, name))
        if self.k is not None and self.k < 0:
            raise InputError(f"k must not be negative, but is {self.k}")

    def on_track(self, track: Track) -> "Hints":
        """The part of these hints that a track gives."""
        return {"informed": self, "blind": Hints(beta=self.beta), "none": Hints()}[track]

    def need(self, name: str) -> Any:
        """The named hint, or `Skip` if it was not given."""
        value = getattr(self, name)
        if value is None:
            raise Skip(f"needs the hint {name}")
        return value
