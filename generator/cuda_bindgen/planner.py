"""Runs the C++ stages, which read rule files and headers and answer in JSON."""

import json
import signal
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cuda_bindgen import resources
from cuda_bindgen.errors import BindgenError
from cuda_bindgen.machines import HOST, WINDOWS, abi_triple, system_folders

Plan = dict[str, Any]

# By the signal that ended the planner. `generator/src/base/limits.hpp` sets the limits.
_ENDINGS = {
    -signal.SIGXCPU: "takes more CPU time than the limit allows",
    -signal.SIGABRT: "was aborted, most likely for lack of memory",
    -signal.SIGSEGV: "crashed, most likely at a declaration that is nested too deeply",
}


@dataclass(frozen=True)
class OwnPackage:
    """What a [package] table says."""

    name: str
    version: str
    module: str


@dataclass(frozen=True)
class Library:
    """A library's rule files, and what their [library] table says."""

    rule_files: tuple[Path, ...]
    name: str
    headers: tuple[str, ...]
    optional_headers: tuple[str, ...]
    wheels: dict[str, list[str]]
    static_archive: str
    has_finder: bool
    first_minors: dict[str, int]
    since: tuple[int, ...]
    newest_wheel: str
    toolkit_extra: str
    source_wheels: dict[str, list[str]]
    machine: str
    has_soname: bool
    has_dll: bool
    package: OwnPackage | None
    requirements: tuple[str, ...]
    folders: tuple[Path, ...]
    cython_imports: tuple[str, ...]

    def requirements_for(self, major: int, minor: int) -> list[str]:
        return [
            each.replace("{release}", f"{major}.{minor}").replace("{major}", str(major))
            for each in self.requirements
        ]

    def exists_on(self, machine: str) -> bool:
        return machine != WINDOWS or self.has_dll or not (self.has_soname or self.static_archive)

    def wheels_of(self, major: int, minor: int) -> list[str]:
        is_published = minor >= self.first_minors.get(str(major), 0)
        return self.wheels.get(str(major), []) if is_published else []


def _run(rule_files: Sequence[Path], *arguments: str | Path) -> Plan:
    command = [resources.PLANNER, *(part for file in rule_files for part in ("--rules", file))]
    command += ["--shipped", resources.LIBRARIES]
    for file in (resources.WORDING, *sorted(resources.STYLES.glob("*.toml"))):
        command += ["--defaults", file]
    if not resources.PLANNER.is_file():
        raise BindgenError("the planner is not built; install cuda-bindgen with pip")
    done = subprocess.run([*command, *arguments], capture_output=True, check=False)
    if done.returncode in _ENDINGS:
        raise BindgenError(f"reading the headers {_ENDINGS[done.returncode]}")
    if done.returncode != 0:
        message = done.stderr.decode(errors="replace").strip()
        raise BindgenError(message or f"the planner ended with status {done.returncode}")
    answer: Plan = json.loads(done.stdout)
    return answer


def read_library(*rule_files: Path) -> Library:
    table = _run(rule_files)
    # A key is "12", or "12.4" for wheels that began with that release.
    starts = {key: key.partition(".") for key in table["wheels"]}
    return Library(
        rule_files=rule_files,
        name=table["name"],
        headers=tuple(header["file"] for header in table["headers"]),
        optional_headers=tuple(header["file"] for header in table["headers"] if header["optional"]),
        wheels={major: table["wheels"][key] for key, (major, _, _) in starts.items()},
        static_archive=table["static_archive"],
        has_finder=bool(table["finder"]),
        first_minors={major: int(minor or 0) for major, _, minor in starts.values()},
        since=tuple(int(part) for part in table["since"].split(".") if part),
        newest_wheel=table["newest_wheel"],
        toolkit_extra=table["toolkit_extra"],
        source_wheels=table["source_wheels"],
        machine=table["machine"],
        has_soname=bool(table["soname"]),
        has_dll=bool(table["dll"]),
        package=OwnPackage(**table["package"]) if table["package"] else None,
        folders=tuple((rule_files[0].parent / each).resolve() for each in table["folders"]),
        requirements=tuple(table["requirements"]),
        cython_imports=tuple(table["cython_imports"].values()),
    )


def shipped_libraries() -> list[Library]:
    return [read_library(file) for file in sorted(resources.LIBRARIES.glob("*.toml"))]


def optional_libraries() -> dict[str, Path]:
    """The rule files that --add chooses among, by their library's name."""
    return {file.stem: file for file in sorted(resources.OPTIONAL_LIBRARIES.glob("*.toml"))}


def make_plan(
    library: Library,
    release: str,
    include_folders: Sequence[Path],
    absent: Sequence[str] = (),
    machine: str = HOST,
) -> Plan:
    """Plans a library for a toolkit release, less the headers, modules and bases in `absent`."""
    arguments: list[str | Path] = ["--release", release, "--target", abi_triple(machine)]
    for folder in system_folders(machine):
        arguments += ["--system", folder]
    for folder in (resources.STAND_INS / "graphics", *include_folders):
        arguments += ["--include", folder]
    for header in absent:
        arguments += ["--without", header]
    return _run(library.rule_files, *arguments)
