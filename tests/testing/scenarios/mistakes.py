"""What is refused, and with which status. Each mistake has fresh memory and a stream at hand."""

import mmap
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy
import pytest
from cuda.bindings import driver as plain
from cuda.bindings import nvml
from cuda.bindings.checked import CudaError, driver, runtime

from testing.scenarios import common
from testing.scenarios.common import (
    DATA,
    GRANULE,
    SIZE,
    allow,
    function,
    kernel,
    mapped,
    physical,
    reserve,
)

TO_DEVICE = runtime.cudaMemcpyKind.cudaMemcpyHostToDevice
DYNAMIC_SHARED = driver.CUfunction_attribute.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
MEMORY_TYPE = driver.CUpointer_attribute.CU_POINTER_ATTRIBUTE_MEMORY_TYPE
HOST_POINTER = driver.CUpointer_attribute.CU_POINTER_ATTRIBUTE_HOST_POINTER
USED = driver.CUmemPool_attribute.CU_MEMPOOL_ATTR_USED_MEM_CURRENT
BAD_PTX = b".version 8.0\n.target sm_80\n.address_size 64\n.visible .entry k() { oops; ret; }\n\0"
PAGEABLE = numpy.zeros(SIZE, "u1")


def without_context(call, *arguments):
    with ThreadPoolExecutor() as threads:
        threads.submit(call, *arguments).result()


def freed(address):
    driver.cuMemFree(address)
    return address


def of_a_destroyed_context():
    made = common.new_context()
    address = int(driver.cuMemAlloc(SIZE))
    driver.cuCtxDestroy(made)
    return address


def in_a_context_that_another_thread_destroyed():
    without_context(driver.cuCtxDestroy, common.new_context())
    driver.cuMemAlloc(1)


def recorded(flags=0):
    driver.cuEventRecord(event := driver.cuEventCreate(flags), 0)
    driver.cuEventSynchronize(event)
    return event


def record_in_another_context():
    event, made = driver.cuEventCreate(0), common.new_context()
    try:
        driver.cuEventRecord(event, 0)
    finally:
        driver.cuCtxDestroy(made)


def register_twice():
    driver.cuMemHostRegister(pages := mmap.mmap(-1, SIZE), SIZE, 0)
    try:
        driver.cuMemHostRegister(pages, SIZE, 0)
    finally:
        driver.cuMemHostUnregister(pages)


def call_in_a_callback(stream):
    statuses = []
    driver.cuLaunchHostFunc(stream, lambda _: statuses.append(plain.cuMemAlloc(1)[0]), 0)
    driver.cuStreamSynchronize(stream)
    raise CudaError(function="cuMemAlloc", status=statuses[0])


def launch(name, grid=(1, 1, 1), block=(1, 1, 1), shared=0):
    driver.cuLaunchKernel(function(name), *grid, *block, shared, 0, None, 0)


def read_only():
    allow(address := mapped(), flags=1)
    return address


def memory_for(granules=1):
    return driver.cuMemCreate(granules * GRANULE, physical(), 0)


def rows(memory, **fields):
    of = {"srcMemoryType": 1, "srcHost": PAGEABLE.ctypes.data, "srcPitch": 64}
    to = {"dstMemoryType": 2, "dstDevice": memory, "dstPitch": 64}
    size = {"WidthInBytes": 64, "Height": 2}
    driver.cuMemcpy2D(common.struct(driver.CUDA_MEMCPY2D, **of | to | size | fields))


