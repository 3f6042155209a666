"""Recognises code that uses a legacy name on purpose, to run on old releases as well."""

from cuda_bindgen.legacy import Rename
from cuda_bindgen.migrate.imports import Import, dotted
from cuda_bindgen.migrate.names import NEW_PACKAGE, is_within, module_of
from cuda_bindgen.migrate.tokens import Line

_CONTINUATIONS = ("elif", "else", "except", "finally", "ELIF", "ELSE")


def is_fallback(line: Line, rename: Rename, imports: list[Import]) -> bool:
    """Whether the line runs only in place of a branch that imports the new names."""
    for clause in line.and_enclosing():
        clauses = _compound_statement(clause)
        if clause.word(0) == "except":
            rivals, wanted = clauses[:1], NEW_PACKAGE
        elif clauses[0].word(0) in ("if", "IF"):
            rivals, wanted = [other for other in clauses if other is not clause], module_of(rename)
        else:
            continue
        if any(
            is_within(dotted(statement.target(item)), wanted)
            for statement in imports
            if any(outer in rivals for outer in statement.line.and_enclosing())
            for item in statement.items
        ):
            return True
    return False


def _compound_statement(clause: Line) -> list[Line]:
    """All the clauses of the `if` or `try` that a line belongs to."""
    siblings = clause.parent.block if clause.parent else [clause]
    first = last = siblings.index(clause)
    while first and siblings[first].word(0) in _CONTINUATIONS:
        first -= 1
    while last + 1 < len(siblings) and siblings[last + 1].word(0) in _CONTINUATIONS:
        last += 1
    return siblings[first : last + 1]
