"""Ordinary slips with torch, CuPy and JAX give the right result, or an error."""

import gc
import threading
import time
import weakref

import numpy as np
import pytest
from cuda.bindings import driver as plain
from cuda.bindings import tma
from cuda.bindings.checked import Kernel, driver, runtime

from gpu import device

pytestmark = pytest.mark.gpu

# A thread of JAX's unloads code at moments of its own, which spoils a capture in the global mode.
THIS_THREAD = driver.CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_THREAD_LOCAL

SOURCE = """
#include <cuda_bf16.h>
#include <cuda/std/complex>
template <class T> __global__ void copy(const T* x, T* y) { y[threadIdx.x] = x[threadIdx.x]; }
template <class T> __global__ void store(T value, T* y) { *y = value; }
__global__ void spin(long long cycles) { for (auto end = clock64() + cycles; clock64() < end;) {} }
"""


@pytest.fixture
def torch(context):
    return pytest.importorskip("torch")


@pytest.fixture
def cupy(context):
    return pytest.importorskip("cupy")


@pytest.fixture
def jax(context, monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    return pytest.importorskip("jax")


@pytest.fixture(scope="module")
def copy():
    kernel = Kernel.compile(SOURCE, "copy<float>")
    kernel(1, 1, *[device.zeros()] * 2)  # The first launch loads it, which may synchronise.
    return kernel


@pytest.fixture(scope="module")
def stall():
    spin = Kernel.compile(SOURCE, "spin")
    spin(1, 1, 1)
    return lambda stream: spin(1, 1, 400_000_000, stream=stream)


def eventually_dead(alive):
    """The driver lets go of a graph's objects on a thread of its own."""
    for _ in range(200):
        if alive() is None:
            return True
        time.sleep(0.01)
    return False


@pytest.mark.parametrize(
    ("c_type", "dtype", "value"),
    [
        ("__nv_bfloat16", "bfloat16", 1.2345),
        ("cuda::std::complex<float>", "complex64", 1 + 2j),
        ("unsigned char", "uint8", 200),
        ("bool", "bool", True),
    ],
)
def test_a_number_arrives_as_torch_would_store_it(torch, c_type, dtype, value):
    y = torch.zeros(1, dtype=getattr(torch, dtype), device="cuda")
    Kernel.compile(SOURCE, f"store<{c_type}>")(1, 1, value, y)
    assert y.item() == torch.tensor(value, dtype=y.dtype).item()


def test_views_that_would_scramble_are_refused(torch, cupy, copy):
    y = torch.zeros(6, device="cuda")
    negated = torch.ones(1, dtype=torch.complex64, device="cuda").conj().imag
    for x in (
        y.view(2, 3).T,
        y[:1].expand(6),
        negated,
        cupy.zeros((2, 3), "f").T,
        cupy.zeros(6, "f")[::-1],
    ):
        with pytest.raises(ValueError, match=r"row-major|resolve_neg"):
            copy(1, 1, x, y)
    with pytest.raises(ValueError, match="pageable"):
        copy(1, 1, torch.zeros(6), y)
    with pytest.raises(ValueError, match="host memory"):
        driver.cuMemcpyHtoD(y, cupy.zeros(6, "f"), 24)


def test_cupy_s_current_stream_is_used(cupy, copy, stall):
    x, y = cupy.zeros((2, 4), "f")
    x.fill(0)
    with cupy.cuda.Stream(non_blocking=True) as stream:
        stall(stream)
        x.fill(7)
        copy(1, 4, x, y)
        assert y.tolist() == [7] * 4


def test_two_libraries_streams_are_ordered(torch, cupy, copy, stall):
    x, y = torch.zeros(4, device="cuda").fill_(0), cupy.zeros(4, "f")
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()), cupy.cuda.Stream(non_blocking=True):
        stall(torch.cuda.current_stream())
        copy(1, 4, x.fill_(7), y)
        assert y.tolist() == [7] * 4
        stall(torch.cuda.current_stream())
        host = np.zeros(4, "f")
        driver.cuMemcpyDtoH(host, x.fill_(8), 16)
        assert host.tolist() == [8] * 4


