"""Finds and opens a toolkit library of the bindings' own major version, or says why it cannot.

cuda-pathfinder cannot be asked for a major version, and loads the first that it meets. So the exact
soname is first looked for in the usual places, in pathfinder's order.
"""

import ctypes
import os
import struct
import warnings
from collections.abc import Iterator
from pathlib import Path

from .._version import toolkit_major
from . import _places

# A 64-bit ELF header's magic number, and the offset, entry size and length of its section table.
_ELF_HEADER = struct.Struct("=4s36xQ10xHH2x")


def _files(prefixes: list[Path], *names: str) -> Iterator[Path]:
    paths = (folder / name for folder in _places.library_folders(prefixes) for name in names)
    return filter(os.path.isfile, paths)


def _open_file(path: Path) -> ctypes.CDLL:
    # dlopen would end the process with SIGBUS on a file that an install left half written.
    with path.open("rb") as file:
        header = file.read(_ELF_HEADER.size).ljust(_ELF_HEADER.size)
    magic, table, entry_size, entries = _ELF_HEADER.unpack(header)
    if magic == b"\x7fELF" and table + entry_size * entries > path.stat().st_size:
        raise OSError(f"{path} is cut short")
    return ctypes.CDLL(str(path))


def _ask_pathfinder(soname: str, finder: str, reason: OSError) -> ctypes.CDLL:
    try:
        from cuda.pathfinder import load_nvidia_dynamic_lib

        found = load_nvidia_dynamic_lib(finder).abs_path
    except (ImportError, OSError, RuntimeError, ValueError) as error:
        raise OSError(f"{reason}; no wheel, conda prefix or CUDA_HOME has it") from error
    try:
        library = ctypes.CDLL(soname, mode=os.RTLD_NOLOAD)
    except OSError:
        raise OSError(f"the search found only {found}, which is another major version") from None
    # Some sonames are the same in several major versions.
    major = _places.major_of_wheel(Path(found or ""))
    if major not in (None, toolkit_major):
        message = f"These bindings are for CUDA {toolkit_major}, but {found} is of {major}."
        warnings.warn(message, RuntimeWarning, stacklevel=4)
    return library


def _open(soname: str, finder: str) -> ctypes.CDLL:
    # A wheel holds no links, so its one file may have the name without a version.
    unversioned = soname.rpartition(".")[0]
    for path in _files(_places.wheel_prefixes(toolkit_major), soname, unversioned):
        return _open_file(path)
    for path in _files(_places.conda_prefixes(), soname):
        return _open_file(path)
    try:
        return ctypes.CDLL(soname)
    except OSError as error:
        reason = error
    for path in _files(_places.toolkit_prefixes(), soname):
        return _open_file(path)
    return _ask_pathfinder(soname, finder, reason)


def _not_found(message: str) -> RuntimeError:
    try:
        from cuda.pathfinder import DynamicLibNotFoundError
    except ImportError:
        return RuntimeError(message)
    error: RuntimeError = DynamicLibNotFoundError(message)
    return error


def load(title: str, soname: str, finder: str, install: str) -> int:
    """The library's dlopen handle. `finder` is its name in cuda-pathfinder."""
    try:
        return _open(soname, finder)._handle
    except OSError as error:
        message = f"Cannot load the {title} library {soname} ({error}). Install {install}."
        raise _not_found(message) from error.__cause__
