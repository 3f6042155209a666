"""Two releases, as a program sees them: what each module offers, and what became of it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from cuda_bindgen_compat.api import successors
from cuda_bindgen_compat.api.compare import Change, accepts_all, comparable, compare
from cuda_bindgen_compat.api.snapshot import Field, Library, Parameter, PythonFunction, Snapshot
from cuda_bindgen_compat.findings import Finding
from cuda_bindgen_compat.legacy import names, stages
from cuda_bindgen_compat.upgrade import rules

_C_QUALIFIERS = re.compile(r"\b(const|struct|union|enum)\b ?| const\b")
_ONLY_IN_BINARIES = ("offset", "size", "alignment", "value", "C type")


def top_level(text: str, separator: str) -> list[str]:
    """Splits a type's spelling at the separators that no bracket encloses."""
    parts: list[str] = []
    for piece in text.split(separator):
        if parts and sum(map(parts[-1].count, "([")) > sum(map(parts[-1].count, ")]")):
            parts[-1] += separator + piece
        else:
            parts.append(piece)
    return list(filter(None, parts))


def c_type(spelling: str) -> str:
    return _C_QUALIFIERS.sub("", spelling)


class View:
    """What one release's module offers: that for Python, or the `cy` module with C's own API."""

    def __init__(self, library: Library, is_c: bool) -> None:
        self.library, self.is_c = library, is_c

    @cached_property
    def c_names(self) -> dict[str, str]:
        """Of the functions, by their names here."""
        return {
            name if self.is_c or not each.python else each.python.name: name
            for name, each in self.library.functions.items()
            if self.is_c or each.python
        }

    @cached_property
    def enum_of(self) -> dict[str, str]:
        """By the enumerators that stand in the module itself, as they do in C."""
        enums = self.library.enums.items() if self.is_c else ()
        return {member: name for name, members in enums for member in members}

    def function(self, name: str) -> PythonFunction | None:
        """How it is called. C's parameters are known by their types."""
        function = self.library.functions.get(self.c_names.get(name, ""))
        if not (function and self.is_c):
            return function.python if function else None
        returns, _, listed = c_type(function.signature).partition(" (")
        types = top_level(listed.removesuffix(")"), ", ")
        return PythonFunction("", returns, [Parameter(each, each) for each in types])

    def struct(self, name: str) -> str:
        kind = self.library.types.get(name)
        return (kind and kind.alias_of) or name

    def fields(self, name: str) -> dict[str, Field]:
        kind = self.library.types.get(self.struct(name))
        return kind.fields if kind else {}

    def has(self, owner: str, name: str) -> bool:
        """The owner is an enum, a struct, or nothing for the module."""
        library = self.library
        if owner:
            return name in library.enums.get(owner, ()) or name in self.fields(owner)
        tables = (self.c_names, self.enum_of, library.types, library.enums, library.constants)
        return any(name in table for table in tables)


@dataclass(frozen=True)
class Fate:
    """What became of a name, where that breaks its uses."""

    change: str
    heir: str = ""  # The word to write in its place.


@dataclass(frozen=True, eq=False)
class Api:
    """One module in both releases."""

    name: str  # The library's name in the snapshots.
    old: View
    new: View
    is_gone: bool

    def heir(self, owner: str, name: str) -> str | None:
        old, new = self.old.library, self.new.library
        if (enum := owner or self.old.enum_of.get(name)) in old.enums:
            return successors.of_member(name, old.enums[enum], new.enums.get(enum, {}))
        if owner:
            path = successors.of_field(name, self.old.fields(owner), self.new.fields(owner))
            return path and path.rpartition(".")[2]
        if name in old.enums:
            return successors.of_enum(name, old.enums, new.enums)
        if not (function := self.old.c_names.get(name)):
            return None
        if function not in new.functions:
            function = successors.of_function(function, old.functions, new.functions)
        return next((each for each, c in self.new.c_names.items() if c == function), None)

    def fate(self, owner: str, name: str, is_store: bool = False) -> Fate | None:
        # Where the whole module or the owner is gone, its own use is reported.
        if self.is_gone or not self.old.has(owner, name) or (owner and not self.new.has("", owner)):
            return None
        if not self.new.has(owner, name):
            heir = self.heir(owner, name)
            return Fate(f"is now {heir}", heir) if heir else Fate("is gone")
        if self.old.is_c:
            return None
        if was := self.old.fields(owner).get(name):
            now = self.new.fields(owner)[name]
            if is_store and not accepts_all(was.accepts, now.accepts):
                return Fate(f"takes {now.accepts or 'nothing'}, not {was.accepts}")
            if not is_store and was.reads not in ("", now.reads):
                return Fate(f"gives {now.reads or 'nothing'}, not {was.reads}")
        kinds = [view.library.attributes.get(name) for view in (self.old, self.new)]
        if all(kinds) and kinds[0] != kinds[1]:
            return Fate(f"selects a value of type {kinds[1]}, not {kinds[0]}")
        return None

    def forms(self, name: str) -> tuple[PythonFunction, PythonFunction] | None:
        """A function's call in both releases, perhaps under a new name."""
        was = self.old.function(name)
        now = was and (self.new.function(name) or self.new.function(self.heir("", name) or ""))
        return (was, now) if was and now else None


