"""Checks Python's syntax, and tells where a name was bound, with LibCST."""

import ast
import warnings
from functools import cached_property

import libcst
from libcst import matchers, metadata

from cuda_bindgen.migrate.changes import LINE_END, ParseError, line_offset
from cuda_bindgen.migrate.tokens import Line, Token


def check_syntax(text: str) -> None:
    """The interpreter's parser is quicker and explains better; LibCST knows newer syntax."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Such as those for invalid escapes.
            ast.parse(text)
    except (ValueError, MemoryError, RecursionError) as error:
        raise ParseError(0, str(error) or "nested too deeply") from None
    except SyntaxError as error:
        try:
            _parse(text)
        except ParseError:
            raise ParseError(line_offset(text, error.lineno or 1), error.msg) from None


def _parse(text: str) -> libcst.Module:
    try:
        return libcst.parse_module(LINE_END.sub("\n", text))
    except libcst.ParserSyntaxError as error:
        raise ParseError(line_offset(text, error.raw_line), error.message) from None
    except (SyntaxError, libcst.CSTValidationError, libcst.CSTLogicError) as error:
        raise ParseError(0, str(error)) from None


class PythonScopes:
    """Analyses at the first question, since that is slow and most files ask none."""

    def __init__(self, text: str, lines: list[Line], names: set[str]) -> None:
        self._text = text
        self._names = names
        self._tokens = [token for line in lines for token in line.tokens if token.text in names]

    def binders(self, _line: Line, use: Token) -> set[Token | None]:
        """The tokens that may have bound a name. None stands for a parameter or a definition."""
        scope = self._scope_of.get(use)
        if scope is None:  # Not a variable: the name of a keyword argument, say.
            return {None}
        assignments = set(scope[use.text])
        if isinstance(scope, metadata.ClassScope):
            # Until a class body has bound a name itself, it sees the outer one.
            assignments |= scope.parent[use.text]
        return {self._token_of.get(_binding_node(assignment)) for assignment in assignments}

    @cached_property
    def _module(self) -> metadata.MetadataWrapper:
        return metadata.MetadataWrapper(_parse(self._text), unsafe_skip_copy=True)

    @cached_property
    def _token_of(self) -> dict[libcst.CSTNode | None, Token]:
        # Paired by order: LibCST's positions are those of its own reprint, which can differ.
        wanted = matchers.Name(matchers.MatchIfTrue(self._names.__contains__))
        return dict(zip(matchers.findall(self._module.module, wanted), self._tokens, strict=True))

    @cached_property
    def _scope_of(self) -> dict[Token, metadata.Scope]:
        scopes = self._module.resolve(metadata.ScopeProvider)
        return {
            token: scope
            for node, token in self._token_of.items()
            if node and (scope := scopes.get(node))
        }


def _binding_node(assignment: metadata.BaseAssignment) -> libcst.CSTNode | None:
    if isinstance(assignment, metadata.ImportAssignment):
        node = assignment.as_name
        while isinstance(node, libcst.Attribute):
            node = node.value
        return node
    return assignment.node if isinstance(assignment, metadata.Assignment) else None
