"""The two exceptions that the harness treats specially."""


class InputError(ValueError):
    """Something that the user gave is wrong. The command line prints the message alone."""


class Skip(InputError):
    """A method cannot run on this input. The trial is recorded as skipped, with this reason."""
