"""Finds the toolkit's headers, for the source that NVRTC compiles."""

import contextlib
import re
from pathlib import Path

from . import _search, _system

_PATH_OPTION = re.compile("(-I|--include-path|--pre-include|-include)[= ]?")


def _of_pathfinder() -> list[Path]:
    with contextlib.suppress(ImportError, RuntimeError):
        from cuda.pathfinder import find_nvidia_header_directory

        return [Path(each) for each in [find_nvidia_header_directory("cudart")] if each]
    return []


def _inside(prefix: str) -> list[Path]:
    return [Path(prefix, "include"), *sorted(Path(prefix).glob("targets/*/include"))]


def _with_cccl(folders: list[Path]) -> list[Path]:
    return [each for folder in folders for each in (folder, folder / "cccl") if each.is_dir()]


def _first_with(header: str, installations: list[list[Path]]) -> list[Path]:
    return next((each for each in installations if any((f / header).exists() for f in each)), [])


def folders() -> list[Path]:
    """Those of one installation, looked for in the order in which NVRTC itself is.

    torch installs the runtime's wheel without CCCL's, so CCCL may come from the next one.
    """
    wheels = [folder for prefix in _search.wheel_prefixes() for folder in _inside(prefix)]
    others = map(_inside, _search.conda_prefixes() + _system.toolkit_prefixes())
    installations = list(map(_with_cccl, [wheels, *others]))
    found = _first_with("cuda_fp16.h", installations) or _with_cccl(_of_pathfinder())
    return list(dict.fromkeys(found + _first_with("cuda/std/version", [found, *installations])))


def for_nvrtc(option: str | bytes) -> str | bytes:
    """On Windows it does not take a path as UTF-8."""
    if isinstance(option, str) and not option.isascii() and (found := _PATH_OPTION.match(option)):
        return found[0].encode() + _system.narrow_path(option[found.end() :])
    return option


def advice(log: str) -> str:
    """What to add to the message of a compilation that missed one of those headers."""
    missed = re.search(r'open source file "([^"]+)"', log)
    known = folders()
    if missed and any((folder / missed[1]).is_file() for folder in known):
        options = [for_nvrtc(f"-I{folder}") for folder in known]
        for folder in known:
            if _system.narrow_path(str(folder)).count(b"?") > str(folder).count("?"):
                return f"\nNVRTC cannot open {folder}: move it to a path of plainer letters."
        return f"\nThe toolkit has {missed[1]}. Add these options: {options}"
    if missed and missed[1].startswith(("cuda/", "cub/", "thrust/")):
        return "\nNo CCCL with that header was found. The extra cuda-bindings[all] installs CCCL."
    return ""
