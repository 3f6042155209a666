"""Chooses the libraries to bind, from the rule files and what the toolkit has, and plans them."""

import argparse
import dataclasses
import difflib
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cuda_bindgen.errors import BindgenError
from cuda_bindgen.messages import notice
from cuda_bindgen.planner import Library, Plan, make_plan, read_library, shipped_libraries
from cuda_bindgen.toolkit import Toolkit, find_toolkit

_RESERVED_NAMES = ("tma", "utils")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the options that choose the rules."""
    parser.add_argument(
        "--rules",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="a rule file of your own, which extends a library or adds one; may be repeated",
    )


def _unknown_library(file: Path, name: str, known: Sequence[str]) -> BindgenError:
    before = re.split(r"""(?m)^[ \t]*["']?(?=extends\b)""", file.read_text("utf-8-sig"))[0]
    line = before.count("\n") + 1
    nearest = difflib.get_close_matches(name, known, n=1, cutoff=0)[0]
    return BindgenError(f"{file}:{line}: there is no library '{name}'; did you mean '{nearest}'?")


def _with_user_rules(shipped: Sequence[Library], files: Sequence[Path]) -> list[Library]:
    by_name = {library.name: library for library in shipped}
    own = [read_library(file) for file in dict.fromkeys(files)]
    # A file that only extends a library names no headers. It may extend one that comes after it.
    for library in sorted(own, key=lambda each: not each.headers):
        (file,), known = library.rule_files, by_name.get(library.name)
        if library.name in _RESERVED_NAMES:
            raise BindgenError(f"{file}: cuda.bindings has a module '{library.name}' of its own")
        if library.headers and known:
            raise BindgenError(
                f"{file}: there is already a library '{library.name}'; "
                f'to add rules to it, write extends = "{library.name}"'
            )
        if library.headers:
            by_name[library.name] = library
        elif known:
            by_name[known.name] = dataclasses.replace(known, rule_files=(*known.rule_files, file))
        else:
            raise _unknown_library(file, library.name, list(by_name))
    return list(by_name.values())


def _present(
    libraries: Sequence[Library], toolkit: Toolkit, user_files: Sequence[Path]
) -> list[Library]:
    present = []
    for library in libraries:
        main, *others = library.headers
        if toolkit.header(main) is None:
            for file in library.rule_files:
                if file in user_files:
                    raise BindgenError(
                        f"{file} is for {library.name}, but {toolkit.place} has no {main}"
                    )
            notice(f"leaving out {library.name}: the toolkit has no {main}")
            continue
        for header in others:
            if toolkit.header(header) is not None:
                continue
            if header not in library.optional_headers:
                raise BindgenError(f"{toolkit.place} has {main} but no {header}")
            notice(f"leaving out part of {library.name}: the toolkit has no {header}")
        present.append(library)
    return present


def _plan(library: Library, toolkit: Toolkit) -> Plan:
    absent = [header for header in library.headers if toolkit.header(header) is None]
    return make_plan(library, toolkit.include_folders, absent)


def plan_toolkit(
    wanted: str | None, arguments: argparse.Namespace
) -> tuple[Toolkit, list[Library], list[Plan]]:
    """`wanted` is a value of --toolkit."""
    libraries = _with_user_rules(shipped_libraries(), arguments.rules)
    toolkit = find_toolkit(wanted, libraries)
    libraries = _present(libraries, toolkit, arguments.rules)
    with ThreadPoolExecutor() as pool:
        return toolkit, libraries, list(pool.map(lambda each: _plan(each, toolkit), libraries))
