"""Makes the enum classes."""

import enum

from ._fast_enum import FastEnum


def _reduce_member(member: enum.IntEnum, protocol: object) -> tuple[object, ...]:
    cls, value = type(member), int(member)
    return (cls, (value,)) if value in cls._value2member_map_ else (any_member, (cls, value))


def make_enum(
    metaclass: type[enum.EnumMeta],
    qualified_name: str,
    doc: str,
    members: list[tuple[str, int, str]],
    shows_name: bool,
) -> enum.EnumMeta:
    """An IntEnum in which the first name of a value wins, and each member has its own __doc__."""
    module, _, name = qualified_name.rpartition(".")
    bases = (FastEnum if shows_name else enum.IntEnum,)
    namespace = metaclass.__prepare__(name, bases)
    namespace["__module__"] = module
    namespace["__doc__"] = doc
    namespace["__reduce_ex__"] = _reduce_member
    for member, value, _ in members:
        namespace[member] = value
    cls = metaclass(name, bases, namespace)
    for member, _, text in reversed(members):
        cls._member_map_[member].__doc__ = text
        if member not in ("name", "value"):
            # Python 3.11 would reach the member through a descriptor that is written in Python.
            type.__setattr__(cls, member, cls._member_map_[member])
    return cls


_unlisted: dict[tuple[type, int], enum.IntEnum] = {}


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