def test_a_jax_array_is_only_read(torch, jax, copy):
    x, y, graph = jax.numpy.ones(4), torch.zeros(4, device="cuda"), torch.cuda.CUDAGraph()
    with pytest.raises(ValueError, match="read-only"):
        copy(1, 4, y, x)
    x = x * 3
    with torch.cuda.graph(graph):
        copy(1, 4, x, y)
    del x
    others = [jax.numpy.zeros(4).block_until_ready() for _ in range(8)]
    graph.replay()
    assert y.tolist() == [3] * 4, others


def test_a_new_thread_needs_no_context(torch, cupy, copy):
    for x, y in (
        torch.arange(8.0, device="cuda").view(2, 4),
        cupy.arange(8, dtype="f").reshape(2, 4),
    ):
        thread = threading.Thread(target=copy, args=(1, 4, x, y))
        thread.start()
        thread.join()
        assert y.tolist() == [0, 1, 2, 3]


def test_a_tensor_map_brings_its_tensor_s_stream(torch):
    if device.architecture() < 90:
        pytest.skip("tensor maps need compute capability 9.0")
    source = """struct __align__(64) Map { char bytes[128]; };
    __global__ void k(const __grid_constant__ Map, int* out) { ++*out; }"""
    kernel, graph = Kernel.compile(source, "k"), torch.cuda.CUDAGraph()
    x, out = torch.zeros(64, 64, device="cuda"), torch.zeros(1, dtype=torch.int32, device="cuda")
    with torch.cuda.graph(graph):
        kernel(1, 1, tma.tiled(x, (8, 8)), out.data_ptr())
    graph.replay()
    graph.replay()
    assert out.item() == 2


def test_a_temporary_lives_until_a_synchronise(cupy, copy, stall, stream):
    x, y = cupy.full(4, 7, "f"), cupy.zeros(4, "f")
    alive = weakref.ref(x)
    cupy.cuda.Device().synchronize()
    stall(stream)
    copy(1, 4, x, y, stream=stream)
    del x
    assert alive() is not None
    runtime.cudaStreamSynchronize(stream)
    assert alive() is None and y.tolist() == [7] * 4


def test_an_endless_loop_stays_bounded(torch, copy, stream):
    y, before = torch.zeros(4, device="cuda"), torch.cuda.memory_allocated()
    for _ in range(20_000):
        copy(1, 4, torch.empty(1024, device="cuda"), y, stream=stream)
    assert torch.cuda.memory_allocated() - before < 2_000 * 4096


@pytest.mark.parametrize("is_same_stream", [False, True])
def test_releasing_and_unloading_spoil_no_capture(torch, copy, stall, stream, is_same_stream):
    x, y, side = (
        torch.ones(4, device="cuda"),
        torch.zeros(4, device="cuda"),
        driver.cuStreamCreate(1),
    )
    host, captured = np.zeros(4, "f"), stream if is_same_stream else side
    # It is dropped, and still runs when the next kernel has been compiled.
    Kernel.compile(SOURCE, "spin")(1, 1, 6_000_000_000, stream=stream)
    copy(1, 4, x, y, stream=stream)
    driver.cuStreamBeginCapture(captured, THIS_THREAD)
    other = driver.cuStreamCreate(1)
    for _ in range(40):
        copy(1, 4, x, x, stream=other)
    Kernel.compile(SOURCE, "store<float>")(1, 1, 5, x, stream=captured)
    executable = driver.cuGraphInstantiate(driver.cuStreamEndCapture(captured), 0)
    Kernel.compile(SOURCE, "spin")
    driver.cuCtxSynchronize()
    driver.cuGraphLaunch(executable, 0)
    driver.cuMemcpyDtoH(host, x, 16)
    assert host.tolist() == [5, 1, 1, 1]


@pytest.mark.parametrize("is_in_graph", [False, True])
def test_a_held_array_that_frees_its_memory_spoils_no_capture(
    cupy, copy, stream, values, is_in_graph
):
    with cupy.cuda.using_allocator(lambda size: cupy.cuda.MemoryPointer(cupy.cuda.Memory(size), 0)):
        x = cupy.empty(4, "f")
    alive, side = weakref.ref(x), driver.cuStreamCreate(1)
    if is_in_graph:
        driver.cuStreamBeginCapture(side, THIS_THREAD)
    copy(1, 4, x, x, stream=side)
    graph = driver.cuStreamEndCapture(side) if is_in_graph else None
    del x
    cupy.cuda.runtime.deviceSynchronize()
    assert alive() is not None
    driver.cuStreamBeginCapture(stream, THIS_THREAD)
    if is_in_graph:
        driver.cuGraphDestroy(graph)
    else:
        for _ in range(40):
            driver.cuMemcpyHtoDAsync(values, bytearray(16), 16, side)
    is_dead = eventually_dead(alive)
    driver.cuGraphDestroy(driver.cuStreamEndCapture(stream))
    assert is_dead


