"""Splits Cython into logical lines of tokens. What brackets enclose lies inside their token."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from cuda_bindgen_compat.findings import ParseError, line_span

_TOKEN = re.compile(
    r"""(?P<skipped>[ \t\f]+|\\(?:\r\n|\r|\n)|\#[^\r\n]*)
      | (?P<line_end>\r\n|\r|\n)
      | (?P<prefix>(?i:[rbuftc]|[bft]r|r[bft]))?(?P<quote>'''|\"\"\"|['"])
      | \d\w*(?:\.\w*)? | \w+ | -> | << | [-+=!<>%&|^/]= | .""",
    re.VERBOSE,
)
# The brackets and line ends of Python or Cython, among the strings and comments that hide others.
_BRACKETS = re.compile(
    r"""(?P<opener>[(\[{]) | (?P<closer>[)\]}]) | \#[^\r\n]* | \\\r?\n | (?P<line_end>[\r\n])
      | (?P<long>'''|\"\"\")(?:\\.|[^\\])*?(?:(?P=long)|\\?\Z)
      | (?P<short>['"])(?:\\\r\n|\\.|[^\\\r\n])*?(?:(?P=short)|(?=[\r\n])|\\?\Z)""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"\\(?:\r\n|[^{}])?")
_NAMED_CHARACTER = re.compile(r"\\N\{[\w -]+\}")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


@dataclass(eq=False)
class Token:
    text: str  # For a pair of brackets, the opening one.
    start: int
    end: int
    inner: list[Token] = field(default_factory=list)  # An f-string has a "{" for each field.

    @property
    def is_string(self) -> bool:
        return self.text.endswith(("'", '"'))


@dataclass(eq=False)
class Line:
    """A logical line, and the block that is indented under it."""

    tokens: list[Token]
    block: list[Line] = field(default_factory=list)


def depths(text: str, start: int = 0) -> Iterator[tuple[re.Match[str], int]]:
    """Each bracket and line end, with the number of brackets that are open after it."""
    depth = 0
    for match in _BRACKETS.finditer(text, start):
        depth += (match.lastgroup == "opener") - (match.lastgroup == "closer")
        yield match, depth


def scan(text: str) -> list[Line]:
    """The lines that are indented under no other."""
    scanner, position = _Scanner(text), 0
    enclosing = [(-1, Line([]))]
    while position < len(text):
        line = Line([])
        position = scanner.code(position, line.tokens, None)
        if line.tokens:
            start = line.tokens[0].start
            indent = len(text[line_span(text, start)[0] : start].rpartition("\f")[2].expandtabs())
            while enclosing[-1][0] >= indent:
                enclosing.pop()
            enclosing[-1][1].block.append(line)
            enclosing.append((indent, line))
    return enclosing[0][1].block


class _Scanner:
    """Each method takes the position where its construct starts, and returns where it ends."""

    def __init__(self, text: str) -> None:
        self.text = text

    def code(self, position: int, into: list[Token], opener: Token | None, stop: str = "") -> int:
        """Up to the end of the line, of the opener's brackets, or of an f-string's expression."""
        while match := _TOKEN.match(self.text, position):
            token = Token(match[0], position, match.end())
            if token.text in stop:
                return position
            if opener and token.text == _CLOSERS[opener.text]:
                return token.end
            if match["line_end"] and not opener:
                return token.end
            if match["quote"]:
                token.end = self._string(token.end, match, token.inner)
                token.text = self.text[position : token.end]
            elif token.text in _CLOSERS:
                token.end = self.code(token.end, token.inner, token)
            elif token.text in _CLOSERS.values():
                raise ParseError(position, f"unmatched '{token.text}'")
            elif match["skipped"] or match["line_end"]:
                position = token.end
                continue
            elif not token.text.isprintable():
                raise ParseError(position, f"invalid character U+{ord(token.text[0]):04X}")
            into.append(token)
            position = token.end
        if opener:
            raise ParseError(opener.start, f"'{opener.text}' was never closed")
        return position

    def _string(
        self, position: int, opening: re.Match[str], fields: list[Token], in_field: bool = False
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
                fields.append(brace := Token("{", position, position + 1))
                position = self.code(brace.end, brace.inner, brace, stop="}:!")
                position = self._string(position, opening, fields, in_field=True)
        return position + len(closer)
