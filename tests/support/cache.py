"""Keeps what tests build or download under build/, so that it is made only once."""

import contextlib
import fcntl
import hashlib
import os
import shutil
import sys
import uuid
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent
ROOT = TESTS.parent
CACHE = ROOT / "build" / "tests"
_RUN = os.environ.get("PYTEST_XDIST_TESTRUNUID", uuid.uuid4().hex)  # All workers have the same.


def skip_if_quick() -> None:
    """Call it before a download, or the build of a wheel."""
    if os.environ.get("QUICK_TESTS"):
        sys.modules["pytest"].skip("needs a further wheel or the network: leave out --quick")


@contextlib.contextmanager
def _locked(folder: Path) -> Iterator[None]:
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / f"{folder.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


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
