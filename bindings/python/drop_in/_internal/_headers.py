"""Finds the toolkit's headers, for the source that NVRTC compiles."""

import contextlib
import re
from pathlib import Path

from . import _search


def _of_pathfinder() -> list[Path]:
    with contextlib.suppress(ImportError, RuntimeError):
        from cuda.pathfinder import find_nvidia_header_directory

        return [Path(each) for each in [find_nvidia_header_directory("cudart")] if each]
    return []


def _inside(prefix: str) -> list[Path]:
    return [Path(prefix, "include"), *sorted(Path(prefix).glob("targets/*/include"))]


def _has_toolkit(folders: list[Path]) -> bool:
    return any((each / "cuda_fp16.h").exists() for each in folders)


def folders() -> list[Path]:
    """Those of one installation, looked for in the order in which NVRTC itself is."""
    wheels = [folder for prefix in _search.wheel_prefixes() for folder in _inside(prefix)]
    others = map(_inside, _search.conda_prefixes() + _search.toolkit_prefixes())
    found = next(filter(_has_toolkit, [wheels, *others]), None) or _of_pathfinder()
    return [each for folder in found for each in (folder, folder / "cccl") if each.is_dir()]


def advice(log: str) -> str:
    """What to add to the message of a compilation that missed one of those headers."""
    missed = re.search(r'open source file "([^"]+)"', log)
    known = folders()
    if missed and any((folder / missed[1]).is_file() for folder in known):
        options = [f"-I{folder}" for folder in known]
        return f"\nThe toolkit has {missed[1]}. Add these options: {options}"
    return ""
