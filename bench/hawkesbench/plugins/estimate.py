"""What a method returns."""

from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal, Protocol

import numpy as np
from scipy import sparse

from hawkesbench.errors import InputError

Cut = Literal["own", "refit"]
_MATRICES = ("edges", "scores", "weights", "errors", "signs", "latencies", "durations", "ambiguous", "probabilities")


class FittedModel(Protocol):
    """The intensity that a method fitted, from which ``recover`` draws each edge and the goodness of fit."""

    def kernel(self, target: int, source: int, lags: np.ndarray) -> np.ndarray:
        """The rate that one event of the source adds to the target, at each lag after it."""

    def compensator(self, target: int, times: np.ndarray, without: int | None = None) -> np.ndarray:
        """The integral of the target's intensity from 0 to each of the sorted ``times``, on the events' own axis.

        ``without`` names a source whose edge is replaced by its mean effect.
        """


@dataclass(frozen=True, eq=False)
class Estimate:
    """A recovered graph. Matrices are (d, d), ``[target, source]``, given dense or sparse and kept sparse.

    Attributes:
        edges: The graph; boolean. A method with no rule for a graph leaves it out and gives ``scores``. The harness
            then applies the shared refit, and says so.
        scores: Higher means more likely an edge. A pair with no stored score ranks last. Defaults to
            ``probabilities``, else the size of ``weights``, else ``edges``.
        weights: Estimates of ``theta``, negative for inhibition. ``weights / beta`` is the branching ratio.
        errors: Their standard errors.
        signs: 1 for excitation and -1 for inhibition. Defaults to the signs of ``weights``.
        latencies: The lag at which each edge's effect peaks.
        durations: The time scale of each edge: the area of its kernel over its height.
        ambiguous: Pairs, left out of ``edges``, whose dependence cannot be told from shared input; boolean.
        mu: (d,) background rates.
        probabilities: The probability of each edge.
        graph_probability: The probability that ``edges`` is exactly right.
        beta: The decay that ``weights`` refer to, if the method chose it or was lent it.
        model: The fitted intensity, if it is not the paper's with these weights.
        notes: Sentences for the summary of a recording, such as what the method had to allow for.
        diagnostics: Anything else. A sparse ``"candidates"`` matrix lets the harness tell trials lost in
            screening from those lost later.
        cut: Set by the harness: "own" if the method's rule made ``edges``, and "refit" if the shared one did.
    """

    edges: Any = None
    _: KW_ONLY
    scores: Any = None
    weights: Any = None
    errors: Any = None
    signs: Any = None
    latencies: Any = None
    durations: Any = None
    ambiguous: Any = None
    mu: np.ndarray | None = None
    probabilities: Any = None
    graph_probability: float | None = None
    beta: float | None = None
    model: FittedModel | None = None
    notes: tuple[str, ...] = ()
    diagnostics: dict[str, Any] = field(default_factory=dict)
    cut: Cut = "own"

    def __post_init__(self) -> None:
        fields = vars(self)
        given = [name for name in _MATRICES if fields[name] is not None]
        for name in given:
            fields[name] = _square(name, fields[name])
            if fields[name].shape != fields[given[0]].shape:
                raise InputError(f"{name} has shape {fields[name].shape}, but {given[0]} has {fields[given[0]].shape}")
        if self.edges is not None:
            fields["edges"] = self.edges.astype(bool)
            self.edges.eliminate_zeros()
        if self.signs is None and self.weights is not None:
            fields["signs"] = self.weights.sign()
        if self.scores is None:
            fields["scores"] = self._default_scores()
        chances = np.append([] if self.probabilities is None else self.probabilities.data, self.graph_probability or 0)
        if not np.all((chances >= 0) & (chances <= 1)):
            raise InputError("probabilities must lie between 0 and 1")
        if self.mu is not None:
            fields["mu"] = mu = np.asarray(self.mu, dtype=float)
            if mu.shape != self.scores.shape[:1] or not np.isfinite(mu).all():
                raise InputError(f"mu must hold {self.scores.shape[0]} finite numbers")

    def _default_scores(self) -> sparse.csr_array:
        if self.probabilities is not None:
            return self.probabilities
        if self.weights is not None:
            return abs(self.weights)
        if self.edges is None:
            raise InputError("an estimate needs edges or scores")
        return self.edges.astype(float)


def _square(name: str, values: Any) -> sparse.csr_array:
    shape = values.shape if sparse.issparse(values) else np.shape(values)
    if len(shape) != 2 or shape[0] != shape[1]:
        raise InputError(f"{name} must be a (d, d) matrix, not of shape {shape}")
    matrix = sparse.csr_array(values if sparse.issparse(values) else np.asarray(values), dtype=float, copy=True)
    matrix.sum_duplicates()
    if not np.isfinite(matrix.data).all():
        raise InputError(f"{name} holds NaN or infinite values")
    return matrix
