"""Reads and writes C's values by the tables of types that the thunks have."""

import ctypes
import enum
import functools
import operator
from collections.abc import Mapping, Sequence
from types import SimpleNamespace
from typing import Any, NamedTuple

Kind = enum.IntEnum(
    "Kind",
    "VOID BOOL SIGNED UNSIGNED FLOAT CHAR ENUM HANDLE POINTER ARRAY STRUCT UNION CHOICE",
    start=0,
)
_FLOATS: "dict[int, type[ctypes._SimpleCData[float]]]" = {4: ctypes.c_float, 8: ctypes.c_double}


class Type(NamedTuple):
    kind: int
    name: str
    size: int
    target: int
    first: int
    length: int  # Of its members, or of an array.


class Member(NamedTuple):
    """A parameter, a field, an enumerator or a choice. See hook/description.hpp."""

    name: str
    type: int
    value: int
    counter: int
    is_read: bool
    is_written: bool
    first_bit: int
    bits: int


def load(address: int, size: int = 8, signed: bool = False) -> int:
    return int.from_bytes(ctypes.string_at(address, size), "little", signed=signed)


def store(address: int, size: int, number: int) -> None:
    ctypes.memmove(address, number.to_bytes(size, "little", signed=number < 0), size)


def encoded(text: str | bytes) -> bytes:
    return (
        text.encode(errors="surrogateescape")
        if isinstance(text, str)
        else memoryview(text).tobytes()
    )


@functools.cache
def _lasting_text(text: bytes) -> "ctypes.Array[ctypes.c_char]":
    return ctypes.create_string_buffer(text)


class Types:
    def __init__(self, types: list[tuple[Any, ...]], members: list[tuple[Any, ...]]) -> None:
        self._types = list(map(Type._make, types))
        self._members = members

    def __getitem__(self, index: int) -> Type:
        return self._types[index]

    def named(self, name: str) -> Type:
        return next(each for each in self._types if each.name == name)

    def members(self, first: int, length: int) -> list[Member]:
        return list(map(Member._make, self._members[first : first + length]))

    def read(self, type: Type, address: int) -> Any:
        """A copy: a number, bytes, a list or a namespace of fields. A pointer is not followed."""
        if type.kind == Kind.POINTER:
            return Pointer(self, self[type.target], load(address))
        if type.kind == Kind.ARRAY:
            item = self[type.target]
            if item.kind == Kind.CHAR:
                return ctypes.string_at(address, type.size)
            return [self.read(item, address + index * item.size) for index in range(type.length)]
        if type.kind in (Kind.STRUCT, Kind.UNION):
            fields = self.members(type.first, type.length)
            return SimpleNamespace(**{each.name: self._field(each, address) for each in fields})
        if type.kind == Kind.FLOAT:
            return _FLOATS[type.size].from_address(address).value
        is_ordinal = type.kind == Kind.HANDLE and type.size < 8
        return load(address, type.size, is_ordinal or type.kind in (Kind.SIGNED, Kind.ENUM))

    def _field(self, field: Member, owner: int) -> Any:
        if not field.bits:
            return self.read(self[field.type], owner + field.value)
        size = (field.first_bit + field.bits + 7) // 8
        return load(owner + field.value, size) >> field.first_bit & (1 << field.bits) - 1

    def write(self, type: Type, address: int, value: Any) -> None:
        """A struct takes a dict, and its other fields stay as they are."""
        if type.kind in (Kind.STRUCT, Kind.UNION):
            self._write_fields(type, address, value)
        elif type.kind == Kind.ARRAY:
            self.write_items(self[type.target], address, type.length, value)
        elif type.kind == Kind.FLOAT:
            _FLOATS[type.size].from_address(address).value = value
        elif type.kind == Kind.POINTER and isinstance(value, str | bytes):
            store(address, type.size, ctypes.addressof(_lasting_text(encoded(value))))
        elif isinstance(value, str | bytes | float) or not hasattr(value, "__int__"):
            raise TypeError(f"expected an int or a handle, got {value!r}")
        else:
            store(address, type.size, int(value))

    def write_items(self, item: Type, address: int, room: int, items: Sequence[Any]) -> None:
        """As many as there is room for. A str ends in a NUL, even where it is cut."""
        if isinstance(items, str | bytes) and item.size == 1:
            data = encoded(items)[: max(room - isinstance(items, str), 0)] + b"\0"
            ctypes.memmove(address, data, max(min(len(data), room), 0))
            return
        for index, each in zip(range(room), items, strict=False):
            self.write(item, address + index * item.size, each)

    def _write_fields(self, type: Type, address: int, values: Any) -> None:
        values = vars(values) if isinstance(values, SimpleNamespace) else values
        if not isinstance(values, Mapping):
            raise TypeError(f"expected a dict of the fields of {type.name}, got {values!r}")
        fields = {each.name: each for each in self.members(type.first, type.length)}
        for name, value in values.items():
            if (field := fields.get(name)) is None:
                raise TypeError(f"{type.name} has no field {name!r}, but {', '.join(fields)}")
            place = address + field.value
            if field.bits:
                size = (field.first_bit + field.bits + 7) // 8
                mask = (1 << field.bits) - 1 << field.first_bit
                store(place, size, load(place, size) & ~mask | value << field.first_bit & mask)
            else:
                self.write(self[field.type], place, value)


class Pointer:
    """A pointer of C, which is good until the call returns. Read and write it as `pointer[0]`."""

    def __init__(self, types: Types, item: Type, address: int, length: int | None = None) -> None:
        self._types, self._item, self._address, self._length = types, item, address, length

    def __int__(self) -> int:
        return self._address

    def __bool__(self) -> bool:
        return self._address != 0

    def __repr__(self) -> str:
        return f"<Pointer {self._address:#x}>"

    def __iter__(self) -> Any:
        if self._length is None:
            raise TypeError("the length of this pointer is not known: index it")
        return (self[index] for index in range(self._length))

    def _place(self, index: int) -> int:
        index = operator.index(index)
        if not self or index < 0 or (self._length is not None and index >= self._length):
            raise IndexError(f"{self!r} has no item {index}")
        return self._address + index * self._item.size

    def __getitem__(self, index: int) -> Any:
        return self._types.read(self._item, self._place(index))

    def __setitem__(self, index: int, value: Any) -> None:
        self._types.write(self._item, self._place(index), value)
