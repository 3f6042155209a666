"""The arguments and exit codes of `cuda-bindgen migrate`."""

import argparse
from pathlib import Path

EXIT_DONE = 0
EXIT_WOULD_CHANGE = 1
EXIT_FAILED = 2


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="+",
        type=Path,
        metavar="PATH",
        help="a Python, stub, Cython or notebook file, or a folder to search for them",
    )
    parser.add_argument("--diff", action="store_true", help="show the changes, and write nothing")
    parser.add_argument(
        "--check", action="store_true", help="write nothing, and exit 1 if a file would change"
    )
    parser.add_argument(
        "--exclude",
        action="append",
        default=[],
        type=_pattern,
        metavar="GLOB",
        help="skip the files and folders whose path ends like this; may be repeated",
    )
    parser.epilog = (
        "Exit status: 0 when done, 1 when --check finds a file to change, "
        "2 when a file could not be read, parsed or written."
    )


def run(arguments: argparse.Namespace) -> int:
    # Imported here, so that the other commands do not wait for LibCST to load.
    from cuda_bindgen.migrate.runner import Runner

    write = not (arguments.diff or arguments.check)
    runner = Runner(write=write, show_diff=arguments.diff, excludes=arguments.exclude)
    runner.run(arguments.paths)
    if runner.errors:
        return EXIT_FAILED
    return EXIT_WOULD_CHANGE if arguments.check and runner.changed else EXIT_DONE


def _pattern(glob: str) -> str:
    if not Path(glob).parts:
        raise argparse.ArgumentTypeError("the pattern is empty")
    return glob
