"""Reads Cython's expressions and declarations from tokens.

Any run of tokens is accepted: what has no known shape becomes a list of its names and calls.
"""

import keyword
from collections.abc import Container

from cuda_bindgen_compat.readers.syntax import (
    Argument,
    Assignment,
    Attribute,
    Call,
    Clause,
    Compound,
    Index,
    Name,
    Node,
    Number,
    Operation,
    Scope,
    String,
    Word,
)
from cuda_bindgen_compat.readers.tokens import Token

_KEYWORDS = frozenset(keyword.kwlist) - {"None", "True", "False"}
_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")


def find(tokens: list[Token], *texts: str) -> int:
    """The index of the first such token, or the number of tokens."""
    return next((at for at, token in enumerate(tokens) if token.text in texts), len(tokens))


def split(tokens: list[Token], separators: Container[str]) -> list[list[Token]]:
    """The runs between separators. A lambda's own commas, defaults and colon separate nothing."""
    runs: list[list[Token]] = [[]]
    lambdas = 0
    for token in tokens:
        if token.text in separators and not lambdas:
            runs.append([])
            continue
        lambdas += (token.text == "lambda") - (token.text == ":" and lambdas > 0)
        runs[-1].append(token)
    return runs


def is_name(token: Token) -> bool:
    return token.text.isidentifier() and token.text not in _KEYWORDS


def _is_operand(token: Token) -> bool:
    return is_name(token) or token.is_string or token.text[0] in "([{0123456789"


def expression(tokens: list[Token]) -> Node:
    if not tokens:
        return Operation(0, "", [])
    start = tokens[0].start
    if len(loops := split(tokens, ("for",))) > 1:
        body = [expression(loops[0]), *map(loop_header, loops[1:])]
        return Scope(start, "for", None, [], [], None, body)
    if len(items := split(tokens, (",",))) > 1:
        return Operation(start, ",", [expression(item) for item in items if item])
    if (at := find(tokens, "lambda")) < (colon := find(tokens, ":")) and not at:
        parameters, defaults = declarations(tokens[1:colon])
        return Scope(
            start, "def", None, defaults, parameters, None, [expression(tokens[colon + 1 :])]
        )
    if 0 < (test := find(tokens, "if")) < (other := find(tokens, "else")) < len(tokens):
        first = Clause(
            start, "if", expression(tokens[test + 1 : other]), [expression(tokens[:test])]
        )
        second = Clause(tokens[other].start, "else", None, [expression(tokens[other + 1 :])])
        return Compound(start, [first, second])
    for operator in ("or", "and"):
        if len(operands := split(tokens, (operator,))) > 1:
            return Operation(start, operator, [expression(operand) for operand in operands])
    if tokens[0].text in ("not", "*") or (tokens[0].text == "-" and len(tokens) == 2):
        return Operation(start, tokens[0].text, [expression(tokens[1:])])
    if tokens[-1].text == ":" and len(tokens) == 2:
        return Operation(start, ":", [expression(tokens[:1])])
    # A cast has two angle brackets, so one alone compares.
    if len(sides := split(tokens, _COMPARISONS)) == 2 and all(sides):
        return Operation(start, tokens[len(sides[0])].text, [expression(side) for side in sides])
    chains = _chains(tokens)
    is_plain = len(chains) == 1 and (_is_operand(tokens[0]) or tokens[0].text == "&")
    return (
        chains[0] if is_plain and find(tokens, ":") == len(tokens) else Operation(start, "", chains)
    )


def loop_header(tokens: list[Token]) -> Node:
    """What follows `for`."""
    at = find(tokens, "in", "from")
    target = expression(tokens[:at])
    return Operation(
        target.start, "", [Assignment(target.start, [target]), expression(tokens[at + 1 :])]
    )


def _chains(tokens: list[Token]) -> list[Node]:
    """Each operand, with the attributes, calls and indexes that follow it."""
    chains: list[Node] = []
    for previous, token in zip([None, *tokens], tokens, strict=False):
        follows = previous is not None and _is_operand(previous)
        word = Word(token.start, token.text)
        if previous and previous.text == "." and chains and is_name(token):
            chains[-1] = Attribute(chains[-1].start, chains[-1], word)
        elif follows and token.text == "(":
            chains[-1] = Call(chains[-1].start, chains[-1], _arguments(token.inner))
        elif follows and token.text == "[":
            chains[-1] = Index(chains[-1].start, chains[-1], expression(token.inner))
        elif token.is_string:
            fields = [expression(field.inner) for field in token.inner]
            chains.append(String(token.start, token.text, fields))
        elif token.text in "([{":
            chains.append(expression(token.inner))
        elif _is_operand(token):
            chains.append((Name if is_name(token) else Number)(token.start, token.text))
    return chains


def _arguments(tokens: list[Token]) -> list[Argument]:
    arguments = []
    is_generator = len(split(tokens, ("for",))) > 1
    for run in filter(None, [tokens] if is_generator else split(tokens, (",",))):
        name = run[0].text if find(run, "=") == 1 < len(run) else ""
        value = expression(run[2:] if name else run)
        arguments.append(Argument(run[0].start, name, value, run[0].text == "*"))
    return arguments


def declaration(tokens: list[Token], shared_type: list[Token]) -> Assignment:
    """One variable, as in `T* a[2] = b` or `a: T = b`. A type that it spells is shared onward."""
    left, *right = split(tokens, ("=",))
    declarator, *annotation = split(left, (":",))
    declarator = declarator[: find(declarator, "not", "or")]  # As in `T a not None`.
    value = expression(right[-1]) if right else None
    at = max((at for at, token in enumerate(declarator) if is_name(token)), default=None)
    if at is None or (at and declarator[at - 1].text == "."):  # A type alone.
        return Assignment(tokens[0].start, [], expression(left), value)
    if any(map(is_name, declarator[:at])):
        shared_type[:] = declarator[:at]
    name = Name(declarator[at].start, declarator[at].text)
    kind = annotation[0] if annotation else shared_type + declarator[at + 1 :]
    return Assignment(name.start, [name], expression(kind) if kind else None, value)


def declarations(tokens: list[Token]) -> tuple[list[Assignment], list[Node]]:
    """A function's parameters, and their defaults."""
    parameters, defaults = [], []
    for run in filter(None, split(tokens, (",",))):
        equals = find(run, "=") or len(run)
        parameters.append(declaration(run[:equals], []))
        defaults.append(expression(run[equals + 1 :]))
    return parameters, defaults
