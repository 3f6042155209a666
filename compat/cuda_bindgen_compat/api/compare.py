"""Lists the changes between two snapshots, and whom each one breaks."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

from cuda_bindgen_compat.api import successors
from cuda_bindgen_compat.api.snapshot import (
    Field,
    Function,
    Library,
    PythonFunction,
    Snapshot,
    Type,
)
from cuda_bindgen_compat.api.successors import COUNTER, PADDING

PYTHON: tuple[str, ...] = ("python",)
CYTHON: tuple[str, ...] = ("cython",)

_Item = TypeVar("_Item")
_Value = str | int | None


@dataclass(frozen=True)
class Change:
    action: str  # added, removed, renamed, deprecated or changed.
    kind: str
    name: str
    aspect: str = ""  # What changed about it, from `old` to `new`.
    old: _Value = None
    new: _Value = None
    breaks: tuple[str, ...] = ()
    library: str = ""


def _common(
    old: Mapping[str, _Item], new: Mapping[str, _Item]
) -> Iterator[tuple[str, _Item, _Item]]:
    return ((name, item, new[name]) for name, item in old.items() if name in new)


def _only_in(these: Mapping[str, object], those: Mapping[str, object]) -> list[str]:
    return [name for name in these if name not in those]


def _changed(
    kind: str, name: str, aspect: str, old: _Value, new: _Value, breaks: tuple[str, ...]
) -> Iterator[Change]:
    if old != new and None not in (old, new):
        yield Change("changed", kind, name, aspect, old, new, breaks)


def _renamed(kind: str, name: str, heir: str, breaks: tuple[str, ...]) -> Change:
    return Change("renamed", kind, name, "name", name.rpartition(".")[2], heir, breaks)


def accepts_all(old: str, new: str) -> bool:
    return not old or set(old.split(" | ")) <= set(new.split(" | "))


def call_form(function: PythonFunction) -> str:
    parameters = (each.name + ("=..." if each.optional else "") for each in function.parameters)
    return f"{function.name}({', '.join(parameters)})"


def _python_function(name: str, old: PythonFunction, new: PythonFunction) -> Iterator[Change]:
    pairs = list(zip(old.parameters, new.parameters, strict=False))
    calls_still_fit = (
        old.name == new.name
        and len(pairs) == len(old.parameters)
        and all({was.name, *was.aliases} <= {now.name, *now.aliases} for was, now in pairs)
        and all(now.optional >= was.optional for was, now in pairs)
        and all(each.optional for each in new.parameters[len(pairs) :])
    )
    calls = call_form(old), call_form(new)
    yield from _changed("function", name, "call", *calls, () if calls_still_fit else PYTHON)
    types = [{each.name: each.type for each in side.parameters} for side in (old, new)]
    for parameter, was, now in _common(*types):
        breaks = () if accepts_all(was, now) else PYTHON
        yield from _changed("function", name, f"type of {parameter}", was, now, breaks)
    yield from _changed("function", name, "result", old.returns, new.returns, PYTHON)


def _functions(old: Mapping[str, Function], new: Mapping[str, Function]) -> Iterator[Change]:
    for name in _only_in(old, new):
        breaks = PYTHON * bool(old[name].python) + CYTHON
        if heir := successors.of_function(name, old, new):
            yield _renamed("function", name, heir, breaks)
        else:
            yield Change("removed", "function", name, breaks=breaks)
    for name in _only_in(new, old):
        yield Change("added", "function", name)
    for name, was, now in _common(old, new):
        if was.python and now.python:
            yield from _python_function(name, was.python, now.python)
        else:
            layers = ["Python and Cython" if each.python else "Cython" for each in (was, now)]
            breaks = PYTHON if was.python else ()
            yield from _changed("function", name, "bound in", layers[0], layers[1], breaks)
        yield from _changed("function", name, "C signature", was.signature, now.signature, CYTHON)
        yield from _changed("function", name, "symbol", was.symbol, now.symbol, ())
        if now.deprecated and not was.deprecated:
            yield Change("deprecated", "function", name)


def _fields(owner: str, old: Mapping[str, Field], new: Mapping[str, Field]) -> Iterator[Change]:
    for path in _only_in(old, new):
        name, python = f"{owner}.{path}", PYTHON * bool(old[path].reads)
        if heir := successors.of_field(path, old, new):
            yield _renamed("field", name, heir.rpartition(".")[2], python)
        else:
            breaks = () if PADDING.search(path) else python + CYTHON
            yield Change("removed", "field", name, breaks=breaks)
    for path in _only_in(new, old):
        yield Change("added", "field", f"{owner}.{path}")
    for path, was, now in _common(old, new):
        name = f"{owner}.{path}"
        binary = () if PADDING.search(path) else CYTHON
        yield from _changed("field", name, "offset", was.offset, now.offset, binary)
        yield from _changed("field", name, "C type", was.c_type, now.c_type, binary)
        python = PYTHON if binary and was.reads else ()
        yield from _changed("field", name, "Python type", was.reads, now.reads, python)
        if was.reads == now.reads:
            breaks = () if accepts_all(was.accepts, now.accepts) else python
            yield from _changed("field", name, "accepted type", was.accepts, now.accepts, breaks)


def _preference(named: tuple[str, Type, Type]) -> tuple[bool, int, str]:
    """The name that a struct's tag starts with is the one that its users know."""
    name, _, now = named
    return not (now.alias_of or name).startswith(name), len(name), name


