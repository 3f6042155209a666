"""Keeps what tests build or download under build/, so that it is made only once."""

import hashlib
import os
import shutil
import sys
import uuid
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent
ROOT = TESTS.parent
CACHE = ROOT / "build" / "tests"
_RUN = os.environ.get("PYTEST_XDIST_TESTRUNUID", uuid.uuid4().hex)  # All workers have the same.


def skip_if_quick() -> None:
    """Call it before a download, or the build of a wheel."""
    if os.environ.get("QUICK_TESTS"):
        sys.modules["pytest"].skip("needs a further wheel or the network: leave out --quick")


def _locked(folder: Path) -> AbstractContextManager[object]:
    from filelock import FileLock  # Other interpreters import this module, and lock nothing.

    return FileLock(CACHE / f"{folder.name}.lock")


def cached(name: str, inputs: Iterable[object], make: Callable[[Path], object]) -> Path:
    """Returns the folder that `make` filled for these inputs, calling it only if there is none."""
    digest = hashlib.sha256(repr(list(inputs)).encode()).hexdigest()[:12]
    folder = CACHE / f"{name}-{digest}"
    # Made in place, under a lock, because a virtual environment cannot be moved.
    with _locked(folder):
        if not (folder / ".complete").exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            make(folder)
            (folder / ".complete").touch()
    return folder


def refresh_once(folder: Path, refresh: Callable[[], object]) -> None:
    """Brings a kept folder up to date once in a run, so never under another worker's test."""
    stamp = folder / ".run"
    with _locked(folder):
        if not stamp.exists() or stamp.read_text() != _RUN:
            refresh()
            stamp.write_text(_RUN)
