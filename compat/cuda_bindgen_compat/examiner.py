"""Examines one file's text: picks its reader, and asks for the findings that a run wants."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from cuda_bindgen_compat.findings import Finding, ParseError
from cuda_bindgen_compat.legacy import names
from cuda_bindgen_compat.legacy.rewrite import legacy_findings
from cuda_bindgen_compat.readers.notebook import Cell, Program, code_cells
from cuda_bindgen_compat.readers.source import Source
from cuda_bindgen_compat.readers.syntax import LANGUAGES, Language
from cuda_bindgen_compat.upgrade.project import Project
from cuda_bindgen_compat.upgrade.releases import Upgrade
from cuda_bindgen_compat.upgrade.uses import upgrade_findings

_WORD = re.compile(r"\w+")
_USE = re.compile(r"(?<=\.)\w+|\b\w+(?=\()")


@dataclass(frozen=True)
class Examiner:
    project: Project
    upgrade: Upgrade | None
    wants_legacy_names: bool

    def _wants_legacy(self, text: str) -> bool:
        return self.wants_legacy_names and names.may_be_in(text)

    def _wants_upgrade(self, text: str) -> bool:
        return bool(self.upgrade and self.upgrade.words.keys() & _WORD.findall(text))

    def _is_concerned(self, text: str) -> bool:
        """Parsing is the slow part, so a text that spells no name of interest is spared it."""
        return self._wants_legacy(text) or self._wants_upgrade(text)

    def examine(self, path: Path, text: str) -> list[Finding]:
        language = LANGUAGES.get(path.suffix.lower())
        try:
            found = self._source(text, language, path) if language else self._notebook(text, path)
        except ParseError as error:
            return [error.finding("error" if language or names.PACKAGE in text else "note")]
        except RecursionError:
            return [ParseError(0, "nested too deeply").finding()]
        if not (self.upgrade and self.upgrade.drops_legacy_names):  # Then they only warn.
            found = [replace(each, level="note") if _is_legacy(each) else each for each in found]
        return sorted(set(found))

    def _source(self, text: str, language: Language, path: Path) -> list[Finding]:
        if not self._is_concerned(text):
            return []
        source = Source(text, language, path)
        found = legacy_findings(source) if self._wants_legacy(text) else []
        if self.upgrade and self._wants_upgrade(text):
            found += upgrade_findings(source, self.upgrade, self.project)
        return found

    def _notebook(self, text: str, path: Path) -> list[Finding]:
        cells = list(code_cells(text))
        if not any(self._is_concerned(cell.text) for cell in cells):
            return []
        found: list[Finding] = []
        shared = []
        for cell in cells:
            alone, language = Program([cell]), cell.masked.language
            found += map(cell.in_json, self._in_magics(cell))
            try:
                if cell.masked.shares_names:
                    Source(alone.code, Language.PYTHON, path)
                    shared.append(cell)
                elif language:
                    found += map(alone.in_json, self._source(alone.code, language, path))
            except ParseError as error:
                matters = names.PACKAGE in cell.text or self._is_concerned(cell.text)
                found.append(alone.in_json(error.finding("error" if matters else "note")))
        program = Program(shared)
        return [*found, *map(program.in_json, self._source(program.code, Language.PYTHON, path))]

    def _in_magics(self, cell: Cell) -> Iterator[Finding]:
        patterns = (names.IMPORT_STATEMENT, names.DOTTED_NAME) if self.wants_legacy_names else ()
        for match in (match for pattern in patterns for match in pattern.finditer(cell.text)):
            if cell.masked.code[match.start("leaf")] == " ":
                yield Finding(match.start("leaf"), f"in a magic: {names.advice(match['leaf'])}")
        for use in _USE.finditer(cell.text):
            if self.upgrade and cell.masked.code[use.start()] == " ":
                yield from self.upgrade.notes_by_name(use[0], use.start(), "in a magic")


def _is_legacy(finding: Finding) -> bool:
    return names.is_within(finding.name, names.PACKAGE)
