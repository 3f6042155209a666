"""Finds, in one source, each use of the bindings that an upgrade breaks."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from itertools import filterfalse, islice

from cuda_bindgen_compat.findings import Edit, Finding
from cuda_bindgen_compat.readers.source import Source
from cuda_bindgen_compat.readers.syntax import (
    Argument,
    Assignment,
    Attribute,
    Call,
    Index,
    Item,
    Name,
    Node,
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
from cuda_bindgen_compat.upgrade.calls import Forms, Verdict, judge_index, judge_unpacking
from cuda_bindgen_compat.upgrade.guards import Guards, searched_in
from cuda_bindgen_compat.upgrade.project import Project
from cuda_bindgen_compat.upgrade.releases import Api, Upgrade
from cuda_bindgen_compat.upgrade.suspects import suspects_in
from cuda_bindgen_compat.upgrade.values import (
    Evaluator,
    Instance,
    Own,
    Package,
    Results,
    Symbol,
    Value,
    Values,
)


def upgrade_findings(source: Source, upgrade: Upgrade, project: Project) -> list[Finding]:
    return list(_Uses(source, upgrade, project))


class _Uses:
    def __init__(self, source: Source, upgrade: Upgrade, project: Project) -> None:
        self._source, self._upgrade = source, upgrade
        self._evaluator = Evaluator(upgrade, project)
        self._values = partial(self._evaluator.of, source)
        self._suspects = suspects_in(source, upgrade.words)
        self._guards = Guards(source, upgrade.release, self._offers)
        self._mentions_package = upgrade.package.partition(".")[0] in source.text

    @cached_property
    def _miscalled(self) -> set[str]:
        """These are not renamed, since a faulty call could then pass for one of the heir's."""
        calls = (node for node in self._suspects if isinstance(node, Call))
        return {
            name
            for call in calls
            if call.function in self._suspects
            for name, forms in self._functions(self._values(call.function))
            if forms.is_faulty(call)
        }

    def __iter__(self) -> Iterator[Finding]:
        suspects, words = self._suspects, self._upgrade.words
        for node in filter(suspects.__contains__, self._source.nodes):
            match node:
                case Item():
                    yield from self._import(node)
                case Attribute() if node.name.text in words:
                    yield from self._attribute(node)
                case Attribute() if node.value in suspects:
                    yield from self._field_of_result(node)
                case Name() if node.text in words and not self._source.binders(node.text, node):
                    origins = frozenset(self._evaluator.stars(self._source, node.text))
                    yield from self._member(node, origins, node)
                case Call() if node.function in suspects:
                    yield from self._call(node)
                case String() if (name := node.content.rpartition(".")[2]) in words:
                    yield from self._string(node, name)
                case Assignment(value=Node() as value) if value in suspects:
                    yield from self._unpacking(node, value)
                case Index() if node.value in suspects:
                    yield from self._item(node, node.value, integer(node.index), "IndexError")
            if isinstance(node, Name | Attribute) and _leaves_sight(node):
                yield from self._passed_on(node)

    def _report(
        self, use: Node, api: Api, name: str, verdict: Verdict | None, exception: str
    ) -> Iterator[Finding]:
        if not verdict:
            return
        remedy = verdict.remedy or self._upgrade.advice(api.name, name)
        message = ": ".join(filter(None, [f"{name} {verdict.change}", remedy]))
        start = _name_in(use).start
        if guard := self._guards.around(use, exception) or self._guard_of_value(use):
            yield Finding(start, f"guarded by {guard}: {message}", "note", f"{api.name}.{name}")
        else:
            yield Finding(start, message, verdict.level, f"{api.name}.{name}", verdict.edits)

    def _guard_of_value(self, use: Node) -> str:
        """What guards each place where a variable gets the function or the results."""
        variable = _variable_in(use)
        guards = [
            self._guards.test_for(binder)
            for binder in (self._source.reaching(variable.text, variable) if variable else ())
            if any(isinstance(each, Symbol | Results) for each in self._values(binder))
        ]
        return guards[0] if guards and all(guards) else ""

    def _owners(self, values: Values, name: str) -> Iterator[tuple[Api, str, str]]:
        """The module, the enum or struct if any, and the name or path within that."""
        for value in (each for given in values for each in self._evaluator.sole(given)):
            if isinstance(value, Api):
                yield value, "", name
            elif isinstance(value, Package):
                homes = self._evaluator.homes(value, name)
                yield from ((each, "", name) for each in homes if isinstance(each, Api))
            elif isinstance(value, Symbol) and value.name in value.api.old.library.enums:
                yield value.api, value.name, name
            elif isinstance(value, Instance):
                yield value.api, value.type, value.path + name

    def _offers(self, owner: Node, name: str) -> bool | None:
        found = [api.new.has(*place) for api, *place in self._owners(self._values(owner), name)]
        return all(found) if found else False if name in self._upgrade.words else None

    def _member(self, use: Node, owners: Values, word: Word) -> Iterator[Finding]:
        is_patched = isinstance(use, Attribute) and self._evaluator.is_patched(self._source, use)
        if is_patched and assignment_to(use):
            return  # A module takes any name.
        for api, owner, name in self._owners(owners, word.text):
            if not (fate := api.fate(owner, name, is_store=bool(assignment_to(use)))):
                continue
            # An import keeps its local name, so the code that uses it needs no change.
            keeps_name = isinstance(use, Item) and not use.alias
            text = f"{fate.heir} as {word.text}" if keeps_name else fate.heir
            is_free = not (is_patched or self._is_taken(fate.heir, use, owners))
            is_certain = is_free and len(owners) == 1 and name not in self._miscalled
            edits = (Edit(word.start, word.end, text),) if fate.heir and is_certain else ()
            exception = {Item: "ImportError", Name: "NameError"}.get(type(use), "AttributeError")
            verdict = Verdict(fate.change, edits=edits)
            yield from self._report(use, api, f"{owner}.{name}".lstrip("."), verdict, exception)

    def _by_name(self, word: Word, circumstance: str) -> Iterator[Finding]:
        # A plain word, such as `flags`, says little in a source with no sign of the package.
        is_telling = self._mentions_package or not (word.text.isalpha() and word.text.islower())
        if is_telling and self._upgrade.words[word.text].action != "changed":
            yield from self._upgrade.notes_by_name(word.text, word.start, circumstance)

    def _attribute(self, use: Attribute) -> Iterator[Finding]:
        name, owners = use.name.text, self._values(use.value)
        if any(self._owners(owners, name)):
            yield from self._member(use, owners, use.name)
        elif not (self._source.stores(name) or any(isinstance(x, Own) for x in self._values(use))):
            yield from self._by_name(use.name, "cannot tell what this belongs to")

    def _string(self, string: String, name: str) -> Iterator[Finding]:
        """One that looks a name up, or has a mock replace it."""
        word = Word(string.start + string.source.rindex(name), name)
        match string.parent and string.parent.parent:
            case Call(arguments=[owner, second, *others]) as call if second.value is string:
                function, owners = last_word(call.function), self._values(owner.value)
                may_lack = any(function == "getattr" or each.keyword == "create" for each in others)
                if function == "hasattr" or may_lack:
                    return
                if function in ("getattr", "object") and any(self._owners(owners, name)):
                    yield from self._member(call, owners, word)
                    return
        if not searched_in(string.parent):
            yield from self._by_name(word, "in a string")

    def _field_of_result(self, use: Attribute) -> Iterator[Finding]:
        for each in self._values(use.value):
            if isinstance(each, Instance) and each.new_type:
                api, path = each.api, each.path + use.name.text
                if api.old.has(each.type, path) and not api.new.has(each.new_type, path):
                    verdict = Verdict(f"is not in {each.new_type}, which the call now returns")
                    name = f"{each.type}.{path}"
                    yield from self._report(use, api, name, verdict, "AttributeError")

    def _is_taken(self, heir: str, use: Node, owners: Values) -> bool:
        """Whether the new name would lead to something of the user's."""
        if isinstance(use, Name):
            homes = [*self._source.binders(heir, use), *self._evaluator.stars(self._source, heir)]
        else:
            packages = (each for each in owners if isinstance(each, Package))
            homes = [home for each in packages for home in self._evaluator.homes(each, heir)]
        return not all(isinstance(each, Api) for each in homes)

    def _import(self, item: Item) -> Iterator[Finding]:
        modules: set[Value] = set(self._evaluator.imported(self._source, item))
        if item.statement.has_from:
            modules.add(origin := self._evaluator.origin(self._source, item))
            yield from self._member(item, frozenset([origin]), item.path[0])
        for api in (each for each in modules if isinstance(each, Api) and each.is_gone):
            yield from self._report(item, api, api.name, Verdict("is gone"), "ImportError")

    def _functions(self, values: Iterable[Value]) -> Iterator[tuple[str, Forms]]:
        for value in values:
            if isinstance(value, Symbol) and (forms := value.api.forms(value.name)):
                nullable = self._upgrade.none_keeps_meaning(value.api, value.name)
                yield value.name, Forms(value.api, *forms, nullable)

    def _argument(self, node: Node) -> Values:
        return frozenset().union(*map(self._evaluator.sole, self._values(node)))

    def _call(self, call: Call) -> Iterator[Finding]:
        callees = self._values(call.function)
        for name, forms in self._functions(callees):
            verdict = forms.judge(call, self._argument)
            if verdict and len(callees) > 1:  # Another callee may need the call as it is.
                verdict = replace(verdict, edits=())
            yield from self._report(call, forms.api, name, verdict, "TypeError")
            yield from self._report(call, forms.api, name, forms.judge_result(call), "TypeError")
        is_known = any(isinstance(each, Symbol | Own) for each in callees)
        if not is_known and isinstance(call.function, Attribute):
            # A proxy or a parameter may stand for the module. The name and the form are evidence.
            word = call.function.name.text
            namesakes = (Symbol(api, word) for api in self._upgrade.offering(word))
            for name, forms in self._functions(namesakes):
                if (verdict := forms.judge(call, self._argument)) and verdict.level == "break":
                    doubt = Verdict(verdict.change, "check whether this call reaches it", "note")
                    yield from self._report(call, forms.api, name, doubt, "TypeError")

    def _passed_on(self, node: Node) -> Iterator[Finding]:
        kinds = [type(each) for each in islice(node.upward(), 1, 4)]
        is_assigned = kinds == [Argument, Call, Assignment]
        for name, forms in self._functions(self._values(node)):
            if not forms.takes_the_same:
                verdict = Verdict(forms.change, "it is passed on, so check its calls", "note")
                yield from self._report(node, forms.api, name, verdict, "TypeError")
            elif forms.was.returns != forms.now.returns and is_assigned:
                change = f"returns {forms.now.returns}, not {forms.was.returns}"
                verdict = Verdict(change, "it is passed on, so check its results", "note")
                yield from self._report(node, forms.api, name, verdict, "ValueError")

    def _results(self, node: Node) -> list[Results]:
        return [each for each in self._values(node) if isinstance(each, Results)]

    def _item(self, use: Node, value: Node, index: int | None, error: str) -> Iterator[Finding]:
        for each in self._results(value):
            verdict = None if index is None else judge_index(each, index)
            yield from self._report(use, each.api, each.function, verdict, error)

    def _unpacking(self, assignment: Assignment, value: Node) -> Iterator[Finding]:
        for row in filter(None, map(listed, assignment.targets)):
            if any(map(is_starred, row)):
                for target in filterfalse(is_starred, row):
                    yield from self._item(target, value, index_in(row, target), "ValueError")
                continue
            for each in self._results(value):
                verdict = judge_unpacking(each, len(row))
                yield from self._report(row[0], each.api, each.function, verdict, "ValueError")


def _leaves_sight(node: Node) -> bool:
    """Whether a value becomes an argument, a default or an item of a container."""
    match node.parent:
        case Operation(operator="" | ","):
            return not assignment_to(node)
        case Scope(outside=outside):
            return node in outside
    return isinstance(node.parent, Argument)


def _variable_in(use: Node) -> Name | None:
    """The one that is called, indexed or unpacked."""
    match use:
        case Call(function=Name() as name) | Index(value=Name() as name):
            return name
    assignment = assignment_to(use) if listed(use.parent) else None
    return assignment.value if assignment and isinstance(assignment.value, Name) else None


def _name_in(use: Node) -> Node:
    """Where a finding points: at the broken name, rather than at the start of its path."""
    named = use.function if isinstance(use, Call) else use
    return named.name if isinstance(named, Attribute) else named
