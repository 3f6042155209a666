"""Chooses the libraries to bind, from the rule files and what the toolkit has, and plans them."""

import argparse
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from cuda_bindgen.errors import BindgenError
from cuda_bindgen.messages import notice
from cuda_bindgen.planner import Library, Plan, make_plan, shipped_libraries
from cuda_bindgen.toolkit import Toolkit, find_toolkit


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the options that choose the rules."""


def _present(libraries: Sequence[Library], toolkit: Toolkit) -> list[Library]:
    present = []
    for library in libraries:
        main, *others = library.headers
        if toolkit.header(main) is None:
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
    libraries = shipped_libraries()
    toolkit = find_toolkit(wanted, libraries)
    libraries = _present(libraries, toolkit)
    with ThreadPoolExecutor() as pool:
        return toolkit, libraries, list(pool.map(lambda each: _plan(each, toolkit), libraries))
