"""The exception of cuda.bindings.checked."""

from . import once
from ._exceptions import LibraryError


@once
class CudaError(LibraryError, RuntimeError):
    """A call of the driver, the runtime or NVRTC failed.

    Its `status` is a CUresult, a cudaError_t or an nvrtcResult. It has `function`, `log` and
    `results` too, as every LibraryError does.
    """

    __module__ = "cuda.bindings.checked"

    def __str__(self) -> str:
        if "source file" not in getattr(self, "log", ""):
            return super().__str__()
        from ._headers import advice

        return super().__str__() + advice(self.log)

    def _headline(self, status: int, text: str) -> str:
        name = getattr(status, "name", "status")
        message = f"{self.function or 'A call'} failed with {name} ({status:d})"
        return f"{message}: {text}" if text and text != name else message