def _whole(side: Snapshot, name: str) -> Library:
    """A module with the types that it shares."""
    own = side.libraries.get(name, Library())
    return replace(side.libraries.get(own.host, own), functions=own.functions, host=own.host)


class Upgrade:
    def __init__(self, old: Snapshot, new: Snapshot) -> None:
        self.old, self.new = old, new
        self.release = rules.release_of(new.toolkit)
        self.drops_legacy_names = stages.default(*self.release) == stages.REMOVED
        self._rules = rules.load()
        self.modules: dict[str, Api] = {}
        self.package = old.package or new.package or names.NEW_PACKAGE
        for name in comparable(old, new):
            was, now = _whole(old, name), _whole(new, name)
            for prefix, is_c in (("", False), ("cy", True)):
                api = Api(name, View(was, is_c), View(now, is_c), name not in new.libraries)
                self.modules[f"{self.package}.{prefix}{name}"] = api
        for rename in names.MODULES:
            if rename.new in self.modules:
                self.modules[rename.old] = self.modules[rename.new]

    @cached_property
    def words(self) -> dict[str, Change]:
        """Each broken use spells one of these. A word's removal wins, and a host over its guest."""
        found: dict[str, Change] = {}
        changes = sorted(compare(self.old, self.new), key=lambda each: "." in each.library)
        for change in sorted(changes, key=lambda each: each.action == "changed"):
            if not change.breaks or change.aspect in _ONLY_IN_BINARIES:
                continue
            spelled, library = [change.name], self.old.libraries[change.library]
            if change.kind == "library":
                spelled += [name for name, api in self.modules.items() if api.is_gone]
            elif change.kind == "enum":
                spelled += library.enums[change.name]
            elif change.kind == "function" and (python := library.functions[change.name].python):
                spelled.append(python.name)
            for name in spelled:
                found.setdefault(name.rpartition(".")[2], change)
        return found

    def notes_by_name(self, word: str, offset: int, circumstance: str) -> Iterator[Finding]:
        """For where nothing but its spelling shows that a word may be a broken name."""
        if (change := self.words.get(word)) and change.kind != "library":
            fates = {"removed": "is gone", "renamed": f"is now {change.new}"}
            message = f"{circumstance}: {change.name} {fates.get(change.action, 'has changed')}"
            message = ": ".join(filter(None, [message, self.advice(change.library, change.name)]))
            yield Finding(offset, message, "note", f"{change.library}.{change.name}")

    def offering(self, function: str) -> set[Api]:
        """The Python modules that have a function under its C name, which nothing else is given."""
        hosts = (api for api in self.modules.values() if not (api.old.is_c or api.old.library.host))
        return {api for api in hosts if api.old.c_names.get(function) == function}

    def _key(self, module: str, name: str) -> str:
        """The rules of a host hold for its guests."""
        return f"{self.old.libraries[module].host or module}.{name}"

    def advice(self, module: str, name: str) -> str:
        """The rules look forward, so a step back gets none."""
        is_forward = rules.release_of(self.old.toolkit) <= self.release
        return self._rules.advice.get(self._key(module, name), "") if is_forward else ""

    def none_keeps_meaning(self, api: Api, function: str) -> list[str]:
        """The parameters that a function gained, for which None means what the call meant."""
        since = rules.release_of(self.old.toolkit)
        changes = self._rules.changes(self._key(api.name, function), since, self.release)
        return [each.new_parameter for each in changes if each.new_parameter]
