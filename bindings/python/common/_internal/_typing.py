"""The names that the type stubs and the docstrings use for what parameters accept."""

import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Protocol, SupportsIndex, SupportsInt, TypeAlias

if sys.version_info >= (3, 12):
    from collections.abc import Buffer
elif TYPE_CHECKING:
    from typing_extensions import Buffer
else:
    Buffer = bytes | bytearray | memoryview

if TYPE_CHECKING:
    import numpy

    DType: TypeAlias = numpy.dtype[numpy.void]
    NDArray: TypeAlias = numpy.ndarray[Any, numpy.dtype[Any]]
    _NumPyInteger: TypeAlias = numpy.integer[Any]
else:
    _NumPyInteger = int
    DType = NDArray = Any  # NumPy need not be installed.

__all__ = [
    "Address",
    "Buffer",
    "DType",
    "Integer",
    "KernelArguments",
    "NDArray",
    "PlainInt",
    "Stream",
    "Tensor",
    "Text",
]

Integer: TypeAlias = SupportsIndex | SupportsInt
Address: TypeAlias = Integer | Buffer | None
Text: TypeAlias = bytes | bytearray | str | os.PathLike[str] | os.PathLike[bytes]
KernelArguments: TypeAlias = Sequence[Sequence[Any]] | Address


class _Int(Protocol):
    """The stubs give enum members another __getnewargs__, so that they are no such thing."""

    def __index__(self) -> int: ...
    def __getnewargs__(self) -> tuple[int]: ...


class _HasStreamProtocol(Protocol):
    def __cuda_stream__(self) -> tuple[int, int]: ...


class _TorchStream(Protocol):
    @property
    def cuda_stream(self) -> int: ...


class _CuPyStream(Protocol):
    def launch_host_func(self, callback: Any, arg: Any, /) -> Any: ...


class _HasDLPack(Protocol):
    def __dlpack_device__(self) -> Any: ...


class _HasArrayInterface(Protocol):
    @property
    def __cuda_array_interface__(self) -> Any: ...


PlainInt: TypeAlias = _Int | _NumPyInteger
Stream: TypeAlias = _HasStreamProtocol | _TorchStream | _CuPyStream
Tensor: TypeAlias = _HasDLPack | _HasArrayInterface
