"""Works out what an expression may stand for, as far as the code shows it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from cuda_bindgen_compat.legacy.names import IMPORTER
from cuda_bindgen_compat.readers.source import HORIZON, Source, scope_of
from cuda_bindgen_compat.readers.syntax import (
    Argument,
    Assignment,
    Attribute,
    Call,
    Compound,
    Index,
    Item,
    Jump,
    Language,
    Name,
    Node,
    Number,
    Operation,
    Scope,
    String,
    Word,
    assignment_to,
    index_in,
    integer,
    is_starred,
    last_word,
    listed,
)
from cuda_bindgen_compat.upgrade.project import Project, place_of
from cuda_bindgen_compat.upgrade.releases import Api, Upgrade, c_type, top_level

_TRANSPARENT_TYPES = ("Optional", "Union", "Final", "ClassVar")


@dataclass(frozen=True)
class Package:
    """A module other than those of the bindings."""

    name: str  # Empty after a relative import.
    place: Path | None  # Where the project has it.


@dataclass(frozen=True)
class Symbol:
    """A function, a class or a constant of the bindings."""

    api: Api
    name: str


@dataclass(frozen=True)
class Instance:
    api: Api
    type: str
    path: str = ""  # Leads to an unnamed struct inside it, and ends with a dot.
    new_type: str = ""  # Where the function that gave it returns another class on the new release.


@dataclass(frozen=True)
class Results:
    """What a function of the bindings returns, perhaps through a wrapper that checks the status."""

    api: Api
    function: str
    is_wrapped: bool = False

    @property
    def has_status(self) -> bool:
        return not (self.is_wrapped or self.api.old.library.host)

    def types(self, in_new: bool = False) -> list[str]:
        was, now = self.api.forms(self.function) or (self.api.old.function(self.function),) * 2
        form = now if in_new else was
        assert form
        return top_level(form.returns.removeprefix("tuple[").removesuffix("]"), ", ")


@dataclass(frozen=True)
class Own:
    """A function or a class of the user's. A class also stands for its instances."""

    source: Source
    scope: Scope


@dataclass(frozen=True)
class Row:
    """A tuple that the user's code spells out."""

    source: Source
    items: tuple[Node, ...]


Value = Api | Package | Symbol | Instance | Results | Own | Row | type[int] | None
Values = frozenset[Value]  # None is anything else. Python's None is left out: it has no uses.

_UNKNOWN: Values = frozenset([None])


def _union(parts: Iterable[Iterable[Value]]) -> Values:
    return frozenset(value for part in parts for value in part)