def test_a_kernel_may_be_dropped_while_it_runs(torch, stream):
    source = """__global__ void late(int* y) {
    for (auto end = clock64() + 2000000000; clock64() < end;) {}
    *y = 7; }"""
    y = torch.zeros(1, dtype=torch.int32, device="cuda")
    torch.cuda.synchronize()
    Kernel.compile(source, "late")(1, 1, y, stream=stream)
    Kernel.compile("__global__ void k() {}", "k")
    driver.cuStreamSynchronize(stream)
    assert y.item() == 7


def test_a_graph_holds_its_buffers_until_its_executables_are_gone(torch, stream):
    target, source = torch.zeros(4, device="cuda"), torch.ones(4).pin_memory().numpy()
    alive = weakref.ref(source)
    driver.cuStreamBeginCapture(stream, THIS_THREAD)
    plain.cuMemcpyHtoDAsync(target.data_ptr(), source, 16, stream)
    graph = driver.cuStreamEndCapture(stream)
    executable = driver.cuGraphInstantiate(graph, 0)
    del source
    driver.cuGraphDestroy(graph)
    driver.cuGraphLaunch(executable, stream)
    driver.cuStreamSynchronize(stream)
    assert alive() is not None and target.tolist() == [1] * 4
    driver.cuGraphExecDestroy(executable)
    assert eventually_dead(alive)


def test_a_host_node_s_callables_last_while_an_executable_has_them(context):
    def listener(name):
        function = lambda _: seen.append(name)  # noqa: E731
        alive.append(weakref.ref(function))
        return driver.CUDA_HOST_NODE_PARAMS(fn=function)

    def run():
        time.sleep(0.05)
        driver.cuGraphLaunch(executable, 0)
        driver.cuCtxSynchronize()

    graph, seen, alive = driver.cuGraphCreate(0), [], []
    node = driver.cuGraphAddHostNode(graph, [], listener("first"))
    executable = driver.cuGraphInstantiate(graph, 0)
    driver.cuGraphHostNodeSetParams(node, listener("second"))
    run()
    driver.cuGraphExecUpdate(executable, graph)
    driver.cuGraphDestroy(graph)
    run()
    driver.cuGraphExecDestroy(executable)
    gc.collect()
    assert seen == ["first", "second"] and all(map(eventually_dead, alive))


@pytest.mark.parametrize("end", ["d.cuCtxDestroy(context)", "d.cuStreamDestroy(stream)", "pass"])
@pytest.mark.parametrize("per_thread", ["0", "1"])
def test_what_is_held_survives_its_stream_or_context(context, end, per_thread):
    code = f"""
import os, weakref, numpy
os.environ["CUDA_PYTHON_CUDA_PER_THREAD_DEFAULT_STREAM"] = "{per_thread}"
from cuda.bindings.checked import driver as d
d.cuInit(0)
primary = d.cuDevicePrimaryCtxRetain(0)
context = d.cuCtxCreate(*[None] * (d.CUDA_VERSION >= 13000), 0, 0)
stream, data = d.cuStreamCreate(0), numpy.zeros(8)
alive = weakref.ref(data)
for each in (stream, 0):
    d.cuMemcpyHtoDAsync(d.cuMemAlloc(64), data, 64, each)
del data
{end}
if int(d.cuCtxGetCurrent()):
    d.cuCtxSynchronize()
d.cuCtxSetCurrent(primary)
for reset in range(2):
    for _ in range(40):
        d.cuMemcpyHtoDAsync(d.cuMemAlloc(64), bytes(64), 64, 0)
    d.cuDevicePrimaryCtxReset(0)
    d.cuCtxSetCurrent(d.cuDevicePrimaryCtxRetain(0))
d.cuMemcpyHtoDAsync(d.cuMemAlloc(64), bytes(64), 64, 0)
print(alive())
"""
    assert device.in_a_process(code) == "None\n"
