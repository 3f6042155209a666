"""Finds legacy names that are reached through the package, as in `cuda.cudart.cudaFree`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

from cuda_bindgen.migrate.imports import Import, Item
from cuda_bindgen.migrate.names import OLD_LEAVES, PACKAGE
from cuda_bindgen.migrate.strings import content
from cuda_bindgen.migrate.tokens import Line, Token

Binding = tuple[Import, Item]


class Scopes(Protocol):
    def binders(self, line: Line, use: Token, /) -> set[Token | None]: ...


@dataclass(frozen=True)
class Use:
    line: Line
    root: Token
    leaf: str  # Empty where the package itself is passed on.
    attribute: Token | None  # The leaf's token, if it follows a dot.
    bindings: list[Binding]  # The imports of the package that may have bound the root.
    is_ambiguous: bool  # Whether something else may have bound it too.


def package_bindings(imports: list[Import]) -> dict[Token | None, Binding]:
    return {
        item.binder: (statement, item)
        for statement in imports
        for item in statement.items
        if statement.binds_package(item)
    }


def package_names(imports: list[Import]) -> set[str]:
    return {PACKAGE, *(item.binder.text for _, item in package_bindings(imports).values())}


def find_uses(lines: list[Line], imports: list[Import], scopes: Scopes) -> Iterator[Use]:
    """Yields each use whose root is, or may be, the package. An unbound root may be."""
    bindings, names = package_bindings(imports), package_names(imports)
    imported = {token for statement in imports for token in statement.tokens}
    # `except ImportError: cuda = None` gives the name no second meaning.
    placeholders = {
        token
        for line in lines
        if [token.text for token in line.tokens[-2:]] == ["=", "None"]
        for token in line.tokens
    }
    for line in lines:
        for index, root in enumerate(line.tokens):
            if root.text not in names or root in imported or line.word(index - 1) == ".":
                continue
            attribute = None
            if line.word(index + 1) == "." and line.word(index + 2) in OLD_LEAVES:
                attribute = line.tokens[index + 2]
                leaf = attribute.text
            elif not bindings or not _is_passed_on(line, index):
                continue
            else:
                leaf = _looked_up_name(line, index)
                if leaf and leaf not in OLD_LEAVES:
                    continue
            binders = scopes.binders(line, root)
            reaching = [binding for binder, binding in bindings.items() if binder in binders]
            if reaching or (attribute and not binders):
                others = binders - bindings.keys() - placeholders
                yield Use(line, root, leaf, attribute, reaching, bool(others))


def _is_passed_on(line: Line, index: int) -> bool:
    starts_value = line.word(index - 1) in ("=", "(", "[", ",", "return")
    return starts_value and line.word(index + 1) in ("", ";", ",", ")", "]")


def _looked_up_name(line: Line, index: int) -> str:
    """The name in `getattr(cuda, "name")`, and in calls of that shape."""
    is_call = line.word(index - 1) == "(" and line.word(index + 1) == ","
    if is_call and line.tokens[index + 2].is_string and line.word(index + 3) in (",", ")"):
        return content(line.tokens[index + 2])
    return ""
