"""Finds the `import` and `cimport` statements among a source's tokens."""

from collections.abc import Iterator
from dataclasses import dataclass

from cuda_bindgen.migrate.changes import ParseError
from cuda_bindgen.migrate.names import PACKAGE
from cuda_bindgen.migrate.tokens import Line, Token

_KEYWORDS = ("import", "cimport")
_PURE_PYTHON_CIMPORT = ["cython", "cimports"]


@dataclass(frozen=True)
class Item:
    """One entry of an import list: `a.b as c,`."""

    path: tuple[Token, ...]
    alias: Token | None
    comma: Token | None

    @property
    def binder(self) -> Token:
        """The token that spells the local name."""
        return self.alias or self.path[0]

    @property
    def end(self) -> int:
        return (self.alias or self.path[-1]).end


@dataclass(frozen=True, eq=False)
class Import:
    line: Line
    tokens: list[Token]
    keyword: str
    origin: tuple[Token, ...]  # What follows `from`. A relative import's starts with a dot.
    items: tuple[Item, ...]

    def target(self, item: Item) -> tuple[Token, ...]:
        """The full path of what an item imports."""
        path = self.origin + item.path
        return path[2:] if [part.text for part in path[:2]] == _PURE_PYTHON_CIMPORT else path

    def binds_package(self, item: Item) -> bool:
        """Whether the item's local name stands for the package `cuda` itself."""
        is_package = item.path[0].text == PACKAGE and (len(item.path) == 1 or not item.alias)
        return is_package and not self.origin


def dotted(path: tuple[Token, ...]) -> str:
    return ".".join(part.text for part in path)


def find_imports(lines: list[Line]) -> Iterator[Import]:
    for line in lines:
        for index, token in enumerate(line.tokens):
            if token.depth or line.word(index - 1) not in ("", ";", ":"):
                continue
            # In Python, `cimport` is an ordinary name.
            is_cimport = token.text == "cimport" and line.word(index + 1).isidentifier()
            if is_cimport or token.text in ("from", "import"):
                yield _parse(line, _split(line.tokens[index:], ";")[0][0])


def _parse(line: Line, tokens: list[Token]) -> Import:
    keyword = next((index for index, token in enumerate(tokens) if token.text in _KEYWORDS), None)
    listed = [] if keyword is None else tokens[keyword + 1 :]
    entries = _split([token for token in listed if token.text not in ("(", ")")], ",")
    if keyword is None or not entries or not all(entry for entry, _ in entries):
        raise ParseError(tokens[0].start, "incomplete import")
    items = []
    for entry, comma in entries:
        has_alias = len(entry) > 2 and entry[-2].text == "as"
        path = _path(entry[:-2] if has_alias else entry)
        items.append(Item(path, entry[-1] if has_alias else None, comma))
    return Import(line, tokens, tokens[keyword].text, _path(tokens[1:keyword]), tuple(items))


def _path(tokens: list[Token]) -> tuple[Token, ...]:
    return (*tokens[:1], *(token for token in tokens[1:] if token.text != "."))


def _split(tokens: list[Token], separator: str) -> list[tuple[list[Token], Token | None]]:
    """The runs of tokens between separators, each with the separator that ends it."""
    runs: list[tuple[list[Token], Token | None]] = []
    start = 0
    for index, token in enumerate(tokens):
        if token.text == separator:
            runs.append((tokens[start:index], token))
            start = index + 1
    return [*runs, (tokens[start:], None)] if tokens[start:] else runs
