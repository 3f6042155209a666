"""Reads Cython's statements from tokens and indentation.

LibCST cannot read Cython, and Cython's own parser needs every included file at hand.
"""

from cuda_bindgen_compat.findings import ParseError
from cuda_bindgen_compat.readers.cython_expressions import (
    declaration,
    declarations,
    expression,
    find,
    loop_header,
    split,
)
from cuda_bindgen_compat.readers.syntax import (
    Assignment,
    Clause,
    Compound,
    Import,
    Item,
    Jump,
    Node,
    Operation,
    Outer,
    Scope,
    Word,
)
from cuda_bindgen_compat.readers.tokens import Line, Token, scan

_CONTINUATIONS = ("elif", "else", "except", "finally")
_CLAUSES = ("if", "while", "for", "with", "try", *_CONTINUATIONS)
_DECLARING = ("def", "cdef", "cpdef", "ctypedef", "class", "DEF")
_TYPES = ("class", "cppclass", "struct", "union")
_IMPORTS = ("import", "cimport")


def read_cython(text: str) -> Scope:
    return Scope(0, "module", None, [], [], None, _block(scan(text), is_c=False))


def _block(lines: list[Line], is_c: bool) -> list[Node]:
    """In a block of C, such as that of `cdef:`, each line declares something."""
    parts: list[Node | list[Clause]] = []
    decorators: list[Node] = []
    for line in lines:
        tokens = line.tokens[1:] if line.tokens[0].text == "async" else line.tokens
        first = tokens[0].text if tokens else ""
        keyword = first.lower() if first in ("IF", "ELIF", "ELSE") else first
        head = split(tokens, (":",))[0]
        inline = tokens[len(head) + 1 :]
        inner = [Line(inline), *line.block] if inline else line.block
        if first == "@":
            decorators.append(expression(tokens[1:]))
        elif keyword in _CLAUSES and head:
            clause = _clause(keyword, head, _block(inner, is_c))
            if keyword in _CONTINUATIONS and parts and isinstance(parts[-1], list):
                parts[-1].append(clause)
            else:
                parts.append([clause])
        elif head and (is_c or first in _DECLARING) and first not in ("from", *_IMPORTS):
            parts += _definition(head, inner, decorators)
            decorators = []
        else:
            parts += [_statement(run) for run in split(tokens, (";",)) if run]
            parts += _block(line.block, is_c)
    nodes = [Compound(part[0].start, part) if isinstance(part, list) else part for part in parts]
    return nodes + decorators


def _clause(keyword: str, head: list[Token], body: list[Node]) -> Clause:
    if keyword == "for":
        return Clause(head[0].start, keyword, loop_header(head[1:]), body)
    if keyword in ("if", "elif", "while"):
        return Clause(head[0].start, keyword.removeprefix("el"), expression(head[1:]), body)
    parts: list[Node] = []
    for run in split(head[1:], (",",)):
        value, *targets = map(expression, split(run, ("as",)))
        parts += [value, Assignment(value.start, targets)] if targets else [value] * bool(run)
    return Clause(head[0].start, keyword, Operation(head[0].start, "", parts), body)


def _definition(head: list[Token], inner: list[Line], decorators: list[Node]) -> list[Node]:
    """A class, a function, some variables, or a block of declarations."""
    start, kind = head[0].start, find(head, *_TYPES)
    if kind + 1 < len(head) and (inner or head[kind].text == "class"):
        name = Word(head[kind + 1].start, head[kind + 1].text)
        outside = [*decorators, expression(head[kind + 1 :])]
        return [
            Scope(
                start, "class", name, outside, [], None, _block(inner, head[kind].text != "class")
            )
        ]
    rest = head[1:] if head[0].text in _DECLARING else head
    # The last brackets, since a result may be a tuple. Those of a variable's value do not count.
    before = rest[: find(rest, "=", "except", "->")]
    bracket = max((at for at, token in enumerate(before) if token.text == "("), default=0)
    if bracket:
        named = declaration([each for each in rest[:bracket] if not each.is_string], [])
        parameters, defaults = declarations(rest[bracket].inner)
        suffix = rest[bracket + 1 :]
        has_arrow = find(suffix, "->") < len(suffix)
        returns = expression(suffix) if has_arrow else named.annotation
        outside = [*decorators, *defaults, *([] if has_arrow else [expression(suffix)])]
        word = next(
            (Word(each.start, each.text) for each in named.targets if isinstance(each, Word)), None
        )
        return [Scope(start, "def", word, outside, parameters, returns, _block(inner, is_c=False))]
    if inner:
        return [*decorators, *_block(inner, is_c=True)]
    shared_type: list[Token] = []
    return [*decorators, *(declaration(run, shared_type) for run in split(rest, (",",)) if run)]


def _statement(tokens: list[Token]) -> Node:
    start, first = tokens[0].start, tokens[0].text
    if first in ("from", *_IMPORTS):
        return _import(tokens)
    if first in ("return", "raise", "continue", "break"):
        return Jump(start, first, expression(tokens[1:]))
    if first in ("global", "nonlocal"):
        return Outer(start, first, _words(tokens[1:]))
    *targets, value = split(tokens, ("=",))
    annotated, *annotation = split(targets[0] if targets else value, (":",))
    if annotation:
        given = expression(value) if targets else None
        return Assignment(start, [expression(annotated)], expression(annotation[0]), given)
    if not targets:
        return expression(value)
    return Assignment(start, [expression(target) for target in targets], None, expression(value))


def _words(tokens: list[Token]) -> list[Word]:
    return [Word(each.start, each.text) for each in tokens if each.text not in (".", ",")]


def _import(tokens: list[Token]) -> Import:
    at = find(tokens, *_IMPORTS)
    rest = [each for token in tokens[at + 1 :] for each in (token.inner or [token])]
    *entries, last = split(rest, (",",))
    if not rest or not all(map(_words, [*entries, last] if last else entries)):
        raise ParseError(tokens[0].start, "incomplete import")
    commas = [Word(each.start, ",") for each in rest if each.text == ","]
    items = []
    for entry, comma in zip(filter(None, [*entries, last]), [*commas, None], strict=False):
        words = _words(entry)
        alias = words[-1] if len(words) > 2 and words[-2].text == "as" else None
        items.append(Item(words[0].start, words[:-2] if alias else words, alias, comma))
    origin = tokens[1:at]
    dots = next((index for index, each in enumerate(origin) if each.text != "."), len(origin))
    return Import(tokens[0].start, tokens[-1].end, tokens[at].text, dots, _words(origin), items)
