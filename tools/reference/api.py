"""The pages of an installed package: what its stubs declare, with its docstrings."""

import ast
import enum
import importlib.util
import inspect
import itertools
import re
from collections import ChainMap, defaultdict
from collections.abc import Iterator
from pathlib import Path

from reference import rst
from reference.rst import Targets

_KINDS = ("Classes", "Enums", "Constants")
_GROUP = re.compile(r"\n\nGroup\n-----\n(.*)\Z")
_MEMBER = ":no-contents-entry:"
_DEFINED = re.compile(r"\.\. py:\w+:: (\w+)")
_MOST_NAMES = 250  # On a page, with members. Each takes about 600 bytes of HTML.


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


def _function(node: ast.FunctionDef, module: object, targets: Targets) -> str:
    """A compiled function's own docstring says more than its stub's, after a first signature."""
    text = inspect.getdoc(getattr(module, node.name)) or ""
    if text.startswith(f"{node.name}("):
        text = text.partition("\n\n")[2]
    body = _remarks(node) + rst.docstring(
        _GROUP.sub("", text or ast.get_docstring(node) or ""), targets
    )
    return rst.directive("py:function", _signature(node), body=body)


def _variables(body: list[ast.stmt], directive: str, targets: Targets) -> Iterator[str]:
    for node, following in zip(body, [*body[1:], None], strict=True):
        match node:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                options = [_MEMBER]
                if value and not isinstance(value, ast.Call | ast.Attribute):
                    options.append(f":value: {ast.unparse(value)}")
            case _:
                continue
        match following:
            case ast.Expr(ast.Constant(str(text))):
                description = rst.docstring(inspect.cleandoc(text), targets)
            case _:
                description = ""
        if not name.startswith("_") and name != "TYPE_CHECKING":
            yield rst.directive(directive, name, options, description)


def _member(node: ast.FunctionDef, targets: Targets) -> str:
    decorators, body = _decorators(node), rst.docstring(ast.get_docstring(node), targets)
    is_private = node.name.startswith("_") and node.name != "__call__"
    if is_private or f"{node.name}.setter" in decorators:
        return ""
    if "property" in decorators and node.returns:
        options = [_MEMBER, f":type: {ast.unparse(node.returns)}"]
        return rst.directive("py:attribute", node.name, options, body)
    options = [_MEMBER, *([":classmethod:"] if "classmethod" in decorators else [])]
    return rst.directive("py:method", _signature(node), options, body)


def _class(node: ast.ClassDef, targets: Targets) -> str:
    methods = [each for each in node.body if isinstance(each, ast.FunctionDef)]
    constructors = (_parameters(m) for m in methods if m.name in ("__new__", "__init__"))
    bases = ", ".join(f":py:class:`{ast.unparse(base)}`" for base in node.bases)
    body = [
        _remarks(node),
        rst.docstring(ast.get_docstring(node), targets),
        bases and f"Base: {bases}\n\n",
    ]
    body += [
        *_variables(node.body, "py:attribute", targets),
        *(_member(m, targets) for m in methods),
    ]
    return rst.directive("py:class", f"{node.name}({next(constructors, '')})", body="".join(body))


def _definitions(name: str, sources: dict[str, Path]) -> list[ast.stmt]:
    """A module's statements, with the definitions that it offers from a private module."""
    module = importlib.import_module(name)
    offered = getattr(module, "__all__", ())
    body = ast.parse(sources[name].read_bytes()).body
    for node in [each for each in body if isinstance(each, ast.ImportFrom)]:
        home = importlib.util.resolve_name(
            "." * node.level + (node.module or ""), module.__package__
        )
        if home in sources and _is_private(home):
            wanted = {each.name for each in node.names if each.name in offered}
            others = ast.parse(sources[home].read_bytes()).body
            body += [each for each in others if getattr(each, "name", None) in wanted]
    return body


