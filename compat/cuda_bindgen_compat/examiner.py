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

SUFFIXES = (*LANGUAGES, ".ipynb")

_WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class Examiner:
    project: Project
    upgrade: Upgrade | None
    wants_legacy_names: bool

    def _wants_legacy(self, text: str) -> bool:
        return self.wants_legacy_names and names.may_be_in(text)

    def _wants_upgrade(self, text: str) -> bool:
        return self.upgrade is not None and not self.upgrade.words.isdisjoint(_WORD.findall(text))

    def is_concerned(self, text: str) -> bool:
        """Parsing is the slow part, so a text that spells no name of interest is spared it."""
        return self._wants_legacy(text) or self._wants_upgrade(text)

    def examine(self, path: Path, text: str) -> list[Finding]:
        language = LANGUAGES.get(path.suffix.lower())
        try:
            found = self._source(text, language, path) if language else self._notebook(text, path)
        except ParseError as error:
            return [error.finding("error" if language or names.PACKAGE in text else "note")]
        if not (self.upgrade and self.upgrade.drops_legacy_names):  # Then they only warn.
            found = [
                replace(each, level="note") if _is_legacy_break(each) else each for each in found
            ]
        return sorted(set(found))

    def _source(self, text: str, language: Language, path: Path) -> list[Finding]:
        wants_legacy, wants_upgrade = self._wants_legacy(text), self._wants_upgrade(text)
        if not (wants_legacy or wants_upgrade):
            return []
        try:
            source = Source(text, language, path)
            found = legacy_findings(source) if wants_legacy else []
            if self.upgrade and wants_upgrade:
                found += upgrade_findings(source, self.upgrade, self.project)
        except RecursionError:
            raise ParseError(0, "nested too deeply") from None
        return found

    def _notebook(self, text: str, path: Path) -> list[Finding]:
        cells = list(code_cells(text))
        if not any(self.is_concerned(cell.text) for cell in cells):
            return []
        found: list[Finding] = []
        shared = []
        for cell in cells:
            alone, language = Program([cell]), cell.masked.language
            found += map(alone.in_json, self._in_magics(cell))
            try:
                if cell.masked.shares_names:
                    Source(alone.code, Language.PYTHON, path)
                    shared.append(cell)
                elif language:
                    found += map(alone.in_json, self._source(alone.code, language, path))
            except ParseError as error:
                matters = names.PACKAGE in cell.text or self.is_concerned(cell.text)
                found.append(alone.in_json(error.finding("error" if matters else "note")))
        program = Program(shared)
        found += map(program.in_json, self._source(program.code, Language.PYTHON, path))
        if any(each.level == "error" for each in found):
            # The broken cell may rely on an import in another.
            return [replace(each, edits=()) for each in found]
        return found

    def _in_magics(self, cell: Cell) -> Iterator[Finding]:
        patterns = (names.IMPORT_STATEMENT, names.DOTTED_NAME) if self.wants_legacy_names else ()
        for match in (match for pattern in patterns for match in pattern.finditer(cell.text)):
            if cell.masked.code[match.start("leaf")] == " ":
                yield Finding(match.start("leaf"), f"in a magic: {names.advice(match['leaf'])}")


def _is_legacy_break(finding: Finding) -> bool:
    return finding.level == "break" and names.is_within(finding.name, names.PACKAGE)
