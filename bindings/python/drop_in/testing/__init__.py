"""Runs CUDA programs with no GPU, for tests of their host code. Kernels are not run.

with FakeGPU(devices=2) as gpu:
    gpu.fail("cuMemAlloc", driver.CUresult.CUDA_ERROR_OUT_OF_MEMORY)
    ...
    assert not gpu.leaks()

pytest has the same as the fixture `fake_gpu`.
"""

from ._c_values import Pointer
from ._device import Device
from ._errors import NotModelledError, Refusal
from ._gpu import FakeGPU
from ._stand_ins import Launch

__all__ = ["Device", "FakeGPU", "Launch", "NotModelledError", "Pointer", "Refusal"]

NotModelledError.__module__ = Refusal.__module__ = __name__  # For tracebacks.
