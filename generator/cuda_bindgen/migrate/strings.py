"""Reports legacy names in strings. They are never rewritten: only the author knows their use."""

import re
from collections.abc import Iterator

from cuda_bindgen.migrate.changes import Note
from cuda_bindgen.migrate.names import (
    DOTTED_NAME,
    IMPORT_STATEMENT,
    NEW_PACKAGE,
    OLD_LEAVES,
    PACKAGE,
    advice,
)
from cuda_bindgen.migrate.tokens import Line, Token

_IMPORTER = re.compile(r"__import__|import_module|importorskip|find_spec|lazy_import")
_INCOMPLETE_NAME = re.compile(rf"{PACKAGE}(\.([{{%].*)?)?")
_ONLY_A_NAME = re.compile(r"[\w.:\[\], |]+")
_PROSE = re.compile(r"\w \w")


def content(string: Token) -> str:
    return string.text.lstrip("rbuftcRBUFTC").strip("'\"")


def notes_on_strings(lines: list[Line]) -> Iterator[Note]:
    for line in lines:
        for index, token in enumerate(line.tokens):
            if not token.is_string or PACKAGE not in token.text:
                continue
            value = content(token)
            for code in IMPORT_STATEMENT.finditer(token.text):
                yield Note(token.start + code.start(), f"in a string: {advice(code['leaf'])}")
            name = DOTTED_NAME.search(value)
            if name and _ONLY_A_NAME.fullmatch(value) and not _PROSE.search(value):
                yield Note(token.start, f"in a string: {advice(name['leaf'])}")
            elif _INCOMPLETE_NAME.fullmatch(value) and _IMPORTER.fullmatch(_callee(line, index)):
                yield Note(token.start, f"imported at run time: {_advice_for_call(line)}")


def _callee(line: Line, index: int) -> str:
    """The name before the bracket that encloses a token."""
    depth = line.tokens[index].depth
    opener = next((at for at in reversed(range(index)) if line.tokens[at].depth < depth), 0)
    return line.word(opener - 1)


def _advice_for_call(line: Line) -> str:
    for token in line.tokens:
        leaf = content(token).lstrip(".") if token.is_string else token.text
        if leaf in OLD_LEAVES and leaf != PACKAGE:
            return advice(leaf)
    return f"the legacy names of {PACKAGE} are now in {NEW_PACKAGE}"
