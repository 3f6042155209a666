"""The names that the type stubs and the docstrings use for what parameters accept."""

import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, SupportsIndex, SupportsInt, TypeAlias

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
else:
    DType = NDArray = Any  # NumPy need not be installed.

__all__ = ["Address", "Buffer", "DType", "Integer", "KernelArguments", "NDArray", "Text"]

Integer: TypeAlias = SupportsIndex | SupportsInt
Address: TypeAlias = Integer | Buffer | None
Text: TypeAlias = bytes | bytearray | str | os.PathLike[str] | os.PathLike[bytes]
KernelArguments: TypeAlias = Sequence[Sequence[Any]] | Address
