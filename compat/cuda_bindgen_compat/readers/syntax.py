"""The syntax tree of Python and Cython alike: just what tells where a name leads."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import TypeVar

_Kind = TypeVar("_Kind", bound="Node")


class Language(Enum):
    PYTHON = (".py",)
    STUB = (".pyi",)
    CYTHON = (".pyx", ".pxd", ".pxi")


LANGUAGES = {suffix: language for language in Language for suffix in language.value}


@dataclass(eq=False)
class Node:
    start: int  # Its offset in the text.

    def __post_init__(self) -> None:
        children: list[Node] = []
        for value in vars(self).values():
            if isinstance(value, Node):
                children.append(value)
            elif isinstance(value, list):
                children += value
        self.children = children
        self.parent: Node | None = None
        for child in children:
            child.parent = self

    def find(self, kind: type[_Kind]) -> Iterator[_Kind]:
        """The nodes of a kind, among this one and all below it."""
        pending = [self]
        while pending:
            node = pending.pop()
            if isinstance(node, kind):
                yield node
            pending += reversed(node.children)

    def upward(self) -> Iterator[Node]:
        """This node, and then each that encloses it."""
        node: Node | None = self
        while node:
            yield node
            node = node.parent


@dataclass(eq=False)
class Word(Node):
    text: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)


class Name(Word):
    """A variable, or one of None, True and False."""


class Number(Word):
    pass


@dataclass(eq=False)
class String(Node):
    source: str  # With its prefix and quotes.
    fields: list[Node]  # The code in an f-string.

    @property
    def content(self) -> str:
        return self.source.lstrip("rbuftcRBUFTC").strip("'\"")


@dataclass(eq=False)
class Attribute(Node):
    value: Node
    name: Word


@dataclass(eq=False)
class Index(Node):
    value: Node
    index: Node


@dataclass(eq=False)
class Argument(Node):
    keyword: str
    value: Node
    is_starred: bool


@dataclass(eq=False)
class Call(Node):
    function: Node
    arguments: list[Argument]


@dataclass(eq=False)
class Operation(Node):
    """The operator is "," for a tuple or list, "*" for unpacking, and "" where nobody asks."""

    operator: str  # Also "and", "or", "not", a unary "-", the ":" of `[1:]`, and comparisons.
    operands: list[Node]


@dataclass(eq=False)
class Assignment(Node):
    """Also whatever else binds a variable: a parameter, a loop, an `as`, a C declaration."""

    targets: list[Node]
    annotation: Node | None = None
    value: Node | None = None


@dataclass(eq=False)
class Clause(Node):
    keyword: str  # An `elif` is one more "if".
    test: Node | None  # What stands before the colon.
    body: list[Node]

    @cached_property
    def imported(self) -> set[str]:
        """The modules that it may import, by a statement or by a string."""
        strings = {string.content for string in self.find(String)}
        return strings | {dotted(item.target) for item in self.find(Item)}


@dataclass(eq=False)
class Compound(Node):
    """A statement with blocks, or a conditional expression."""

    clauses: list[Clause]


@dataclass(eq=False)
class Jump(Node):
    keyword: str  # return, raise, continue or break.
    value: Node


@dataclass(eq=False)
class Outer(Node):
    keyword: str  # global or nonlocal.
    names: list[Word]


@dataclass(eq=False)
class Scope(Node):
    keyword: str  # module, class, def, or for a comprehension "for". A lambda is a "def".
    name: Word | None
    outside: list[Node]  # Decorators, bases and defaults, which belong to the scope around.
    parameters: list[Assignment]
    returns: Node | None
    body: list[Node]


@dataclass(eq=False)
class Item(Node):
    """One entry of an import list: `a.b as c,`."""

    path: list[Word]
    alias: Word | None
    comma: Word | None

    @property
    def binder(self) -> Word:
        """The word that spells the local name."""
        return self.alias or self.path[0]

    @property
    def end(self) -> int:
        return (self.alias or self.path[-1]).end

    @property
    def statement(self) -> Import:
        assert isinstance(self.parent, Import)
        return self.parent

    @property
    def target(self) -> list[Word]:
        """The full path of what is imported, less the dots of a relative import."""
        path = self.statement.origin + self.path
        return path[2:] if dotted(path[:2]) == "cython.cimports" else path


@dataclass(eq=False)
class Import(Node):
    end: int
    keyword: str  # import or cimport.
    dots: int
    origin: list[Word]  # What follows `from` and its dots.
    items: list[Item]

    @property
    def has_from(self) -> bool:
        return bool(self.dots or self.origin)


def dotted(path: Sequence[Word]) -> str:
    return ".".join(word.text for word in path)


def last_word(node: Node | None) -> str:
    """The `c` of `a.b.c`, or nothing if the node is no such name."""
    word = node.name if isinstance(node, Attribute) else node
    return word.text if isinstance(word, Word) else ""


def integer(node: Node) -> int | None:
    """The value of a literal such as `2` or `-1`."""
    if isinstance(node, Operation) and node.operator == "-":
        value = integer(node.operands[0])
        return value and -value
    text = node.text if isinstance(node, Number) else ""
    return int(text) if re.fullmatch("[0-9]{1,18}", text) else None


def listed(node: Node | None) -> list[Node] | None:
    """The items of a tuple or a list."""
    return node.operands if isinstance(node, Operation) and node.operator == "," else None


def is_starred(node: Node | None) -> bool:
    return isinstance(node, Operation) and node.operator == "*"


def index_in(row: list[Node], target: Node) -> int:
    """The item that a target is unpacked from. After a star, it counts from the end."""
    at = row.index(target)
    return at - len(row) * any(map(is_starred, row[:at]))


def assignment_to(node: Node) -> Assignment | None:
    """The assignment that has this node as a target, or as part of one."""
    while isinstance(node.parent, Operation) and node.parent.operator in (",", "*"):
        node = node.parent
    parent = node.parent
    return parent if isinstance(parent, Assignment) and node in parent.targets else None
