"""Arguments and messages that several commands share."""

import argparse
import sys
from collections.abc import Iterable
from typing import Any

from hawkesbench.errors import InputError


def parse_options(pairs: list[str]) -> dict[str, Any]:
    """``name=value`` pairs, with values read as Hydra would."""
    from omegaconf import OmegaConf

    for pair in pairs:
        if "=" not in pair:
            raise InputError(f"{pair!r} is not of the form name=value")
    try:
        return dict(OmegaConf.to_container(OmegaConf.from_dotlist(pairs)))  # type: ignore[arg-type]
    except Exception as error:
        raise InputError(f"cannot read the options {' '.join(pairs)}: {str(error).splitlines()[0]}") from None


def count(text: str) -> int:
    """An argparse type: a whole number from 1."""
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be at least 1, not {text}")
    return int(text)


def report_failures(records: Iterable[dict[str, Any]]) -> int:
    """Print each kind of failure with the command that replays it, and return the exit status."""
    from hawkesbench.running.replay import describe_failures, failure_groups

    lines = list(describe_failures(failure_groups(records)))
    for line in lines:
        print(line, file=sys.stderr)
    return int(bool(lines))
