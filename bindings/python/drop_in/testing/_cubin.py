"""Learns the kernels and variables of device code. nvJitLink first makes a cubin of other forms."""

import ctypes
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from .._internal import driver as loader
from ..driver import CUresult
from ._errors import Refusal, require

_ELF, _FATBIN = b"\x7fELF", b"\x50\xed\x55\xba"
_OBJECT, _FUNCTION, _NO_BITS = 1, 2, 8
_IS_KERNEL, _IS_MANAGED = 0x10, 0x04
_MOST_THREADS, _FRAME, _PARAMETER, _REGISTERS, _BIG_PARAMETER = 0x05, 0x11, 0x17, 0x2F, 0x45
_RESERVED_SHARED = 1024


class CompileError(Refusal):
    def __init__(self, status: int, log: str) -> None:
        super().__init__(status, "The code does not compile for this device.")
        self.log = log


@dataclass
class Entry:
    symbol: str
    parameters: dict[int, tuple[int, int]] = field(default_factory=dict)  # Offset and size.
    launch_bound: int = 0
    registers: int = 0
    shared: int = 0
    local: int = 0


class Variable(NamedTuple):
    size: int
    initial: bytes
    is_managed: bool


class _Section(NamedTuple):
    name: int
    kind: int
    flags: int
    address: int
    offset: int
    size: int
    link: int


@dataclass
class Cubin:
    architecture: int
    constant_size: int
    kernels: dict[str, Entry] = field(default_factory=dict)
    variables: dict[str, Variable] = field(default_factory=dict)


def image_at(address: int) -> bytes:
    """An image has its size in its header, or is text."""
    require(address, "The image is a null pointer.")
    start = b""
    while len(start) < 4 and not start.endswith(b"\0"):
        start = ctypes.string_at(address, len(start) + 1)
    if start == _FATBIN:
        return ctypes.string_at(address, sum(struct.unpack("<6xHQ", ctypes.string_at(address, 16))))
    if start != _ELF:
        return ctypes.string_at(address)
    programs, sections, *sizes = struct.unpack("<32xQQ6xHHHH2x", ctypes.string_at(address, 64))
    end = max(programs + sizes[0] * sizes[1], sections + sizes[2] * sizes[3])
    require(end < 1 << 31, "The cubin is damaged.", CUresult.CUDA_ERROR_INVALID_IMAGE)
    return ctypes.string_at(address, end)


def _compiled(image: bytes, architecture: int) -> bytes:
    from .. import nvjitlink

    is_ptx = not image.startswith(_FATBIN)
    reason = "The image is no cubin, fatbin or PTX."
    require(not is_ptx or b".version" in image, reason, CUresult.CUDA_ERROR_INVALID_IMAGE)
    suffix = "a" if f".target sm_{architecture}a".encode() in image else ""
    loader._count_as_own(1)
    linker = None
    try:
        linker = nvjitlink.create(1, [f"-arch=sm_{architecture}{suffix}"])
        kind = nvjitlink.InputType.PTX if is_ptx else nvjitlink.InputType.FATBIN
        nvjitlink.add_data(linker, kind, image + b"\0", len(image) + is_ptx, "image")
        nvjitlink.complete(linker)
        cubin = bytearray(nvjitlink.get_linked_cubin_size(linker))
        nvjitlink.get_linked_cubin(linker, cubin)
        return bytes(cubin)
    except nvjitlink.nvJitLinkError as error:
        if linker is None:
            raise ValueError(f"this nvJitLink cannot compile for sm_{architecture}") from error
        status = (
            CUresult.CUDA_ERROR_INVALID_PTX if is_ptx else CUresult.CUDA_ERROR_NO_BINARY_FOR_GPU
        )
        if "Unsupported .version" in error.log:
            status = CUresult.CUDA_ERROR_UNSUPPORTED_PTX_VERSION
        raise CompileError(status, error.log) from None
    finally:
        if linker is not None:
            nvjitlink.destroy(linker)
        loader._count_as_own(-1)


def _records(data: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at < len(data):
        form, attribute, size = struct.unpack_from("<BBH", data, at)
        size *= form == 4  # The other forms have their value in place of a size.
        yield attribute, data[at + 4 : at + 4 + size]
        at += 4 + size


def _describe(kernel: Entry, info: bytes) -> None:
    for attribute, data in _records(info):
        if attribute in (_PARAMETER, _BIG_PARAMETER):
            index, offset, size = struct.unpack("<4xHHI", data)
            kernel.parameters[index] = offset, size >> 18 if attribute == _PARAMETER else size
        elif attribute == _MOST_THREADS:
            x, y, z = struct.unpack("<III", data)
            kernel.launch_bound = x * y * z


def _parse(elf: bytes) -> Cubin:
    abi, table, flags, count, names = struct.unpack_from("<8xB31xQI8xHH", elf)
    sections = [
        _Section(*struct.unpack_from("<IIQQQQI", elf, table + 64 * n)) for n in range(count)
    ]

    def text(strings: int, at: int) -> str:
        start = sections[strings].offset + at
        return elf[start : elf.index(0, start)].decode(errors="surrogateescape")

    by_name = {text(names, each.name): each for each in sections}
    sizes = {name: each.size for name, each in by_name.items()}

    def content(each: _Section | None) -> bytes:
        return elf[each.offset : each.offset + each.size] if each and each.kind != _NO_BITS else b""

    cubin = Cubin((flags >> 8 if abi >= 8 else flags) & 0xFF, sizes.get(".nv.constant3", 0))
    homes = [by_name.get(each) for each in (".nv.global", ".nv.global.init", ".nv.constant3")]
    symbols, kernels = by_name[".symtab"], {}
    for index, symbol in enumerate(struct.iter_unpack("<IBBHQQ", content(symbols))):
        at, kind, marks, section, offset, size = symbol
        name = text(symbols.link, at)
        if kind & 15 == _FUNCTION and marks & _IS_KERNEL:
            kernel = kernels[index] = cubin.kernels[name] = Entry(name)
            _describe(kernel, content(by_name.get(f".nv.info.{name}")))
            reserved = _RESERVED_SHARED * (cubin.architecture >= 90)
            kernel.shared = max(sizes.get(f".nv.shared.{name}", 0) - reserved, 0)
        elif kind & 15 == _OBJECT and size and section < count and sections[section] in homes:
            initial = content(sections[section])[offset : offset + size]
            cubin.variables[name] = Variable(size, initial, bool(marks & _IS_MANAGED))
    for attribute, data in _records(content(by_name.get(".nv.info"))):
        if attribute in (_REGISTERS, _FRAME):
            index, value = struct.unpack("<II", data)
            if index in kernels:
                setattr(kernels[index], "registers" if attribute == _REGISTERS else "local", value)
    return cubin


def read(image: bytes, architecture: int) -> Cubin:
    try:
        return _parse(image if image.startswith(_ELF) else _compiled(image, architecture))
    except (struct.error, LookupError) as error:
        raise Refusal(CUresult.CUDA_ERROR_INVALID_IMAGE, "The cubin is damaged.") from error