def _types(old: Mapping[str, Type], new: Mapping[str, Type]) -> Iterator[Change]:
    for name in _only_in(old, new):
        yield Change("removed", "type", name, breaks=PYTHON)
    for name in _only_in(new, old):
        yield Change("added", "type", name)
    # A struct has several names, and a typedef may move on to a newer struct. Each pair of structs
    # is compared once, under the best name that leads to both.
    compared = set()
    for name, was, now in sorted(_common(old, new), key=_preference):
        if now.deprecated and not was.deprecated:
            yield Change("deprecated", "type", name)
        structs = was.alias_of or name, now.alias_of or name
        if structs in compared:
            continue
        compared.add(structs)
        yield from _changed("type", name, "size", was.size, now.size, CYTHON)
        yield from _changed("type", name, "alignment", was.alignment, now.alignment, CYTHON)
        yield from _changed("type", name, "C type", was.c_type, now.c_type, CYTHON)
        yield from _fields(name, old.get(structs[0], was).fields, new.get(structs[1], now).fields)


def _members(owner: str, old: Mapping[str, int], new: Mapping[str, int]) -> Iterator[Change]:
    for name in _only_in(old, new):
        if heir := successors.of_member(name, old, new):
            yield _renamed("enum value", f"{owner}.{name}", heir, PYTHON)
            continue
        # Compiled code holds only the number, which survives a change of name.
        holders = [each for each, value in new.items() if value == old[name]]
        has_number = any(old.get(each, old[name]) == old[name] for each in holders)
        breaks = PYTHON if has_number else PYTHON + CYTHON
        yield Change("removed", "enum value", f"{owner}.{name}", old=old[name], breaks=breaks)
    for name in _only_in(new, old):
        yield Change("added", "enum value", f"{owner}.{name}", new=new[name])
    for name, was, now in _common(old, new):
        counts = COUNTER.search(name) and was == max(old.values()) < now == max(new.values())
        breaks = () if counts else CYTHON
        yield from _changed("enum value", f"{owner}.{name}", "value", was, now, breaks)


def _library(old: Library, new: Library) -> Iterator[Change]:
    yield from _functions(old.functions, new.functions)
    yield from _types(old.types, new.types)
    for kind, before, after in (
        ("enum", old.enums, new.enums),
        ("constant", old.constants, new.constants),
    ):
        for name in _only_in(before, after):
            if kind == "enum" and (heir := successors.of_enum(name, old.enums, new.enums)):
                yield _renamed(kind, name, heir, PYTHON)
            else:
                yield Change("removed", kind, name, breaks=PYTHON)
        yield from (Change("added", kind, name) for name in _only_in(after, before))
    for name, old_members, new_members in _common(old.enums, new.enums):
        yield from _members(name, old_members, new_members)
    for name, was, now in _common(old.constants, new.constants):
        yield from _changed(
            "constant", name, "value", was, now, () if "VERSION" in name else CYTHON
        )
    for name, was, now in _common(old.attributes, new.attributes):
        yield from _changed("attribute", name, "Python type", was, now, PYTHON)


def comparable(side: Snapshot, other: Snapshot) -> dict[str, Library]:
    """A side's modules, less its guests where the other side does not record any."""
    return {name: each for name, each in side.libraries.items() if other.package or not each.host}


def compare(old: Snapshot, new: Snapshot) -> list[Change]:
    """Breaks come first."""
    before, after = comparable(old, new), comparable(new, old)
    changes = [
        Change("removed", "library", name, breaks=PYTHON + CYTHON, library=name)
        for name in _only_in(before, after)
    ]
    changes += [Change("added", "library", name, library=name) for name in _only_in(after, before)]
    for name, was, now in _common(before, after):
        changes += (replace(change, library=name) for change in _library(was, now))
    # Of a guest, all but what breaks its Python callers is told under its host.
    guests = {name for name, each in before.items() if each.host}
    changes = [
        replace(each, breaks=PYTHON) if each.library in guests else each
        for each in changes
        if each.library not in guests or "python" in each.breaks
    ]
    return sorted(changes, key=lambda each: (not each.breaks, each.library, each.kind, each.name))
