"""Reads a Jupyter notebook's code in its JSON text, so that edits leave layout and outputs."""

import bisect
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate

from cuda_bindgen_compat.findings import Edit, Finding, Lines, ParseError
from cuda_bindgen_compat.readers.ipython import GAP, Masked, mask_cell

_STRING = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"(?P<colon>\s*:)?')
_CHARACTER = re.compile(r"(?i:\\ud[89ab]..\\ud[c-f]..)|\\u....|\\.|.")


@dataclass(frozen=True)
class Cell:
    number: int
    text: str
    masked: Masked
    places: list[int]  # Where each character, and then the end, lies in the JSON.
    line_break: str  # What lies between two lines there, if the source is a list.

    @cached_property
    def kept(self) -> list[int]:
        """The offset in the text of each character of the code, and then of its end."""
        return [at for at, each in enumerate(self.masked.code + " ") if each != GAP]

    @cached_property
    def _lines(self) -> Lines:
        return Lines(self.text)

    def edit(self, start: int, end: int, text: str) -> Edit:
        """The offsets are those of the code."""
        start, end = self.kept[start], self.kept[end]
        line_start = self._lines.start(self._lines.place(start)[0])
        # A new line gets the indent or the prompt that was masked on this one.
        masked = self.masked.code[line_start:start]
        margin = self.text[line_start:start][: len(masked) - len(masked.lstrip(GAP))]
        text = text.replace("\n", "\n" + margin.partition("%")[0])
        escaped = (json.dumps(line, ensure_ascii=False)[1:-1] for line in text.split("\n"))
        return Edit(self.places[start], self.places[end], f"\\n{self.line_break}".join(escaped))

    def in_json(self, finding: Finding) -> Finding:
        """The offset is that of the text."""
        line = self._lines.place(finding.offset)[0]
        message = f"cell {self.number}, line {line}: {finding.message}"
        return replace(finding, offset=self.places[finding.offset], message=message)


class Program:
    """Cells that are read as one source, since one cell's import serves the others."""

    def __init__(self, cells: list[Cell]) -> None:
        self.code = "\n".join(cell.masked.code for cell in cells).replace(GAP, "")
        self._cells, self._starts = cells, [0, *accumulate(len(cell.kept) for cell in cells)]

    def _cell_at(self, offset: int) -> tuple[Cell, int]:
        index = bisect.bisect_right(self._starts, offset) - 1
        return self._cells[index], offset - self._starts[index]

    def in_json(self, finding: Finding) -> Finding:
        edits = []
        for edit in finding.edits:
            cell, start = self._cell_at(edit.start)
            edits.append(cell.edit(start, start + edit.end - edit.start, edit.text))
        cell, offset = self._cell_at(finding.offset)
        return cell.in_json(replace(finding, offset=cell.kept[offset], edits=tuple(edits)))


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
        metadata = notebook.get("metadata") or {}
        kernel, info = (metadata.get(key) or {} for key in ("kernelspec", "language_info"))
        if "python" not in (kernel.get("language") or info.get("name") or "python").lower():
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
