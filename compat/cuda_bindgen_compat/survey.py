"""Examines the files under some paths, one after another."""

import os
import sys
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from cuda_bindgen.errors import BindgenError
from cuda_bindgen_compat import files
from cuda_bindgen_compat.examiner import SUFFIXES, Examiner
from cuda_bindgen_compat.findings import Finding, Level
from cuda_bindgen_compat.upgrade.project import Project
from cuda_bindgen_compat.upgrade.releases import Upgrade

_STACK_BYTES = 512 << 20  # Only what is used of it takes memory.
_RECURSION_LIMIT = 50_000


@dataclass(frozen=True)
class Report:
    path: Path
    findings: list[Finding]
    text: str | None = None  # None where it was not read, so that the findings have no place.
    encoding: files.Encoding = field(default=files.Encoding("utf-8"))


def _unread(path: Path, message: str, level: Level) -> Report:
    return Report(path, [Finding(0, message, level)])


class Survey:
    def __init__(self, paths: Sequence[Path], excludes: Sequence[str]) -> None:
        for path in paths:
            if not os.path.exists(path):  # noqa: PTH110 (Path.exists can raise)
                raise BindgenError(f"{path}: no such file or folder")
            if not path.is_dir() and path.suffix.lower() not in SUFFIXES:
                raise BindgenError(f"{path}: this command reads only {', '.join(SUFFIXES)}")
        self.files: dict[Path, Path] = {}  # As they were reached, by where they really are.
        self._refused: list[Report] = []
        roots = {path.resolve() for path in paths}

        def is_excluded(path: Path) -> bool:
            return any(map(path.match, excludes))

        for given in paths:
            found = files.walk(given, SUFFIXES, is_excluded, self._refuse_folder)
            for path in found if given.is_dir() else [given]:
                target = Path(os.path.realpath(path))  # Path.resolve raises on a loop of links.
                if target in roots or not roots.isdisjoint(target.parents):
                    self.files.setdefault(target, path)
                else:
                    message = "not followed: the link leads out of the given paths"
                    self._refused.append(_unread(path, message, "note"))

    def _refuse_folder(self, error: OSError) -> None:
        self._refused.append(
            _unread(Path(error.filename), f"cannot list: {error.strerror}", "error")
        )

    def reports(self, upgrade: Upgrade | None, wants_legacy_names: bool) -> Iterator[Report]:
        examiner = Examiner(Project(self.files if upgrade else ()), upgrade, wants_legacy_names)
        yield from self._refused
        with _deep_stack() as thread:
            for target, path in self.files.items():
                yield thread.submit(_examine, examiner, path, target).result()

    def tally(self, levels: Counter[Level], shown: Sequence[Level]) -> str:
        counts = [(len(self.files), "file"), *((levels[level], level) for level in shown)]
        return ", ".join(f"{count} {noun}{'' if count == 1 else 's'}" for count, noun in counts)


@contextmanager
def _deep_stack() -> Iterator[ThreadPoolExecutor]:
    """A long chain of `elif` or `+` is a deep tree, which LibCST builds by recursion."""
    limit, size = sys.getrecursionlimit(), threading.stack_size(_STACK_BYTES)
    sys.setrecursionlimit(_RECURSION_LIMIT)
    try:
        with ThreadPoolExecutor(1) as thread:
            yield thread
    finally:
        threading.stack_size(size)
        sys.setrecursionlimit(limit)


def _examine(examiner: Examiner, path: Path, target: Path) -> Report:
    try:
        if not path.is_file():
            return _unread(path, "skipped: not a regular file", "note")
        data = path.read_bytes()
        text, encoding = files.decode(data)
    except OSError as error:
        return _unread(path, f"left as it is: {error.strerror}", "error")
    except UnicodeError as error:
        matters = b"cuda" in data or examiner.is_concerned(data.decode("latin-1"))
        return _unread(
            path, f"cannot decode, left as it is: {error}", "error" if matters else "note"
        )
    return Report(path, examiner.examine(target.with_suffix(path.suffix), text), text, encoding)
