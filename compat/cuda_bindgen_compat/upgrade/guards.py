"""Recognises code that its author already keeps from running on the new release."""

import operator
import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import filterfalse, islice, takewhile

from cuda_bindgen_compat.readers.source import HORIZON, Source
from cuda_bindgen_compat.readers.syntax import (
    Argument,
    Attribute,
    Call,
    Clause,
    Compound,
    Jump,
    Name,
    Node,
    Number,
    Operation,
    Scope,
    String,
    Word,
    assignment_to,
    last_word,
    listed,
)

_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")  # Of a name, in any style.
_VERSION = re.compile(r"\b(ver|vers|version|major)\b")
_OF_CUDA = re.compile(r"\b(cu|cuda|cudart|nvrtc|ctk|driver|runtime|bindings?|toolkit)\b")
_OF_GPU = re.compile(r"\b(capability|cc|sm|arch)\b")
_GIVES_STATUS = re.compile(r"(cu|cuda|nvrtc)([A-Z]\w*)?Version")
_BARE = re.compile(r"((ver|vers|version|major|minor|get|self|cls|current|installed|tuple) ?)+")
_NAMED_RELEASE = re.compile(r"(?:cuda?|ctk)_?(?:[a-z]{2}_?)?\d\d", re.IGNORECASE)
_COMPARE = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
# Any other number is the version of something else, such as Python or a GPU, or is a status.
_MAJORS = range(9, 30)
_SKIPS = {"skipif": False, "skipIf": False, "skipUnless": True}


class Guards:
    def __init__(
        self, source: Source, release: tuple[int, ...], offers: Callable[[Node, str], bool | None]
    ) -> None:
        """`offers` tells whether a node has an attribute on the new release, if that is known."""
        self._source, self._release, self._offers = source, release, offers
        self._guarded = cache(self._guarded_children)

    def around(self, use: Node, exception: str) -> str:
        """What guards a use that would raise the exception, in words, if anything does."""
        return self.test_for(use) or (f"except {exception}" if exception in _handled(use) else "")

    def test_for(self, use: Node) -> str:
        """The same, for tests alone."""
        is_guarded = any(node in self._guarded(node.parent) for node in use.upward())
        return "a test of the version or the API" if is_guarded else ""

    def _guarded_children(self, parent: Node | None) -> set[Node]:
        """Those that run only if a test passes, which it may not on the new release."""
        for later, test, wanted in _conditions(parent):
            if self._may_fail(test, wanted, set()):
                return set(later)
        match parent:
            case Clause(keyword="case", test=Node() as pattern, parent=Compound() as match):
                subject = match.clauses[0].test or pattern
                cases = [each for each in pattern.find(Node) if _is_of_cuda(_literal(each))]
                if cases and all(self._may_differ("==", subject, each, True) for each in cases):
                    return set(parent.children)
        return set()

    def _may_fail(self, test: Node, wanted: bool, seen: set[Node]) -> bool:
        """Whether a test asks about the release, and may not give `wanted` on the new one."""
        match test:
            case Operation(operator="not"):
                return self._may_fail(test.operands[0], not wanted, seen)
            case Operation(operator="and" | "or"):
                return any(self._may_fail(each, wanted, seen) for each in test.operands)
            case Call(arguments=[owner, Argument(value=String() as name), *_]) if _looks_up(test):
                return self._offers(owner.value, name.content) is (not wanted)
            case Operation(operands=[left, right]) if test.operator in _COMPARE:
                return self._may_differ(test.operator, left, right, wanted)
            case Operation(operands=[Call() as call, *_]) if _looks_up(call):  # Such as `is None`.
                return any(self._may_fail(call, outcome, seen) for outcome in (True, False))
            case Operation(operands=[String() as name, _]) if searched := searched_in(test):
                return self._offers(searched, name.content) is False
            case Operation():  # Such as `major in (11, 12)`.
                has_major = any(map(_is_of_cuda, map(_literal, test.find(Node))))
                return has_major and self._is_version(test, set(), may_be_bare=True)
            case Call():
                return _names_a_version(test.function, may_be_bare=False)
            case Name() if values := list(self._assigned(test, seen)):
                if any(isinstance(each, Operation | Call) for each in values):
                    return any(self._may_fail(each, wanted, seen) for each in values)
        return bool(_NAMED_RELEASE.search(last_word(test)))

    def _may_differ(self, relation: str, left: Node, right: Node, wanted: bool) -> bool:
        """The same, for a comparison."""
        sides = [(left, right), (right, left)]
        for version, bound in sides[::-1] if self._constant(left) else sides:
            literal = self._constant(bound)
            if not self._is_version(version, set(), may_be_bare=_is_of_cuda(literal)):
                continue
            if not _is_of_cuda(literal) and relation in ("==", "!="):  # Such as a status.
                return False
            # A least version lets later ones through, whatever it is.
            literal = literal if _is_of_cuda(literal) else (0,)
            # The release as the bound spells it, to as many parts.
            new = (*self._release, 0, 0)[: len(literal)]
            operands = (new, literal) if version is left else (literal, new)
            return bool(_COMPARE[relation](*operands) != wanted)
        return False

    def _constant(self, node: Node) -> tuple[int, ...]:
        values = list(self._assigned(node, set())) if isinstance(node, Name) else [node]
        return _literal(values[0]) if len(values) == 1 else ()

    def _is_version(self, node: Node, seen: set[Node], may_be_bare: bool) -> bool:
        """Whether CUDA's version is in it. A bare `version` is what was assigned to it."""
        for name in node.find(Name):
            path = list(takewhile(lambda each: isinstance(each, Name | Attribute), name.upward()))
            values = list(self._assigned(name, seen)) if len(path) == 1 else []
            if _names_a_version(path[-1], may_be_bare and not values) or any(
                self._is_version(each, seen, may_be_bare) for each in values
            ):
                return True
        return False

    def _assigned(self, name: Name, seen: set[Node]) -> Iterator[Node]:
        binders = filterfalse(_is_status, self._source.reaching(name.text, name))
        for assignment in map(assignment_to, binders):
            if assignment and assignment.value and assignment not in seen and len(seen) < HORIZON:
                seen.add(assignment)
                yield assignment.value


