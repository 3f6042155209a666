"""Reduces plans, which change with the generator, to a snapshot, which does not."""

import re
from collections.abc import Iterator, Sequence

from cuda_bindgen.diff import snapshot
from cuda_bindgen.planner import Plan

# The numbers of unnamed types shift between releases, and mean nothing.
_UNNAMED = re.compile(r"\banon_(struct|union|enum|pod)\d+\b")
_RECORD = re.compile(r"(cdef|ctypedef) (struct|union|enum) (\w+).*:")


def _stable(text: str) -> str:
    return _UNNAMED.sub(r"\1", text)


def _without_name(declaration: str, name: str) -> str:
    """The type in a Cython declaration, which renames keywords and may quote the C name."""
    unquoted = re.sub(r' "\w+"', "", declaration)
    return _stable(re.sub(rf" ?\b{re.escape(name)}_?\b(?=$|[\[)])", "", unquoted, count=1))


def _python_function(function: Plan) -> snapshot.PythonFunction | None:
    if function["state"] == "skipped":
        return None
    parameters = [
        snapshot.Parameter(each["python_name"], _stable(each["accepts"]), each["has_default"])
        for each in sorted(function["parameters"], key=lambda each: each["position"])
        if each["position"] >= 0
    ]
    returns = _stable(function["annotation"])
    return snapshot.PythonFunction(function["python_name"], returns, parameters)


def _functions(plan: Plan) -> Iterator[tuple[str, snapshot.Function]]:
    # A capsule's name spells out the keyword of a type that has only a tag.
    heads = (_RECORD.fullmatch(each["head"]) for each in plan["cython"]["types"])
    tagged = {head[3]: f"{head[2]} {head[3]}" for head in heads if head and head[1] == "cdef"}
    for function, forwarder in zip(plan["functions"], plan["cython"]["functions"], strict=True):
        signature = re.sub(r" ?\(\*\)", " ", forwarder["pointer_type"], count=1)
        signature = re.sub(r"\w+", lambda word: tagged.get(word[0], word[0]), signature)
        python = _python_function(function)
        yield (
            function["name"],
            snapshot.Function(function["symbol"], signature, python, function["deprecated"]),
        )


class _Types:
    def __init__(self, plan: Plan) -> None:
        self._classes = {each["name"]: each for each in plan["classes"] if not each["borrowed"]}
        self._bodies: dict[str, list[str]] = {}
        self._typedefs: dict[str, str] = {}
        for each in plan["cython"]["types"]:
            if record := _RECORD.fullmatch(each["head"]):
                self._bodies[record[3]] = each["body"]
                continue
            text = each["head"].removeprefix("ctypedef ").removesuffix(" noexcept")
            if name := re.search(r'\(\*(\w+)\)|(\w+)(?: "\w+")?(?:\[\d+\])*$', text):
                self._typedefs[name[1] or name[2]] = _without_name(text, name[1] or name[2])

    def _c_type(self, owner: str, field: Plan) -> str:
        for line in self._bodies.get(owner, []):
            if (c_type := _without_name(line, field["name"])) != _without_name(line, "?"):
                return c_type
        return "{kind}{size}".format_map(field["codec"])

    def _fields(self, owner: str, path: str, start: int) -> Iterator[tuple[str, snapshot.Field]]:
        for field in self._classes[owner]["fields"]:
            name, offset = path + field["python_name"], start + field["offset"]
            python = _stable(field["returns"]), _stable(field["accepts"])
            yield name, snapshot.Field(offset, self._c_type(owner, field), *python)
            inner = field["codec"]["name"]
            if _UNNAMED.fullmatch(inner) and inner in self._classes and "list" not in field["role"]:
                yield from self._fields(inner, f"{name}.", offset)

    def _underlying(self, name: str) -> str:
        while name in self._typedefs:
            name = self._typedefs[name]
        return name

    def __iter__(self) -> Iterator[tuple[str, snapshot.Type]]:
        for name, each in self._classes.items():
            if _UNNAMED.fullmatch(name):
                continue
            is_struct = each["kind"] == "Struct"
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
                    c_type="" if is_struct else self._underlying(name),
                    fields={} if alias_of else dict(self._fields(owner, "", 0)),
                    deprecated=each["deprecated"],
                ),
            )


def _attributes(plan: Plan) -> Iterator[tuple[str, str]]:
    for table in plan["value_tables"]:
        for value in table["values"]:
            shape, item = value["shape"].lower(), _stable(value["codec"]["returns"])
            yield value["enumerator"], {"scalar": item, "list": f"list[{item}]"}.get(shape, shape)


def _library(plan: Plan) -> snapshot.Library:
    return snapshot.Library(
        functions=dict(sorted(_functions(plan))),
        types=dict(sorted(_Types(plan))),
        enums={
            each["name"]: {member["name"]: member["value"] for member in each["members"]}
            for each in sorted(plan["enums"], key=lambda each: each["name"])
        },
        constants=dict(sorted((each["name"], each["value"]) for each in plan["constants"])),
        attributes=dict(sorted(_attributes(plan))),
    )


def describe(toolkit: str, plans: Sequence[Plan]) -> snapshot.Snapshot:
    return snapshot.Snapshot(toolkit, {plan["library"]["name"]: _library(plan) for plan in plans})
