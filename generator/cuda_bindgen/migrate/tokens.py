"""Splits Python or Cython into logical lines of tokens, each with its place in the text.

The standard `tokenize` will not do: before Python 3.12 it hides the code inside f-strings, and it
knows no syntax newer than the interpreter's own.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from cuda_bindgen.migrate.changes import ParseError, line_span

_TOKEN = re.compile(
    r"""(?P<skipped>[ \t\f]+|\\(?:\r\n|\r|\n)|\#[^\r\n]*)
      | (?P<line_end>\r\n|\r|\n)
      | (?P<prefix>(?i:[rbuftc]|[bft]r|r[bft]))?(?P<quote>'''|\"\"\"|['"])
      | \w+ | [=!<>]= | .""",
    re.VERBOSE,
)
_ESCAPE = re.compile(r"\\(?:\r\n|[^{}])?")
_NAMED_CHARACTER = re.compile(r"\\N\{[\w -]+\}")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


@dataclass(frozen=True)
class Token:
    text: str
    start: int
    depth: int  # How many brackets enclose it.

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def is_string(self) -> bool:
        return self.text.endswith(("'", '"'))


@dataclass(eq=False)
class Line:
    """A logical line, and the block that is indented under it."""

    tokens: list[Token]
    indent: str
    parent: Line | None = None
    block: list[Line] = field(default_factory=list)

    def word(self, index: int) -> str:
        """A token's text, or nothing beyond either end of the line."""
        return self.tokens[index].text if 0 <= index < len(self.tokens) else ""

    def and_enclosing(self) -> Iterator[Line]:
        line: Line | None = self
        while line:
            yield line
            line = line.parent


def scan(text: str) -> list[Line]:
    """The logical lines in order. Their outermost parent is an empty line for the module."""
    scanner = _Scanner(text)
    scanner.code(0)
    module = Line([], "")
    lines: list[Line] = []
    for tokens in filter(None, scanner.lines):
        start = tokens[0].start
        indent = text[line_span(text, start)[0] : start].rpartition("\f")[2]
        parent = lines[-1] if lines else module
        while parent.parent and len(parent.indent.expandtabs()) >= len(indent.expandtabs()):
            parent = parent.parent
        lines.append(Line(tokens, indent, parent))
        parent.block.append(lines[-1])
    return lines


class _Scanner:
    """Each method takes the position where its construct starts, and returns where it ends."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.lines: list[list[Token]] = [[]]

    def code(self, position: int, field_depth: int = 0) -> int:
        """The whole text or, given a depth, the expression in one field of an f-string."""
        opened: list[Token] = []
        while match := _TOKEN.match(self.text, position):
            word, depth = match[0], field_depth + len(opened)
            if field_depth and not opened and word in ("}", ":", "!"):
                return position
            if match["quote"]:
                position = self._string(match, depth)
                continue
            if match["line_end"]:
                if not depth:
                    self.lines.append([])
            elif not match["skipped"]:
                if not word.isprintable():
                    raise ParseError(position, f"invalid character U+{ord(word[0]):04X}")
                if word in _CLOSERS.values():
                    if not opened or _CLOSERS[opened.pop().text] != word:
                        raise ParseError(position, f"unmatched '{word}'")
                    depth -= 1
                self.lines[-1].append(Token(word, position, depth))
                if word in _CLOSERS:
                    opened.append(self.lines[-1][-1])
            position = match.end()
        if opened:
            raise ParseError(opened[-1].start, f"'{opened[-1].text}' was never closed")
        return position

    def _string(self, opening: re.Match[str], depth: int) -> int:
        tokens = self.lines[-1]
        index = len(tokens)
        end = self._string_body(opening.end(), opening, depth)
        tokens.insert(index, Token(self.text[opening.start() : end], opening.start(), depth))
        return end

    def _string_body(
        self, position: int, opening: re.Match[str], depth: int, in_field: bool = False
    ) -> int:
        """The rest of a string or, in a field, its conversion, format and closing brace."""
        text, quote, prefix = self.text, opening["quote"], (opening["prefix"] or "").lower()
        has_fields = "f" in prefix or "t" in prefix
        closer = "}" if in_field else quote
        while not text.startswith(closer, position):
            character = text[position : position + 1]
            if not character or (character in "\r\n" and len(quote) == 1 and not in_field):
                raise ParseError(opening.start(), "unterminated string")
            if character == "\\":
                named = None if "r" in prefix else _NAMED_CHARACTER.match(text, position)
                escape = named or _ESCAPE.match(text, position)
                assert escape
                position = escape.end()
            elif character != "{" or not has_fields:
                position += 1
            elif text.startswith("{{", position) and not in_field:
                position += 2
            else:
                self.lines[-1].append(Token("{", position, depth))
                position = self.code(position + 1, depth + 1)
                position = self._string_body(position, opening, depth, in_field=True)
                self.lines[-1].append(Token("}", position - 1, depth))
        return position + len(closer)
