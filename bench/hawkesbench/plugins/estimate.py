"""What a method returns."""

from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import numpy as np
from scipy import sparse

from hawkesbench.errors import InputError


@dataclass(frozen=True, eq=False)
class Estimate:
    """A recovered graph. Matrices are (d, d), ``[target, source]``, given dense or sparse and kept sparse.

    Attributes:
        edges: The graph; boolean.
        scores: Higher means more likely an edge. A pair with no stored score ranks last. Defaults to
            ``probabilities``, else ``weights``, else ``edges``.
        weights: Estimates of ``theta``.
        errors: Their standard errors.
        mu: (d,) background rates.
        probabilities: The probability of each edge.
        graph_probability: The probability that ``edges`` is exactly right.
        beta: The decay that ``weights`` refer to, if the method chose it.
        diagnostics: Anything else. A sparse ``"candidates"`` matrix lets the harness tell trials lost in
            screening from those lost later.
    """

    edges: Any
    _: KW_ONLY
    scores: Any = None
    weights: Any = None
    errors: Any = None
    mu: np.ndarray | None = None
    probabilities: Any = None
    graph_probability: float | None = None
    beta: float | None = None
    diagnostics: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        fields = vars(self)
        for name in ("edges", "scores", "weights", "errors", "probabilities"):
            if fields[name] is not None or name == "edges":
                fields[name] = _square(name, fields[name])
                if fields[name].shape != self.edges.shape:
                    raise InputError(f"{name} has shape {fields[name].shape}, but edges has {self.edges.shape}")
        fields["edges"] = self.edges.astype(bool)
        self.edges.eliminate_zeros()
        ranked = (self.scores, self.probabilities, self.weights, self.edges.astype(float))
        fields["scores"] = next(matrix for matrix in ranked if matrix is not None)
        chances = np.append([] if self.probabilities is None else self.probabilities.data, self.graph_probability or 0)
        if not np.all((chances >= 0) & (chances <= 1)):
            raise InputError("probabilities must lie between 0 and 1")
        if self.mu is not None:
            fields["mu"] = mu = np.asarray(self.mu, dtype=float)
            if mu.shape != self.edges.shape[:1] or not np.isfinite(mu).all():
                raise InputError(f"mu must hold {self.edges.shape[0]} finite numbers")


def _square(name: str, values: Any) -> sparse.csr_array:
    shape = values.shape if sparse.issparse(values) else np.shape(values)
    if len(shape) != 2 or shape[0] != shape[1]:
        raise InputError(f"{name} must be a (d, d) matrix, not of shape {shape}")
    matrix = sparse.csr_array(values if sparse.issparse(values) else np.asarray(values), dtype=float, copy=True)
    matrix.sum_duplicates()
    if not np.isfinite(matrix.data).all():
        raise InputError(f"{name} holds NaN or infinite values")
    return matrix
