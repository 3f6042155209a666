"""Work waits until something waits for it, and a kernel needs a stand-in."""

import ctypes
from concurrent.futures import ThreadPoolExecutor

import pytest
from cuda.bindings import driver as plain
from cuda.bindings.checked import CudaError, Kernel, driver, nvrtc, runtime
from cuda.bindings.testing import NotModelledError
from cuda.bindings.trace import Trace

from testing.scenarios.common import host, read

SOURCE = """
#include <cuda_fp16.h>
struct Pair { char a, b; };
extern "C" __global__ void mixed(const short* x, double* y, half h, int2 v, Pair p, void* none) {}
extern "C" __global__ void touch(int* x) {}
"""


@pytest.fixture
def memory(fake_gpu):
    return runtime.cudaMalloc(16)


@pytest.fixture
def stream(memory):
    return driver.cuStreamCreate(1)


@pytest.fixture
def touch(fake_gpu, memory):
    return Kernel.compile(SOURCE, "touch")


def test_a_missing_synchronise_reads_old_data(memory, stream):
    pinned = driver.cuMemAllocHost(1)
    driver.cuMemsetD8Async(memory, 9, 1, stream)
    driver.cuMemcpyDtoHAsync(pinned, memory, 1, stream)
    assert (host(pinned, 1), read(memory, 1)) == (b"\0", b"\0")
    assert [driver.cuStreamQuery(stream) for _ in range(2)] == [False, True]
    assert host(pinned, 1) == b"\x09"


def test_waiting_for_an_event_does_no_later_work(memory, stream, fake_gpu):
    driver.cuMemsetD8Async(memory, 1, 1, stream)
    driver.cuEventRecord(event := driver.cuEventCreate(0), stream)
    driver.cuMemsetD8Async(memory, 2, 1, stream)
    driver.cuEventSynchronize(event)
    assert fake_gpu.view(memory, 1) == b"\1"


def test_memory_that_another_stream_freed_is_a_fault(stream):
    address = driver.cuMemAllocAsync(8, other := driver.cuStreamCreate(1))
    driver.cuMemsetD8Async(address, 1, 8, stream)
    driver.cuMemFreeAsync(address, other)
    driver.cuStreamSynchronize(other)
    with pytest.raises(CudaError, match=r"(?s)ILLEGAL_ADDRESS.*freed before"):
        driver.cuStreamSynchronize(stream)


def test_a_launch_needs_a_stand_in(fake_gpu, touch, memory):
    with pytest.raises(NotModelledError, match=r"stand_in\('touch'"):
        touch(1, 1, memory)
    fake_gpu.record_only("t*")
    touch((2, 3), 4, memory, shared=8)
    (launch,) = fake_gpu.launches
    assert (launch.kernel, launch.grid, launch.shared) == ("touch", (2, 3, 1), 8)


def test_a_stand_in_gets_typed_arguments(fake_gpu, memory):
    seen = []
    fake_gpu.stand_in("mixed", lambda *given: seen.extend(given))
    Kernel.compile(SOURCE, "mixed")(1, 2, memory, memory + 8, 1.5, (-1, 2), b"ab", None)
    runtime.cudaDeviceSynchronize()
    _, block, x, y, *rest = seen
    assert (x.format, len(x), x.readonly, y.format, len(y), y.readonly) == ("h", 8, 1, "d", 1, 0)
    assert (block, rest) == ((2, 1, 1), [1.5, (-1, 2), b"ab", None])


def test_a_prebuilt_kernel_needs_its_signature(fake_gpu, memory):
    program = nvrtc.nvrtcCreateProgram('extern "C" __global__ void k(int* x) {}', "k.cu")
    nvrtc.nvrtcCompileProgram(program, ["-arch=sm_90"])
    function = driver.cuModuleGetFunction(
        driver.cuModuleLoadData(nvrtc.nvrtcGetCUBIN(program)), "k"
    )
    kernel = Kernel(function, signature="int*")
    for signature, error in ((None, NotModelledError), ("int", ValueError)):
        fake_gpu.stand_in("k", print, signature=signature)
        with pytest.raises(error, match="signature"):
            kernel(1, 1, memory)
    fake_gpu.stand_in("k", lambda grid, block, x: x.__setitem__(0, 3), signature="int* x")
    kernel(1, 1, memory)
    assert read(memory, 1) == b"\3"


def test_a_stand_in_s_error_reaches_whoever_waits(fake_gpu, touch, memory):
    fake_gpu.stand_in("touch", lambda grid, block, x: x[4])
    touch(1, 1, memory)
    with pytest.raises(IndexError):
        runtime.cudaDeviceSynchronize()


