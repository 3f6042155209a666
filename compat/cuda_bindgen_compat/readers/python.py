"""Reads Python with LibCST, which also knows syntax that is newer than the interpreter."""

import dataclasses
import functools
import re
from collections.abc import Sequence
from typing import Any

import libcst as cst

from cuda_bindgen_compat.findings import Lines, ParseError
from cuda_bindgen_compat.readers.syntax import (
    Argument,
    Assignment,
    Attribute,
    Call,
    Clause,
    Compound,
    Import,
    Index,
    Item,
    Jump,
    Name,
    Node,
    Number,
    Operation,
    Outer,
    Scope,
    String,
    Word,
)
from cuda_bindgen_compat.readers.tokens import depths

_BLANKS = re.compile(r"(?:[\s\\]|#[^\r\n]*)*")
_COMMENT = re.compile(r"#[^\r\n]*")
_LONE_RETURN = re.compile(r"\r(?!\n)")
_DECORATION = re.compile(r"^\w+ error: | at byte range .*")
_LAYOUT = re.compile(r"whitespace|lines|header|footer|^[lr](par|bracket|brace)$|semicolon")
_DEEPEST = 200  # As in CPython.
_OPERATORS = {
    cst.And: "and",
    cst.Or: "or",
    cst.Not: "not",
    cst.Minus: "-",
    cst.Equal: "==",
    cst.NotEqual: "!=",
    cst.LessThan: "<",
    cst.LessThanEqual: "<=",
    cst.GreaterThan: ">",
    cst.GreaterThanEqual: ">=",
}
# The operator of each, and then its parts in the order of the text.
_OPERATIONS: dict[type, tuple[str, ...]] = {
    cst.Tuple: (",", "elements"),
    cst.List: (",", "elements"),
    cst.StarredElement: ("*", "value", "comma"),
    cst.Assert: ("", "test", "msg"),
    cst.TypeAlias: ("", "name", "type_parameters", "value"),
}


def read_python(text: str) -> Scope:
    for match, depth in depths(text):
        if depth > _DEEPEST:  # LibCST has no limit, and its time grows with the square of this.
            raise ParseError(match.start(), f"more than {_DEEPEST} nested brackets")
    try:
        module = cst.parse_module(_LONE_RETURN.sub("\n", text))
    except cst.ParserSyntaxError as error:
        offset = min(Lines(text).start(error.raw_line) + error.raw_column, len(text.rstrip()))
        raise ParseError(offset, _DECORATION.sub("", error.message)) from None
    except (SyntaxError, ValueError, cst.CSTValidationError, cst.CSTLogicError) as error:
        raise ParseError(0, str(error)) from None
    return Scope(0, "module", None, [], [], None, _Reader(text).block(module))


@functools.cache
def _parts(kind: Any) -> list[str]:
    return [each.name for each in dataclasses.fields(kind) if not _LAYOUT.search(each.name)]


