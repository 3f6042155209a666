"""Samples, the plain data that stands for C values, and their way into and out of both languages.

A sample is a number, bytes, a dict of some fields of a struct, a list of the items of an array,
a `Pointee` or a `Form`. None stands for a value that is of no interest.
"""

import ctypes
from collections.abc import Iterator
from dataclasses import dataclass

from fakes import Fake, Pointer
from fakes.memory import type_named

Facts = Iterator[tuple[str, object]]


@dataclass
class Pointee:
    """What a pointer points to. A single value is that value in Python too, and not a list."""

    sample: object
    cast: str | None = None  # Its type, if the pointer is void*.

    @property
    def items(self) -> list:
        return self.sample if isinstance(self.sample, list) else [self.sample]


@dataclass
class Form:
    """A Python object, and the sample that C should get for it."""

    python: object
    c: object


def to_python(module, model: dict, ctype: dict, sample):
    """The object that a program would pass for a sample."""
    cls = getattr(module, ctype.get("name") or "", None)
    match sample:
        case Form():
            return sample.python
        case Pointee(cast=None):
            return to_python(module, model, ctype["to"], sample.sample)
        case Pointee():
            return to_python(module, model, type_named(model, sample.cast), sample.sample)
        case list():
            return [to_python(module, model, ctype.get("of") or ctype["to"], x) for x in sample]
        case dict():
            return _fill(module, model, ctype, sample, cls())
    return cls(sample) if cls and not isinstance(sample, bytes) else sample


def is_blob(sample: dict) -> bool:
    """Whether a struct is only bytes. A UUID's are read-only, and some releases hide others."""
    return list(sample) in (["bytes"], ["reserved"])


def _fill(module, model: dict, ctype: dict, sample: dict, struct):
    for name, item in sample.items():
        field = model["records"][ctype["record"]]["fields"][name]["type"]
        if isinstance(item, dict):
            _fill(module, model, field, item, getattr(struct, name))
        elif is_blob(sample) and (name == "bytes" or not hasattr(struct, name)):
            ctypes.memmove(struct.getPtr(), item, len(item))
        else:
            setattr(struct, name, to_python(module, model, field, item))
    return struct


def write(fake: Fake, pointer: Pointer, sample: Pointee | list | bytes) -> None:
    """Writes a sample where a pointer points, as the library would."""
    if isinstance(sample, bytes):
        return pointer.write(sample)
    if isinstance(sample, Pointee) and sample.cast:
        pointer = pointer.cast(sample.cast)
    for index, item in enumerate(sample.items if isinstance(sample, Pointee) else sample):
        if isinstance(item, Pointee):  # Into memory of the caller's.
            write(fake, pointer[index], item)
        elif isinstance(item, Form):  # Into memory of the library's.
            pointer[index] = fake.allocate(4096)
            write(fake, pointer[index], item.c)
        elif item is not None:
            pointer[index] = item
    return None


# The next three word their facts alike, so that each can be compared with the others.


def facts_of(path: str, sample) -> Facts:
    """The sample itself."""
    match sample:
        case Form():
            yield from facts_of(path, sample.c)
        case Pointee():
            yield from facts_of(path, sample.sample)
        case dict():
            for name, item in sample.items():
                yield from facts_of(f"{path}.{name}", item)
        case list():
            yield path, f"{len(sample)} items"
            for index, item in enumerate(sample):
                yield from facts_of(f"{path}[{index}]", item)
        case bytes():
            yield path, repr(sample)
        case int() | float():
            yield path, sample


def facts_in_c(path: str, sample, value) -> Facts:
    """What C has in the sample's place. An address that the package chose is never a fact."""
    is_null = isinstance(value, Pointer) and not value
    match sample:
        case Form():
            yield from facts_in_c(path, sample.c, value)
        case []:
            yield path, "0 items" if is_null else "not NULL"
        case Pointee() | list() | bytes() if is_null:
            yield path, "NULL"
        case Pointee():
            pointer = value.cast(sample.cast) if sample.cast else value
            target = pointer if isinstance(sample.sample, list) else pointer[0]
            yield from facts_in_c(path, sample.sample, target)
        case dict():
            for name, item in sample.items():
                yield from facts_in_c(f"{path}.{name}", item, getattr(value, name))
        case list():
            yield path, f"{len(sample)} items"
            for index, item in enumerate(sample):
                yield from facts_in_c(f"{path}[{index}]", item, value[index])
        case bytes():
            yield path, repr(value.read(len(sample)) if isinstance(value, Pointer) else value)
        case int() | float():
            yield path, value


def facts_in_python(path: str, sample, value, *, is_field: bool = False) -> Facts:
    """What Python has in the sample's place, and its type."""
    if isinstance(sample, Pointee):
        sample = sample.sample
    if sample is None:
        return
    if not (is_field and isinstance(sample, dict)):  # Such a type may have no lasting name.
        yield f"type of {path}", type(value).__name__
    if isinstance(value, list):
        yield path, f"{len(value)} items"
        items = sample if isinstance(sample, list) else []
        for index, (item, found) in enumerate(zip(items, value, strict=False)):
            yield from facts_in_python(f"{path}[{index}]", item, found)
    elif isinstance(value, bytes | bytearray):
        yield path, repr(bytes(value))
    elif value is None or isinstance(value, float):
        yield path, value
    elif isinstance(sample, dict):
        for name, item in sample.items():
            is_hidden = is_blob(sample) and not hasattr(value, name)
            field = (
                ctypes.string_at(value.getPtr(), len(item)) if is_hidden else getattr(value, name)
            )
            yield from facts_in_python(f"{path}.{name}", item, field, is_field=True)
    else:
        yield path, int(value)