class Evaluator:
    def __init__(self, upgrade: Upgrade, project: Project) -> None:
        self._upgrade, self._project = upgrade, project
        self._known: dict[Node, Values] = {}
        self._passes_through = cache(_returns_its_argument)
        self._patched = cache(self._patched_modules)

    def of(self, source: Source, node: Node) -> Values:
        if node not in self._known:
            self._known[node] = frozenset()  # What depends on itself gains nothing from that.
            self._known[node] = self._evaluate(source, node)
        return self._known[node]

    def _evaluate(self, source: Source, node: Node) -> Values:
        match node:
            case Word(parent=Item() as item):
                return self.imported(source, item, whole=item.alias is not None)
            case Word(parent=Scope() as scope) if node is scope.name:
                return frozenset([Own(source, scope)])
            case Name() | Attribute() if assignment := assignment_to(node):
                return self._assigned(source, node, assignment)
            case Name(text="None"):
                return frozenset()
            case Name():
                return self._variable(source, node.text, node)
            case Attribute():
                found = self._attributes(self.of(source, node.value), node.name.text)
                return found | _UNKNOWN if self.is_patched(source, node) else found
            case Call():
                return self._called(source, node)
            case Index():
                return _union(
                    self._indexed(each, node.index) for each in self.of(source, node.value)
                )
            case Assignment(value=Node() as value):
                return self.of(source, value)
            case Compound():
                return _union(
                    self.of(source, each) for clause in node.clauses for each in clause.body
                )
            case Operation(operator=","):
                return frozenset([Row(source, tuple(node.operands))])
            case Number() | Operation(operator="-") if integer(node) is not None:
                return frozenset([int])
        return _UNKNOWN

    def is_patched(self, source: Source, use: Attribute) -> bool:
        """Whether the source sets this attribute on a module of the bindings."""
        patched = self._patched(source, use.name.text)
        return bool(patched) and not patched.isdisjoint(self.of(source, use.value))

    def _patched_modules(self, source: Source, name: str) -> Values:
        owners = _union(self.of(source, each.value) for each in source.stores(name))
        return frozenset(each for each in owners if isinstance(each, Api))

    def _module(self, name: str, place: Path | None) -> Value:
        is_own = place is not None and place in self._project
        return self._upgrade.modules.get(name) or Package(name, place if is_own else None)

    def module(self, source: Source, names: list[str], dots: int = 0) -> Value:
        if dots:
            folders = source.path.parents
            return self._module("", folders[min(dots, len(folders)) - 1].joinpath(*names))
        top = self._project.top_level(names[0], source.path)
        return self._module(".".join(names), top and top.joinpath(*names[1:]))

    def imported(self, source: Source, item: Item, whole: bool = True) -> Values:
        """What an item names. If not `whole`, what `import a.b` binds, which is `a`."""
        if item.statement.has_from:
            return self._attributes([self.origin(source, item)], item.path[0].text)
        names = [word.text for word in item.target]
        return frozenset([self.module(source, names if whole else names[:1]) if names else None])

    def origin(self, source: Source, item: Item) -> Value:
        names, dots = [word.text for word in item.target[:-1]], item.statement.dots
        return self.module(source, names, dots) if names or dots else Package("", None)

    def stars(self, source: Source, name: str) -> Iterator[Value]:
        """The modules from which an unbound name may come."""
        for item in source.stars:
            origin = self.origin(source, item)
            if isinstance(origin, Api) and origin.old.has("", name):
                yield origin
            elif isinstance(origin, Package) and origin.place and item not in self._known:
                self._known[item] = _UNKNOWN  # Two modules may import all of each other.
                homes = self.homes(origin, name)
                del self._known[item]
                yield from homes

    def homes(self, package: Package, name: str) -> list[Value]:
        """A module of the user's if it binds a name, or else those that its stars take it from."""
        homes: list[Value] = []
        for source in self._project.sources(package.place) if package.place else ():
            homes += [package] if source.bound_in(source.module, name) else self.stars(source, name)
        return homes

    def _variable(self, source: Source, name: str, use: Node) -> Values:
        if binders := source.reaching(name, use):
            found = _union(self.of(source, binder) for binder in binders)
            return found | _UNKNOWN if len(binders) >= HORIZON else found
        found = self._attributes(list(self.stars(source, name)), name)
        if not found and source.language is Language.CYTHON:  # It sees the names of its .pxd.
            found = self._attributes([Package("", place_of(source.path))], name)
        return found or _UNKNOWN

    def _assigned(self, source: Source, target: Node, assignment: Assignment) -> Values:
        function = assignment.parent
        if target not in assignment.targets:
            return self._unpacked(source, target, assignment)
        if declared := self._annotated(source, assignment.annotation) - _UNKNOWN:
            return declared
        if isinstance(function, Scope) and function.parameters[:1] == [assignment]:
            owner = scope_of(function)
            if owner.keyword == "class" and "staticmethod" not in map(last_word, function.outside):
                return frozenset([Own(source, owner)])
        return self.of(source, assignment.value) if assignment.value else _UNKNOWN

    def _unpacked(self, source: Source, target: Node, assignment: Assignment) -> Values:
        entry = target.parent if is_starred(target.parent) else target
        assert entry
        assert entry.parent
        row = listed(entry.parent)
        if row is None or assignment.value is None:
            return _UNKNOWN
        whole = self._assigned(source, entry.parent, assignment)
        if entry is not target:
            return frozenset(map(_without_status, whole)) if row[1:] == [entry] else _UNKNOWN
        length = 0 if any(map(is_starred, row)) else len(row)
        return _union(self._item(each, index_in(row, target), length) for each in whole)

    def _annotated(self, source: Source, annotation: Node | None) -> Values:
        """The instances that a type stands for."""
        match annotation:
            case None:
                return _UNKNOWN
            case Index() if last_word(annotation.value) in _TRANSPARENT_TYPES:
                return self._annotated(source, annotation.index)
            case Operation():
                return _union(self._annotated(source, each) for each in annotation.operands)
            case Name(text="int"):
                return frozenset([int])
            case String() if re.fullmatch(r"\w+(\.\w+)*", annotation.content):
                first, *others = annotation.content.split(".")
                classes = self._variable(source, first, annotation)
                for name in others:
                    classes = self._attributes(classes, name)
            case _:
                classes = self.of(source, annotation)
        return frozenset(
            _typed(each.api, each.name) if isinstance(each, Symbol) else each
            for each in classes
            if isinstance(each, Symbol | Own)
        )

    def _attributes(self, owners: Iterable[Value], name: str) -> Values:
        return _union(self._attribute(owner, name) for owner in owners)

    def _attribute(self, owner: Value, name: str) -> Iterable[Value]:
        match owner:
            case Api():
                return [Symbol(owner, name)]
            case Package(place=place):
                inner = self._module(owner.name and f"{owner.name}.{name}", place and place / name)
                if not place or not isinstance(inner, Package) or inner.place:
                    return [inner]
                return _union(
                    self._global(each, name) for each in self._project.sources(place)
                ) or [inner]
            case Results():
                return self._attributes(self.sole(owner), name)
            case Instance(api, kind, path) if field := api.old.fields(kind).get(path + name):
                if field.c_type in ("struct", "union"):
                    return [replace(owner, path=f"{path}{name}.")]
                return [_typed(api, field.c_type if api.old.is_c else field.reads)]
            case Own(source, Scope(keyword="class") as scope):
                return self._member(source, scope, name) or _UNKNOWN
        return _UNKNOWN

    def _global(self, source: Source, name: str) -> Values:
        if binders := source.bound_in(source.module, name):
            return _union(self.of(source, binder) for binder in binders)
        return self._attributes(list(self.stars(source, name)), name)

    def _member(self, source: Source, scope: Scope, name: str) -> Values:
        owner = Own(source, scope)
        stores = [each for each in source.stores(name) if owner in self.of(source, each.value)]
        found = _union(self.of(source, each) for each in (*source.bound_in(scope, name), *stores))
        return _union(self._returned(each) if _is_property(each) else [each] for each in found)

    def _called(self, source: Source, call: Call) -> Values:
        spelled = last_word(call.function)
        is_importer = IMPORTER.search(spelled) and spelled != "__import__"  # That gives the top.
        match call.arguments:
            case [Argument(value=String() as name)] if is_importer:
                return frozenset([self.module(source, name.content.split("."))])
            case [owner, Argument(value=String() as name), *default] if spelled == "getattr":
                found = self._attributes(self.of(source, owner.value), name.content)
                return found.union(*(self.of(source, each.value) for each in default))
        callees = self.of(source, call.function)
        given = self.of(source, call.arguments[0].value) if call.arguments else _UNKNOWN
        if checked := [each for each in given if isinstance(each, Results) and each.has_status]:
            own = (each for each in callees if isinstance(each, Own))
            if spelled in ("tuple", "list") or any(map(self._passes_through, own)):
                return given
            return frozenset(replace(each, is_wrapped=True) for each in checked)
        return _union(map(self._returned, callees))

    def _returned(self, callee: Value) -> Iterable[Value]:
        match callee:
            case Symbol(api, name) if form := api.old.function(name):
                if form.returns.startswith("tuple["):
                    return [Results(api, name)]
                value, now = _typed(api, form.returns), (api.forms(name) or [form])[-1]
                if isinstance(value, Instance) and now.returns != form.returns:
                    return [replace(value, new_type=now.returns)]
                return [value]
            case Symbol(api, name):
                return [_typed(api, name)]
            case Own(scope=Scope(keyword="class")):
                return [callee]
            case Own(source, scope):
                return (self._annotated(source, scope.returns) - _UNKNOWN) or _union(
                    self.of(source, value) for value in _return_values(scope)
                )
        return _UNKNOWN

    def sole(self, value: Value) -> Values:
        """A wrapper hands the only result out alone."""
        if not isinstance(value, Results):
            return frozenset([value])
        is_sole = value.is_wrapped and len(types := value.types()) == 2
        return frozenset([_typed(value.api, types[1]) if is_sole else None])

    def _indexed(self, value: Value, index: Node) -> Iterable[Value]:
        if isinstance(index, Operation) and index.operator == ":":
            return [_without_status(value) if integer(index.operands[0]) == 1 else None]
        if isinstance(value, Instance) and value.api.old.is_c:  # A pointer or an array.
            return [value]
        number = integer(index)
        return _UNKNOWN if number is None else self._item(value, number, 0)

    def _item(self, value: Value, index: int, length: int) -> Iterable[Value]:
        """`length` is that of the tuple, where its unpacking shows it."""
        if isinstance(value, Row) and -len(value.items) <= index < len(value.items):
            return self.of(value.source, value.items[index])
        if isinstance(value, Results):
            types = value.types()
            if value.is_wrapped and length != len(types) and index < len(types) - 1:
                types = types[1:]
            if -len(types) <= index < len(types):
                return [_typed(value.api, types[index])]
        return _UNKNOWN


def _typed(api: Api, spelling: str) -> Value:
    name = c_type(spelling).rstrip("*")
    if name in api.old.library.types:
        return Instance(api, name)
    return int if name == "int" else None


def _without_status(value: Value) -> Value:
    if isinstance(value, Results) and not value.is_wrapped:
        return replace(value, is_wrapped=True)
    return None


def _return_values(function: Scope) -> list[Node]:
    returns = (jump for jump in function.find(Jump) if jump.keyword == "return")
    return [jump.value for jump in returns if scope_of(jump) is function]


def _returns_its_argument(value: Own) -> bool:
    returned = {last_word(each) for each in _return_values(value.scope)}
    names = [last_word(name) for each in value.scope.parameters for name in each.targets]
    return len(returned) == 1 and any(
        len(value.source.bound_in(value.scope, name)) == 1 for name in returned & set(names)
    )


def _is_property(value: Value) -> bool:
    decorators = value.scope.outside if isinstance(value, Own) else []
    return any(last_word(each).endswith("property") for each in decorators)
