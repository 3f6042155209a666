"""The exception of cuda.bindings.checked."""

from . import once
from ._exceptions import LibraryError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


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

    @classmethod
    def _explain(cls, status: int, log: str, arguments: "dict[str, Any]") -> str:
        if type(status).__name__ == "nvrtcResult":
            return log
        reasons: list[str] = []
        try:
            from ._reasons import explain

            reasons += filter(None, explain(status, arguments))
        except Exception:  # A reason that cannot be had must not hide the failure.
            pass
        # The driver may log a line twice, or one that a reason has. A compiler's log stays whole.
        told = "\n".join(reasons)
        lines = [line for line in dict.fromkeys(log.split("\n")) if line not in told]
        return "\n".join(lines + reasons)

    def _headline(self, status: int, text: str) -> str:
        name = getattr(status, "name", "status")
        message = f"{self.function or 'A call'} failed with {name} ({status:d})"
        return f"{message}: {text}" if text and text != name else message
