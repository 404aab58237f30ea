"""The words that trial records use. `docs/store.md` describes every field."""

from typing import Any, NamedTuple

Record = dict[str, Any]
# The name under which the genie ceiling's trials are stored, as if it were a method.
CEILING = "genie_ceiling"
# The statuses that count against a method.
FAILURES = ("error", "invalid", "crashed", "timeout", "memory")
# The cut of the first release's lassos and ADM4, which is neither their own nor today's refit.
OLD_REFIT = "old_refit"


class Measure(NamedTuple):
    """A number that is averaged over trials: its name for readers, and why a trial that completed may lack it."""

    title: str
    absent: str = "not recorded"
    share: bool = True


MEASURES = {
    "f1": Measure("F1"),
    "best_f1": Measure("F1 at the best cut"),
    "auroc": Measure("AUROC", "no true edge"),
    "average_precision": Measure("average precision", "no true edge"),
    "shd": Measure("structural Hamming distance", share=False),
    "false_edges": Measure("false edges", share=False),
    "missed_edges": Measure("missed edges", share=False),
    "reversed_edges": Measure("reversed edges", share=False),
    "exact_signed": Measure("exact with signs", "no signs"),
    "sign_accuracy": Measure("right signs", "no signs, or no true edge found"),
    "weight_correlation": Measure("rank correlation of weights", "no weights, or equal true ones", share=False),
    "weight_error": Measure("relative error of weights", "no weights or no decay", share=False),
    "separable": Measure("exact at the best cut"),
    "rows_exact": Measure("share of exact rows"),
    "f1_all_edges": Measure("F1 of predicting every edge"),
    "target_exact": Measure("target row exact", "no single target"),
    "lost_in_screening": Measure("lost in screening", "no candidate sets"),
    "lost_later": Measure("lost after screening", "no candidate sets"),
    "seconds": Measure("seconds for one fit", "not timed", share=False),
}
NOT_IN_FIRST_RELEASE = ("auroc", "exact_signed", "sign_accuracy", "weight_correlation", "weight_error")
# The names that a plugin's metric cannot have as a column, beside those of `MEASURES`.
_TAKEN = {
    *("format", "curve", "method", "options", "cut", "scenario", "hints", "d", "phase", "seed", "trial", "status"),
    *("T", "T_over_log_d", "trials", "failed", "skipped", "timed_out", "note", "reason", "finished", "events"),
    *("exact", "exact_rate", "exact_low", "exact_high", "screened", "graph_probability", "code", "true_edges"),
}


def extra_numbers(record: Record) -> dict[str, float | None]:
    """A record's plugin metrics and diagnostics, by the names of their columns."""
    numbers = {}
    for name, value in (record.get("metrics") or {}).items():
        numbers[f"metrics.{name}" if name in MEASURES or name in _TAKEN else name] = value
    for name, value in (record.get("diagnostics") or {}).items():
        numbers[f"diagnostics.{name}"] = value
    return numbers


def is_first_release(record: Record) -> bool:
    """Release 0.1 declared no versions, and several of its methods were other estimators than today's."""
    return record.get("release") == "0.1"


def with_cut(record: Record) -> Record:
    """Give a record of the first release the ``cut`` that it lacks, from its method's options."""
    if "cut" not in record:
        options = record.get("method_options", {})
        refitted = options.get("cut") == "refit" or {"lasso_share", "shortlist"} <= options.keys()
        record["cut"] = OLD_REFIT if refitted else "own"
        record["release"] = "0.1"
    return record
