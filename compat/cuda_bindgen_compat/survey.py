"""Examines the files under some paths, one after another."""

import os
import signal
import sys
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import filterfalse
from pathlib import Path

from cuda_bindgen_compat import files
from cuda_bindgen_compat.examiner import Examiner
from cuda_bindgen_compat.findings import Finding, Level
from cuda_bindgen_compat.readers.syntax import LANGUAGES
from cuda_bindgen_compat.upgrade.project import Project
from cuda_bindgen_compat.upgrade.releases import Upgrade

SUFFIXES = (*LANGUAGES, ".ipynb")

_STACK_BYTES = 512 << 20  # Only what is used of it takes memory.
_RECURSION_LIMIT = 50_000


@dataclass(frozen=True)
class Report:
    path: Path
    findings: list[Finding]
    text: str | None = None  # None where it was not read, so that the findings have no place.
    encoding: str = "utf-8"


def _unread(path: Path, message: str, level: Level) -> Report:
    return Report(path, [Finding(0, message, level)])


class Survey:
    def __init__(self, paths: Sequence[Path], excludes: Sequence[str]) -> None:
        self.files: dict[Path, Path] = {}  # As they were reached, by where they really are.
        self._refused: list[Report] = []
        roots = {path.resolve() for path in paths}

        here = Path.cwd()
        above = {here, *here.parents}  # These may have any name, and are no part of the project.

        def is_excluded(path: Path) -> bool:
            """Under the name by which it is reached, or under its real one."""
            forms = (Path(form(path)) for form in (os.path.abspath, os.path.realpath))
            places = (each for form in forms for each in (form, *form.parents) if each not in above)
            return bool(excludes) and any(each.match(glob) for each in places for glob in excludes)

        for given in filterfalse(is_excluded, paths):
            found = files.walk(given, is_excluded, self._refuse_folder)
            for path in found if given.is_dir() else [given]:
                if path.name.startswith(files.TEMPORARY_PREFIX):
                    self._refuse(path, "a run that was killed left this copy, so delete it")
                elif path.suffix.lower() in SUFFIXES:
                    target = Path(os.path.realpath(path))  # Path.resolve raises on a loop of links.
                    if target in roots or not roots.isdisjoint(target.parents):
                        self.files.setdefault(target, path)
                    else:
                        self._refuse(path, "not followed: the link leads out of the given paths")

    def _refuse(self, path: Path, message: str, level: Level = "note") -> None:
        self._refused.append(_unread(path, message, level))

    def _refuse_folder(self, error: OSError) -> None:
        self._refuse(Path(error.filename), f"cannot list: {error.strerror}", "error")

    def reports(self, upgrade: Upgrade | None, wants_legacy_names: bool) -> Iterator[Report]:
        examiner = Examiner(Project(self.files if upgrade else ()), upgrade, wants_legacy_names)
        yield from self._refused
        for target, path in self.files.items():
            yield _report(examiner, path, target)

    def tally(self, levels: Counter[Level], shown: Sequence[Level]) -> str:
        counts = [(len(self.files), "file"), *((levels[level], level) for level in shown)]
        return ", ".join(f"{count} {noun}{'' if count == 1 else 's'}" for count, noun in counts)


def _report(examiner: Examiner, path: Path, target: Path) -> Report:
    try:
        if not path.is_file():
            return _unread(path, "skipped: not a regular file", "note")
        text, encoding = files.read(path)
    except OSError as error:
        return _unread(path, f"left as it is: {error.strerror}", "error")
    except UnicodeError as error:
        return _unread(path, f"cannot decode, left as it is: {error}", "error")
    return Report(path, _examine(examiner, target.with_suffix(path.suffix), text), text, encoding)


def _examine(examiner: Examiner, path: Path, text: str) -> list[Finding]:
    with ExitStack() as restore:
        # LibCST cannot be interrupted, and nothing needs cleaning up here. So a signal may kill.
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if callable(signal.getsignal(number)):
                restore.callback(signal.signal, number, signal.signal(number, signal.SIG_DFL))
        # A long chain of `elif` or `+` is a deep tree, which LibCST builds by recursion.
        restore.callback(threading.stack_size, threading.stack_size(_STACK_BYTES))
        restore.callback(sys.setrecursionlimit, sys.getrecursionlimit())
        sys.setrecursionlimit(_RECURSION_LIMIT)
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(examiner.examine, path, text).result()
