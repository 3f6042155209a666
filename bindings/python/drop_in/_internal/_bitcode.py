"""Finds the bitcode libraries that libnvvm can link."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path

from cuda.bindings._internal import _search, _system

_ARCHITECTURE = "sm[0-9]{2,3}[a-z]?"

# Each library's file name without its ending, and its folder among the wheels if it has its own.
_LIBRARIES = {
    "device": ("libdevice.10", None),
    "nccl_device": ("libnccl_device", "nccl"),
    "nvshmem_device": ("libnvshmem_device", "nvshmem"),
}


def _folders(wheel: str | None) -> list[Path]:
    installed = _search.conda_prefixes() + _system.toolkit_prefixes()
    if wheel is None:
        prefixes = map(Path, _search.wheel_prefixes() + installed)
        return [prefix / "nvvm" / "libdevice" for prefix in prefixes]
    in_wheels = [Path(root, wheel, "lib") for root in _search.wheel_roots()]
    return [*in_wheels, *map(Path, _system.library_folders(installed))]


def _files(folder: Path, stem: str) -> dict[str | None, Path]:
    """By architecture, with None for the plain file."""
    pattern = re.compile(rf"{re.escape(stem)}(?:_sm_?([0-9]+[a-z]?))?\.bc")
    matches = ((pattern.fullmatch(file.name), file) for file in sorted(folder.glob("*.bc")))
    return {
        found[1] and f"sm{found[1]}": file for found, file in matches if found and file.exists()
    }


def _all_folders(name: str, wheel: str | None) -> Iterator[Path]:
    yield from _folders(wheel)
    # Pathfinder knows further places, but its early releases have no bitcode look-up.
    with contextlib.suppress(ImportError, RuntimeError, ValueError):
        from cuda.pathfinder import find_bitcode_lib

        yield Path(find_bitcode_lib(name)).parent


def _check(name: object, sm_arch: object) -> None:
    if not isinstance(name, str) or name not in _LIBRARIES:
        raise ValueError(f"unknown bitcode library {name!r}; there are {', '.join(_LIBRARIES)}")
    if sm_arch is None:
        return
    if not isinstance(sm_arch, str) or not re.fullmatch(_ARCHITECTURE, sm_arch):
        raise ValueError(f"sm_arch must have the form 'sm90' or 'sm90a', not {sm_arch!r}")


def find(name: str, sm_arch: str | None) -> str:
    _check(name, sm_arch)
    stem, wheel = _LIBRARIES[name]
    searched = []
    files: dict[str | None, Path] = {}
    for folder in _all_folders(name, wheel):
        searched.append(folder)
        # Bitcode must match its host library, so a later installation cannot stand in.
        if files := _files(folder, stem):
            break
    present = sorted(filter(None, files), key=lambda each: (int(re.sub(r"\D", "", each)), each))
    if sm_arch in present:
        return str(files[sm_arch].absolute())
    # Beside files for single architectures, the plain one is a copy of one of them.
    if files and not present:
        return str(files[None].absolute())
    wanted = f"for {sm_arch}" if sm_arch else "that suits every architecture"
    raise RuntimeError(
        f"Found no bitcode library {name!r} {wanted}. "
        f"Architectures present: {', '.join(present) or 'none'}."
        + (" Pass one as sm_arch." if present and not sm_arch else "")
        + (" Searched:" if searched else " Install its wheel, or set CUDA_HOME to where it is.")
        + "".join(f"\n  {folder}" for folder in searched)
    )
