"""Migrates a Jupyter notebook by editing its JSON text, so that its layout and outputs stay."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from cuda_bindgen.migrate import names
from cuda_bindgen.migrate.changes import Changes, Edit, Note, ParseError, line_number
from cuda_bindgen.migrate.ipython import mask_cell
from cuda_bindgen.migrate.python_scopes import check_syntax
from cuda_bindgen.migrate.source import Language, migrate_source

_STRING = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"(?P<colon>\s*:)?')
_CHARACTER = re.compile(r"(?i:\\ud[89ab]..\\ud[c-f]..)|\\u....|\\.|.")


@dataclass(frozen=True)
class _CellSource:
    number: int
    text: str
    places: list[int]  # Where each character, and then the end, lies in the JSON.
    line_break: str  # What lies between two lines there, if the source is a list.

    def edit(self, start: int, end: int, text: str) -> Edit:
        escaped = (json.dumps(line, ensure_ascii=False)[1:-1] for line in text.split("\n"))
        return Edit(self.places[start], self.places[end], f"\\n{self.line_break}".join(escaped))

    def note(self, offset: int, note: Note) -> Note:
        place = f"cell {self.number}, line {line_number(self.text, offset)}"
        return Note(self.places[offset], f"{place}: {note.message}", note.is_error)


def migrate_notebook(text: str) -> Changes:
    try:
        sources = list(_code_cells(text))
    except ParseError as error:
        return Changes(notes=[error.note(text)])
    changes = Changes()
    shared: list[tuple[_CellSource, str]] = []
    for source in sources:
        cell = mask_cell(source.text)
        changes.notes += _notes_on_magics(source, cell.code)
        if cell.shares_names:
            try:
                check_syntax(cell.code)
                shared.append((source, cell.code))
            except ParseError as error:
                changes.notes.append(source.note(error.offset, error.note(source.text)))
        elif cell.language:
            _migrate_as_one([(source, cell.code)], cell.language, changes)
    _migrate_as_one(shared, Language.PYTHON, changes)
    if any(note.is_error for note in changes.notes):
        changes.edits.clear()  # The broken cell may rely on an import in another.
    return changes


def _migrate_as_one(
    cells: list[tuple[_CellSource, str]], language: Language, into: Changes
) -> None:
    """Joins cells into one source, since one cell's import serves the others."""
    found = migrate_source("\n".join(code for _, code in cells), language)
    start = 0
    for source, code in cells:
        span = range(start, start + len(code) + 1)
        into.edits += [
            source.edit(edit.start - start, edit.end - start, edit.text)
            for edit in found.edits
            if edit.start in span
        ]
        into.notes += [
            source.note(note.offset - start, note) for note in found.notes if note.offset in span
        ]
        start = span.stop


def _notes_on_magics(source: _CellSource, code: str) -> Iterator[Note]:
    patterns = (names.IMPORT_STATEMENT, names.DOTTED_NAME)
    leaves = {m.start("leaf"): m["leaf"] for p in patterns for m in p.finditer(source.text)}
    for offset, leaf in leaves.items():
        if code[offset] == " ":
            yield source.note(offset, Note(offset, f"in a magic: {names.advice(leaf)}"))


def _code_cells(text: str) -> Iterator[_CellSource]:
    try:
        notebook = json.loads(text)
    except json.JSONDecodeError as error:
        raise ParseError(error.pos, error.msg) from None
    except (ValueError, RecursionError) as error:
        raise ParseError(0, str(error)) from None
    # The same document with each string value's offset in its place: `json` reports none.
    offsets = json.loads(_STRING.sub(lambda s: s[0] if s["colon"] else str(s.start()), text))
    try:
        language = notebook.get("metadata", {}).get("kernelspec", {}).get("language", "python")
        if not language.lower().startswith("python"):
            return
        for index, cell in enumerate(notebook["cells"]):
            if cell["cell_type"] not in ("code", "markdown", "raw"):
                raise ParseError(0, f"cell {index + 1} has an unknown type")
            if cell["cell_type"] == "code" and (code := "".join(cell["source"])):
                yield _locate(text, index + 1, code, offsets["cells"][index]["source"])
    except (AttributeError, KeyError, TypeError):
        raise ParseError(0, "not a notebook of format 4") from None


def _locate(text: str, number: int, code: str, offsets: int | list[int]) -> _CellSource:
    places: list[int] = []
    for offset in offsets if isinstance(offsets, list) else [offsets]:
        string = _STRING.match(text, offset)
        assert string
        end = string.end() - 1
        places += [character.start() for character in _CHARACTER.finditer(text, offset + 1, end)]
    line_break = ""
    if isinstance(offsets, list):
        indent = text[text.rindex("[", 0, offsets[0]) + 1 : offsets[0]]
        line_break = f'",{indent}"'
    return _CellSource(number, code, [*places, end], line_break)
