"""Recognises a legacy name that its author keeps on purpose, beside the new one."""

from cuda_bindgen_compat.legacy.names import NEW_PACKAGE, RENAMES, is_within
from cuda_bindgen_compat.readers.syntax import Clause, Compound, Node

FALLBACK = "kept as a fallback for old releases"


def is_fallback(node: Node, leaf: str) -> bool:
    """Whether a node runs only in place of a branch that imports the new names."""
    for clause in node.upward() if leaf in RENAMES else ():
        if not (isinstance(clause, Clause) and isinstance(clause.parent, Compound)):
            continue
        clauses, wanted = clause.parent.clauses, RENAMES[leaf].module
        if clause.keyword == "except":
            rivals, wanted = clauses[:1], NEW_PACKAGE
        elif clause.keyword == "try":
            rivals = [other for other in clauses if other.keyword == "except"]
        elif clauses[0].keyword in ("if", "match"):
            rivals = [other for other in clauses if other is not clause]
        else:
            continue
        if any(is_within(name, wanted) for rival in rivals for name in rival.imported):
            return True
    return False
