"""Reads and writes C memory by the types of the model that `fakes.headers` describes."""

import ctypes
import struct
import sys

_FLOAT_FORMATS = {4: "f", 8: "d"}


def type_named(model: dict, name: str) -> dict:
    """A type of the headers, or a pointer to one."""
    if name.endswith("*"):
        return {"kind": "pointer", "size": 8, "to": type_named(model, name[:-1])}
    return {**model["types"][name], "name": name}


def load(model: dict, ctype: dict, address: int):
    """The value at an address: a number, a Pointer, a Record, bytes for char[N], or a list."""
    kind = ctype["kind"]
    if "size" not in ctype:
        raise TypeError(f"cannot read a value of {kind} type: cast the pointer first")
    if kind == "record":
        return Record(model, ctype, address)
    if kind == "array" and ctype["of"]["size"] > 1:
        return Pointer(address, model, ctype["of"])[: ctype["length"]]
    data = ctypes.string_at(address, ctype["size"])
    if kind == "array":
        return data
    if kind == "float":
        return struct.unpack(_FLOAT_FORMATS[len(data)], data)[0]
    number = int.from_bytes(data, sys.byteorder, signed=bool(ctype.get("signed")))
    return Pointer(number, model, ctype["to"]) if kind == "pointer" else number


def store(model: dict, ctype: dict, address: int, value) -> None:
    """Writes a number, bytes, a list for an array, or a dict of some fields for a struct."""
    kind = ctype["kind"]
    if "size" not in ctype:
        raise TypeError(f"cannot write a value of {kind} type: cast the pointer first")
    if isinstance(value, dict):
        for name, item in value.items():
            setattr(Record(model, ctype, address), name, item)
    elif isinstance(value, list):
        if kind != "array" or len(value) > ctype["length"]:
            raise ValueError(f"{len(value)} items do not fit in this {kind}")
        Pointer(address, model, ctype["of"]).write(value)
    elif kind in ("record", "array"):
        data = bytes(value)
        if len(data) > ctype["size"]:
            raise ValueError(f"{len(data)} bytes do not fit in {ctype['size']}")
        ctypes.memmove(address, data, len(data))
    elif kind == "float":
        ctypes.memmove(address, struct.pack(_FLOAT_FORMATS[ctype["size"]], value), ctype["size"])
    else:
        data = int(value).to_bytes(ctype["size"], sys.byteorder, signed=int(value) < 0)
        ctypes.memmove(address, data, len(data))


class Pointer(int):
    """An address that knows what it points to: `p[0]`, `p[:n]` and `p[0] = 1` work as in C."""

    __iter__ = None  # Nothing says where it would end.

    def __new__(cls, address: int, model: dict, target: dict):
        self = super().__new__(cls, address)
        self._model, self.target = model, target
        return self

    def __repr__(self) -> str:
        return hex(self)

    def __getitem__(self, index: int | slice):
        if isinstance(index, slice):
            return [self[i] for i in range(index.start or 0, index.stop)]
        return load(self._model, self.target, self._at(index))

    def __setitem__(self, index: int, value) -> None:
        store(self._model, self.target, self._at(index), value)

    def cast(self, name: str) -> "Pointer":
        """The same address as a pointer to a type of the headers, such as "int" or "void*"."""
        return Pointer(self, self._model, type_named(self._model, name))

    def read(self, size: int) -> bytes:
        return ctypes.string_at(self._at(0), size)

    def string(self) -> bytes:
        """The bytes up to the first NUL."""
        return ctypes.string_at(self._at(0))

    def write(self, value) -> None:
        """Writes bytes as they are, a list item by item, and anything else as the first item."""
        if isinstance(value, bytes):
            ctypes.memmove(self._at(0), value, len(value))
        else:
            for index, item in enumerate(value if isinstance(value, list) else [value]):
                self[index] = item

    def _at(self, index: int) -> int:
        if not self:
            raise ValueError("the pointer is NULL")
        return self + index * self.target.get("size", 0)


class Record:
    """A live view of a struct or union, with its fields as attributes. `bytes()` copies it."""

    def __init__(self, model: dict, ctype: dict, address: int):
        fields = model["records"][ctype["record"]]["fields"]
        vars(self).update(_model=model, _size=ctype["size"], _address=address, _fields=fields)

    def __getattr__(self, name: str):
        return load(self._model, *self._locate(name))

    def __setattr__(self, name: str, value) -> None:
        store(self._model, *self._locate(name), value)

    def __bytes__(self) -> bytes:
        return ctypes.string_at(self._address, self._size)

    def __repr__(self) -> str:
        return repr({name: getattr(self, name) for name in self._fields})

    def _locate(self, name: str) -> tuple[dict, int]:
        if name not in self._fields:
            raise AttributeError(f"no field {name} among {', '.join(self._fields)}")
        return self._fields[name]["type"], self._address + self._fields[name]["offset"]