def searched_in(test: Node | None) -> Node | None:
    """The `x` of `"name" in dir(x)`."""
    match test:
        case Operation(operands=[_, Call(function=Name(text="dir" | "vars"), arguments=[owner])]):
            return owner.value
    return None


def _looks_up(call: Call) -> bool:
    return last_word(call.function) in ("hasattr", "getattr")


def _is_status(binder: Word) -> bool:
    """The `err` of `err, version = cuDriverGetVersion()`. A checked call gives `major` there."""
    assignment, row = assignment_to(binder), listed(binder.parent)
    if not (assignment and isinstance(assignment.value, Call) and row and row[0] is binder):
        return False
    asks = _GIVES_STATUS.fullmatch(last_word(assignment.value.function))
    return bool(asks) and not _names_a_version(binder, may_be_bare=True)


def _is_of_cuda(version: tuple[int, ...]) -> bool:
    return bool(version) and version[0] in _MAJORS


def _names_a_version(path: Node, may_be_bare: bool) -> bool:
    """CUDA's, and not that of Python, NumPy, a GPU or a file."""
    text = ".".join(word.text for word in path.find(Word))
    parts = " ".join(_PART.findall(text)).lower()
    is_ours = _OF_CUDA.search(parts) or (may_be_bare and _BARE.fullmatch(parts))
    is_version = _VERSION.search(parts) and not _OF_GPU.search(parts)
    return bool((is_ours and is_version) or _NAMED_RELEASE.search(text))


def _literal(node: Node) -> tuple[int, ...]:
    """A version that is spelled as 12, 12.4, 12040, "12.4", (12, 4) or `parse("12.4")`."""
    match node:
        case Call(arguments=[Argument(value=String() as string)]):
            node = string
    parts = [
        each.content if isinstance(each, String) else each.text if isinstance(each, Number) else "?"
        for each in listed(node) or [node]
    ]
    if not re.fullmatch(r"[0-9]{1,9}(\.[0-9]{1,9}){0,3}", text := ".".join(parts).replace("_", "")):
        return ()
    first, *others = map(int, text.split("."))
    return (first // 1000, first % 1000 // 10) if first >= 1000 else (first, *others)


def _handled(use: Node) -> Iterator[str]:
    """The exceptions that are caught or suppressed around a use, or that it is the fallback of."""
    for clause in use.upward():
        if isinstance(clause, Scope) and clause.keyword == "def":
            return
        if isinstance(clause, Clause) and clause.keyword in ("try", "except"):
            assert isinstance(clause.parent, Compound)
            for handler in clause.parent.clauses if clause.keyword == "try" else [clause]:
                yield from (word.text for word in handler.test.find(Word)) if handler.test else ()
        if isinstance(clause, Clause) and clause.keyword == "with" and clause.test:
            for call in clause.test.find(Call):
                if last_word(call.function) == "suppress":
                    yield from (last_word(each.value) for each in call.arguments)


def _conditions(parent: Node | None) -> Iterator[tuple[Iterator[Node], Node, bool]]:
    """In order, each test that decides whether children run: those, it, and what they need."""
    match parent:
        case Operation(operator="and" | "or"):
            for at, each in enumerate(parent.operands):
                yield islice(parent.operands, at + 1, None), each, parent.operator == "and"
        case Compound():
            for at, clause in enumerate(parent.clauses):
                if clause.keyword in ("if", "while") and clause.test:
                    yield islice(parent.clauses, at + 1, None), clause.test, False
        case Clause(keyword="if" | "while", test=Node() as test):
            yield iter(parent.body), test, True
        case Scope():
            for each in parent.outside:
                if isinstance(each, Call) and each.arguments and last_word(each.function) in _SKIPS:
                    wanted = _SKIPS[last_word(each.function)]
                    yield iter(parent.children), each.arguments[0].value, wanted
    if isinstance(parent, Clause | Scope):
        for at, statement in enumerate(parent.body):
            for test, outcome in _exits(statement) if isinstance(statement, Compound) else ():
                yield islice(parent.body, at + 1, None), test, outcome


def _exits(compound: Compound) -> Iterator[tuple[Node, bool]]:
    """Going on after a branch that leaves means that it was not taken."""
    test = None
    for clause in compound.clauses:
        test = clause.test if clause.keyword in ("if", "while") else test
        last = clause.body[-1] if clause.body else None
        is_exit = isinstance(last, Call) and last_word(last.function) in ("skip", "exit")
        if test and (is_exit or isinstance(last, Jump)):
            yield test, test is not clause.test