class _Reader:
    """Converts nodes in the order of the text, and finds each leaf at or after the last.

    LibCST's own positions take thrice as long as its parse, and are those of its reprint.
    """

    def __init__(self, text: str) -> None:
        self._text = text
        self._searched = _LONE_RETURN.sub("\n", text)
        self._at = 0

    def _pass(self, leaf: str) -> int:
        """Moves past a leaf, and gives its start. Only keywords, marks and comments lie before."""
        text, is_word = self._searched, leaf.isidentifier()
        while (start := text.find(leaf, self._at)) >= 0:
            end = start + len(leaf)
            if (mark := text.find("#", self._at, start)) >= 0:
                comment = _COMMENT.match(text, mark)
                assert comment
                self._at = comment.end()
            elif is_word and (text[start - 1 : start].isalpha() or text[end : end + 1].isalpha()):
                self._at = start + 1  # Part of a keyword.
            else:
                self._at = end
                return start
        raise ParseError(self._at, f"lost track of {leaf!r}")

    def _word(self, node: cst.Name) -> Word:
        return Word(self._pass(node.value), node.value)

    def _comma(self, comma: object) -> Word | None:
        return Word(self._pass(","), ",") if isinstance(comma, cst.Comma) else None

    def block(self, suite: cst.Module | cst.BaseSuite) -> list[Node]:
        return [
            self._node(statement)
            for line in suite.body
            for statement in (line.body if isinstance(line, cst.SimpleStatementLine) else [line])
        ]

    def _optional(self, node: cst.CSTNode | None) -> Node | None:
        return None if node is None else self._node(node)

    def _each(self, *values: object) -> list[Node]:
        nodes = []
        for value in values:
            if isinstance(value, cst.Comma):
                self._pass(",")
            elif isinstance(value, cst.CSTNode):
                nodes.append(self._node(value))
            elif isinstance(value, list | tuple):
                nodes += self._each(*value)
        return nodes

    def _operation(self, operator: str, *values: object) -> Operation:
        start, operands = self._at, self._each(*values)
        return Operation(operands[0].start if operands else start, operator, operands)

    def _node(self, node: cst.CSTNode) -> Node:
        if convert := _CONVERTERS.get(type(node)):
            converted: Node = convert(self, node)
            return converted
        if shape := _OPERATIONS.get(type(node)):
            return self._operation(shape[0], *(getattr(node, name) for name in shape[1:]))
        start, parts = self._at, self._each(*(getattr(node, name) for name in _parts(type(node))))
        # Such as an annotation or an element, which only wrap an expression.
        return parts[0] if len(parts) == 1 else Operation(start, "", parts)

    def _name(self, node: cst.Name) -> Node:
        return Name(self._pass(node.value), node.value)

    def _number(self, node: cst.Integer) -> Node:
        return Number(self._pass(node.value), node.value)

    def _string(self, node: cst.SimpleString) -> Node:
        return String(self._pass(node.value), node.value, [])

    def _formatted(self, node: cst.FormattedString) -> Node:
        start, fields = self._pass(node.start), self._each(node.parts)
        self._pass(node.end)
        return String(start, self._text[start : self._at], fields)

    def _formatted_text(self, node: cst.FormattedStringText) -> Node:
        self._at = self._searched.index(node.value, self._at) + len(node.value)
        return Node(self._at)

    def _attribute(self, node: cst.Attribute) -> Node:
        value = self._node(node.value)
        return Attribute(value.start, value, self._word(node.attr))

    def _subscript(self, node: cst.Subscript) -> Node:
        value, index = self._node(node.value), self._operation(",", node.slice)
        return Index(value.start, value, index.operands[0] if len(node.slice) == 1 else index)

    def _call(self, node: cst.Call) -> Node:
        function = self._node(node.func)
        self._pass("(")
        return Call(function.start, function, [self._argument(each) for each in node.args])

    def _argument(self, node: cst.Arg) -> Argument:
        start = next(_BLANKS.finditer(self._text, self._at)).end()
        keyword = self._word(node.keyword).text if node.keyword else ""
        value = self._node(node.value)
        self._comma(node.comma)
        return Argument(start, keyword, value, bool(node.star))

    def _slice(self, node: cst.Slice) -> Node:
        is_tail = node.lower and not (node.upper or node.step)
        return self._operation(":" if is_tail else "", node.lower, node.upper, node.step)

    def _unary(self, node: cst.UnaryOperation) -> Node:
        return self._operation(_OPERATORS.get(type(node.operator), ""), node.expression)

    def _boolean(self, node: cst.BooleanOperation) -> Node:
        return self._operation(_OPERATORS[type(node.operator)], node.left, node.right)

    def _comparison(self, node: cst.Comparison) -> Node:
        first, *others = node.comparisons
        operator = "" if others else _OPERATORS.get(type(first.operator), "")
        return self._operation(operator, node.left, [each.comparator for each in node.comparisons])

    def _assignment(self, node: cst.Assign | cst.AnnAssign | cst.NamedExpr) -> Node:
        targets = self._each(node.targets if isinstance(node, cst.Assign) else node.target)
        annotation = self._node(node.annotation) if isinstance(node, cst.AnnAssign) else None
        return Assignment(targets[0].start, targets, annotation, self._optional(node.value))

    def _binding(self, target: cst.CSTNode | None) -> Node:
        return Assignment(self._at, self._each(target))

    def _as_name(self, node: cst.AsName) -> Node:
        return self._binding(node.name)

    def _capture(self, node: cst.MatchAs) -> Node:
        return Operation(self._at, "", [*self._each(node.pattern), self._binding(node.name)])

    def _loop_header(self, node: cst.For | cst.CompFor) -> Node:
        header = Operation(self._at, "", [self._binding(node.target), self._node(node.iter)])
        if isinstance(node, cst.For):
            return header
        return Operation(header.start, "", [header, *self._each(node.ifs, node.inner_for_in)])

    def _comprehension(self, node: cst.BaseComp) -> Node:
        start, body = self._at, self._each(*(getattr(node, name) for name in _parts(type(node))))
        return Scope(start, "for", None, [], [], None, body)

    def _clause(self, keyword: str, test: Node | None, suite: cst.BaseSuite) -> Clause:
        return Clause(self._at, keyword, test, self.block(suite))

    def _compound(self, clauses: list[Clause], node: object) -> Node:
        for keyword, part in (("else", "orelse"), ("finally", "finalbody")):
            if clause := getattr(node, part, None):
                clauses.append(self._clause(keyword, None, clause.body))
        return Compound(clauses[0].start, clauses)

    def _if(self, node: cst.If | cst.While) -> Node:
        clauses = [self._clause(type(node).__name__.lower(), self._node(node.test), node.body)]
        while isinstance(node.orelse, cst.If):
            node = node.orelse
            clauses.append(self._clause("if", self._node(node.test), node.body))
        return self._compound(clauses, node)

    def _conditional(self, node: cst.IfExp) -> Node:
        body, test, other = self._each(node.body, node.test, node.orelse)
        first = Clause(body.start, "if", test, [body])
        return Compound(body.start, [first, Clause(other.start, "else", None, [other])])

    def _for(self, node: cst.For) -> Node:
        return self._compound([self._clause("for", self._loop_header(node), node.body)], node)

    def _with(self, node: cst.With) -> Node:
        header = self._operation("", node.items)
        return self._compound([self._clause("with", header, node.body)], node)

    def _try(self, node: cst.Try) -> Node:
        clauses = [self._clause("try", None, node.body)]
        for handler in node.handlers:
            header = self._operation("", handler.type, handler.name)
            clauses.append(self._clause("except", header, handler.body))
        return self._compound(clauses, node)

    def _match(self, node: cst.Match) -> Node:
        clauses = [Clause(self._at, "match", self._node(node.subject), [])]
        for case in node.cases:
            header = self._operation("", case.pattern, case.guard)
            clauses.append(self._clause("case", header, case.body))
        return self._compound(clauses, node)

    def _jump(self, node: cst.BaseSmallStatement) -> Node:
        start, parts = self._at, self._each(*(getattr(node, name) for name in _parts(type(node))))
        value = parts[0] if len(parts) == 1 else Operation(start, "", parts)
        return Jump(start, type(node).__name__.lower(), value)

    def _outer(self, node: cst.Global) -> Node:
        names = [self._word(each.name) for each in node.names]
        return Outer(names[0].start, type(node).__name__.lower(), names)

    def _parameters(self, node: cst.Parameters, defaults: list[Node]) -> list[Assignment]:
        parameters = []
        starred: Sequence[object] = [node.star_arg, *node.kwonly_params, node.star_kwarg]
        for each in (*node.posonly_params, node.posonly_ind, *node.params, *starred):
            if isinstance(each, cst.Param):
                name = self._name(each.name)
                parameters.append(Assignment(name.start, [name], self._optional(each.annotation)))
                defaults += self._each(each.default)
            self._comma(getattr(each, "comma", None))
        return parameters

    def _function(self, node: cst.FunctionDef) -> Node:
        outside, name = self._each(node.decorators), self._word(node.name)
        outside += self._each(node.type_parameters)
        parameters, returns = self._parameters(node.params, outside), self._optional(node.returns)
        return Scope(name.start, "def", name, outside, parameters, returns, self.block(node.body))

    def _lambda(self, node: cst.Lambda) -> Node:
        start, outside = self._at, list[Node]()
        parameters = self._parameters(node.params, outside)
        return Scope(start, "def", None, outside, parameters, None, [self._node(node.body)])

    def _class(self, node: cst.ClassDef) -> Node:
        outside, name = self._each(node.decorators), self._word(node.name)
        outside += self._each(node.type_parameters, node.bases, node.keywords)
        return Scope(name.start, "class", name, outside, [], None, self.block(node.body))

    def _path(self, node: cst.BaseExpression | None) -> list[Word]:
        if isinstance(node, cst.Attribute):
            return [*self._path(node.value), self._word(node.attr)]
        return [self._word(node)] if isinstance(node, cst.Name) else []

    def _items(self, names: Sequence[cst.ImportAlias] | cst.ImportStar) -> list[Item]:
        if isinstance(names, cst.ImportStar):
            star = Word(self._pass("*"), "*")
            return [Item(star.start, [star], None, None)]
        items = []
        for each in names:
            path, alias = self._path(each.name), self._path(getattr(each.asname, "name", None))
            comma = self._comma(each.comma)
            items.append(Item(path[0].start, path, next(iter(alias), None), comma))
        return items

    def _import(self, node: cst.Import) -> Node:
        start, items = self._pass("import"), self._items(node.names)
        return Import(start, self._at, "import", 0, [], items)

    def _import_from(self, node: cst.ImportFrom | cst.LazyImportFrom) -> Node:
        start = self._pass("lazy" if isinstance(node, cst.LazyImportFrom) else "from")
        origin, items = self._path(node.module), self._items(node.names)
        if node.rpar:
            self._pass(")")
        return Import(start, self._at, "import", len(node.relative), origin, items)


