from collections.abc import Sequence
from typing import SupportsIndex, TypeAlias, final

from cuda.bindings import driver, runtime
from cuda.bindings._internal._typing import PlainInt, Stream
from typing_extensions import Self

_Dimensions: TypeAlias = SupportsIndex | Sequence[SupportsIndex]

@final
class Kernel:
    """Launches a kernel, and converts each argument to its parameter's type."""

    def __new__(
        cls,
        function: driver.CUfunction | driver.CUkernel | runtime.cudaKernel_t | PlainInt,
        signature: str | None = None,
        strided: bool | Sequence[int | str] = False,
    ) -> Self: ...
    @classmethod
    def compile(
        cls,
        source: str | bytes,
        name: str,
        options: Sequence[str | bytes] | None = None,
        signature: str | None = None,
        strided: bool | Sequence[int | str] = False,
    ) -> Self:
        """Compiles CUDA C++ for the current device, and gives its kernel of that name."""

    @property
    def function(self) -> driver.CUfunction | driver.CUkernel: ...
    @property
    def parameter_sizes(self) -> tuple[int, ...] | None:
        """In bytes, or None where the driver is too old to tell."""

    def __call__(
        self,
        grid: _Dimensions,
        block: _Dimensions,
        /,
        *arguments: object,
        stream: Stream | PlainInt | None = None,
        shared: SupportsIndex = 0,
        cluster: _Dimensions | None = None,
        cooperative: bool | None = None,
        priority: SupportsIndex | None = None,
        programmatic_stream_serialization: bool | None = None,
        cluster_scheduling_policy: driver.CUclusterSchedulingPolicy | PlainInt | None = None,
        mem_sync_domain: driver.CUlaunchMemSyncDomain | PlainInt | None = None,
        attributes: Sequence[driver.CUlaunchAttribute] | None = None,
    ) -> None:
        """Enqueues the kernel on `stream`, or else on the current stream of its tensors."""
