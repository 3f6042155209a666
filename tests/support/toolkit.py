"""Finds the CUDA Toolkit that the tests run against, and its headers."""

import functools
import os
import re
import sys
import zipfile
from pathlib import Path

from support.cache import TESTS, cached
from support.interpreters import run
from support.system import IS_WINDOWS


@functools.cache
def find_toolkit() -> Path:
    """The one that the generator takes by default. In a folder of wheels, that is `nvidia`."""
    if IS_WINDOWS:  # The generator does not run there.
        return Path(os.environ["TEST_TOOLKIT"])
    from cuda_bindgen import planner, toolkit

    root = toolkit.find_toolkit(None, planner.shipped_libraries()).roots[0]
    return root / "nvidia" if (root / "nvidia").is_dir() else root


@functools.cache
def own_header(name: str) -> Path:
    """The one that the generator takes by default, for a library that the toolkit may lack."""
    if IS_WINDOWS:
        return Path(os.environ["TEST_HEADERS"], name, f"{name}.h")
    from cuda_bindgen import planner, toolkit
    from cuda_bindgen.toolkit import newest

    libraries = planner.shipped_libraries()
    (library,) = (each for each in libraries if each.name == name)
    return newest.find_header(library, toolkit.find_toolkit(None, libraries), None).path


def include_folders(toolkit: Path) -> list[Path]:
    """The header folders of a system, conda or pip layout. A header folder stands for itself."""
    if (toolkit / "cuda.h").exists():
        return [toolkit]
    patterns = ("include", "targets/*/include", "*/include")
    folders = [folder for pattern in patterns for folder in sorted(toolkit.glob(pattern))]
    if not any((folder / "cuda.h").exists() for folder in folders):
        raise FileNotFoundError(f"{toolkit} holds no cuda.h: point CUDA_HOME at a CUDA Toolkit")
    return folders


def find_header(toolkit: Path, name: str) -> Path:
    folders = [*include_folders(toolkit), *sorted(toolkit.glob("**/nvvm/include"))]
    return next(folder / name for folder in folders if (folder / name).exists())


def toolkit_version(toolkit: Path) -> tuple[int, int]:
    """The major and minor version, such as (13, 0)."""
    header = next(path for f in include_folders(toolkit) if (path := f / "cuda.h").exists())
    number = int(re.search(rb"#define\s+CUDA_VERSION\s+(\d+)", header.read_bytes())[1])
    return number // 1000, number % 1000 // 10


def pinned_headers(release: str) -> Path:
    """A toolkit of headers alone, from the wheels that the signature listings were made with."""
    pins = (TESTS / "generator" / "signatures" / f"{release}.wheels").read_text().split()

    def fetch(folder: Path) -> None:
        options = ["--no-deps", "--only-binary=:all:", "--dest", folder]
        run(sys.executable, "-m", "pip", "download", *options, *pins)
        for wheel in list(folder.glob("*.whl")):
            with zipfile.ZipFile(wheel) as archive:
                kept = [
                    name
                    for name in archive.namelist()
                    if name.endswith((".h", ".hpp", "/METADATA"))
                ]
                archive.extractall(folder, kept)
            wheel.unlink()

    return cached(f"headers-{release}", pins, fetch)
