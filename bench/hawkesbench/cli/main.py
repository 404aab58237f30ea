"""The entry point. A command's module, and all that it needs, is imported only when that command runs."""

import argparse
import os
import sys
from importlib import import_module, metadata

from hawkesbench.errors import InputError

COMMANDS = {
    "run": "run a sweep (takes Hydra arguments), then write its report",
    "trial": "run one trial in the foreground, and list its wrong edges",
    "report": "write the report of one or more result folders",
    "recover": "find the network behind your own recording",
    "plan": "how long must I observe?",
    "tune": "tune a method's options on calibration seeds",
    "leaderboard": "put a method on the published leaderboard",
    "score": "compute a metric on the estimates that a sweep kept",
    "export": "write trials as plain files, for an outside program",
    "import": "score an outside program's answers as a method",
    "check": "run the contract checks on a method",
    "list": "list the installed methods, scenarios, metrics and experiments",
    "log": "log stored results to Weights & Biases",
    "dashboard": "build a Weights & Biases workspace",
}


def main(arguments: list[str] | None = None) -> int:
    """Exit status: 0 if all is well, 1 if trials or checks failed, 2 for bad input, 130 if interrupted."""
    arguments = sys.argv[1:] if arguments is None else arguments
    if {"-sc", "--shell-completion"} & set(arguments[:2]):
        from hawkesbench.cli.completion import complete

        return complete(arguments[arguments[0] == "run" :], COMMANDS)
    parser = argparse.ArgumentParser(
        prog="hawkesbench",
        description="How long must you watch d event streams to recover exactly who triggers whom?",
        epilog="commands:\n" + "\n".join(f"  {name:12} {purpose}" for name, purpose in COMMANDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=metadata.version("hawkesbench"))
    parser.add_argument("command", choices=COMMANDS, metavar="COMMAND", help="see COMMAND --help")
    command = parser.parse_args(arguments[:1]).command
    own = argparse.ArgumentParser(prog=f"hawkesbench {command}", description=COMMANDS[command])
    try:
        return int(import_module(f"hawkesbench.cli.{command}").main(own, arguments[1:]))
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (InputError, OSError) as error:
        print(f"hawkesbench {command}: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("\nInterrupted. Finished trials are stored; the same command goes on from there.", file=sys.stderr)
        return 130
