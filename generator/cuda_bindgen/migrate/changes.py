"""What migrating a text yields: edits to make, and notes on what was left to its author."""

import re
from dataclasses import dataclass, field

LINE_END = re.compile(r"\r\n|\r|\n")


@dataclass(frozen=True, order=True)
class Edit:
    start: int
    end: int
    text: str


@dataclass(frozen=True, order=True)
class Note:
    offset: int
    message: str
    is_error: bool = False


@dataclass
class Changes:
    edits: list[Edit] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)

    def apply(self, text: str) -> str:
        pieces, position = [], 0
        for edit in sorted(self.edits):
            pieces += [text[position : edit.start], edit.text]
            position = edit.end
        return "".join(pieces) + text[position:]


class ParseError(Exception):
    def __init__(self, offset: int, reason: str) -> None:
        super().__init__(reason)
        self.offset = offset

    def note(self, text: str) -> Note:
        # A broken file that never says "cuda" cannot hide a legacy name, so it fails no run.
        return Note(self.offset, f"does not parse, left as it is: {self}", "cuda" in text)


def line_number(text: str, offset: int) -> int:
    return len(LINE_END.findall(text, 0, offset)) + 1


def line_offset(text: str, number: int) -> int:
    """Where a line starts. Lines count from 1, and a number past the end means the last."""
    return [0, *(end.end() for end in LINE_END.finditer(text))][: max(number, 1)][-1]


def line_span(text: str, offset: int) -> tuple[int, int]:
    """The physical line around an offset, without its line end."""
    end = LINE_END.search(text, offset)
    start = max(text.rfind("\n", 0, offset), text.rfind("\r", 0, offset)) + 1
    return start, end.start() if end else len(text)
