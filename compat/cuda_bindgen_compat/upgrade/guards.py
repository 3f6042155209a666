"""Recognises code that its author already keeps from running on the new release."""

import operator
import re
from collections.abc import Callable, Iterator

from cuda_bindgen_compat.readers.source import Source
from cuda_bindgen_compat.readers.syntax import (
    Argument,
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

# Whole words in any style of naming, so that "conversion" is none.
_VERSION = re.compile(r"(?<![A-Za-z])(?i:version|vers?(?![a-z])|cuda_?major)|Version")
_OF_CUDA = re.compile(r"cuda|ctk|driver|runtime|binding|toolkit", re.IGNORECASE)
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

    def around(self, use: Node, exception: str) -> str:
        """What guards a use that would raise the exception, in words, if anything does."""
        return self.test_for(use) or (f"except {exception}" if exception in _handled(use) else "")

    def test_for(self, use: Node) -> str:
        """The same, for tests alone."""
        may_fail = any(self._may_fail(test, wanted, set()) for test, wanted in _conditions(use))
        is_guarded = may_fail or any(map(self._is_case_of_another_release, use.upward()))
        return "a test of the version or the API" if is_guarded else ""

    def _is_case_of_another_release(self, node: Node) -> bool:
        if not (isinstance(node, Clause) and node.keyword == "case" and node.test):
            return False
        assert isinstance(node.parent, Compound)
        subject = node.parent.clauses[0].test
        assert subject
        releases = [each for each in node.test.find(Node) if _is_of_cuda(_literal(each))]
        return bool(releases) and all(
            self._comparison_may_fail("==", subject, each, wanted=True) for each in releases
        )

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
                return self._comparison_may_fail(test.operator, left, right, wanted)
            case Operation(operands=[Call() as call, *_]) if _looks_up(call):  # Such as `is None`.
                return any(self._may_fail(call, outcome, seen) for outcome in (True, False))
            case Operation(operands=[String() as name, Call(arguments=[owner]) as call]) if (
                last_word(call.function) in ("dir", "vars")
            ):
                return self._offers(owner.value, name.content) is False
            case Operation():  # Such as `major in (11, 12)`.
                has_major = any(map(_is_of_cuda, map(_literal, test.find(Node))))
                return has_major and self._is_version(test, set())
            case Call():
                return any(map(_names_a_version, test.function.find(Word)))
            case Name() if values := list(self._assigned(test, seen)):
                if any(isinstance(each, Operation | Call) for each in values):
                    return any(self._may_fail(each, wanted, seen) for each in values)
        return bool(_NAMED_RELEASE.search(last_word(test)))

    def _comparison_may_fail(self, relation: str, left: Node, right: Node, wanted: bool) -> bool:
        for version, bound in ((left, right), (right, left)):
            if (literal := self._constant(bound)) and self._is_version(version, set()):
                if not _is_of_cuda(literal):  # Or it is, in a spelling such as 1204.
                    words = (word.text for word in version.find(Word))
                    return literal != (0,) and any(map(_OF_CUDA.search, words))
                # The release as the bound spells it, to as many parts.
                new = (*self._release, 0, 0)[: len(literal)]
                sides = (new, literal) if version is left else (literal, new)
                return bool(_COMPARE[relation](*sides) != wanted)
        return any(_names_a_version(word) for side in (left, right) for word in side.find(Word))

    def _constant(self, node: Node) -> tuple[int, ...]:
        values = list(self._assigned(node, set())) if isinstance(node, Name) else [node]
        return _literal(values[0]) if len(values) == 1 else ()

    def _is_version(self, node: Node, seen: set[Node]) -> bool:
        return any(
            _names_a_version(word)
            or any(self._is_version(value, seen) for value in self._assigned(word, seen))
            for word in node.find(Word)
        )

    def _assigned(self, word: Word, seen: set[Node]) -> Iterator[Node]:
        for binder in self._source.reaching(word.text, word) if isinstance(word, Name) else ():
            assignment = assignment_to(binder)
            if assignment and assignment.value and assignment not in seen:
                seen.add(assignment)
                yield assignment.value


def _looks_up(call: Call) -> bool:
    return last_word(call.function) in ("hasattr", "getattr")


def _is_of_cuda(version: tuple[int, ...]) -> bool:
    return bool(version) and version[0] in _MAJORS


def _names_a_version(word: Word) -> bool:
    return bool(_VERSION.search(word.text) or _NAMED_RELEASE.search(word.text))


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


def _tests_for(clause: Clause, compound: Compound) -> Iterator[tuple[Node, bool]]:
    for each in compound.clauses:
        if each.keyword in ("if", "while") and each.test:
            yield each.test, each is clause
        if each is clause:
            return


def _conditions(use: Node) -> Iterator[tuple[Node, bool]]:
    """The tests that decide whether a use is reached, each with the outcome that leads there."""
    for node in use.upward():
        parent = node.parent
        if isinstance(parent, Operation) and parent.operator in ("and", "or"):
            earlier = parent.operands[: parent.operands.index(node)]
            yield from ((each, parent.operator == "and") for each in earlier)
        if isinstance(parent, Clause) and isinstance(parent.parent, Compound):
            tests = _tests_for(parent, parent.parent)
            yield from ((test, outcome) for test, outcome in tests if test is not node)
        if isinstance(parent, Scope):
            for each in parent.outside:
                if isinstance(each, Call) and each.arguments and last_word(each.function) in _SKIPS:
                    yield each.arguments[0].value, _SKIPS[last_word(each.function)]
        if isinstance(parent, Clause | Scope) and node in parent.body:
            for statement in parent.body[: parent.body.index(node)]:
                if isinstance(statement, Compound):
                    yield from _exits(statement)


def _exits(compound: Compound) -> Iterator[tuple[Node, bool]]:
    """Going on after a branch that leaves means that it was not taken."""
    for clause in compound.clauses:
        last = clause.body[-1] if clause.body else None
        if isinstance(last, Jump) or (
            isinstance(last, Call) and last_word(last.function) in ("skip", "exit")
        ):
            yield from [(test, not outcome) for test, outcome in _tests_for(clause, compound)][-1:]
