"""The `generate` command: toolkit, plans, source tree, summary."""

import argparse
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from cuda_bindgen import libraries
from cuda_bindgen.diff.describe import describe
from cuda_bindgen.errors import BindgenError
from cuda_bindgen.machines import HOST, MACHINES, WINDOWS, system_of
from cuda_bindgen.messages import notice
from cuda_bindgen.output import write_tree
from cuda_bindgen.planner import Library, Plan
from cuda_bindgen.render import Package, Tree, render
from cuda_bindgen.toolkit import Toolkit
from cuda_bindgen.toolkit.newest import META_WHEEL
from cuda_bindgen.toolkit.version import cudart_version
from cuda_bindgen_compat.api import snapshot
from cuda_bindgen_compat.legacy import stages

_UNKNOWN_PATCH = 99


@dataclass(frozen=True)
class Generated:
    toolkit: Toolkit
    package: Package
    plans: list[Plan]
    tree: Tree


def _package_version(text: str) -> str:
    if not re.fullmatch(r"((0|[1-9][0-9]*)\.){2}(0|[1-9][0-9]*)", text):
        raise argparse.ArgumentTypeError("clients need three plain integers, such as 13.0.3")
    return text


def add_common_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--toolkit",
        metavar="T",
        help="a toolkit's folder, or a version such as 13.0 or 'latest' to fetch through pip "
        "(default: CUDA_HOME, CUDA_PATH, the usual places, then 13.0)",
    )
    parser.add_argument(
        "--target",
        choices=MACHINES,
        default=HOST,
        help="Linux on that processor, or Windows on x86-64 (default: this machine's)",
    )
    libraries.add_arguments(parser)
    parser.add_argument(
        "--legacy",
        choices=(*stages.WARNINGS, stages.REMOVED),
        help="whether old names such as cuda.cudart give a DeprecationWarning, give a "
        "UserWarning, or do not exist (default: in that order for CUDA 12, 13.0 and later ones)",
    )
    parser.add_argument(
        "--strict", action="store_true", help="fail where a parameter or field is undecided"
    )
    parser.add_argument(
        "--cudart",
        choices=("static", "shared"),
        help="link the CUDA runtime, or open it at the first call "
        "(default: static where the toolkit has the archive)",
    )
    parser.add_argument(
        "--version",
        type=_package_version,
        metavar="X.Y.Z",
        help="the package's version (default: that of the toolkit's cudart)",
    )


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_common_arguments(parser)
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="the folder for the source tree"
    )


def _links_statically(library: Library, toolkit: Toolkit, wanted: str | None) -> bool:
    if toolkit.machine == WINDOWS:
        return False  # NVIDIA's archives need the runtime of MSVC.
    if not library.static_archive or (wanted == "shared" and library.has_soname):
        return False
    if toolkit.library(library.static_archive) is not None:
        return True
    if not library.has_soname:
        raise BindgenError(f"{toolkit.place} has no {library.static_archive}")
    if wanted == "static":
        raise BindgenError(f"{toolkit.place} has no {library.static_archive}; use --cudart shared")
    notice(f"the toolkit has no {library.static_archive}, so calls go to the shared library")
    return False


def _drop_in_version(wanted: str | None, toolkit: Toolkit) -> str:
    version = wanted or cudart_version(toolkit)
    if version is None:
        version = f"{toolkit.version}.{_UNKNOWN_PATCH}"
        notice(f"nothing tells cudart's patch level, so the version is {version}; see --version")
    if not version.startswith(f"{toolkit.major}."):
        raise BindgenError(
            f"--version must start with {toolkit.major}: clients choose code by that"
        )
    return version


def _other_requirements(libraries: Sequence[Library], toolkit: Toolkit) -> Iterator[str]:
    for library in libraries:
        if library.toolkit_extra:
            # A later release may write more into structs that have no version.
            limit = f"{toolkit.major}.{toolkit.minor + 1}"
            yield f"{META_WHEEL}[{library.toolkit_extra}]>={toolkit.major},<{limit}"
        if library.machine:
            yield f"{library.newest_wheel}; platform_machine == '{library.machine}'"