def _entries(body: list[ast.stmt], module: object, targets: Targets) -> dict[str, list[str]]:
    """By the title of their page: the header's groups of functions, and then the other kinds."""
    groups = defaultdict(list)
    kinds: dict[str, list[str]] = {kind: [] for kind in _KINDS}
    kinds["Constants"] += _variables(body, "py:data", targets)
    # Of overloads, the last stands for all.
    named = {n.name: n for n in body if isinstance(n, ast.FunctionDef | ast.ClassDef)}
    for node in named.values():
        if isinstance(node, ast.ClassDef):
            is_enum = isinstance(getattr(module, node.name, None), enum.EnumMeta)
            kinds["Enums" if is_enum else "Classes"].append(_class(node, targets))
        elif not node.name.startswith("_"):
            group = _GROUP.search((ast.get_docstring(node) or "").rstrip())
            groups[group[1] if group else ""].append(_function(node, module, targets))
    if others := groups.pop("", None):
        groups["Other functions" if groups else "Functions"] += others
    for kind in filter(kinds.get, kinds):
        groups[kind] += kinds[kind]
    return groups


def _short_pages(entries: dict[str, list[str]]) -> Iterator[tuple[str, list[str]]]:
    """A page with many names is cut into ranges of the alphabet."""
    for title, texts in entries.items():
        parts: list[dict[str, str]] = []
        count = _MOST_NAMES
        for text in sorted(texts, key=lambda text: _DEFINED.findall(text)[0].lower()):
            names = _DEFINED.findall(text)
            if count + len(names) > _MOST_NAMES:
                parts.append({})
                count = 0
            parts[-1][names[0]] = text
            count += len(names)
        if len(parts) == 1:
            yield title, texts
            continue
        for part in parts:
            ends = dict.fromkeys([next(iter(part)), next(reversed(part))])
            yield f"{title}: {' to '.join(ends)}", list(part.values())


def _targets(body: list[ast.stmt], module: str) -> dict[str, str]:
    """A module's functions, classes, constants and enum members, and its classes' fields."""
    found = {}
    for node in body:
        match node:
            case ast.FunctionDef(name) | ast.AnnAssign(ast.Name(name)):
                found[name] = f"{module}.{name}"
            case ast.ClassDef(name):
                found[name] = f"{module}.{name}"
                for member in node.body:
                    match member:
                        case ast.Assign([ast.Name(inner)]) if "_" in inner:  # Not NVML's `GPU`.
                            found.setdefault(inner, f"{module}.{name}.{inner}")
                        case ast.FunctionDef(inner):
                            found[f"{name}.{inner}"] = f"{module}.{name}.{inner}"
    # A plain word in backticks is more likely a parameter.
    return {name: full for name, full in found.items() if not name.isalpha() or not name.islower()}


def _is_private(module: str) -> bool:
    return "._" in module


def _sources(package: str) -> dict[str, Path]:
    """Each module's stub, or else its Python source."""
    (folder,) = map(Path, importlib.import_module(package).__path__)
    found = {}
    for file in sorted([*folder.rglob("*.py"), *folder.rglob("*.pyi")]):
        name = ".".join([package, *file.relative_to(folder).with_suffix("").parts])
        found[name.removesuffix(".__init__")] = file
    return found


def pages(package: str) -> Iterator[tuple[str, str]]:
    """The path and text of a page for each module, and of one for each group of names in it."""
    sources = _sources(package)
    public = itertools.filterfalse(_is_private, sources)
    bodies = {name: _definitions(name, sources) for name in public}
    own = {name: _targets(body, name) for name, body in bodies.items()}
    anywhere: dict[str, str] = {}
    for name in sorted(own, key=len, reverse=True):  # The module with the shortest name wins.
        anywhere |= own[name] | {f.removeprefix(f"{package}."): f for f in own[name].values()}
    for name, body in bodies.items():
        module, targets = importlib.import_module(name), ChainMap(own[name], anywhere)
        if not (entries := _entries(body, module, targets)):
            continue  # Only another name for a module.
        paths: list[str] = []
        for title, texts in _short_pages(entries):
            path = f"{name}/{'-'.join(re.findall('[a-z0-9]+', title.lower()))}"
            paths.append(f"{path}-{len(paths)}" if path in paths or path.endswith("/") else path)
            head = rst.title(title) + rst.directive("py:currentmodule", name)
            yield f"{paths[-1]}.rst", f"{head}In :py:mod:`{name}`.\n\n{''.join(texts)}"
        parts = [rst.title(name.removeprefix(f"{package}.")), rst.directive("py:module", name)]
        parts.append(rst.docstring(module.__doc__, targets))
        parts.append(rst.directive("toctree", "", [":maxdepth: 1"], "\n".join(paths)))
        yield f"{name}.rst", "".join(parts)
