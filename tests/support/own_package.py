"""One wheel of a package of one's own, which several files of tests share."""

import os
import re
import shutil
import sys
from pathlib import Path

from support.cache import CACHE, TESTS, refresh_once
from support.extensions import site_packages
from support.interpreters import run
from support.wheels import NEWEST_RELEASE, environment_with, toolkit_of

CURAND_RULES = TESTS / "libraries" / "curand_format_1.toml"
ADDED = ("cufft", "nccl", "nvtx")


def bare_python() -> Path:
    """An environment with cuRAND's wheel and no cuda.bindings."""
    return environment_with("nvidia-curand", "numpy", "cuda-pathfinder")


def build(work: Path, *options: object, **variables: str) -> str:
    """Leaves the wheel in `dist`, and unpacked in `site`. Returns the summary."""
    for stale in ("dist", "site"):
        shutil.rmtree(work / stale, ignore_errors=True)
    command = ["build", "--no-build-isolation", "--work-dir", work, "--out", work / "dist"]
    summary = run(
        sys.executable, "-m", "cuda_bindgen", *command, *options, env=os.environ | variables
    )
    shutil.unpack_archive(next((work / "dist").glob("*.whl")), work / "site", "zip")
    return summary


def built() -> Path:
    """`my_curand`, with two libraries of the user's own and some shipped ones."""
    work = CACHE / "own-curand"
    options = [
        "--strict",
        "--toolkit",
        f"{toolkit_of(NEWEST_RELEASE)}:{site_packages(bare_python())}",
    ]
    options += ["--rules", CURAND_RULES, "--rules", TESTS / "libraries" / "algebra.toml"]

    def refresh() -> None:
        (decoy := work / "other release").mkdir(parents=True, exist_ok=True)
        (decoy / "curand.h").write_text("#error CPATH came before the toolkit")
        build(work, *options, *(f"--add={name}" for name in ADDED), CPATH=str(decoy))

    refresh_once(work, refresh)
    return work


def include_folders() -> list[Path]:
    """Those that it was built with."""
    settings = next(built().glob("cpython*/CMakeCache.txt")).read_text()
    return list(map(Path, re.findall(r"(?m)^CUDA_INCLUDE_DIRS:\w+=(.*)", settings)[0].split(";")))
