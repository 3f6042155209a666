"""Chooses the libraries to bind, from the rule files and what the toolkit has, and plans them."""

import argparse
import dataclasses
import difflib
import keyword
import re
from collections.abc import Container, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from packaging.utils import canonicalize_name

from cuda_bindgen.errors import BindgenError
from cuda_bindgen.machines import HOST, system_folders
from cuda_bindgen.messages import notice
from cuda_bindgen.planner import (
    Library,
    Plan,
    make_plan,
    optional_libraries,
    read_library,
    shipped_libraries,
)
from cuda_bindgen.toolkit import Toolkit, find_toolkit
from cuda_bindgen.toolkit.graphics import with_linux_headers
from cuda_bindgen.toolkit.newest import TOOLKIT, Header, find_header
from cuda_bindgen.toolkit.wheels import fetch_headers

_RESERVED_NAMES = ("tma", "utils")
# NVIDIA's namespaces, and the source tree's own folders.
_TAKEN_PACKAGES = ("cuda", "nvidia", "headers", "src", "stand_ins", "support")


@dataclasses.dataclass(frozen=True)
class Planned:
    toolkit: Toolkit
    libraries: list[Library]
    plans: list[Plan]
    own_headers: dict[str, Header]  # By library, those that need not be the toolkit's.
    only_loaded: list[Plan]  # The driver, where modules call it and the package does not bind it.


def _header_choice(text: str) -> tuple[str, str]:
    library, _, where = text.partition("=")
    if not library or not where:
        raise argparse.ArgumentTypeError(f"write LIBRARY=WHERE, not {text!r}")
    return library, where


