"""The exception of cuda.bindings.checked."""

from enum import IntEnum

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class CudaError(RuntimeError):
    """A call of the driver, the runtime or NVRTC failed.

    Attributes
    ----------
    status : CUresult, cudaError_t or nvrtcResult
        What the library returned.
    function : str
        The name of the C function.
    log : str
        The log of a failed compile. Otherwise it is empty.
    results : dict
        The results that say why the call failed, by the names of their parameters.
    """

    __module__ = "cuda.bindings.checked"

    def __init__(
        self,
        status: IntEnum,
        function: str = "",
        description: str = "",
        log: "str | None" = None,
        results: "dict[str, Any] | None" = None,
    ) -> None:
        self.status, self.function = status, function
        self.log, self.results = log or "", results or {}
        name = getattr(status, "name", "status")
        message = f"{function or 'A call'} failed with {name} ({int(status)})"
        if description and description != name:
            message += f": {description}"
        lines = [f"{key}: {value!r}" for key, value in self.results.items()]
        super().__init__("\n".join([message, *lines, self.log]).rstrip())

    def __reduce__(self) -> "tuple[Any, ...]":
        # A struct's handles mean nothing in another process.
        results = {
            name: value if isinstance(value, int | str) else repr(value)
            for name, value in self.results.items()
        }
        return type(self), (self.status,), vars(self) | {"args": self.args, "results": results}
