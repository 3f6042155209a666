"""Reduces plans, which change with the generator, to a snapshot, which does not."""

import re
from collections.abc import Iterator, Sequence

from cuda_bindgen.planner import Plan
from cuda_bindgen_compat.api import snapshot
from cuda_bindgen_compat.legacy.names import NEW_PACKAGE

# The numbers of unnamed types shift between releases, and mean nothing.
_UNNAMED = re.compile(r"\banon_(struct|union|enum|pod)\d+\b")


def _stable(text: str) -> str:
    return _UNNAMED.sub(r"\1", text)


def _python_function(function: Plan) -> snapshot.PythonFunction:
    parameters = [
        snapshot.Parameter(
            each["name"], _stable(each["accepts"]), bool(each["default_value"]), each["aliases"]
        )
        for each in function["arguments"]
    ]
    returns = _stable(function["annotation"])
    return snapshot.PythonFunction(function["python_name"], returns, parameters)


def _functions(plan: Plan, surface: Plan) -> Iterator[tuple[str, snapshot.Function]]:
    wrappers = {each["name"]: _python_function(each) for each in surface["functions"]}
    for function, forwarder in zip(
        plan["api"]["functions"], plan["cython"]["functions"], strict=True
    ):
        name, signature = function["name"], forwarder["signature"]
        python = wrappers.get(name)
        yield name, snapshot.Function(function["symbol"], signature, python, function["deprecated"])


class _Types:
    def __init__(self, plan: Plan, surface: Plan) -> None:
        self._classes = {each["name"]: each for each in surface["classes"] if not each["borrowed"]}
        self._declared = {each["name"]: each for each in plan["cython"]["types"]}

    def _underlying(self, name: str) -> str:
        while name in self._declared and self._declared[name]["target"]:
            name = self._declared[name]["target"]
        return name

    def _c_type(self, owner: str, field: Plan) -> str:
        record = self._declared[self._underlying(self._classes[owner]["c_name"])]
        return _stable(record["fields"][field["name"]])

    def _fields(self, owner: str, path: str, start: int) -> Iterator[tuple[str, snapshot.Field]]:
        for field in self._classes[owner]["fields"]:
            name, offset = path + field["python_name"], start + field["offset"]
            python = _stable(field["returns"]), _stable(field["accepts"])
            yield name, snapshot.Field(offset, self._c_type(owner, field), *python)
            inner = field["codec"]["name"]
            if _UNNAMED.fullmatch(inner) and inner in self._classes and "list" not in field["role"]:
                yield from self._fields(inner, f"{name}.", offset)

    def __iter__(self) -> Iterator[tuple[str, snapshot.Type]]:
        for name, each in self._classes.items():
            if _UNNAMED.fullmatch(name):
                continue
            is_struct = not each["is_cell"]
            base = each["base"] if is_struct else ""
            while base in self._classes and self._classes[base]["base"]:
                base = self._classes[base]["base"]
            owner = base if _UNNAMED.fullmatch(base) else name
            alias_of = "" if owner == base else base
            yield (
                name,
                snapshot.Type(
                    size=each["size"],
                    alignment=each["alignment"],
                    alias_of=alias_of,
                    c_type="" if is_struct else _stable(self._underlying(each["c_name"])),
                    fields={} if alias_of else dict(self._fields(owner, "", 0)),
                    deprecated=each["deprecated"],
                ),
            )


def _attributes(surface: Plan) -> Iterator[tuple[str, str]]:
    for table in surface["value_tables"]:
        for value in table["values"]:
            shape, item = value["c"]["shape"].lower(), _stable(value["codec"]["returns"])
            kind = {"scalar": item, "list": f"list[{item}]"}.get(shape, shape)
            yield value["c"]["enumerator"], kind


def _library(plan: Plan, surface: Plan) -> snapshot.Library:
    return snapshot.Library(
        functions=dict(sorted(_functions(plan, surface))),
        types=dict(sorted(_Types(plan, surface))),
        enums={
            each["name"]: {member["name"]: int(member["value"]) for member in each["members"]}
            for each in sorted(surface["enums"], key=lambda each: each["name"])
        },
        constants=dict(sorted((each["name"], each["value"]) for each in surface["constants"])),
        attributes=dict(sorted(_attributes(surface))),
    )


def describe(toolkit: str, plans: Sequence[Plan]) -> snapshot.Snapshot:
    modules = {}
    for plan in plans:
        for host in plan["surfaces"]:
            modules[host["module"]] = _library(plan, host)
            for guest in host["guests"]:
                functions = dict(sorted(_functions(plan, guest)))
                modules[guest["module"]] = snapshot.Library(functions, host=host["module"])
    own = next(filter(None, (plan["library"]["package"] for plan in plans)), None)
    return snapshot.Snapshot(toolkit, modules, own["module"] if own else NEW_PACKAGE)
