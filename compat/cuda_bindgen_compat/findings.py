"""What examining a text yields: findings, some with the edits that mend them."""

import bisect
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal

LINE_END = re.compile(r"\r\n|\r|\n")

Level = Literal["break", "note", "error"]  # An error is a file that could not be examined.


@dataclass(frozen=True, order=True)
class Edit:
    start: int
    end: int
    text: str


@dataclass(frozen=True, order=True)
class Finding:
    offset: int
    message: str
    level: Level = "note"
    name: str = ""  # What is used, such as "driver.cuInit".
    edits: tuple[Edit, ...] = ()


class ParseError(Exception):
    def __init__(self, offset: int, reason: str) -> None:
        super().__init__(reason)
        self.offset = offset

    def finding(self, level: Level = "error") -> Finding:
        return Finding(self.offset, f"does not parse, left as it is: {self}", level)


def edits_of(findings: Iterable[Finding]) -> list[Edit]:
    """In order, and each once: the names of one import share an edit."""
    return sorted({edit for finding in findings for edit in finding.edits})


def apply(text: str, findings: Iterable[Finding]) -> str:
    pieces, position = [], 0
    for edit in edits_of(findings):
        pieces += [text[position : edit.start], edit.text]
        position = edit.end
    return "".join(pieces) + text[position:]


def offsets_after(findings: Sequence[Finding]) -> list[int]:
    """Where each finding lies once the edits are made."""
    edits = edits_of(findings)
    ends = [edit.end for edit in edits]
    growth = [0, *accumulate(len(edit.text) - (edit.end - edit.start) for edit in edits)]
    return [each.offset + growth[bisect.bisect_right(ends, each.offset)] for each in findings]


class Lines:
    """Converts between offsets and places in a text. Lines and columns count from 1."""

    def __init__(self, text: str) -> None:
        self._starts = [0, *(end.end() for end in LINE_END.finditer(text))]

    def place(self, offset: int) -> tuple[int, int]:
        line = bisect.bisect_right(self._starts, offset)
        return line, offset - self._starts[line - 1] + 1

    def start(self, line: int) -> int:
        """A number past the end means the last line."""
        return self._starts[min(max(line, 1), len(self._starts)) - 1]


def line_span(text: str, offset: int) -> tuple[int, int]:
    """The physical line around an offset, without its line end."""
    end = LINE_END.search(text, offset)
    after_feed = text.rfind("\n", 0, offset) + 1
    start = max(after_feed, text.rfind("\r", after_feed, offset) + 1)
    return start, end.start() if end else len(text)
