"""The two exceptions that the harness treats specially, and how any exception is told."""

import contextlib
import os
import re
import sys
import traceback
from pathlib import Path

# A library's message can hold a whole array.
_MESSAGE_LENGTH = 300
# The end of a traceback says most. A runaway recursion or a printed tensor must not swell every record.
_TRACEBACK_LENGTH = 6000


class InputError(ValueError):
    """Something that the user gave is wrong. The command line prints the message alone."""


class Skip(InputError):
    """A method cannot run on this input. The trial is recorded as skipped, with this reason."""


def explain(error: BaseException) -> str:
    """One line with the cause and the place, and no path of this machine."""
    message = ""
    with contextlib.suppress(Exception):  # A plugin's own __str__ may be what is broken.
        message = _printable(str(error))
    if isinstance(error, InputError):
        return message
    return f"{type(error).__name__}: {message[:_MESSAGE_LENGTH]} ({origin(error)})"


def origin(error: BaseException) -> str:
    """The last line that led to the error in code of one's own, as against an installed library or hawkesbench."""
    frames = traceback.extract_tb(error.__traceback__)
    outside = [frame for frame in frames if not Path(frame.filename).is_relative_to(Path(__file__).parent)]
    # The plugin was called first, so its package is one's own even where it is installed.
    package = outside and _short_path(outside[0].filename).split(os.sep)[0]
    own = [
        frame
        for frame in outside
        if _short_path(frame.filename).split(os.sep)[0] == package or not _is_library(frame.filename)
    ]
    frame = (own or frames)[-1]
    return _printable(f"{Path(frame.filename).name}, line {frame.lineno}, in {frame.name}")


def traceback_text(error: BaseException) -> str:
    """The traceback as Python prints it, but with files named from their package on, so that it can be shared."""
    text = "".join(traceback.format_exception(error))
    text = re.sub(r'(?<=File ")[^"]+(?=", line)', lambda file: _short_path(file[0]), text)
    if len(text) > _TRACEBACK_LENGTH:
        text = text[: _TRACEBACK_LENGTH // 2] + "\n...\n" + text[-_TRACEBACK_LENGTH // 2 :]
    return _printable(text)


def _short_path(file: str) -> str:
    path = Path(file)
    home = path.parent
    while home != home.parent and (home / "__init__.py").exists():
        home = home.parent
    return str(path.relative_to(home))


def _is_library(file: str) -> bool:
    return file.startswith(("<", os.path.join(sys.base_prefix, "lib"))) or "-packages" in file


def _printable(text: str) -> str:
    """A lone surrogate, as from a file name that is not UTF-8, can be neither printed nor saved."""
    return text.encode(errors="backslashreplace").decode()
