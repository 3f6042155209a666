"""Asks the installed shared cudart for its version, which the linked one cannot tell."""

import ctypes

from cuda.bindings import runtime
from cuda.bindings._internal._enums import any_member


def getLocalRuntimeVersion() -> tuple[runtime.cudaError_t, int]:
    """The version of the shared CUDA runtime on this machine, as (status, version).

    cudaRuntimeGetVersion tells the version that the bindings were built with instead.
    Raises a RuntimeError where no shared runtime is installed.
    """
    from cuda.pathfinder import load_nvidia_dynamic_lib

    library = ctypes.CDLL(load_nvidia_dynamic_lib("cudart").abs_path)
    version = ctypes.c_int()
    status = any_member(runtime.cudaError_t, library.cudaRuntimeGetVersion(ctypes.byref(version)))
    return status, (None if status else version.value)  # type: ignore[return-value]
