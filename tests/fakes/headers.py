"""Reads CUDA's headers into a model made of JSON values, by other means than the generator.

pycparser gives the shapes and the C compiler every number. In the model a type is a dict with a
`kind` (void, int, float, pointer, array, record, function or opaque), a `size`, and where they
apply `name` (as written), `const`, `signed`, `enum`, `record`, `to`, `of` and `length`.
"""

import os
import re
import shlex
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from pycparser import CParser, c_ast
from pycparser.c_generator import CGenerator

from support.cache import ROOT
from support.interpreters import run

STAND_INS = ROOT / "generator" / "stand_ins"
CC = os.environ.get("CC", "cc")
EMULATOR = shlex.split(os.environ.get("EMULATOR", ""))  # Runs what a cross compiler makes.
PER_THREAD = "-DCUDA_API_PER_THREAD_DEFAULT_STREAM"
_VERSION_SUFFIX = re.compile(r"_v\d+$")


@dataclass
class Headers:
    """Some headers of a toolkit. Those that it lacks, such as the profiler's, are left out."""

    names: Iterable[str]
    folders: Iterable[Path]
    macros: Iterable[str] = ()

    @property
    def source(self) -> str:
        lines = [f"#define {macro}\n" for macro in self.macros]
        lines += [f"#if __has_include(<{n}>)\n#include <{n}>\n#endif\n" for n in self.names]
        return "".join(lines)

    def compile(self, code: str, *flags: object) -> str:
        """Runs the compiler on these headers followed by `code`."""
        includes = [f"-I{folder}" for folder in (STAND_INS / "graphics", *self.folders)]
        return run(CC, "-std=gnu11", "-w", *includes, *flags, "-xc", "-", input=self.source + code)

    def preprocess(self, code: str = "", *flags: str) -> str:
        plain_c = ["-D__attribute__(x)=", "-D__inline__=inline", "-D__restrict__="]
        return self.compile(code, "-E", "-P", "-nostdinc", f"-I{STAND_INS}/libc", *plain_c, *flags)

    def expand(self, names: list[str], *flags: str) -> dict[str, str]:
        """What the preprocessor makes of each name."""
        lines = self.preprocess("".join(f"@ {name}\n" for name in names), *flags).split("\n@")[1:]
        return dict(zip(names, map(str.strip, lines), strict=True))


class _Types:
    """Turns declarations into types, and notes the numbers that the compiler has to supply."""

    def __init__(self):
        self.named, self.records, self.enums = {}, {}, {}
        self._numbers = {}

    def number(self, expression: str) -> "_Cell":
        """A cell that `evaluate` fills with the value of a C expression."""
        return self._numbers.setdefault(expression, _Cell())

    def evaluate(self, headers: Headers, scratch: Path) -> None:
        values = ",\n".join(f"(long long)({expression})" for expression in self._numbers)
        main = 'for (size_t i = 0; i < sizeof v / sizeof *v; ++i) printf("%lld\\n", v[i]);'
        program = f"#include <stdio.h>\nint main(void) {{ long long v[] = {{{values}}}; {main} }}"
        headers.compile(program, "-o", scratch / "numbers")
        for cell, line in zip(
            self._numbers.values(), run(*EMULATOR, scratch / "numbers").split(), strict=True
        ):
            cell.value = int(line)

    def of(self, node: c_ast.Node, spelling: str | None = None) -> dict:
        """The type of a declarator. `spelling` names it in C, for those that have no tag."""
        match node:
            case c_ast.TypeDecl():
                const = {"const": True} if "const" in node.quals else {}
                return {**self.of(node.type, spelling), **const}
            case c_ast.PtrDecl():
                const = {"const": True} if "const" in node.quals else {}
                return {"kind": "pointer", "size": 8, "to": self.of(node.type), **const}
            case c_ast.ArrayDecl():
                item = self.of(node.type, f"__typeof__((*({spelling}*)0)[0])")
                length = self.number(CGenerator().visit(node.dim))
                size = self.number(f"sizeof({spelling})")
                return {"kind": "array", "size": size, "of": item, "length": length}
            case c_ast.FuncDecl():
                return {"kind": "function"}
            case c_ast.Enum():
                return self._enum(node, f"enum {node.name}" if node.name else spelling)
            case c_ast.Struct() | c_ast.Union():
                tag = f"{type(node).__name__.lower()} {node.name}"
                return self._record(node, tag if node.name else spelling)
        name = " ".join(node.names)
        if name not in self.named:
            is_float = node.names[-1] in ("float", "double")
            kind = "void" if name == "void" else "float" if is_float else "int"
            self.named[name] = {"kind": kind} if kind == "void" else self._scalar(kind, name)
        return {**self.resolve(self.named[name]), "name": name}

    def resolve(self, ctype: dict) -> dict:
        """Completes a struct that was defined after the typedef that names it."""
        record = self.records.get(ctype.get("record"))
        return {**ctype, "kind": "record", "size": record["size"]} if record else ctype

    def _scalar(self, kind: str, spelling: str) -> dict:
        size, signed = self.number(f"sizeof({spelling})"), self.number(f"({spelling})-1 < 0")
        return {"kind": kind, "size": size, "signed": signed}

    def _enum(self, node: c_ast.Enum, key: str) -> dict:
        if node.values:
            self.enums[key] = {e.name: self.number(e.name) for e in node.values.enumerators}
        return {**self._scalar("int", key), "enum": key, "name": node.name}

    def _record(self, node: c_ast.Struct | c_ast.Union, key: str) -> dict:
        if node.decls is not None:
            fields = dict(self._fields(node, key))
            self.records[key] = {"size": self.number(f"sizeof({key})"), "fields": fields}
        return self.resolve({"kind": "opaque", "record": key, "name": node.name})

    def _fields(self, node: c_ast.Struct | c_ast.Union, key: str):
        for member in node.decls:
            if member.name is None:  # The members of a nameless union belong to the parent.
                yield from self._fields(member.type, key)
                continue
            ctype = self.of(member.type, f"__typeof__((({key}*)0)->{member.name})")
            offset = self.number(f"__builtin_offsetof({key}, {member.name})")
            yield member.name, {"offset": offset, "type": ctype}

    def parameters(self, function: c_ast.FuncDecl) -> list[tuple[str, dict]]:
        declared = function.args.params if function.args else []
        typed = [(parameter.name, self.of(parameter.type)) for parameter in declared]
        return [(name, ctype) for name, ctype in typed if ctype["kind"] != "void"]


