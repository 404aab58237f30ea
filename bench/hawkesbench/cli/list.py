"""``hawkesbench list``."""

import argparse
import inspect


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    parser.add_argument("--options", action="store_true", help="show each plugin's options and their defaults")
    flags = parser.parse_args(arguments)

    from hawkesbench.cli.config import KINDS
    from hawkesbench.errors import InputError
    from hawkesbench.plugins.presets import config_folders, own_folder
    from hawkesbench.plugins.registry import Kind, defaults_of, find, installed

    folders = [own_folder(), *config_folders()]
    kinds: tuple[Kind, ...] = (*KINDS, "metric")
    for group in (*kinds, "experiment", "launcher"):
        print("metrics=" if group == "metric" else f"{group}=")
        for kind, name in ((one, name) for one in kinds if one == group for name in installed(one)):
            try:
                plugin = find(kind, name)
            except InputError as error:
                print(f"  {name:20} BROKEN: {error}")
                continue
            print(f"  {name:20} {(inspect.getdoc(plugin) or ' ').splitlines()[0]}")
            if flags.options:
                print(" " * 24, *(f"{option}={value}" for option, value in defaults_of(plugin).items()))
        for path in sorted(path for folder in folders for path in folder.glob(f"{group}/*.yaml")):
            comments = [line[1:].strip() for line in path.read_text("utf-8").splitlines() if line.startswith("#")]
            print(f"  {path.stem:20} {next((line for line in comments if not line.startswith('@')), '')}")
    return 0
