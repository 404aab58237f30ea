"""Tab completion. Hydra's scripts for bash, zsh and fish call ``hawkesbench -sc query=SHELL``, which arrives here."""

import os
import re
from collections.abc import Iterable

# These take the arguments of `run`.
_HYDRA_COMMANDS = ("run", "trial", "export")


def complete(arguments: list[str], commands: Iterable[str]) -> int:
    """Answer ``-sc install=SHELL``, ``-sc uninstall=SHELL`` or ``-sc query=SHELL``."""
    if arguments[-1].startswith("query="):
        command, space, rest = re.sub(r"^\s*\S+\s*", "", os.environ.get("COMP_LINE", "")).partition(" ")
        if not space:
            print(*(name for name in commands if name.startswith(command)), sep="\n")
            return 0
        if command not in _HYDRA_COMMANDS:
            return 0
        # Hydra expects its arguments right after the program, and no flag among them.
        os.environ["COMP_LINE"] = "hawkesbench " + re.sub(r"(?<!\S)-\S+\s", "", rest)

    from hawkesbench.cli import config
    from hawkesbench.cli.run import launch

    config.register()
    launch(arguments)
    return 0