def _describe_package(arguments: argparse.Namespace, planned: libraries.Planned) -> Package:
    toolkit, present = planned.toolkit, planned.libraries
    if own := present[0].package:
        version, stage = arguments.version or own.version, stages.REMOVED
    else:
        version = _drop_in_version(arguments.version, toolkit)
        stage = arguments.legacy or stages.default(toolkit.major, toolkit.minor)
    static = [each for each in present if _links_statically(each, toolkit, arguments.cudart)]
    loaded = [each for each in present if (each.has_finder or own) and each not in static]
    major = str(toolkit.major)
    wheels = [name for each in loaded for name in each.wheels.get(major, [])[:1]]
    wheels += [name for each in loaded for name in each.source_wheels.get(major, [])]
    # Programs count on these being part of the package.
    unlinked = [each for each in loaded if each.static_archive and toolkit.machine == WINDOWS]
    return Package(
        version=version,
        major=toolkit.major,
        minor=toolkit.minor,
        static_libraries=tuple(each.name for each in static),
        runtime_wheels=tuple(dict.fromkeys(wheels)),
        other_requirements=tuple(_other_requirements(present, toolkit)),
        system=system_of(toolkit.machine),
        needed_wheels=tuple(name for each in unlinked for name in each.wheels.get(major, [])[:1]),
        legacy_stage=stage,
        own=own,
        own_headers=planned.own_headers,
        extras={
            each.name.lower(): each.requirements_for(toolkit.major, toolkit.minor)
            for each in present
            if each.requirements
        },
    )


def _refuse_undecided(plans: Sequence[Plan]) -> None:
    findings = [finding for plan in plans for finding in plan["undecided"]]
    if not findings:
        return
    lines = [
        "{location[file]}:{location[line]}: {subject}: {problem}".format_map(each)
        for each in findings
    ]
    example = findings[0]["rule"].rstrip()
    raise BindgenError(
        "\n".join(
            [f"--strict: {len(findings)} undecided", *lines, "A rule for the first:", example]
        )
    )


def generate(arguments: argparse.Namespace) -> Generated:
    if arguments.target == WINDOWS and arguments.cudart == "static":
        raise BindgenError("--cudart static is for Linux: that archive for Windows needs MSVC")
    planned = libraries.plan_toolkit(
        arguments.toolkit, arguments.rules, arguments.header, arguments.target, arguments.add
    )
    toolkit, plans = planned.toolkit, planned.plans
    if arguments.strict:
        _refuse_undecided(plans)
    package = _describe_package(arguments, planned)
    tree = render(package, plans, planned.only_loaded)
    tree[snapshot.FILE_NAME] = snapshot.encode(describe(toolkit.version, plans))
    return Generated(toolkit, package, plans, tree)


def summary(generated: Generated) -> str:
    package = generated.package
    lines = [f"CUDA {package.toolkit_version} from {generated.toolkit.place}"]
    for plan in generated.plans:
        library = plan["library"]
        states = Counter(function["state"] for function in plan["api"]["functions"])
        counts = ", ".join(f"{states[each]} {each}" for each in ("undecided", "skipped"))
        line = f"  {library['name']:<10} {states['bound']:>4} bound, {counts}"
        if plan["unbound"]:
            line += f", {len(plan['unbound'])} declarations left out"
        if library["static_archive"]:
            is_static = library["name"] in package.static_libraries
            line += f" ({'' if package.own else 'cudart '}{'static' if is_static else 'shared'})"
        if header := package.own_headers.get(library["name"]):
            line += f" ({header.path.name} of {header.origin})"
        lines.append(line)
    if not package.own:
        lines.append(stages.summary(package.legacy_stage))
    if undecided := sum(len(plan["undecided"]) for plan in generated.plans):
        lines.append(
            f"{undecided} parameters, fields or attributes are undecided. "
            "The source tree's report.md has a rule for each."
        )
    return "\n".join(lines)


def run(arguments: argparse.Namespace) -> int:
    generated = generate(arguments)
    write_tree(generated.tree, arguments.out)
    print(summary(generated))
    package = generated.package
    print(f"Wrote the source of {package.name} {package.version} to {arguments.out}")
    return 0
