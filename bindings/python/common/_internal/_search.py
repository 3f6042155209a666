"""Finds and opens a toolkit library of the bindings' own major version, or says why it cannot.

cuda-pathfinder cannot be asked for a major version, and loads the first that it meets. So the exact
soname is first looked for in the usual places, in pathfinder's order.

That may happen in a finalizer at exit, or under a test's patches, so all that it needs is bound
here. pathlib would make every import of the bindings slower.
"""
# ruff: noqa: PTH100, PTH208

import sys
from os import R_OK, access, environ, listdir
from os.path import abspath

from .._version import toolkit_major
from ._system import ASKS_PATHFINDER, CONDA_FOLDER, library_folders, path_folders, toolkit_prefixes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    Open = Callable[..., int]  # Takes a name, and folders for its siblings. It raises an OSError.

_LAST_MAJOR_WITH_SEPARATE_FOLDERS = 12
_first_path = sys.path  # At exit, Python sets sys.path to None.


def _names_in(folder: str) -> list[str]:
    try:
        return sorted(listdir(folder))
    except (OSError, ValueError):
        return []


def wheel_roots() -> list[str]:
    """The `nvidia` folders on the import path."""
    roots = (
        f"{entry or '.'}/nvidia" for entry in sys.path or _first_path if isinstance(entry, str)
    )
    return list(dict.fromkeys(abspath(root) for root in roots if _names_in(root)))


def _major_of_wheel(path: str) -> "int | None":
    """The CUDA major version of the toolkit wheel that holds `path`, if one does."""
    for root in wheel_roots():
        if path.startswith(f"{root}/"):
            folder = path[len(root) + 1 :].partition("/")[0]
            # A library that is no part of the toolkit has the version in its wheel's name alone.
            own = f"nvidia_{folder}_cu{toolkit_major}-"
            if any(name.startswith(own) for name in _names_in(f"{root}/..")):
                return toolkit_major
            is_numbered = folder.startswith("cu") and folder[2:].isdecimal()
            return int(folder[2:]) if is_numbered else _LAST_MAJOR_WITH_SEPARATE_FOLDERS
    return None


def wheel_prefixes() -> list[str]:
    """The folders of the toolkit wheels of the bindings' major version."""
    folders = (f"{root}/{name}" for root in wheel_roots() for name in _names_in(root))
    return [folder for folder in folders if _major_of_wheel(folder) == toolkit_major]


def conda_prefixes() -> list[str]:
    """The active environment, and then this Python's own, which need not be activated."""
    own = [each for each in (sys.prefix, sys.base_prefix) if access(f"{each}/conda-meta", R_OK)]
    prefixes = dict.fromkeys(filter(None, [environ.get("CONDA_PREFIX"), *own]))
    return [prefix + CONDA_FOLDER for prefix in prefixes]


def _files(folders: list[str], *names: str) -> "Iterator[str]":
    paths = (f"{folder}/{name}" for folder in folders for name in names)
    return (path for path in paths if access(path, R_OK))


def _ask_pathfinder(soname: str, finder: str, reason: OSError) -> int:
    try:
        import ctypes
        import os
        import warnings

        from cuda.pathfinder import load_nvidia_dynamic_lib

        found = load_nvidia_dynamic_lib(finder).abs_path
    except (ImportError, OSError, RuntimeError, ValueError) as error:
        raise OSError(f"{reason}; no wheel, conda prefix or CUDA_PATH has it") from error
    try:
        library = ctypes.CDLL(soname, mode=os.RTLD_NOLOAD)
    except OSError:
        raise OSError(f"the search found only {found}, which is another major version") from None
    # Some sonames are the same in several major versions.
    major = _major_of_wheel(found or "")
    if major not in (None, toolkit_major):
        message = f"These bindings are for CUDA {toolkit_major}, but {found} is of {major}."
        warnings.warn(message, RuntimeWarning, stacklevel=4)
    return library._handle


def _open(open_library: "Open", places: list[str], soname: str, finder: str) -> int:
    if not finder:  # It comes with the driver.
        places.append("the system")
        return open_library(soname)
    # A wheel holds no links, so its one file may have the name without a version.
    wheels = wheel_prefixes()
    places += wheels
    for path in _files(library_folders(wheels), soname, soname.rpartition(".")[0]):
        return open_library(path, *library_folders(wheels))
    places += conda_prefixes()
    for path in _files(library_folders(conda_prefixes()), soname):
        return open_library(path)
    places.append("the system")
    try:
        return open_library(soname)
    except OSError as error:
        reason = error
    places += toolkit_prefixes()
    for path in _files(path_folders() + library_folders(toolkit_prefixes()), soname):
        return open_library(path)
    if not ASKS_PATHFINDER:
        raise OSError(f"{reason}; no wheel, conda prefix, PATH or CUDA_PATH has it")
    places.append("cuda-pathfinder")
    return _ask_pathfinder(soname, finder, reason)


def _not_found(message: str) -> RuntimeError:
    try:
        from cuda.pathfinder import DynamicLibNotFoundError
    except ImportError:
        return RuntimeError(message)
    error: RuntimeError = DynamicLibNotFoundError(message)
    return error


def load(
    open_library: "Open", places: list[str], title: str, soname: str, finder: str, install: str
) -> int:
    """The library's handle. `finder` is its name in cuda-pathfinder, if any.

    Where it is sought is added to `places`.
    """
    try:
        return _open(open_library, places, soname, finder)
    except OSError as error:
        message = f"Cannot load the {title} library {soname} ({error}). Install {install}."
        raise _not_found(message) from error.__cause__
