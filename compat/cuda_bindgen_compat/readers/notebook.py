"""Reads a Jupyter notebook's code in its JSON text, so that edits leave layout and outputs."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from cuda_bindgen_compat.findings import Edit, Finding, Lines, ParseError
from cuda_bindgen_compat.readers.ipython import Masked, mask_cell

_STRING = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"(?P<colon>\s*:)?')
_CHARACTER = re.compile(r"(?i:\\ud[89ab]..\\ud[c-f]..)|\\u....|\\.|.")


@dataclass(frozen=True)
class Cell:
    number: int
    text: str
    masked: Masked
    places: list[int]  # Where each character, and then the end, lies in the JSON.
    line_break: str  # What lies between two lines there, if the source is a list.

    def edit(self, start: int, end: int, text: str) -> Edit:
        escaped = (json.dumps(line, ensure_ascii=False)[1:-1] for line in text.split("\n"))
        return Edit(self.places[start], self.places[end], f"\\n{self.line_break}".join(escaped))


class Program:
    """Cells that are read as one source, since one cell's import serves the others."""

    def __init__(self, cells: list[Cell]) -> None:
        self.code = "\n".join(cell.masked.code for cell in cells)
        self._cells = cells

    def _cell_at(self, offset: int) -> tuple[Cell, int]:
        for cell in self._cells:
            if offset <= len(cell.text):
                break
            offset -= len(cell.text) + 1
        return cell, offset

    def in_json(self, finding: Finding) -> Finding:
        edits = []
        for edit in finding.edits:
            cell, start = self._cell_at(edit.start)
            edits.append(cell.edit(start, start + edit.end - edit.start, edit.text))
        cell, offset = self._cell_at(finding.offset)
        line = Lines(cell.text).place(offset)[0]
        message = f"cell {cell.number}, line {line}: {finding.message}"
        return replace(finding, offset=cell.places[offset], message=message, edits=tuple(edits))


def code_cells(text: str) -> Iterator[Cell]:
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


def _locate(text: str, number: int, code: str, offsets: int | list[int]) -> Cell:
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
    return Cell(number, code, mask_cell(code), [*places, end], line_break)
