"""Migrates the files under some paths, and tells the user what happened to each."""

import difflib
import io
import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from cuda_bindgen.errors import BindgenError
from cuda_bindgen.migrate import files
from cuda_bindgen.migrate.changes import Changes, line_number
from cuda_bindgen.migrate.notebook import migrate_notebook
from cuda_bindgen.migrate.source import LANGUAGES, migrate_source

SUFFIXES = (*LANGUAGES, ".ipynb")


@dataclass
class Runner:
    write: bool
    show_diff: bool
    excludes: list[str]
    seen: set[Path] = field(default_factory=set)
    changed: int = 0
    notes: int = 0
    errors: int = 0

    def run(self, paths: list[Path]) -> None:
        for path in paths:
            if not os.path.exists(path):  # noqa: PTH110 (Path.exists can raise)
                raise BindgenError(f"{path}: no such file or folder")
            if not path.is_dir() and path.suffix.lower() not in SUFFIXES:
                raise BindgenError(f"{path}: migrate reads only {', '.join(SUFFIXES)}")
        for path in self._sources(paths):
            try:
                self._migrate(path)
            except OSError as error:
                self._report(path, f"left as it is: {error.strerror}", is_error=True)
        verb = "changed" if self.write else "would change"
        summary = f"{verb} {self.changed} of {_count(len(self.seen), 'file')}"
        summary += f", {_count(self.notes, 'note')}, {_count(self.errors, 'error')}"
        print(summary, file=sys.stderr)

    def _sources(self, paths: list[Path]) -> Iterator[Path]:
        roots = [path.resolve() for path in paths]
        for given in paths:
            found = files.walk(given, SUFFIXES, self._is_excluded, self._report_folder)
            for path in found if given.is_dir() else [given]:
                target = Path(os.path.realpath(path))  # Path.resolve raises on a loop of links.
                if not any(target.is_relative_to(root) for root in roots):
                    self._report(path, "not followed: the link leads out of the given paths")
                elif target not in self.seen:
                    self.seen.add(target)
                    yield path

    def _is_excluded(self, path: Path) -> bool:
        return any(path.match(pattern) for pattern in self.excludes)

    def _migrate(self, path: Path) -> None:
        if not path.is_file():
            self._report(path, "skipped: not a regular file")
            return
        before = path.read_bytes()
        try:
            text, encoding = files.decode(before)
        except UnicodeError as error:
            self._report(path, f"cannot decode, left as it is: {error}", b"cuda" in before)
            return
        changes = _changes(path, text)
        after = encoding.encode(changes.apply(text))
        if after != before:
            if self.write:
                files.replace(path, after)
            self.changed += 1
            if self.show_diff:
                _print_diff(path, before, after)
            else:
                print(f"{path}: {'changed' if self.write else 'would change'}", file=sys.stderr)
        for note in sorted(set(changes.notes)):
            # The line as the user will find it, after any statement above it was split.
            done = [edit for edit in changes.edits if self.write and edit.end <= note.offset]
            above = Changes(done).apply(text[: note.offset])
            self._report(f"{path}:{line_number(above, len(above))}", note.message, note.is_error)

    def _report_folder(self, error: OSError) -> None:
        self._report(error.filename, f"cannot list: {error.strerror}", is_error=True)

    def _report(self, place: Path | str, message: str, is_error: bool = False) -> None:
        self.errors += is_error
        self.notes += not is_error
        print(f"{place}: {'error' if is_error else 'note'}: {message}", file=sys.stderr)


def _changes(path: Path, text: str) -> Changes:
    language = LANGUAGES.get(path.suffix.lower())
    return migrate_source(text, language) if language else migrate_notebook(text)


def _print_diff(path: Path, before: bytes, after: bytes) -> None:
    """Prints bytes, split at line feeds alone, so that `patch` can apply them."""
    name = os.fsencode(path)
    if b" " in name:
        name += b"\t"  # This tells patch where the name ends.
    old, new = (io.BytesIO(data).readlines() for data in (before, after))
    for line in difflib.diff_bytes(difflib.unified_diff, old, new, name, name):
        ending = b"" if line.endswith(b"\n") else b"\n\\ No newline at end of file\n"
        sys.stdout.buffer.write(line + ending)
    sys.stdout.buffer.flush()


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
