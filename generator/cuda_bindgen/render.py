"""Turns plans into the files of the source tree, in memory."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import jinja2

from cuda_bindgen import __version__, resources
from cuda_bindgen.escaping import FILTERS
from cuda_bindgen.planner import OwnPackage, Plan
from cuda_bindgen.toolkit.newest import Header
from cuda_bindgen_compat.legacy import names, stages
from cuda_bindgen_compat.upgrade.earlier_forms import earlier_form

Tree = dict[str, bytes]

# In these paths, {package} is the folder of the import package.
_PROJECT_FILES = {
    "CMakeLists.txt": "project/CMakeLists.txt.j2",
    "pyproject.toml": "project/pyproject.toml.j2",
    "README.md": "project/README.md.j2",
    "report.md": "project/report.md.j2",
    "src/thunks.cpp": "loader/all_thunks.cpp.j2",
    "{package}/__init__.py": "project/init.py.j2",
    "{package}/_version.py": "project/version.py.j2",
    "{package}/_internal/_pyinstaller/hook-{module}.py": "project/pyinstaller_hook.py.j2",
}

_DROP_IN_FILES = {
    "_cuda_bindings_namespace.py": "legacy/namespace.py.j2",
    "{package}/RELEASE_NOTES.md": "legacy/release_notes.md.j2",
    "{package}/_internal/_handles.py": "project/handles.py.j2",
}

_LOADER_FILES = {
    "src/{name}/api.hpp": "loader/api.hpp.j2",
    "src/{name}/assertions.hpp": "loader/assertions.hpp.j2",
    "src/{name}/loader.cpp": "loader/loader.cpp.j2",
    "src/{name}/thunks.cpp": "loader/thunks.cpp.j2",
    "{package}/_internal/{name}.pyi": "stubs/loader.pyi.j2",
}

_LIBRARY_FILES = _LOADER_FILES | {
    "{package}/cy{name}.pxd": "cython/module.pxd.j2",
    "{package}/cy{name}.pyx": "cython/module.pyx.j2",
}

_SURFACE_FILES = {
    "src/{module}/types.hpp": "extension/types.hpp.j2",
    "src/{module}/types.cpp": "extension/types.cpp.j2",
    "src/{module}/functions.cpp": "extension/functions.cpp.j2",
    "{path}.pxd": "cython/handles.pxd.j2",
    "{path}.pyi": "stubs/module.pyi.j2",
}

_GUEST_FILES = {"{path}.py": "project/guest.py.j2", "{path}.pyi": "stubs/module.pyi.j2"}

_ALIAS_FILES = {"pxd": "project/alias.pxd.j2", "pyi": "stubs/alias.pyi.j2"}

_COPIED_FOLDERS = {
    "{package}": resources.BINDINGS / "python" / "common",
    "support": resources.BINDINGS / "cmake",
    "support/runtime": resources.BINDINGS / "runtime",
    "support/cuda": resources.BINDINGS / "cuda",
    "stand_ins": resources.STAND_INS / "graphics",
}

_DROP_IN_FOLDERS = {
    "{package}": resources.BINDINGS / "python" / "drop_in",
    ".": resources.BINDINGS / "python" / "top_level",
}


@dataclass(frozen=True)
class Package:
    """What the templates know beside the plans."""

    version: str
    major: int
    minor: int
    static_libraries: tuple[str, ...]
    runtime_wheels: tuple[str, ...]
    legacy_stage: str
    own_headers: dict[str, Header] = field(default_factory=dict)
    other_requirements: tuple[str, ...] = ()  # Of [all], for wheels with versions of their own.
    extras: dict[str, list[str]] = field(default_factory=dict)  # Each installs one library.
    own: OwnPackage | None = None  # Without it, this is the drop-in for NVIDIA's package.
    system: str = "linux"
    needed_wheels: tuple[str, ...] = ()  # Those that it depends on, with no extra.
    generator: str = f"cuda-bindgen {__version__}"

    @property
    def name(self) -> str:
        return self.own.name if self.own else "cuda-bindings"

    @property
    def module(self) -> str:
        return self.own.module if self.own else "cuda.bindings"

    @property
    def folder(self) -> str:
        return self.module.replace(".", "/")

    @property
    def always_imported(self) -> tuple[str, ...]:
        """The modules that are attributes of the package once any library is imported."""
        return () if self.own else ("utils",)

    def path_of(self, module: str) -> str:
        return f"{self.folder}/{module.replace('.', '/')}"

    @property
    def toolkit_version(self) -> str:
        return f"{self.major}.{self.minor}"

    @property
    def version_number(self) -> int:
        return self.major * 1000 + self.minor * 10

    @property
    def legacy_warning(self) -> str | None:
        """The category that legacy names warn with, or None where they are removed."""
        return stages.WARNINGS.get(self.legacy_stage)


def _environment(package: Package) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader(
            [
                jinja2.FileSystemLoader(resources.TEMPLATES),
                jinja2.PrefixLoader(
                    {"legacy": jinja2.FileSystemLoader(resources.COMPAT / "templates")}
                ),
            ]
        ),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(FILTERS)
    environment.globals["package"] = package
    environment.globals["legacy"] = names
    environment.globals["earlier_form"] = earlier_form
    return environment


def _copies(target: str, source: Path) -> Iterator[tuple[str, bytes]]:
    for file in sorted(source.rglob("*")):
        if file.is_file() and "__pycache__" not in file.parts and not file.name.startswith("."):
            yield (target / file.relative_to(source)).as_posix(), file.read_bytes()


def _add_parents(tree: Tree, package: Package, module: str) -> None:
    while module := module.rpartition(".")[0]:
        tree.setdefault(f"{package.path_of(module)}/__init__.py", b"")


def _legacy_files(tree: Tree, package: Package) -> Iterator[tuple[str, str, dict[str, object]]]:
    """The path, template and values of each file that keeps a legacy name working."""
    yield "_cuda_bindings_namespace.pth", "legacy/hook.pth.j2", {}
    yield "cuda/__init__.pxd", "legacy/package.pxd.j2", {}
    for rename in names.MODULES:
        if f"{package.path_of(rename.new_leaf)}.pxd" not in tree:
            continue  # The toolkit lacks this library.
        path = rename.old.replace(".", "/")
        yield f"{path}.py", "legacy/module.py.j2", {"rename": rename}
        yield f"{path}.pxd", "legacy/module.pxd.j2", {"rename": rename}
        if rename in names.PYTHON_MODULES:
            yield f"{path}.pyi", _ALIAS_FILES["pyi"], {"target": rename.new_leaf}


def _surfaces(plan: Plan) -> Iterator[tuple[Plan, str]]:
    """Each with the module that holds its code, if that is another."""
    for surface in plan["surfaces"]:
        yield surface, ""
        yield from ((guest, surface["module"]) for guest in surface["guests"])


def render(package: Package, plans: Sequence[Plan], only_loaded: Sequence[Plan] = ()) -> Tree:
    """The libraries in `only_loaded` get a loader, and no other module."""
    environment = _environment(package)
    tree = {"LICENSE": resources.LICENSE.read_bytes()}

    def add(path: str, template: str, **values: object) -> None:
        tree[path] = environment.get_template(template).render(values).encode()

    folders = [*_COPIED_FOLDERS.items(), *({} if package.own else _DROP_IN_FOLDERS).items()]
    folders.append(("{package}", resources.BINDINGS / "python" / package.system))
    for target, source in folders:
        tree.update(_copies(target.format(package=package.folder), source))
    for path, template in (_PROJECT_FILES | ({} if package.own else _DROP_IN_FILES)).items():
        path = path.format(package=package.folder, module=package.module)
        add(path, template, plans=plans, loaded=[*only_loaded, *plans])
    for plan in only_loaded:
        for path, template in _LOADER_FILES.items():
            add(path.format(package=package.folder, name=plan["library"]["name"]), template, **plan)
    for plan in plans:
        for path, template in _LIBRARY_FILES.items():
            add(path.format(package=package.folder, name=plan["library"]["name"]), template, **plan)
        for surface, host in _surfaces(plan):
            module = surface["module"]
            for path, template in (_GUEST_FILES if host else _SURFACE_FILES).items():
                path = path.format(module=module, path=package.path_of(module))
                add(path, template, **plan, **surface, surface=surface, host=host)
            _add_parents(tree, package, module)
        for alias, target in plan["library"]["aliases"].items():
            add(f"{package.path_of(alias)}.py", "project/alias.py.j2", target=target)
            _add_parents(tree, package, alias)
            for suffix, template in _ALIAS_FILES.items():
                if f"{package.path_of(target)}.{suffix}" in tree:
                    add(f"{package.path_of(alias)}.{suffix}", template, target=target)
    for name, header in package.own_headers.items():
        tree[f"headers/{name}/{header.path.name}"] = header.path.read_bytes()
    if package.legacy_warning:
        for path, template, values in _legacy_files(tree, package):
            add(path, template, **values)
    return tree
