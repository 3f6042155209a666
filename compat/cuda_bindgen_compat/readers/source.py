"""One source, read in its language, and where each of its names is bound."""

import bisect
from collections import defaultdict
from itertools import takewhile
from operator import attrgetter
from pathlib import Path

from cuda_bindgen_compat.readers.cython import read_cython
from cuda_bindgen_compat.readers.syntax import (
    Attribute,
    Clause,
    Item,
    Language,
    Name,
    Node,
    Outer,
    Scope,
    Word,
    assignment_to,
)

# A use is traced to this many bindings on each side of it, which keeps the time linear.
HORIZON = 16
_START = attrgetter("start")


def scope_of(node: Node) -> Scope:
    """The scope in which a node is evaluated. That of the module is the module."""
    inner = node
    while outer := inner.parent:
        if isinstance(outer, Scope):
            is_annotation = inner in outer.parameters and assignment_to(node) is not inner
            if not (is_annotation or inner in (outer.name, outer.returns, *outer.outside)):
                return outer
        inner = outer
    assert isinstance(inner, Scope)
    return inner


def _statement_of(binder: Word) -> Node:
    statement = assignment_to(binder) or binder.parent
    assert statement
    return statement.statement if isinstance(statement, Item) else statement


def _of_earlier_rounds(binders: list[Word], use: Node, first: Node) -> list[Word]:
    """The binders that follow a use, in a loop that began after the statement `first`."""
    loops = {
        each
        for each in takewhile(lambda each: each is not first.parent, use.upward())
        if isinstance(each, Clause) and each.keyword in ("for", "while")
    }
    later = (each for each in binders if each.start > use.start) if loops else ()
    return [each for each in later if not loops.isdisjoint(each.upward())]


class Source:
    def __init__(self, text: str, language: Language, path: Path) -> None:
        # Imported here, so that a command that reads no source does not wait for LibCST.
        from cuda_bindgen_compat.readers.python import read_python

        self.text, self.language, self.path = text, language, path
        self.module = read_cython(text) if language is Language.CYTHON else read_python(text)
        self.nodes = list(self.module.find(Node))
        self.items = [node for node in self.nodes if isinstance(node, Item)]
        self.stars = [item for item in self.items if item.binder.text == "*"]
        self._outer = {
            (scope_of(node), name.text): node.keyword
            for node in self.nodes
            if isinstance(node, Outer)
            for name in node.names
        }
        self._binders: defaultdict[tuple[Scope, str], list[Word]] = defaultdict(list)
        self._stores: defaultdict[str, list[Attribute]] = defaultdict(list)
        for node in self.nodes:
            if isinstance(node, Item):
                self._bind(node.binder)
            elif isinstance(node, Scope) and node.name:
                self._bind(node.name)
            elif isinstance(node, Name) and assignment_to(node):
                self._bind(node)
            elif isinstance(node, Attribute) and assignment_to(node):
                self._stores[node.name.text].append(node)

    def _bind(self, word: Word) -> None:
        scope = scope_of(word)
        while scope.parent and (keyword := self._outer.get((scope, word.text))):
            scope = self.module if keyword == "global" else scope_of(scope)
        bisect.insort(self._binders[scope, word.text], word, key=_START)

    def bound_in(self, scope: Scope, name: str) -> list[Word]:
        return self._binders.get((scope, name), [])

    def stores(self, name: str) -> list[Attribute]:
        """The attributes of that name that are assigned to."""
        return self._stores.get(name, [])

    def binders(self, name: str, use: Node) -> list[Word]:
        """All the words that bind a name, in the scope where a use finds it."""
        scope = scope_of(use)
        # Until a class body has bound a name itself, it sees the outer one. Methods see only that.
        members = self.bound_in(scope, name) if scope.keyword == "class" else []
        while scope.parent and (scope.keyword == "class" or not self.bound_in(scope, name)):
            is_global = self._outer.get((scope, name)) == "global"
            scope = self.module if is_global else scope_of(scope)
        return members + self.bound_in(scope, name) if members else self.bound_in(scope, name)

    def reaching(self, name: str, use: Node) -> list[Word]:
        """Those of the binders whose value a use may see, as far as the order of the code shows.

        As many as HORIZON mean that there may be others.
        """
        binders, around = self.binders(name, use), set(use.upward())
        if len(binders) > HORIZON:
            at = bisect.bisect(binders, use.start, key=_START)
            binders = binders[max(at - HORIZON, 0) : at + HORIZON]
        earlier = []
        for binder in reversed(binders):
            statement = _statement_of(binder)
            if binder.start < use.start and statement not in around:
                earlier.append(binder)
                if statement.parent in around and scope_of(binder) is scope_of(use):
                    # It has surely run, and hides those before it.
                    return earlier + _of_earlier_rounds(binders, use, statement)
        return binders
