"""Lists what a program can see of one module of `cuda.bindings` without calling CUDA."""

import ctypes
import enum
import functools
import importlib
import inspect
from collections.abc import Iterator

Facts = Iterator[tuple[str, object]]

_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi)
)


def main(module_name: str) -> dict:
    module = importlib.import_module(f"cuda.bindings.{module_name}")
    facts = {}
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
    return name.startswith(("anon_struct", "anon_union"))


def _describe(module, name: str, value: object) -> Facts:
    if isinstance(value, type):
        yield name, "class"
        yield from _class(module, name, value)
    elif callable(value):
        yield name, f"function {value.__name__}"
        yield from _parameters(name, value)
    else:
        yield name, f"{type(value).__name__} {value!r}"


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
    elif hasattr(cls, "getPtr"):
        try:
            size = module.sizeof(cls)
        except TypeError:  # Declared inside another struct: its fields are listed there.
            return
        fresh = cls()
        yield f"sizeof {name}", size
        yield f"{name}()", ctypes.string_at(fresh.getPtr(), size).hex()
        yield from _fields(cls, size, [])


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
