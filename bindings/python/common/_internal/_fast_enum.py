"""The base of enums whose members show their name. cuda.core and numba-cuda import it."""

import enum

from . import once


@once
class FastEnumMetaclass(enum.EnumMeta):
    """The metaclass of all enums of the bindings."""

    def __contains__(cls, value: object) -> bool:
        # Before 3.12, Python refuses a plain int here.
        if isinstance(value, cls):
            return True
        return isinstance(value, int) and value in cls._value2member_map_


@once
class FastEnum(enum.IntEnum, metaclass=FastEnumMetaclass):
    """An IntEnum whose str() is its repr(). A member is `NAME = value` or `NAME = value, doc`."""

    def __new__(cls, value: int, doc: str | None = None) -> "FastEnum":
        member = int.__new__(cls, value)
        member._value_ = int(value)
        if doc is not None:
            member.__doc__ = doc
        return member

    def __str__(self) -> str:
        return repr(self)

    def __format__(self, specification: str) -> str:
        return format(int(self), specification) if specification else str(self)
