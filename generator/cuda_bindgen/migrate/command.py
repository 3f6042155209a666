"""The arguments and exit codes of `cuda-bindgen migrate`."""

import argparse
from pathlib import Path

from cuda_bindgen import libraries
from cuda_bindgen.diff import sides
from cuda_bindgen.errors import BindgenError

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
    parser.add_argument(
        "--from", dest="old", metavar="OLD", help=f"the release that the code is for: {sides.HELP}"
    )
    parser.add_argument(
        "--to", dest="new", metavar="NEW", help="the release to upgrade to, in the same way"
    )
    parser.add_argument("--diff", action="store_true", help="show the changes, and write nothing")
    parser.add_argument(
        "--check",
        action="store_true",
        help="write nothing, and exit 1 if a file would change or a use breaks",
    )
    add_exclude(parser)
    libraries.add_arguments(parser)
    parser.epilog = (
        "Without --from and --to, only the legacy names are rewritten. "
        "Exit status: 0 when done, 1 when --check finds something to change, "
        "2 when a file could not be read, parsed or written."
    )


def add_exclude(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--exclude",
        action="append",
        default=[],
        type=_pattern,
        metavar="GLOB",
        help="skip the files and folders whose path ends like this; may be repeated",
    )


def run(arguments: argparse.Namespace) -> int:
    # Imported here, so that the other commands do not wait for LibCST to load.
    from cuda_bindgen_compat.migration import Migration
    from cuda_bindgen_compat.survey import Survey
    from cuda_bindgen_compat.upgrade.releases import Upgrade

    is_upgrade = arguments.old is not None
    if is_upgrade != (arguments.new is not None):
        raise BindgenError("--from and --to go together")
    if not is_upgrade and (arguments.rules or arguments.header):
        raise BindgenError("--rules and --header go with --from and --to")
    survey = Survey(arguments.paths, arguments.exclude)
    migration = Migration(write=not (arguments.diff or arguments.check), show_diff=arguments.diff)
    migration.run(survey, Upgrade(*sides.read_both(arguments)) if is_upgrade else None)
    if migration.left["error"]:
        return EXIT_FAILED
    has_work = migration.changed or migration.left["break"]
    return EXIT_WOULD_CHANGE if arguments.check and has_work else EXIT_DONE


def _pattern(glob: str) -> str:
    if not Path(glob).parts:
        raise argparse.ArgumentTypeError("the pattern is empty")
    return glob
