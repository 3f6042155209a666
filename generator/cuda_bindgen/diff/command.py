"""The `diff` command: reports what changed between two releases, or which uses that breaks."""

import argparse
from pathlib import Path

from cuda_bindgen import libraries, messages
from cuda_bindgen.diff import report, sides, uses
from cuda_bindgen.errors import BindgenError
from cuda_bindgen.sources import add_exclude, exit_status, survey_of
from cuda_bindgen_compat.api.compare import compare
from cuda_bindgen_compat.upgrade.releases import Upgrade


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD", help=sides.HELP)
    parser.add_argument("new", metavar="NEW", help="the same, for the later release")
    parser.add_argument(
        "--uses",
        nargs="+",
        action="extend",
        type=Path,
        metavar="PATH",
        help="list only the uses that break in these Python, Cython and notebook files, or folders",
    )
    add_exclude(parser)
    parser.add_argument("--json", action="store_true", help="write JSON instead of text")
    parser.add_argument("--check", action="store_true", help="exit with 1 if anything breaks")
    libraries.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.uses:
        survey = survey_of(arguments.uses, arguments.exclude)
        levels = uses.list_uses(survey, Upgrade(*sides.read_both(arguments)), arguments.json)
        return exit_status(levels, arguments.check)
    if arguments.exclude:
        raise BindgenError("--exclude goes with --uses")
    old, new = sides.read_both(arguments)
    changes = compare(old, new)
    write = report.as_json if arguments.json else report.as_markdown
    messages.result(f"{write(old.toolkit, new.toolkit, changes)}\n")
    return int(arguments.check and any(change.breaks for change in changes))
