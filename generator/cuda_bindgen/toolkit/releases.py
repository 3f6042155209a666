"""Asks pip which toolkit releases there are."""

import json
from collections.abc import Sequence

from packaging.version import Version

from cuda_bindgen import pip
from cuda_bindgen.errors import BindgenError
from cuda_bindgen.machines import HOST
from cuda_bindgen.messages import notice
from cuda_bindgen.planner import Library

LATEST = "latest"


def _first_wheels(libraries: Sequence[Library]) -> dict[int, str]:
    """For each major version that the rules know, the wheel that holds the version header."""
    first: dict[int, str] = {}
    for library in libraries:
        for major, names in library.wheels.items():
            if names:
                first.setdefault(int(major), names[0])
    if not first:
        raise BindgenError("the rules name no wheels; give --toolkit a folder")
    return first


def _releases_of(wheel: str, machine: str) -> set[tuple[int, int]]:
    goal = f"list the releases of {wheel}, so give --toolkit a version or a folder"
    listed = json.loads(pip.ask(goal, machine, "index", "versions", "--json", wheel))["versions"]
    return {(each.major, each.minor) for each in map(Version, listed)}


def _known(wheels: dict[int, str], major: int, machine: str) -> list[str]:
    releases = sorted(_releases_of(wheels[major], machine))
    for newer in sorted({each for each, _ in releases if each > max(wheels)}):
        notice(f"passing over CUDA {newer}: the rules name no wheels for that major version")
    return [f"{major}.{minor}" for each, minor in releases if each == major]


def published(libraries: Sequence[Library]) -> list[str]:
    """The releases of each major version that the rules know, oldest first."""
    wheels = _first_wheels(libraries)
    return [release for major in sorted(wheels) for release in _known(wheels, major, HOST)]


def latest(libraries: Sequence[Library], machine: str) -> str:
    wheels = _first_wheels(libraries)
    major = max(wheels)
    if not (releases := _known(wheels, major, machine)):
        raise BindgenError(f"pip finds no {wheels[major]} of CUDA {major} for {machine}")
    return releases[-1]
