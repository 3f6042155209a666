"""Builds our wheel for a toolkit release, and installs it as a user would."""

import shutil
import sys
from pathlib import Path

from cuda.bindings import __version__

from cuda_bindgen import planner, toolkit
from cuda_bindgen.machines import HOST
from support.cache import CACHE, ROOT, cached, refresh_once, skip_if_quick
from support.interpreters import run

NEWEST_RELEASE = "13.5"


def default_wheel() -> Path:
    """The one that `./dev build` made and installed."""
    tag = f"cp{sys.version_info.major}{sys.version_info.minor}"
    pattern = f"cuda_bindings-{__version__}-{tag}-{tag}{sys.abiflags}-*_{HOST}.whl"
    [path] = (ROOT / "dist").glob(pattern)
    return path


def toolkit_of(release: str) -> Path:
    skip_if_quick()
    return toolkit.find_toolkit(release, planner.shipped_libraries()).roots[0]


def wheel_of(release: str) -> Path:
    """The objects are kept, so that only the first build is slow."""
    skip_if_quick()
    work = CACHE / f"wheel-{release}"

    def build() -> None:
        shutil.rmtree(work / "dist", ignore_errors=True)
        command = [sys.executable, "-m", "cuda_bindgen", "build", "--strict", "--toolkit", release]
        run(*command, "--no-build-isolation", "--work-dir", work, "--out", work / "dist")

    refresh_once(work, build)
    return next((work / "dist").glob("*.whl"))


def pip(python: Path, *arguments: object) -> str:
    return run(sys.executable, "-m", "pip", "--python", python, *arguments)


def environment_with(*requirements: str) -> Path:
    """The Python of an environment that has only these, each at its newest."""
    skip_if_quick()

    def install(folder: Path) -> None:
        run(sys.executable, "-m", "venv", "--without-pip", folder)
        pip(folder / "bin" / "python", "install", "--no-compile", *requirements)

    return cached("environment", [sys.version, requirements], install) / "bin" / "python"


def clients_of(release: str) -> list[str]:
    major = release.partition(".")[0]
    return [
        "cuda-core",
        f"numba-cuda[cu{major}]",  # It needs the shared runtime, which the extra brings.
        "nvmath-python",
        "nccl4py",
        f"rmm-cu{major}",
        "nvidia-cutlass-dsl",
        "nvidia-cudnn-frontend",
    ]


def python_with(release: str, *requirements: str, extra: str = "") -> Path:
    """An environment with that release's wheel, and the newest of each requirement."""
    wheel = wheel_of(release)
    python = environment_with(f"{wheel}{extra}", *requirements)
    # The rest stays in the cache while the wheel changes under one name.
    reinstall = ["install", "--force-reinstall", "--no-deps", wheel]
    refresh_once(python.parents[1], lambda: pip(python, *reinstall))
    return python