MISTAKES = {
    "CUDA_ERROR_INVALID_CONTEXT": {
        "allocate with no context": lambda _: without_context(driver.cuMemAlloc, 1),
        "pin with no context": lambda _: without_context(driver.cuMemAllocHost, 1),
        "make a stream with no context": lambda _: without_context(driver.cuStreamCreate, 0),
        "make an event with no context": lambda _: without_context(driver.cuEventCreate, 0),
        "synchronise with no context": lambda _: without_context(driver.cuCtxSynchronize),
        "copy with no context": lambda has: without_context(common.read, has.memory),
        "load with no context": lambda _: without_context(driver.cuModuleLoadData, common.cubin()),
        "ask for the device of no context": lambda _: without_context(driver.cuCtxGetDevice),
        "ask for memory with no context": lambda _: without_context(driver.cuMemGetInfo),
        "pop no context": lambda _: without_context(driver.cuCtxPopCurrent),
        "destroy the primary context": lambda has: driver.cuCtxDestroy(has.context),
    },
    "CUDA_ERROR_CONTEXT_IS_DESTROYED": {
        "use a destroyed context": lambda _: in_a_context_that_another_thread_destroyed(),
    },
    "CUDA_ERROR_INVALID_DEVICE": {
        "get a missing device": lambda _: driver.cuDeviceGet(99),
        "get a negative device": lambda _: driver.cuDeviceGet(-1),
        "retain a missing device": lambda _: driver.cuDevicePrimaryCtxRetain(99),
        "name a missing device": lambda _: driver.cuDeviceGetName(99),
        "find a missing bus": lambda _: driver.cuDeviceGetByPCIBusId("ffff:fe:00.0"),
    },
    "CUDA_ERROR_OUT_OF_MEMORY": {
        "allocate too much": lambda _: driver.cuMemAlloc(driver.cuDeviceTotalMem(0) + 1),
        "take too much from a pool": lambda has: driver.cuMemAllocAsync(1 << 42, has.stream),
        "pass a pool's limit": lambda has: driver.cuMemAllocFromPoolAsync(
            1 << 30, common.pool(maxSize=32 << 20), has.stream
        ),
        "create too much": lambda _: memory_for(1 << 20),
    },
    "CUDA_ERROR_INVALID_VALUE": {
        "initialise with flags": lambda _: driver.cuInit(1),
        "make a context with bad flags": lambda _: common.new_context(3),
        "allocate nothing": lambda _: driver.cuMemAlloc(0),
        "allocate rows of odd elements": lambda _: driver.cuMemAllocPitch(64, 2, 3),
        "allocate managed memory with no flag": lambda _: driver.cuMemAllocManaged(SIZE, 0),
        "pin with bad flags": lambda _: driver.cuMemHostAlloc(SIZE, 0x100),
        "free twice": lambda has: freed(freed(has.memory)),
        "free the middle": lambda has: driver.cuMemFree(has.memory + 256),
        "free pageable memory": lambda _: driver.cuMemFree(PAGEABLE.ctypes.data),
        "free pinned memory as the device's": lambda _: freed(driver.cuMemAllocHost(SIZE)),
        "free device memory as pinned": lambda has: driver.cuMemFreeHost(has.memory),
        "free what went with its context": lambda _: freed(of_a_destroyed_context()),
        "free a mapping": lambda _: freed(mapped()),
        "free the middle in a stream": lambda has: driver.cuMemFreeAsync(
            int(driver.cuMemAllocAsync(SIZE, has.stream)) + 256, has.stream
        ),
        "copy to freed memory": lambda has: driver.cuMemcpyHtoD(freed(has.memory), DATA, 1),
        "copy from freed memory": lambda has: common.read(freed(has.memory)),
        "copy to null": lambda _: driver.cuMemcpyHtoD(0, DATA, 1),
        "copy beyond the target": lambda has: driver.cuMemcpyHtoD(has.memory + 1, DATA, SIZE),
        "copy beyond the source": lambda has: common.read(has.memory, SIZE + 1),
        "copy beyond pinned memory": lambda has: driver.cuMemcpyDtoH(
            driver.cuMemAllocHost(16), has.memory, SIZE
        ),
        "copy rows wider than their pitch": lambda has: rows(has.memory, dstPitch=32),
        "copy too many rows": lambda has: rows(has.memory + SIZE - 64),
        "copy rows of no type": lambda has: rows(has.memory, dstMemoryType=0),
        "fill beyond the end": lambda has: driver.cuMemsetD32(has.memory, 0, SIZE // 4 + 1),
        "fill a misaligned address": lambda has: driver.cuMemsetD32(has.memory + 1, 0, 1),
        "fill freed memory": lambda has: driver.cuMemsetD8(freed(has.memory), 0, 1),
        "fill pageable memory": lambda _: driver.cuMemsetD8(PAGEABLE.ctypes.data, 0, 1),
        "ask of an unknown address": lambda _: driver.cuPointerGetAttribute(MEMORY_TYPE, 4096),
        "ask where the host sees the device": lambda has: driver.cuPointerGetAttribute(
            HOST_POINTER, has.memory
        ),
        "ask where the device sees pageable memory": lambda _: driver.cuMemHostGetDevicePointer(
            PAGEABLE.ctypes.data, 0
        ),
        "register pinned memory": lambda _: driver.cuMemHostRegister(
            driver.cuMemAllocHost(SIZE), SIZE, 0
        ),
        "destroy the default pool": lambda _: driver.cuMemPoolDestroy(
            driver.cuDeviceGetDefaultMemPool(0)
        ),
        "make a pool on a missing device": lambda _: common.pool(99),
        "set what a pool uses": lambda _: driver.cuMemPoolSetAttribute(common.pool(), USED, 0),
        "reserve an odd size": lambda _: driver.cuMemAddressReserve(1000, 0, 0, 0),
        "create an odd size": lambda _: driver.cuMemCreate(SIZE, physical(), 0),
        "map outside all ranges": lambda _: driver.cuMemMap(1 << 46, GRANULE, 0, memory_for(), 0),
        "map twice": lambda _: driver.cuMemMap(mapped(), GRANULE, 0, memory_for(), 0),
        "give access to no mapping": lambda _: allow(reserve()),
        "copy to a mapping with no access": lambda _: driver.cuMemcpyHtoD(mapped(), DATA, SIZE),
        "copy to a mapping that is read-only": lambda _: driver.cuMemcpyHtoD(read_only(), DATA, 1),
        "free a range that is mapped": lambda _: driver.cuMemAddressFree(mapped(), GRANULE),
        "free half a range": lambda _: driver.cuMemAddressFree(reserve(2), GRANULE),
        "make a stream with bad flags": lambda _: driver.cuStreamCreate(8),
        "make an event with bad flags": lambda _: driver.cuEventCreate(0x100),
        "share a timed event": lambda _: driver.cuEventCreate(4),
        "launch too many threads": lambda _: launch("tiled", block=(1025, 1, 1)),
        "launch beyond the bounds": lambda _: launch("bounded", block=(64, 3, 1)),
        "launch too deep a block": lambda _: launch("bounded", block=(1, 1, 65)),
        "launch too high a grid": lambda _: launch("bounded", grid=(1, 65536, 1)),
        "launch an empty grid": lambda _: launch("bounded", grid=(0, 1, 1)),
        "launch an empty block": lambda _: launch("bounded", block=(0, 1, 1)),
        "launch with too much shared memory": lambda _: launch("bounded", shared=49153),
        "launch with no arguments": lambda _: launch("scale"),
        "allow too much shared memory": lambda _: driver.cuFuncSetAttribute(
            function("scale"), DYNAMIC_SHARED, 1 << 20
        ),
        "ask for a missing parameter": lambda _: driver.cuFuncGetParamInfo(function("scale"), 4),
    },
    "CUDA_ERROR_INVALID_HANDLE": {
        "destroy the null stream": lambda _: driver.cuStreamDestroy(0),
        "record a null event": lambda _: driver.cuEventRecord(0, 0),
        "record in another context": lambda _: record_in_another_context(),
        "time an unrecorded event": lambda _: driver.cuEventElapsedTime(
            recorded(), driver.cuEventCreate(0)
        ),
        "time an untimed event": lambda _: driver.cuEventElapsedTime(recorded(), recorded(2)),
        "launch a null function": lambda _: driver.cuLaunchKernel(0, *[1] * 6, 0, 0, None, 0),
    },
    "CUDA_ERROR_NOT_FOUND": {
        "get a missing kernel": lambda has: driver.cuModuleGetFunction(has.module, "scale"),
        "get a missing variable": lambda has: driver.cuModuleGetGlobal(has.module, "question"),
        "ask for the range of freed memory": lambda has: driver.cuMemGetAddressRange(
            freed(has.memory)
        ),
    },
    "CUDA_ERROR_NOT_SUPPORTED": {
        "map half of the memory": lambda _: driver.cuMemMap(
            reserve(), GRANULE, 0, memory_for(2), 0
        ),
    },
    "CUDA_ERROR_NOT_PERMITTED": {"call in a callback": lambda has: call_in_a_callback(has.stream)},
    "CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED": {"register twice": lambda _: register_twice()},
    "CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED": {
        "unregister pageable memory": lambda _: driver.cuMemHostUnregister(PAGEABLE.ctypes.data),
    },
    "CUDA_ERROR_PEER_ACCESS_UNSUPPORTED": {
        "be one's own peer": lambda has: driver.cuCtxEnablePeerAccess(has.context, 0),
    },
    "CUDA_ERROR_INVALID_IMAGE": {"load prose": lambda _: driver.cuModuleLoadData(b"Dear GPU,\0")},
    "CUDA_ERROR_INVALID_PTX": {"load bad PTX": lambda _: driver.cuModuleLoadData(BAD_PTX)},
    "CUDA_ERROR_UNSUPPORTED_PTX_VERSION": {
        "load future PTX": lambda _: driver.cuModuleLoadData(BAD_PTX.replace(b"8.0", b"99.0")),
    },
    "CUDA_ERROR_NO_BINARY_FOR_GPU": {
        "load another GPU's code": lambda _: driver.cuModuleLoadData(common.compiled("sm_75")),
    },
    "CUDA_ERROR_FILE_NOT_FOUND": {"load no file": lambda _: driver.cuModuleLoad("missing.cubin")},
    "CUDA_ERROR_INVALID_CLUSTER_SIZE": {
        "launch half a cluster": lambda _: kernel("bounded")(3, 1, cluster=2),
    },
    "cudaErrorInvalidDevice": {
        "set a missing device": lambda _: runtime.cudaSetDevice(99),
        "describe a missing device": lambda _: runtime.cudaGetDeviceProperties(99),
    },
    "cudaErrorPeerAccessUnsupported": {
        "make the device its own peer": lambda _: runtime.cudaDeviceEnablePeerAccess(0, 0),
    },
    "cudaErrorMemoryAllocation": {"malloc too much": lambda _: runtime.cudaMalloc(1 << 42)},
    "cudaErrorInvalidValue": {
        "cudaFree twice": lambda has: runtime.cudaFree(freed(has.memory)),
        "cudaFreeHost device memory": lambda has: runtime.cudaFreeHost(has.memory),
        "cudaMemcpy too much": lambda has: runtime.cudaMemcpy(
            has.memory + 1, DATA, SIZE, TO_DEVICE
        ),
        "cudaMemset too much": lambda has: runtime.cudaMemset(has.memory, 0, SIZE + 1),
    },
    "cudaErrorInvalidPitchValue": {
        "cudaMemcpy2D beyond the pitch": lambda has: runtime.cudaMemcpy2D(
            has.memory, 4, DATA, 8, 8, 2, TO_DEVICE
        ),
    },
    "cudaErrorInvalidResourceHandle": {
        "cudaEventElapsedTime unrecorded": lambda _: runtime.cudaEventElapsedTime(
            runtime.cudaEventCreate(), recorded()
        ),
    },
}


@pytest.mark.parametrize(
    ("mistake", "status"),
    [pytest.param(f, status, id=n) for status, some in MISTAKES.items() for n, f in some.items()],
)
def test_mistake(mistake, status, context, memory, stream, module):
    with pytest.raises(CudaError) as caught:
        mistake(SimpleNamespace(context=context, memory=memory, stream=stream, module=module))
    assert caught.value.status.name == status


@pytest.mark.parametrize(
    ("mistake", "error"),
    [
        (lambda: nvml.device_get_handle_by_index_v2(99), nvml.InvalidArgumentError),
        (
            lambda: nvml.device_get_handle_by_uuid(f"GPU-{'0' * 8}{'-0000' * 3}-{'0' * 12}"),
            nvml.NotFoundError,
        ),
        (lambda: nvml.device_get_name(0), nvml.InvalidArgumentError),
    ],
    ids=["a missing index", "a missing UUID", "a null device"],
)
def test_mistake_with_nvml(mistake, error):
    nvml.init_v2()
    with pytest.raises(error):
        mistake()
    nvml.shutdown()


def test_mistake_of_not_initialising_nvml():
    with pytest.raises(nvml.UninitializedError):
        nvml.device_get_count_v2()
