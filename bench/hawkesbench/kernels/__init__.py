"""Fast building blocks for methods: states at events, cross moments, binned sums and the row likelihood."""

from hawkesbench.compiling import compiled
from hawkesbench.kernels.acyclic import closing_cycles
from hawkesbench.kernels.binned import Bins
from hawkesbench.kernels.cross import cross_moments, state_covariance
from hawkesbench.kernels.decay import estimate_decay
from hawkesbench.kernels.devices import deterministic, torch_device
from hawkesbench.kernels.flaws import Flaw, Mended, mend
from hawkesbench.kernels.likelihood import (
    LEAST_BACKGROUND,
    fit_nonnegative,
    fit_row,
    fit_signed,
    free_covariance,
    log_likelihood,
    row_derivatives,
)
from hawkesbench.kernels.ranking import top_k
from hawkesbench.kernels.shortlists import shortlists
from hawkesbench.kernels.states import States, per_event, quadrature, spaced_times
from hawkesbench.kernels.threads import thread_count, thread_map

__all__ = [
    "LEAST_BACKGROUND",
    "Bins",
    "Flaw",
    "Mended",
    "States",
    "closing_cycles",
    "compiled",
    "cross_moments",
    "deterministic",
    "estimate_decay",
    "fit_nonnegative",
    "fit_row",
    "fit_signed",
    "free_covariance",
    "log_likelihood",
    "mend",
    "per_event",
    "quadrature",
    "row_derivatives",
    "shortlists",
    "spaced_times",
    "state_covariance",
    "thread_count",
    "thread_map",
    "top_k",
    "torch_device",
]