class _Cell:
    """A number that the compiler has yet to supply."""

    value: int


def _plain(value):
    """Replaces each cell with its number."""
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value.value if isinstance(value, _Cell) else value


def read(headers: Headers, scratch: Path) -> dict:
    """The model: `functions` by symbol, `types` by name, `records`, `enums`, `entry_points`."""
    types, functions, pfns = _Types(), {}, {}
    for node in CParser().parse(headers.preprocess()).ext:
        match node:
            case c_ast.Typedef(name=name) if name.startswith("PFN_"):
                pfns[name] = types.parameters(node.type.type)
            case c_ast.Typedef(name=name):
                types.named[name] = types.of(node.type, name)
            case c_ast.Decl(type=c_ast.FuncDecl()) if "static" not in node.storage:
                node.storage = []
                functions[node.name] = {
                    "declaration": CGenerator().visit(node),
                    "result": types.of(node.type.type),
                    "parameters": types.parameters(node.type),
                }
            case c_ast.Decl(name=None):
                types.named[node.type.name] = types.of(node.type)
    types.evaluate(headers, scratch)
    for record in types.records.values():  # A field may point at a struct that is defined later.
        for ctype in (field["type"] for field in record["fields"].values()):
            if ctype["kind"] == "pointer":
                ctype["to"] = types.resolve(ctype["to"])
    named = {name: types.resolve(ctype) for name, ctype in types.named.items() if name}
    model = _plain(
        {"functions": functions, "types": named, "records": types.records, "enums": types.enums}
    )
    _name_functions(model["functions"], headers)
    model["entry_points"] = _entry_points(model["functions"], _plain(pfns))
    return model


def _name_functions(functions: dict, headers: Headers) -> None:
    """Gives each function the `names` that C source calls it by, and its `per_thread` symbol."""
    macros = re.findall(r"^#define ((?:cu|nvml)\w+) ", headers.preprocess("", "-dM"), re.MULTILINE)
    expansions = headers.expand(sorted(macros))
    for symbol, function in functions.items():
        names = [name for name, target in expansions.items() if target == symbol]
        hidden = symbol in names or _VERSION_SUFFIX.sub("", symbol) in names
        function["names"] = names if hidden else [*names, symbol]
    twins = headers.expand([function["names"][0] for function in functions.values()], PER_THREAD)
    for symbol, function in functions.items():
        twin = twins[function["names"][0]]
        # The twin of cuGetProcAddress is an inline function of the header.
        exported = twin not in functions and not symbol.startswith("cuGetProcAddress")
        function["per_thread"] = twin if exported else None


def _entry_points(functions: dict, pfns: dict) -> list[tuple[str, int, str, str]]:
    """What cuGetProcAddress serves: name, first version, symbol and per-thread symbol."""

    def shape(ctype: dict) -> object:
        if ctype["kind"] == "pointer":
            return [shape(ctype["to"])]
        return ctype.get("record") or ctype.get("enum") or ctype.get("size")

    versions = defaultdict(dict)
    for pfn, parameters in pfns.items():
        if match := re.fullmatch(r"PFN_(\w+)_v(\d+)", pfn):
            versions[match[1]][int(match[2])] = [shape(ctype) for _, ctype in parameters]

    entries = []
    # Newest first on both sides, since two versions of a function can have the same prototype.
    for symbol, function in sorted(functions.items(), reverse=True):
        name, prototype = _VERSION_SUFFIX.sub("", symbol), function["parameters"]
        wanted = [shape(ctype) for _, ctype in prototype]
        version = max((v for v, found in versions[name].items() if found == wanted), default=0)
        versions[name].pop(version, None)
        # The oldest serves earlier versions too: NVIDIA asks for cuLogs* one release too early.
        first = version if any(other < version for other in versions[name]) else 0
        entries.append((name, first, symbol, function["per_thread"] or symbol))
    return entries
