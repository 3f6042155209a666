"""Tells where a name was bound in Cython, from its tokens and indentation.

LibCST cannot read Cython, and Cython's own parser needs every included file at hand.
"""

import re
from collections import defaultdict

from cuda_bindgen.migrate.imports import Import
from cuda_bindgen.migrate.tokens import Line, Token

_DECLARATIONS = ("def", "cdef", "cpdef", "async", "class", "ctypedef")
_ASSIGNMENT = re.compile(r"(, [\w.* ]+)*= ")


class CythonScopes:
    def __init__(self, lines: list[Line], imports: list[Import], names: set[str]) -> None:
        self._binders: defaultdict[tuple[Line, str], set[Token | None]] = defaultdict(set)
        self._bound_in_expression: set[tuple[Line, str]] = set()
        for statement in imports:
            for item in statement.items:
                self._bind(_scopes(statement.line)[0], item.binder)
        imported = {token for statement in imports for token in statement.tokens}
        for line in lines:
            for index, token in enumerate(line.tokens):
                if token.text not in names or token in imported:
                    continue
                if "." in (line.word(index - 1), line.word(index + 1)):
                    continue
                if _is_parameter(line, index):
                    self._bind(line, token)
                elif _is_bound_in_expression(line, index):
                    self._bound_in_expression.add((line, token.text))
                elif _is_target(line, index):
                    self._bind(_scopes(line)[0], token)

    def binders(self, line: Line, use: Token) -> set[Token | None]:
        """The tokens that may have bound a name."""
        if (line, use.text) in self._bound_in_expression:
            return {None}
        scopes = _scopes(line)
        is_parameter = use in self._binders[line, use.text]
        if _is_definition(line) and (is_parameter or _follows_colon(line, use)):
            scopes.insert(0, line)
        # A type's members are hidden from its methods, and may or may not hide outer names.
        members = self._binders[scopes[0], use.text] if _is_type(scopes[0]) else set()
        variables = (self._binders[scope, use.text] for scope in scopes if not _is_type(scope))
        return members | next(filter(None, variables), set())

    def _bind(self, scope: Line, token: Token) -> None:
        self._binders[scope, token.text].add(token)


def _scopes(line: Line) -> list[Line]:
    """The functions and types around a line, innermost first, and then the module."""
    _, *enclosing = line.and_enclosing()
    return [outer for outer in enclosing if not outer.parent or _is_definition(outer)]


def _is_type(line: Line) -> bool:
    words = {token.text for token in line.tokens if not token.depth}
    return bool(words & {"class", "cppclass", "struct", "union"})


def _is_definition(line: Line) -> bool:
    words = {token.text for token in line.tokens if not token.depth}
    has_parameters = "(" in words and "=" not in words
    return line.word(0) in _DECLARATIONS and (has_parameters or _is_type(line))


def _follows_colon(line: Line, use: Token) -> bool:
    return any(t.text == ":" and not t.depth and t.start < use.start for t in line.tokens)


def _is_parameter(line: Line, index: int) -> bool:
    is_default = line.word(index - 1) == "="
    return _is_definition(line) and line.tokens[index].depth == 1 and not is_default


def _clause_word(line: Line, index: int) -> str:
    """The nearest keyword before a token that starts or ends a list of variables."""
    depth = line.tokens[index].depth
    before = (token.text for token in reversed(line.tokens[:index]) if token.depth <= depth)
    return next((word for word in before if word in ("for", "in", "from", "lambda", ":")), "")


def _is_bound_in_expression(line: Line, index: int) -> bool:
    """Whether a token is the variable of a lambda or of a comprehension."""
    clause = _clause_word(line, index)
    return clause == "lambda" or (clause == "for" and line.word(0) != "for")


def _is_target(line: Line, index: int) -> bool:
    if _clause_word(line, index) == "for" or line.word(index - 1) == "as":
        return True
    rest = " ".join(token.text for token in line.tokens[index + 1 :])
    if line.tokens[index].depth or line.word(index - 1) in ("=", "if", "else"):
        return False
    in_cdef_block = line.parent and [token.text for token in line.parent.tokens] == ["cdef", ":"]
    is_declared = bool(in_cdef_block) or line.word(0) in _DECLARATIONS
    is_annotated = index == 0 and rest.startswith(":")
    return is_declared or is_annotated or bool(_ASSIGNMENT.match(rest))
