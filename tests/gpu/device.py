"""The GPU as the tests use it: checked calls, a few kernels, and buffers of ints."""

import ctypes
import functools
import gc
import os
import time
from array import array

from cuda.bindings import driver, nvrtc

from support import run_python

KERNELS = """
extern "C" __global__ void add(int* values, int amount) { values[threadIdx.x] += amount; }
extern "C" __global__ void multiply(int* values, int factor) { values[threadIdx.x] *= factor; }
"""
COUNT = 32
SIZE = COUNT * 4


def check(result):
    """A call's outputs: None, the only one, or a tuple. The call must have succeeded."""
    status, *outputs = result
    assert status == 0, status.name
    return tuple(outputs) if len(outputs) > 1 else next(iter(outputs), None)


@functools.cache
def primary_context():
    check(driver.cuInit(0))
    return check(driver.cuDevicePrimaryCtxRetain(0))


def make_current():
    check(driver.cuCtxSetCurrent(primary_context()))


def attribute(name):
    member = driver.CUdevice_attribute[f"CU_DEVICE_ATTRIBUTE_{name}"]
    return check(driver.cuDeviceGetAttribute(member, 0))


def architecture():
    return 10 * attribute("COMPUTE_CAPABILITY_MAJOR") + attribute("COMPUTE_CAPABILITY_MINOR")


def first_device():
    return driver.CUmemLocation(type=driver.CUmemLocationType.CU_MEM_LOCATION_TYPE_DEVICE, id=0)


@functools.cache
def compile_ptx(source, *options):
    program = check(nvrtc.nvrtcCreateProgram(source, "test.cu", 0, [], []))
    (status,) = nvrtc.nvrtcCompileProgram(program, len(options), options)
    log = bytearray(check(nvrtc.nvrtcGetProgramLogSize(program)))
    check(nvrtc.nvrtcGetProgramLog(program, log))
    assert status == 0, log.decode()
    ptx = bytearray(check(nvrtc.nvrtcGetPTXSize(program)))
    check(nvrtc.nvrtcGetPTX(program, ptx))
    check(nvrtc.nvrtcDestroyProgram(program))
    return bytes(ptx)


@functools.cache
def kernel(name, source=KERNELS):
    """A function of the primary context, which must be current."""
    module = check(driver.cuModuleLoadData(compile_ptx(source)))
    return check(driver.cuModuleGetFunction(module, name))


def arguments(values, number):
    """For one of KERNELS."""
    return (int(values), number), (ctypes.c_void_p, ctypes.c_int)


def launch(function, parameters, stream=None, threads=COUNT):
    check(driver.cuLaunchKernel(function, 1, 1, 1, threads, 1, 1, 0, stream, parameters, None))


def zeros():
    values = check(driver.cuMemAlloc(SIZE))
    check(driver.cuMemsetD32(values, 0, COUNT))
    check(driver.cuCtxSynchronize())
    return values


def read(values, typecode="i"):
    check(driver.cuCtxSynchronize())
    host = array(typecode, [0] * COUNT)
    check(driver.cuMemcpyDtoH(host, values, SIZE))
    return list(host)


def is_released(reference, patience=10.0):
    """Whether a weak reference dies. The driver destroys user objects on a thread of its own."""
    deadline = time.monotonic() + patience
    while reference() is not None and time.monotonic() < deadline:
        gc.collect()
        time.sleep(0.01)
    return reference() is None


def in_a_process(code, *words, **variables):
    """Runs code on the same package. A deadlock or a crash there only fails the test."""
    environment = {"PYTHONPATH": os.environ.get("PYTHONPATH"), **variables}
    return run_python(code, *words, env=environment, timeout=50)
