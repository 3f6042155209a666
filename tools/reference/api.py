"""The pages of an installed package: what its stubs declare, with its docstrings."""

import ast
import enum
import importlib
import inspect
import itertools
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from reference import rst

_KINDS = ("Functions", "Classes", "Enums", "Constants")
_MEMBER = ":no-contents-entry:"


def _decorators(node: ast.FunctionDef | ast.ClassDef) -> list[str]:
    return [ast.unparse(each).partition("(")[0] for each in node.decorator_list]


def _remarks(node: ast.FunctionDef | ast.ClassDef) -> str:
    return "**Deprecated.**\n\n" if "deprecated" in _decorators(node) else ""


def _parameters(node: ast.FunctionDef) -> str:
    return ", ".join(
        part for part in ast.unparse(node.args).split(", ") if part not in ("self", "cls")
    ).removeprefix("/, ")


def _signature(node: ast.FunctionDef) -> str:
    result = f" -> {ast.unparse(node.returns)}" if node.returns else ""
    return f"{node.name}({_parameters(node)}){result}"


def _function(node: ast.FunctionDef, module: object) -> str:
    """A compiled function's own docstring says more than its stub's, after a first signature."""
    text = inspect.getdoc(getattr(module, node.name)) or ""
    if text.startswith(f"{node.name}("):
        text = text.partition("\n\n")[2]
    body = _remarks(node) + rst.docstring(text or ast.get_docstring(node))
    return rst.directive("py:function", _signature(node), body=body)


def _variables(body: list[ast.stmt], directive: str) -> Iterator[str]:
    for node, following in zip(body, [*body[1:], None], strict=True):
        match node:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                options = [_MEMBER, *([f":value: {ast.unparse(value)}"] if value else [])]
            case _:
                continue
        match following:
            case ast.Expr(ast.Constant(str(text))):
                description = rst.docstring(inspect.cleandoc(text))
            case _:
                description = ""
        if not name.startswith("_") and name != "TYPE_CHECKING":
            yield rst.directive(directive, name, options, description)


def _member(node: ast.FunctionDef) -> str:
    decorators, body = _decorators(node), rst.docstring(ast.get_docstring(node))
    if node.name.startswith("_") or f"{node.name}.setter" in decorators:
        return ""
    if "property" in decorators and node.returns:
        options = [_MEMBER, f":type: {ast.unparse(node.returns)}"]
        return rst.directive("py:attribute", node.name, options, body)
    options = [_MEMBER, *([":classmethod:"] if "classmethod" in decorators else [])]
    return rst.directive("py:method", _signature(node), options, body)


def _class(node: ast.ClassDef) -> str:
    methods = [each for each in node.body if isinstance(each, ast.FunctionDef)]
    constructors = (_parameters(m) for m in methods if m.name in ("__new__", "__init__"))
    bases = ", ".join(f":py:class:`{ast.unparse(base)}`" for base in node.bases)
    body = [_remarks(node), rst.docstring(ast.get_docstring(node)), bases and f"Base: {bases}\n\n"]
    body += [*_variables(node.body, "py:attribute"), *map(_member, methods)]
    return rst.directive("py:class", f"{node.name}({next(constructors, '')})", body="".join(body))


def _definitions(name: str, sources: dict[str, Path]) -> list[ast.stmt]:
    """A module's statements, with the definitions that it offers from a private module."""
    offered = getattr(importlib.import_module(name), "__all__", ())
    body = ast.parse(sources[name].read_bytes()).body
    for node in [each for each in body if isinstance(each, ast.ImportFrom)]:
        if node.module in sources and _is_private(node.module):
            wanted = {each.name for each in node.names if each.name in offered}
            others = ast.parse(sources[node.module].read_bytes()).body
            body += [each for each in others if getattr(each, "name", None) in wanted]
    return body


def _entries(body: list[ast.stmt], module: object) -> dict[str, list[str]]:
    entries = defaultdict(list, Constants=list(_variables(body, "py:data")))
    # Of overloads, the last stands for all.
    named = {n.name: n for n in body if isinstance(n, ast.FunctionDef | ast.ClassDef)}
    for node in named.values():
        if isinstance(node, ast.ClassDef):
            is_enum = isinstance(getattr(module, node.name, None), enum.EnumMeta)
            entries["Enums" if is_enum else "Classes"].append(_class(node))
        elif not node.name.startswith("_"):
            entries["Functions"].append(_function(node, module))
    return {kind: entries[kind] for kind in _KINDS if entries[kind]}


def _is_private(module: str) -> bool:
    parts = module.split(".")
    return "_internal" in parts or parts[-1].startswith("_")


def _sources(package: str) -> dict[str, Path]:
    """Each module's stub, or else its Python source."""
    (folder,) = map(Path, importlib.import_module(package).__path__)
    found = {}
    for file in sorted([*folder.rglob("*.py"), *folder.rglob("*.pyi")]):
        name = ".".join([package, *file.relative_to(folder).with_suffix("").parts])
        found[name.removesuffix(".__init__")] = file
    return found


def pages(package: str) -> Iterator[tuple[str, str]]:
    """The path and text of a page for each module, and of one for each kind of name in it."""
    sources = _sources(package)
    for name in itertools.filterfalse(_is_private, sources):
        module = importlib.import_module(name)
        if not (entries := _entries(_definitions(name, sources), module)):
            continue  # Only another name for a module.
        short = name.removeprefix(f"{package}.")
        for kind, texts in entries.items():
            head = rst.title(f"{kind} of {short}") + rst.directive("py:currentmodule", name)
            yield f"{name}/{kind.lower()}.rst", f"{head}In :py:mod:`{name}`.\n\n{''.join(texts)}"
        contents = "\n".join(f"{name}/{kind.lower()}" for kind in entries)
        parts = [rst.title(short), rst.directive("py:module", name), rst.docstring(module.__doc__)]
        yield (
            f"{name}.rst",
            "".join(parts) + rst.directive("toctree", "", [":maxdepth: 1"], contents),
        )
