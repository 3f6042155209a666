"""Finds the sources behind imports of the user's own modules, among the files of this run."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from cuda_bindgen_compat import files
from cuda_bindgen_compat.findings import ParseError
from cuda_bindgen_compat.readers.source import Source
from cuda_bindgen_compat.readers.syntax import LANGUAGES


def place_of(file: Path) -> Path:
    """Where a module lies: its file without the suffix, or its package's folder."""
    return file.parent if file.stem == "__init__" else file.with_suffix("")


class Project:
    def __init__(self, paths: Iterable[Path]) -> None:
        """The paths are absolute."""
        self._files: defaultdict[Path, list[Path]] = defaultdict(list)
        for path in paths:
            if path.suffix.lower() in LANGUAGES:
                self._files[place_of(path)].append(path)
        self._places = {each for place in self._files for each in (place, *place.parents)}
        self._by_name: defaultdict[str, list[Path]] = defaultdict(list)
        for place in self._places:
            self._by_name[place.name].append(place)
        self._sources: dict[Path, Source | None] = {}

    def __contains__(self, place: Path) -> bool:
        return place in self._places

    def top_level(self, name: str, importer: Path) -> Path | None:
        """The nearest such module above the importer, or else the only one, as under `src`."""
        nearby = (folder / name for folder in importer.parents)
        for places in (nearby, self._by_name[name] if len(self._by_name[name]) == 1 else ()):
            for place in places:
                if place in self._places and place.parent not in self._files:
                    return place
        return None

    def sources(self, place: Path) -> list[Source]:
        """Those of one module, such as its .pyx and its .pxd. Each is read once, when asked for."""
        paths = self._files.get(place, [])
        for path in paths:
            if path not in self._sources:
                self._sources[path] = _read(path)
        return [source for path in paths if (source := self._sources[path])]


def _read(path: Path) -> Source | None:
    try:
        text = files.read(path)[0] if path.is_file() else ""
        return Source(text, LANGUAGES[path.suffix.lower()], path)
    except (OSError, UnicodeError, ParseError, RecursionError):
        return None  # Its names then lead nowhere, like those of any module outside the project.
