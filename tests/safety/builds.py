"""Builds the package again: with sanitizers, and for a free-threaded Python."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from support.cache import CACHE, cached
from support.interpreters import run
from support.toolkit import find_toolkit, include_folders
from support.wheels import pip

CXX = os.environ.get("CXX", "c++")
# Enum values that a header lacks are passed on purpose.
SANITIZERS = "-fsanitize=address,undefined -fno-sanitize=enum -fno-sanitize-recover=all -g1"


def _generator(command: str, *arguments: object) -> None:
    common = ["--cudart", "shared", "--toolkit", find_toolkit()]
    run(sys.executable, "-m", "cuda_bindgen", command, *common, *arguments)


def sanitized_environment(libraries: list[str]) -> dict[str, str]:
    """The variables under which this Python imports a build with AddressSanitizer and UBSan."""
    runtimes = [run(CXX, f"-print-file-name={n}").strip() for n in ("libasan.so", "libstdc++.so")]
    if not all(Path(path).is_absolute() for path in runtimes):
        pytest.skip(f"{CXX} has no libasan.so")
    source, objects, package = (CACHE / "sanitized" / part for part in ("source", "objects", "lib"))
    _generator("generate", "--out", source)
    includes = ";".join(map(str, include_folders(find_toolkit())))
    settings = [f"-DPython_EXECUTABLE={sys.executable}", f"-DCUDA_INCLUDE_DIRS={includes}"]
    run(
        "cmake",
        "-S",
        source,
        "-B",
        objects,
        "-GNinja",
        *settings,
        f"-DCMAKE_CXX_FLAGS={SANITIZERS}",
    )
    targets = [f"{layer}_{name}" for name in libraries for layer in ("python", "loader")]
    run("cmake", "--build", objects, "--parallel", os.cpu_count(), "--target", "_kernel", *targets)
    for folder in (source, objects):
        shutil.copytree(folder / "cuda", package / "cuda", dirs_exist_ok=True)
    return {
        "PYTHONPATH": str(package),
        "LIBRARIES": " ".join(libraries),
        "PYTHONMALLOC": "malloc",
        "LD_PRELOAD": " ".join(runtimes),
        # Python itself leaves memory behind at exit. The leak test measures growth instead.
        "ASAN_OPTIONS": "detect_leaks=0",
    }


def free_threaded_python() -> Path:
    """The one on the PATH, or else conda-forge's."""
    if found := shutil.which("python3.14t"):
        return Path(found)
    if not shutil.which("micromamba"):
        pytest.skip("there is no python3.14t on the PATH, and no micromamba to install it")

    def install(folder: Path) -> None:
        create = ["micromamba", "create", "--yes", "--override-channels", "--channel=conda-forge"]
        run(*create, "--prefix", folder / "env", "python-freethreading=3.14")

    return cached("free-threaded-python", ["3.14"], install) / "env" / "bin" / "python"


def environment_for(python: Path) -> dict[str, str]:
    """Builds the wheel for another interpreter. Under these variables, that imports it."""
    work = CACHE / "free-threaded"
    for stale in ("wheel", "lib"):
        shutil.rmtree(work / stale, ignore_errors=True)
    _generator("build", "--python", python, "--work-dir", work / "work", "--out", work / "wheel")
    pip(python, "install", "--target", work / "lib", *(work / "wheel").glob("*.whl"), "numpy")
    return {"PYTHONPATH": str(work / "lib")}
