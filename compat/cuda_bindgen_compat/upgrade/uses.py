"""Finds, in one source, each use of the bindings that an upgrade breaks."""

from collections.abc import Iterable, Iterator
from functools import cached_property, partial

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
from cuda_bindgen_compat.upgrade.guards import Guards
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
                    yield from self._member(node, self._values(node.value), node.name)
                case Attribute() if node.value in suspects:
                    yield from self._field_of_result(node)
                case Name() if node.text in words and not self._source.binders(node.text, node):
                    origins = frozenset(self._evaluator.stars(self._source, node.text))
                    yield from self._member(node, origins, node)
                case Call() if node.function in suspects:
                    yield from self._call(node)
                case Call(arguments=[owner, Argument(value=String() as name)]):
                    if last_word(node.function) == "getattr" and name.content in words:
                        word = Word(name.start + name.source.index(name.content), name.content)
                        yield from self._member(node, self._values(owner.value), word)
                case Assignment(value=Node() as value) if value in suspects:
                    yield from self._unpacking(node, value)
                case Index() if (
                    node.value in suspects and (index := integer(node.index)) is not None
                ):
                    for each in self._results(node.value):
                        verdict = judge_index(each, index)
                        yield from self._report(
                            node, each.api, each.function, verdict, "IndexError"
                        )
            if isinstance(node, Name | Attribute) and _leaves_sight(node):
                yield from self._passed_on(node)

    def _report(
        self,
        use: Node,
        api: Api,
        name: str,
        verdict: Verdict | None,
        exception: str,
        is_certain: bool = True,
    ) -> Iterator[Finding]:
        if not verdict:
            return
        remedy = verdict.remedy or self._upgrade.advice(api, name)
        message = ": ".join(filter(None, [f"{name} {verdict.change}", remedy]))
        start = _name_in(use).start
        if guard := self._guards.around(use, exception) or self._guard_of_value(use):
            yield Finding(start, f"guarded by {guard}: {message}", "note", f"{api.name}.{name}")
        else:
            edits = verdict.edits if is_certain else ()
            yield Finding(start, message, verdict.level, f"{api.name}.{name}", edits)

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
            verdict = Verdict(
                fate.change, edits=(Edit(word.start, word.end, text),) if fate.heir else ()
            )
            exception = {Item: "ImportError", Name: "NameError"}.get(type(use), "AttributeError")
            qualified = f"{owner}.{name}" if owner else name
            yield from self._report(use, api, qualified, verdict, exception, is_certain)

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
            origins = self._evaluator.stars(self._source, heir)
            return bool(self._source.binders(heir, use)) or not all(map(_is_api, origins))
        packages = (each for each in owners if isinstance(each, Package))
        return not all(_is_api(at) for each in packages for at in self._evaluator.homes(each, heir))

    def _import(self, item: Item) -> Iterator[Finding]:
        modules: set[Value] = set(self._evaluator.imported(self._source, item))
        if item.statement.has_from:
            modules.add(origin := self._evaluator.origin(self._source, item))
            yield from self._member(item, frozenset([origin]), item.path[0])
        for module in modules:
            if isinstance(module, Api) and module.is_gone:
                yield from self._report(
                    item, module, module.name, Verdict("is gone"), "ImportError"
                )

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
            yield from self._report(call, forms.api, name, verdict, "TypeError", len(callees) == 1)
        is_known = any(isinstance(each, Symbol | Own) for each in callees)
        if not is_known and isinstance(call.function, Attribute):
            # A proxy or a parameter may stand for the module. The name and the form are evidence.
            namesakes = self._upgrade.offering(call.function.name.text)
            for name, forms in self._functions(
                Symbol(api, call.function.name.text) for api in namesakes
            ):
                if (verdict := forms.judge(call, self._argument)) and verdict.level == "break":
                    doubt = Verdict(verdict.change, "check whether this call reaches it", "note")
                    yield from self._report(call, forms.api, name, doubt, "TypeError")

    def _passed_on(self, node: Node) -> Iterator[Finding]:
        for name, forms in self._functions(self._values(node)):
            if not forms.takes_the_same:
                verdict = Verdict(forms.change, "it is passed on, so check its calls", "note")
                yield from self._report(node, forms.api, name, verdict, "TypeError")
            elif forms.was.returns != forms.now.returns and _is_in_assigned_call(node):
                change = f"returns {forms.now.returns}, not {forms.was.returns}"
                verdict = Verdict(change, "it is passed on, so check its results", "note")
                yield from self._report(node, forms.api, name, verdict, "ValueError")

    def _results(self, node: Node) -> list[Results]:
        return [each for each in self._values(node) if isinstance(each, Results)]

    def _unpacking(self, assignment: Assignment, value: Node) -> Iterator[Finding]:
        for row in filter(None, map(listed, assignment.targets)):
            for each in self._results(value):
                if any(map(is_starred, row)):
                    verdicts = [
                        (target, judge_index(each, index_in(row, target)))
                        for target in row
                        if not is_starred(target)
                    ]
                else:
                    verdicts = [(row[0], judge_unpacking(each, len(row)))]
                for target, verdict in verdicts:
                    yield from self._report(target, each.api, each.function, verdict, "ValueError")


def _is_api(value: Value) -> bool:
    return isinstance(value, Api)


def _leaves_sight(node: Node) -> bool:
    """Whether a value becomes an argument, a default or an item of a container."""
    match node.parent:
        case Operation(operator="" | ","):
            return not assignment_to(node)
        case Scope(outside=outside):
            return node in outside
    return isinstance(node.parent, Argument)


def _is_in_assigned_call(node: Node) -> bool:
    match node.parent:
        case Argument(parent=Call(parent=Assignment())):
            return True
    return False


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
