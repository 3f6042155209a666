"""The kernels of the scenarios, and short ways to make CUDA's structs."""

import ctypes
import functools

import numpy
from cuda.bindings.checked import Kernel, driver, nvrtc

SIZE = 4096
DATA = bytes(range(256)) * (SIZE // 256)
GRANULE = 2 << 20
SOURCE = """
__device__ int answer = 42;
__constant__ float table[4] = {1, 2, 3, 4};
__global__ void scale(float factor, const float* x, float* y, int count) {
  if (threadIdx.x < count) y[threadIdx.x] = factor * x[threadIdx.x];
}
__global__ void __launch_bounds__(128) bounded() {}
__global__ void tiled(int* out) {
  __shared__ volatile int tile[256];
  tile[threadIdx.x] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
}
"""
SYMBOLS = {"scale": "_Z5scalefPKfPfi", "bounded": "_Z7boundedv", "tiled": "_Z5tiledPi"}


def scale(grid, block, factor, x, y, count):
    numpy.asarray(y)[:count] = factor * numpy.asarray(x)[:count]


def tiled(grid, block, out):
    numpy.asarray(out)[: block[0]] = numpy.arange(block[0])[::-1]


STAND_INS = {"scale": scale, "bounded": lambda grid, block: None, "tiled": tiled}


def attribute(name):
    return driver.cuDeviceGetAttribute(driver.CUdevice_attribute[f"CU_DEVICE_ATTRIBUTE_{name}"], 0)


def architecture():
    return 10 * attribute("COMPUTE_CAPABILITY_MAJOR") + attribute("COMPUTE_CAPABILITY_MINOR")


@functools.cache
def compiled(target):
    program = nvrtc.nvrtcCreateProgram(SOURCE, "kernels.cu")
    nvrtc.nvrtcCompileProgram(program, [f"-arch={target}"])
    return (nvrtc.nvrtcGetCUBIN if target.startswith("sm") else nvrtc.nvrtcGetPTX)(program)


def cubin():
    return compiled(f"sm_{architecture()}")


def function(name):
    return driver.cuModuleGetFunction(driver.cuModuleLoadData(cubin()), SYMBOLS[name])


def kernel(name):
    return Kernel(function(name))


def read(address, size=SIZE):
    data = bytearray(size)
    driver.cuMemcpyDtoH(data, address, size)
    return bytes(data)


def host(address, size=SIZE):
    """Pinned or managed memory as a buffer."""
    return memoryview((ctypes.c_char * size).from_address(int(address))).cast("B")


def struct(kind, /, **fields):
    made = kind()
    for name, value in fields.items():
        setattr(made, name, value)
    return made


def location(ordinal=0):
    return struct(driver.CUmemLocation, type=1, id=ordinal)


def physical(ordinal=0):
    return struct(driver.CUmemAllocationProp, type=1, location=location(ordinal))


def pool(ordinal=0, **fields):
    properties = struct(driver.CUmemPoolProps, allocType=1, location=location(ordinal), **fields)
    return driver.cuMemPoolCreate(properties)


def allow(address, size=GRANULE, flags=3):
    rights = struct(driver.CUmemAccessDesc, location=location(), flags=flags)
    driver.cuMemSetAccess(address, size, [rights])


def reserve(granules=1):
    return int(driver.cuMemAddressReserve(granules * GRANULE, 0, 0, 0))


def mapped(granules=1):
    """A range with memory behind each granule, and no access yet."""
    address = reserve(granules)
    for at in range(address, address + granules * GRANULE, GRANULE):
        driver.cuMemMap(at, GRANULE, 0, handle := driver.cuMemCreate(GRANULE, physical(), 0), 0)
        driver.cuMemRelease(handle)
    return address


def new_context(flags=0):
    parameters = [None] * (driver.CUDA_VERSION >= 13000)
    return driver.cuCtxCreate(*parameters, flags, 0)