def test_a_misspelt_kernel_s_error_lists_the_others(fake_gpu):
    with pytest.raises(CudaError, match=r"'tuoch' names no kernel: .*undefined\n.* mixed, touch.$"):
        Kernel.compile(SOURCE, "tuoch")


def test_a_missing_kernel_s_error_lists_the_others(touch):
    library = driver.cuKernelGetLibrary(touch.function)
    with pytest.raises(CudaError) as caught:
        driver.cuLibraryGetKernel(library, "tou")
    assert caught.value.log == "The code has nothing named 'tou'.\nIts kernels are touch, mixed."


@pytest.mark.parametrize(
    ("grid", "block", "options"),
    [(1, (1, 1, 65), {}), (1, (64, 32), {}), (1, 1, {"shared": 1 << 20}), (3, 1, {"cluster": 2})],
)
def test_a_refused_launch_gives_its_reason_once(fake_gpu, touch, memory, grid, block, options):
    with pytest.raises(CudaError) as caught:
        touch(grid, block, memory, **options)
    assert caught.value.log == f"The launch of touch was refused: {fake_gpu.calls[-1].reason}."


def launch_by_runtime(kernel, threads, address, is_configured):
    function = runtime.cudaKernel_t(int(kernel.function))
    grid, block = runtime.dim3(x=1, y=1, z=1), runtime.dim3(x=threads, y=1, z=1)
    arguments = (address,), (ctypes.c_void_p,)
    if is_configured:
        config = runtime.cudaLaunchConfig_t(gridDim=grid, blockDim=block)
        runtime.cudaLaunchKernelExC(config, function, arguments)
    else:
        runtime.cudaLaunchKernel(function, grid, block, arguments, 0, 0)


@pytest.mark.parametrize("is_configured", [False, True])
def test_the_runtime_s_refused_launch_names_its_kernel(touch, memory, is_configured):
    with pytest.raises(CudaError) as caught:
        launch_by_runtime(touch, 2048, memory, is_configured)
    assert caught.value.log.startswith("The launch of touch was refused: its block has 2048 in x")


@pytest.mark.parametrize("is_configured", [False, True])
def test_a_trace_waits_after_the_runtime_s_launch(fake_gpu, touch, is_configured):
    fake_gpu.stand_in("touch", lambda *_: None)
    with Trace(sync=True, failures=True) as trace:
        launch_by_runtime(touch, 1, 4096, is_configured)
    (launch,) = trace.calls
    assert launch.reason.startswith("The kernel failed with CUDA_ERROR_ILLEGAL_ADDRESS")


def test_a_trace_that_waits_hides_no_error(fake_gpu, touch, memory):
    fake_gpu.stand_in("touch", lambda grid, block, x: x[4])
    with Trace(sync=True) as trace, pytest.raises(IndexError):
        touch(1, 1, memory)
        runtime.cudaDeviceSynchronize()
    assert ["IndexError" in call.reason for call in trace.calls] == [True, True]


@pytest.mark.parametrize(
    "allocate", [runtime.cudaMallocHost, lambda n: runtime.cudaMallocManaged(n, 1)]
)
def test_freed_memory_of_the_host_is_refused(memory, allocate):
    allocate(1)
    address = allocate(1 << 20)
    (runtime.cudaFreeHost if allocate is runtime.cudaMallocHost else runtime.cudaFree)(address)
    with pytest.raises(CudaError, match="in no allocation"):
        driver.cuMemcpyDtoH(address, memory, 16)


@pytest.mark.fake_gpu(devices=2)
@pytest.mark.parametrize("is_peer", [False, True])
def test_a_kernel_reaches_another_device_only_as_its_peer(fake_gpu, touch, memory, is_peer):
    fake_gpu.stand_in("touch", lambda *_: None)
    runtime.cudaSetDevice(1)
    if is_peer:
        runtime.cudaDeviceEnablePeerAccess(0, 0)
    touch(1, 1, memory)
    assert plain.cuCtxSynchronize() == (0 if is_peer else 700,)


def test_threads_share_one_machine(fake_gpu):
    def round_trip(value):
        address, stream = runtime.cudaMalloc(64), runtime.cudaStreamCreate()
        runtime.cudaMemsetAsync(address, value, 64, stream)
        back = read(address, 64)
        runtime.cudaFree(address), runtime.cudaStreamDestroy(stream)
        return back == bytes([value]) * 64

    with ThreadPoolExecutor(8) as threads:
        assert all(threads.map(round_trip, range(200)))
    assert fake_gpu.leaks() == []
