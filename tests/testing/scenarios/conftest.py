"""One suite for FakeGPU and for a real GPU. tests/testing/test_suites.py runs it on each."""

import contextlib
import os

import pytest
from cuda.bindings import driver as plain
from cuda.bindings import runtime as plain_runtime
from cuda.bindings.checked import driver
from cuda.bindings.testing import FakeGPU

from testing.scenarios.common import SIZE, STAND_INS, cubin


@pytest.fixture(autouse=True)
def context():
    """The primary context of the first device."""
    with contextlib.ExitStack() as stack:
        if os.environ.get("SCENARIOS_ON") != "real":
            gpu = stack.enter_context(FakeGPU())
            for name, function in STAND_INS.items():
                gpu.stand_in(name, function)
        driver.cuInit(0)
        driver.cuCtxSetCurrent(primary := driver.cuDevicePrimaryCtxRetain(0))
        yield primary
        while int(driver.cuCtxGetCurrent()):
            driver.cuCtxPopCurrent()
        driver.cuCtxSetCurrent(primary)
        plain.cuCtxSynchronize()
        plain_runtime.cudaGetLastError()


@pytest.fixture
def memory():
    """SIZE bytes of the device, all zero."""
    address = int(driver.cuMemAlloc(SIZE))
    driver.cuMemsetD8(address, 0, SIZE)
    driver.cuCtxSynchronize()
    return address


@pytest.fixture
def stream():
    return driver.cuStreamCreate(driver.CUstream_flags.CU_STREAM_NON_BLOCKING)


@pytest.fixture
def module():
    return driver.cuModuleLoadData(cubin())
