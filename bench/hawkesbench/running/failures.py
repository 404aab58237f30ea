"""What is stored of a trial that did not complete, and who is charged with it."""

from typing import Literal

from hawkesbench.analysis.records import FAILURES, Record
from hawkesbench.errors import Skip, explain, origin, traceback_text

# Whose code is running. "preparing" and "fitting" are the method's, or the ceiling's.
Stage = Literal["machine", "preparing", "scenario", "fitting", "metrics"]
# PyTorch reports some failures to allocate, on either device, as a plain RuntimeError.
_OUT_OF_MEMORY = ("out of memory", "can't allocate memory", "CUBLAS_STATUS_ALLOC_FAILED")


def outcome_of(error: BaseException) -> Record:
    from hawkesbench.plugins.calling import Invalid

    reason = explain(error)
    if isinstance(error, Skip):
        return {"status": "skipped", "reason": reason}
    if isinstance(error, Invalid):
        return {"status": "invalid", "reason": reason, "origin": reason}
    exhausted = isinstance(error, MemoryError) or type(error).__name__ == "OutOfMemoryError"
    exhausted |= isinstance(error, RuntimeError) and any(words in reason for words in _OUT_OF_MEMORY)
    status = "memory" if exhausted else "error"
    return {"status": status, "reason": reason, "origin": origin(error), "traceback": traceback_text(error)}


def charged(outcome: Record, stage: Stage, is_ceiling: bool) -> Record:
    """A method's failure counts against it. Any other is a skip with a ``fault``, and is tried again next time."""
    if outcome["status"] not in FAILURES:
        return outcome
    fault = stage if stage not in ("preparing", "fitting") else "ceiling" if is_ceiling else None
    if fault is None:
        return {**outcome, "exact": False}
    return {**outcome, "status": "skipped", "fault": fault, "reason": f"the {fault} failed: {outcome['reason']}"}


def went_wrong(record: Record) -> bool:
    """Whether the user has something to mend, whoever is at fault."""
    return record["status"] in FAILURES or "fault" in record or bool(record.get("metric_errors"))
