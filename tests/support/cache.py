"""Keeps what tests build or download under build/, so that it is made only once."""

import fcntl
import hashlib
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent
ROOT = TESTS.parent
CACHE = ROOT / "build" / "tests"


def cached(name: str, inputs: Iterable[object], make: Callable[[Path], object]) -> Path:
    """Returns the folder that `make` filled for these inputs, calling it only if there is none."""
    digest = hashlib.sha256(repr(list(inputs)).encode()).hexdigest()[:12]
    folder = CACHE / f"{name}-{digest}"
    CACHE.mkdir(parents=True, exist_ok=True)
    # Made in place, under a lock, because a virtual environment cannot be moved.
    with (CACHE / f"{folder.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / ".complete").exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            make(folder)
            (folder / ".complete").touch()
    return folder
