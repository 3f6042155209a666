"""Lists what a program can see of the modules of `cuda.bindings`, without calling CUDA."""

import ctypes
import enum
import functools
import importlib
import importlib.util
import inspect
import pkgutil
from collections.abc import Iterator

Facts = Iterator[tuple[str, object]]

# The private names that clients use.
_LOADERS = ("_inspect_function_pointer", "_inspect_function_pointers")
_PRIVATE = {
    "_internal._fast_enum": ("FastEnum", "FastEnumMetaclass"),
    "_internal.utils": ("FunctionNotFoundError", "NotSupportedError"),
    "_version": ("__version__", "__version_tuple__"),
}

_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi)
)


def main(*module_names: str) -> dict:
    """The facts of each module that exists. Without names, those of all that the package has."""
    package = importlib.import_module("cuda.bindings")
    found = pkgutil.walk_packages(package.__path__, "cuda.bindings.")
    names = module_names or [each.name.removeprefix("cuda.bindings.") for each in found]
    return {name: _module(name) for name in names if _exists(name)}


def _exists(module_name: str) -> bool:
    try:
        return importlib.util.find_spec(f"cuda.bindings.{module_name}") is not None
    except ModuleNotFoundError:
        return False


def _module(module_name: str) -> dict:
    facts = {"the module": True}
    if "_helpers" in module_name:  # NVIDIA's own tests use these, which need pytest.
        return facts
    module = importlib.import_module(f"cuda.bindings.{module_name}")
    if (module_name.startswith("_") or "._" in module_name) and module_name != "_v2.nvrtc":
        private = _PRIVATE.get(module_name, _LOADERS)
        return facts | {name: True for name in private if name in vars(module)}
    for name in _public(module):
        value = getattr(module, name)
        if not _is_stray_import(value) and not _is_numbered(name):
            facts.update(_describe(module, name, value))
    if module_name.startswith("cy"):
        for name, capsule in module.__pyx_capi__.items():
            facts[f"capsule {name}"] = _capsule_name(capsule).decode()
    return facts


def _public(owner: object) -> list[str]:
    return [name for name in dir(owner) if not name.startswith("_")]


def _is_stray_import(value: object) -> bool:
    home = getattr(value, "__module__", None) or "cuda.bindings"
    return inspect.ismodule(value) or not home.startswith("cuda.bindings")


def _is_numbered(name: str) -> bool:
    """The numbers shift between releases. Such a type's fields are listed under its owner."""
    return name.startswith(("anon_struct", "anon_union", "_py_anon"))


def _describe(module, name: str, value: object) -> Facts:
    if isinstance(value, type):
        yield name, "class"
        yield from _class(module, name, value)
    elif name.endswith("_dtype"):
        yield from _dtype(name, value)
    elif callable(value):
        yield name, f"function {value.__name__}"
        yield from _parameters(name, value)
    else:
        yield name, f"{type(value).__name__} {value!r}"


def _dtype(name: str, dtype) -> Facts:
    base, shape = dtype.subdtype or (dtype, ())
    yield name, f"{base.str} {shape}"
    for field in base.names or ():
        yield f"{name}.{field} is at", base.fields[field][1]
        yield from _dtype(f"{name}.{field}", base.fields[field][0])


def _parameters(name: str, function) -> Facts:
    """Worded so that a further default, or a further optional parameter, contradicts nothing."""
    parameters = list(inspect.signature(function).parameters.values())
    for index, parameter in enumerate(parameters):
        yield f"{name} parameter {index}", f"{parameter.name} ({parameter.kind.description})"
        if parameter.default is not parameter.empty:
            yield f"{name} default of {parameter.name}", repr(parameter.default)
    required = sum(parameter.default is parameter.empty for parameter in parameters)
    for count in range(required, len(parameters) + 1):
        yield f"{name} takes {count} arguments", True


def _class(module, name: str, cls: type) -> Facts:
    for base in cls.__mro__:
        if "._" not in base.__module__ and not _is_numbered(base.__name__):
            yield f"{name} is a {base.__module__}.{base.__name__}", True
    if hasattr(cls, "__members__"):
        for member_name, member in cls.__members__.items():
            yield f"{name}.{member_name}", int(member)
            if issubclass(cls, enum.Enum):  # NVIDIA's later enums let the last alias win.
                yield f"{name}({int(member)})", cls(int(member)).name
        members = list(cls.__members__.values())
        for member in members:
            if all(other is member for other in members if other == member):
                yield f"{name}({int(member)})", member.name
        for first in sorted(members)[:1]:
            yield f"{name} shows its name in str()", str(first) == repr(first)
            yield f"{name} formats as", [f"{first}" == str(first), f"{first:>4}"]
    elif hasattr(cls, "from_ptr"):
        yield from _record(name, cls)
    elif hasattr(cls, "getPtr"):
        try:
            size = module.sizeof(cls)
        except TypeError:  # Declared inside another struct: its fields are listed there.
            return
        fresh = cls()
        yield f"sizeof {name}", size
        yield f"{name}()", ctypes.string_at(fresh.getPtr(), size).hex()
        yield from _fields(cls, size, [])


def _record(name: str, cls: type) -> Facts:
    fresh = cls()
    yield f"{name} is an array", hasattr(fresh, "__len__")
    for field in _public(fresh):
        value = getattr(fresh, field)
        if inspect.isroutine(value):
            yield from _parameters(f"{name}.{field}", value)
        elif not _is_numbered(type(value).__name__):
            shape = getattr(value, "shape", len(value) if hasattr(value, "__len__") else "")
            kinds = [each.__name__ for each in type(value).__mro__]
            kind = "recarray" if "recarray" in kinds else kinds[0]  # A subclass will do.
            yield f"{name}.{field} reads as", f"{kind} {shape}"
        if type(value) is int and field != "ptr":
            yield f"{name}.{field} starts as", value
            setattr(fresh, field, 1)
            stored = ctypes.string_at(fresh.ptr, 1)
            while not stored[-1]:
                stored = ctypes.string_at(fresh.ptr, len(stored) + 1)
            setattr(fresh, field, 0)
            yield f"{name}.{field} is stored at", len(stored) - 1


def _fields(cls: type, size: int, path: list[str]) -> Facts:
    """The fields of the member at `path` in `cls`: what each reads as, and where it is stored."""
    owner = cls()  # Held here, because NVIDIA's views do not hold their parent.
    member = functools.reduce(getattr, path, owner)
    for field in _public(member):
        label = ".".join([cls.__name__, *path, field])
        yield label, True
        try:
            value = getattr(member, field)
        except ValueError:  # Zero is no member of this field's enum. Older releases give None.
            value = None
        if value is None or inspect.isroutine(value):
            continue
        if not _is_numbered(type(value).__name__):
            length = f" of {len(value)}" if isinstance(value, bytes | list) else ""
            yield f"{label} reads as", type(value).__name__ + length
        if type(value) in (int, float):
            setattr(member, field, 1)
            stored = ctypes.string_at(owner.getPtr(), size)
            setattr(member, field, 0)
            yield f"{label} is stored at", size - len(stored.lstrip(b"\0"))
        elif hasattr(value, "getPtr"):
            yield from _fields(cls, size, [*path, field])