def _rule_file(text: str) -> Path:
    if Path(text).is_fifo():  # It is read several times, and by other processes.
        raise argparse.ArgumentTypeError(f"{text} is a pipe; save the rules in a file")
    return Path(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the options that choose the rules and the headers."""
    parser.add_argument(
        "--add",
        choices=optional_libraries(),
        action="append",
        default=[],
        metavar="LIBRARY",
        help="bind one of these too; may be repeated: %(choices)s",
    )
    parser.add_argument(
        "--rules",
        type=_rule_file,
        action="append",
        default=[],
        metavar="FILE",
        help="a rule file of your own, which extends a library or adds one; may be repeated",
    )
    parser.add_argument(
        "--header",
        type=_header_choice,
        action="append",
        default=[],
        metavar="LIBRARY=WHERE",
        help="the header of nvml, cufile or cudla: a file, a version of its wheel to fetch through "
        f"pip, or '{TOOLKIT}' (default: for cufile the toolkit's, and else the newest)",
    )


def _unknown_library(file: Path, name: str, known: Sequence[str]) -> BindgenError:
    before = re.split(r"""(?m)^[ \t]*["']?(?=extends\b)""", file.read_text("utf-8-sig"))[0]
    line = before.count("\n") + 1
    nearest = difflib.get_close_matches(name, known, n=1, cutoff=0)[0]
    return BindgenError(f"{file}:{line}: there is no library '{name}'; did you mean '{nearest}'?")


def _with_user_rules(
    shipped: Sequence[Library], added: Sequence[str], files: Sequence[Path]
) -> list[Library]:
    by_name = {library.name: library for library in shipped}
    own = [read_library(file) for file in dict.fromkeys(files)]
    # To extend an optional library adds it, unless the user has a library of that name.
    extended = {each.name for each in own} - {each.name for each in own if each.headers}
    package = next((each.package for each in own if each.package), None)
    for name, file in optional_libraries().items():
        if name in added or name in extended:
            by_name[name] = dataclasses.replace(read_library(file), package=package)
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
        elif known and library.package and library.package != known.package:
            raise BindgenError(f"{file}: {known.name} cannot go into {library.package.name}")
        elif known:
            by_name[known.name] = dataclasses.replace(known, rule_files=(*known.rule_files, file))
        else:
            raise _unknown_library(file, library.name, [*by_name, *optional_libraries()])
    return list(by_name.values())


def _of_one_wheel(libraries: Sequence[Library], user_files: Sequence[Path]) -> list[Library]:
    """All of them, unless the user's rules name a package. Then it has just their libraries."""
    packaged = [each for each in libraries if each.package]
    if not packaged or (package := packaged[0].package) is None:
        return list(libraries)
    first = packaged[0].rule_files[0]
    for library in libraries:
        for file in library.rule_files:
            if file in user_files and library.package != package:
                raise BindgenError(
                    f"{first} makes the package {package.name}, but {file} is not for that. "
                    "Give it the same [package], or build it apart"
                )
    parts = package.module.split(".")
    if parts[0] in _TAKEN_PACKAGES or any(map(_is_reserved, parts)):
        raise BindgenError(f"{first}: a package cannot be imported as '{package.module}'")
    if canonicalize_name(package.name) == "cuda-bindings":
        raise BindgenError(f"{first}: a package named {package.name} would replace the bindings")
    return packaged


def _existing_on(
    machine: str, libraries: Sequence[Library], user_files: Sequence[Path], added: Sequence[str]
) -> list[Library]:
    for library in (each for each in libraries if not each.exists_on(machine)):
        if (file := library.rule_files[0]) in user_files:
            raise BindgenError(f"{file}: for Windows, [library] needs a 'dll', the name of its DLL")
        if library.name in added or set(library.rule_files) & set(user_files):
            raise BindgenError(f"NVIDIA has no {library.name} for Windows")
        notice(f"leaving out {library.name}: NVIDIA has none for Windows")
    return [each for each in libraries if each.exists_on(machine)]


def _is_reserved(name: str) -> bool:
    return keyword.iskeyword(name) or name.startswith("__")


def is_taken(name: str, shipped: Sequence[Library]) -> bool:
    """Whether no further library may have that name."""
    return _is_reserved(name) or name in (*_RESERVED_NAMES, *(each.name for each in shipped))


def _own_headers(
    libraries: Sequence[Library], toolkit: Toolkit, choices: dict[str, str]
) -> dict[str, Header]:
    free = {
        library.name: library
        for library in libraries
        if library.newest_wheel or library.toolkit_extra
    }
    for name in choices.keys() - free.keys():
        raise BindgenError(f"--header is for {', '.join(free) or 'no library'}, not for {name}")
    found = {
        name: find_header(library, toolkit, choices.get(name))
        for name, library in free.items()
        if name in choices or (toolkit.major, toolkit.minor) >= library.since
    }
    return {name: header for name, header in found.items() if header is not None}


def _with_their_headers(toolkit: Toolkit, libraries: Sequence[Library]) -> Toolkit:
    for library in libraries:
        toolkit = toolkit.with_headers(library.folders)
        if toolkit.header(library.headers[0]) is not None:
            continue
        for requirement in library.requirements_for(toolkit.major, toolkit.minor):
            toolkit = toolkit.with_headers(fetch_headers(requirement, toolkit.machine))
    return toolkit


def _present(
    libraries: Sequence[Library], toolkit: Toolkit, own: Container[str], user_files: Sequence[Path]
) -> list[Library]:
    present = []
    for library in libraries:
        main, *others = library.headers
        is_early = (toolkit.major, toolkit.minor) < library.since
        if library.name not in own and (is_early or toolkit.header(main) is None):
            since = ".".join(map(str, library.since))
            reason = f"it is bound from CUDA {since} on" if is_early else ""
            for file in library.rule_files:
                if file in user_files:
                    reason = reason or f"{toolkit.place} has no {main}"
                    raise BindgenError(f"{file} is for {library.name}, but {reason}")
            notice(f"leaving out {library.name}: {reason or f'the toolkit has no {main}'}")
            continue
        for header in others:
            if toolkit.header(header) is not None:
                continue
            if header not in library.optional_headers:
                raise BindgenError(f"{toolkit.place} has {main} but no {header}")
            notice(f"leaving out part of {library.name}: the toolkit has no {header}")
        present.append(library)
    return present


def _plan(
    library: Library, toolkit: Toolkit, own: Header | None, lacking: Sequence[str] = ()
) -> Plan:
    absent = [header for header in library.optional_headers if toolkit.header(header) is None]
    folders = [*([own.path.parent] if own else []), *toolkit.include_folders]
    return make_plan(library, toolkit.version, folders, [*absent, *lacking], toolkit.machine)


def _plan_unless_unfit(
    library: Library, toolkit: Toolkit, own: Header | None, lacking: Sequence[str]
) -> Plan | None:
    """A header that was fetched only to complete the toolkit must not stop the other libraries."""
    try:
        return _plan(library, toolkit, own, lacking)
    except BindgenError as error:
        if own is None or not own.completes_toolkit or len(library.rule_files) > 1:
            raise
        notice(
            f"leaving out {library.name}: that of {own.origin} does not fit the toolkit: {error}"
        )
        return None


def _lacking_bases(plan: Plan, plans: Sequence[Plan]) -> list[str]:
    """The classes of other modules that this plan derives from, and that no plan has."""
    exports = {
        each["module"]: each["exports"]
        for other in plans
        for host in other["surfaces"]
        for each in (host, *host["guests"])
    }
    for other in plans:
        for alias, module in other["library"]["aliases"].items():
            exports[alias] = exports.get(module, ())
    return [
        f"{each['base_module']}.{each['base']}"
        for surface in plan["surfaces"]
        for each in surface["classes"]
        if each["base_module"] and each["base"] not in exports.get(each["base_module"], ())
    ]


def _refuse_shared_modules(plans: Sequence[Plan]) -> None:
    owners = dict.fromkeys(_RESERVED_NAMES, "cuda.bindings itself")
    for plan in plans:
        name = plan["library"]["name"]
        surfaces = [each["module"] for host in plan["surfaces"] for each in (host, *host["guests"])]
        for module in (*surfaces, f"cy{name}", f"_internal.{name}", *plan["library"]["aliases"]):
            if any(map(_is_reserved, module.split("."))):
                raise BindgenError(
                    f"the module '{module}' of {name} has a name that Python reserves"
                )
            for other, owner in owners.items():
                if f"{module}.".startswith(f"{other}.") or other.startswith(f"{module}."):
                    raise BindgenError(
                        f"the module '{module}' of {name} would hide '{other}' of {owner}"
                    )
            owners[module] = name


def plan_toolkit(
    wanted: str | None,
    rules: Sequence[Path] = (),
    headers: Sequence[tuple[str, str]] = (),
    machine: str = HOST,
    added: Sequence[str] = (),
) -> Planned:
    """The arguments are the values of --toolkit, --rules, --header, --target and --add."""
    shipped = shipped_libraries()
    libraries = _with_user_rules(shipped, added, rules)
    libraries = _existing_on(machine, libraries, rules, added)
    toolkit = with_linux_headers(find_toolkit(wanted, libraries, machine), libraries)
    libraries = _of_one_wheel(libraries, rules)
    toolkit = _with_their_headers(toolkit, libraries)
    own = _own_headers(libraries, toolkit, dict(headers))
    libraries = _present(libraries, toolkit, own, rules)
    imported = {module for each in libraries for module in each.cython_imports}
    absent = sorted(imported - {f"cy{each.name}" for each in libraries})
    system_folders(machine)  # It asks the compiler once, and here, where a signal can stop that.
    with ThreadPoolExecutor() as pool:
        tried = pool.map(
            lambda each: _plan_unless_unfit(each, toolkit, own.get(each.name), absent), libraries
        )
        plans = [plan for plan in tried if plan is not None]
    names = {plan["library"]["name"] for plan in plans}
    libraries = [each for each in libraries if each.name in names]
    own = {name: header for name, header in own.items() if name in names}
    for index, library in enumerate(libraries):
        if lacking := _lacking_bases(plans[index], plans):
            plans[index] = _plan(library, toolkit, own.get(library.name), [*absent, *lacking])
            notice(f"in {library.name}, no class derives from the absent {', '.join(lacking)}")
    _refuse_shared_modules(plans)
    uses_driver = any(each["uses_driver"] for plan in plans for each in plan["surfaces"])
    unbound = [each for each in shipped if each.name == "driver" and each.name not in names]
    only_loaded = [_plan(each, toolkit, None) for each in unbound if uses_driver]
    return Planned(toolkit, libraries, plans, own, only_loaded)
