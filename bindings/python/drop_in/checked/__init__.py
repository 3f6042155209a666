"""The driver, the runtime and NVRTC with exceptions, and launches that check their arguments."""

from cuda.bindings._internal._errors import CudaError
from cuda.bindings._internal._exceptions import LibraryError
from cuda.bindings._internal._kernel import Kernel
from cuda.bindings._internal.utils import SizeError

__all__ = ["CudaError", "Kernel", "LibraryError", "SizeError", "driver", "nvrtc", "runtime"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from . import driver, nvrtc, runtime
else:
    # Importing them here would deadlock with a thread that imports one of them first.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return __import__(f"{__name__}.{name}", fromlist=["__name__"])