_CONVERTERS: dict[object, Any] = {
    getattr(cst, kind): convert
    for kinds, convert in {
        "Name": _Reader._name,
        "Integer Float Imaginary": _Reader._number,
        "SimpleString": _Reader._string,
        "FormattedString TemplatedString": _Reader._formatted,
        "FormattedStringText TemplatedStringText": _Reader._formatted_text,
        "Attribute": _Reader._attribute,
        "Subscript": _Reader._subscript,
        "Call": _Reader._call,
        "Arg": _Reader._argument,
        "Slice": _Reader._slice,
        "UnaryOperation": _Reader._unary,
        "BooleanOperation": _Reader._boolean,
        "Comparison": _Reader._comparison,
        "Assign AnnAssign NamedExpr": _Reader._assignment,
        "AsName": _Reader._as_name,
        "MatchAs": _Reader._capture,
        "CompFor": _Reader._loop_header,
        "GeneratorExp ListComp SetComp DictComp": _Reader._comprehension,
        "If While": _Reader._if,
        "IfExp": _Reader._conditional,
        "For": _Reader._for,
        "With": _Reader._with,
        "Try TryStar": _Reader._try,
        "Match": _Reader._match,
        "Return Raise Continue Break": _Reader._jump,
        "Global Nonlocal": _Reader._outer,
        "FunctionDef": _Reader._function,
        "Lambda": _Reader._lambda,
        "ClassDef": _Reader._class,
        "Import LazyImport": _Reader._import,
        "ImportFrom LazyImportFrom": _Reader._import_from,
    }.items()
    for kind in kinds.split()
}
