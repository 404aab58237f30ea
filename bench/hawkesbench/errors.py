"""The two exceptions that the harness treats specially, and how any exception is told."""

import traceback
from pathlib import Path


class InputError(ValueError):
    """Something that the user gave is wrong. The command line prints the message alone."""


class Skip(InputError):
    """A method cannot run on this input. The trial is recorded as skipped, with this reason."""


def explain(error: BaseException) -> str:
    """One line with the cause and the place, and no path of this machine."""
    if isinstance(error, InputError):
        return str(error)
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {str(error)[:300]} ({Path(frame.filename).name}, line {frame.lineno})"
