"""What the extension modules make their enum classes from."""

import enum

from . import shared
from ._fast_enum import FastEnum

Enum = enum.Enum
standard_call = enum.EnumMeta.__call__


def _reduce_member(member: enum.IntEnum, protocol: object) -> tuple[object, ...]:
    cls, value = type(member), int(member)
    return (cls, (value,)) if value in cls._value2member_map_ else (any_member, (cls, value))


def _prototype(metaclass: type[enum.EnumMeta], base: type[enum.IntEnum]) -> tuple[object, ...]:
    namespace = metaclass.__prepare__("Prototype", (base,))
    namespace["__reduce_ex__"] = _reduce_member
    return (base,), dict(vars(metaclass("Prototype", (base,), namespace)))


_prototypes: list[tuple[object, ...]] = shared.setdefault("prototypes", [])


def prototypes(metaclass: type[enum.EnumMeta]) -> tuple[object, ...]:
    """The metaclass of all modules' enums, and the bases and attributes of two with no members.

    The second shows its members' names in str().
    """
    if not _prototypes:
        made = [_prototype(metaclass, base) for base in (enum.IntEnum, FastEnum)]
        _prototypes.append((metaclass, *made))
    return _prototypes[0]


_unlisted: dict[tuple[type, int], enum.IntEnum] = shared.setdefault("unlisted", {})


def any_member(cls: type[enum.IntEnum], value: int) -> enum.IntEnum:
    """The member for a value from C. One that the header lacks is not listed in the class."""
    listed = cls._value2member_map_.get(value, _unlisted.get((cls, value)))
    if isinstance(listed, cls):
        return listed
    member = int.__new__(cls, value)
    member._name_ = f"UNLISTED_{value}"
    member._value_ = value
    member.__doc__ = "A value that the headers of these bindings do not list."
    # Fields of a union can show any number at all, so only so many are remembered.
    return _unlisted.setdefault((cls, value), member) if len(_unlisted) < 1024 else member
