"""Judges a call, and what is done with its results, by the function's form in both releases."""

import difflib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from cuda_bindgen_compat.api.compare import accepts_all
from cuda_bindgen_compat.api.snapshot import Parameter, PythonFunction
from cuda_bindgen_compat.findings import Edit, Level
from cuda_bindgen_compat.readers.syntax import (
    Argument,
    Assignment,
    Call,
    Clause,
    Index,
    Node,
    Scope,
    Word,
    listed,
)
from cuda_bindgen_compat.upgrade.releases import Api, top_level
from cuda_bindgen_compat.upgrade.values import Instance, Results, Values


@dataclass(frozen=True)
class Verdict:
    change: str
    remedy: str = ""
    level: Level = "break"
    edits: tuple[Edit, ...] = ()


def _places(arguments: Sequence[Argument], parameters: Sequence[Parameter]) -> list[int] | None:
    """The parameter that each argument goes to, if the call fits."""
    by_name = {
        name: at for at, each in enumerate(parameters) for name in (each.name, *each.aliases)
    }
    places = [
        by_name.get(each.keyword, -1) if each.keyword else at for at, each in enumerate(arguments)
    ]
    required = {at for at, each in enumerate(parameters) if not each.optional}
    is_each_once = len(set(places)) == len(places)
    fits = is_each_once and required <= set(places) <= set(range(len(parameters)))
    return places if fits else None


def _listing(parameters: Sequence[Parameter]) -> str:
    return f"({', '.join(each.name for each in parameters)})"


@dataclass(frozen=True)
class Forms:
    api: Api
    was: PythonFunction
    now: PythonFunction
    none_keeps_meaning: list[str]

    @property
    def change(self) -> str:
        was, now = _listing(self.was.parameters), _listing(self.now.parameters)
        return f"takes {now}, not {was}" if was != now else f"takes other types in {now}"

    @property
    def takes_the_same(self) -> bool:
        """Whether each call by position still fits."""
        was, now = self.was.parameters, self.now.parameters
        return (
            len(was) <= len(now)
            and all(each.optional for each in now[len(was) :])
            and all(accepts_all(old.type, new.type) for old, new in zip(was, now, strict=False))
        )

    def is_faulty(self, call: Call) -> bool:
        """Whether a call did not fit even the old release."""
        is_spelled_out = not any(each.is_starred for each in call.arguments)
        return is_spelled_out and _places(call.arguments, self.was.parameters) is None

    def judge(self, call: Call, evaluate: Callable[[Node], Values]) -> Verdict | None:
        if any(each.is_starred for each in call.arguments):
            remedy = "check the arguments, which are not spelled out"
            return None if self.takes_the_same else Verdict(self.change, remedy, "note")
        before = _places(call.arguments, self.was.parameters)
        after = _places(call.arguments, self.now.parameters)
        if before is None:
            return None
        if after is None:
            return self._with_none(call, before) or Verdict(self.change)
        doubt = None
        for argument, old, new in zip(call.arguments, before, after, strict=True):
            was, now = self.was.parameters[old], self.now.parameters[new]
            if old != new and len(self.was.parameters) == len(self.now.parameters):
                return Verdict(self.change, "the keywords have changed places, so check them")
            if accepts_all(was.type, now.type):
                continue
            is_old = self._is_old(argument, evaluate(argument.value), was, now)
            if is_old:
                return Verdict(self.change)
            if is_old is None:
                doubt = Verdict(self.change, f"check that argument {new + 1} is {now.type}", "note")
        return doubt

    def judge_result(self, call: Call) -> Verdict | None:
        """For a function that gave one value. Tuples and structs are judged where they are read."""
        was, now, parent = self.was.returns, self.now.returns, call.parent
        is_single = was != "None" and not (was.startswith("tuple[") or self.api.old.fields(was))
        is_unused = isinstance(parent, Scope | Clause) and getattr(parent, "test", None) != call
        if was == now or is_unused or not is_single:
            return None
        is_unpacked = isinstance(parent, Assignment) and listed(parent.targets[0])
        is_sure = now.startswith("tuple[") and not (is_unpacked or isinstance(parent, Index))
        return Verdict(f"returns {now}, not {was}", level="break" if is_sure else "note")

    def _is_old(
        self, argument: Argument, values: Values, was: Parameter, now: Parameter
    ) -> bool | None:
        """Whether an argument is what only the old parameter took, if the code tells."""
        view, accepted = self.api.new, [each.rstrip("*") for each in top_level(now.type, " | ")]
        takes_numbers = any(each != "None" and not view.fields(each) for each in accepted)
        fits = [
            view.struct(each.type) in map(view.struct, accepted)
            if isinstance(each, Instance)
            else takes_numbers
            for each in values
            if isinstance(each, Instance) or each is int
        ]
        if fits:
            return not any(fits)
        # Nothing but its name is left to go by.
        spelled = " ".join(word.text for word in argument.value.find(Word)).lower()
        old, new = (_shared_letters(spelled, each.name.lower()) for each in (was, now))
        return True if old > 2 >= new else None

    def _with_none(self, call: Call, places: list[int]) -> Verdict | None:
        """The rewrite that passes None for each new parameter, if the rules call that certain."""
        was, now = self.was.parameters, self.now.parameters
        if self.api.old.is_c:  # Its parameters have no names, so the one that differs is meant.
            pairs = enumerate(zip(was, now, strict=False))
            first = next((at for at, (old, new) in pairs if old != new), len(was))
            added = list(range(first, first + len(self.none_keeps_meaning)))
        else:
            added = [at for at, each in enumerate(now) if each.name in self.none_keeps_meaning]
        kept = [each for at, each in enumerate(now) if at not in added]
        is_otherwise_the_same = replace(self, now=replace(self.now, parameters=kept)).takes_the_same
        if not (added and is_otherwise_the_same and _places(call.arguments, kept) == places):
            return None
        null = "NULL" if self.api.old.is_c else "None"
        positional = sum(not each.keyword for each in call.arguments)
        insertions: dict[int, str] = {}
        for count, at in enumerate(added):
            index = min(at - count, positional)
            if index == len(call.arguments):
                return None
            text = f"{null}, " if index < positional else f"{now[at].name}={null}, "
            start = call.arguments[index].start
            insertions[start] = insertions.get(start, "") + text
        edits = tuple(Edit(start, start, text) for start, text in insertions.items())
        remedy = f"pass {null} for {' and '.join(now[at].name for at in added)}"
        return Verdict(self.change, remedy, edits=edits)


def _shared_letters(one: str, other: str) -> int:
    return difflib.SequenceMatcher(None, one, other).find_longest_match().size


def _result_change(results: Results) -> str:
    return f"returns ({', '.join(results.types(in_new=True))}), not ({', '.join(results.types())})"


def judge_unpacking(results: Results, length: int) -> Verdict | None:
    was, now = (len(results.types(in_new)) - results.is_wrapped for in_new in (False, True))
    if length != was or was == now:
        return None
    return Verdict(_result_change(results), f"unpack {now} value{'s' * (now != 1)}, not {was}")


def judge_index(results: Results, index: int) -> Verdict | None:
    was, now = (results.types(in_new)[results.is_wrapped :] for in_new in (False, True))
    # A wrapper hands a sole result out alone, so the index goes into that.
    if not -len(was) <= index < len(was) or (results.is_wrapped and len(was) == 1):
        return None
    if -len(now) <= index < len(now) and was[index] == now[index]:
        return None
    return Verdict(_result_change(results), f"item {index} is no longer the {was[index]}")
