"""`Kernel` and the checked calls, with the arrays and streams of real frameworks."""

import ctypes

import numpy as np
import pytest
from cuda.bindings import tma
from cuda.bindings.checked import CudaError, Kernel, SizeError, driver

from gpu import device

pytestmark = pytest.mark.gpu

SOURCE = r"""
#include <cuda_fp16.h>
extern "C" __global__ void saxpy(float a, const float* x, float* y, size_t count) {
  if (threadIdx.x < count) y[threadIdx.x] += a * x[threadIdx.x];
}
extern "C" __global__ void copy_half(half value, half* out) { *out = value; }
#if __CUDA_ARCH__ >= 900
struct __align__(64) Map { unsigned char bytes[128]; };
extern "C" __global__ void copy_map(const __grid_constant__ Map map, unsigned char* out) {
  out[threadIdx.x] = map.bytes[threadIdx.x];
}
extern "C" __global__ void ranks(int* out) {
  asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(out[blockIdx.x]));
}
#endif
"""


@pytest.fixture
def torch(context):
    return pytest.importorskip("torch")


def kernel(name):
    if name in ("copy_map", "ranks") and device.architecture() < 90:
        pytest.skip("it needs compute capability 9.0")
    return Kernel.compile(SOURCE, name)


def test_torch_tensors_on_a_torch_stream(torch):
    with torch.cuda.stream(stream := torch.cuda.Stream()):
        x, y = torch.arange(8.0, device="cuda"), torch.ones(8, device="cuda")
        kernel("saxpy")(1, 32, 2.0, x, y, x.numel(), stream=stream)
        assert y.tolist() == [2 * each + 1 for each in range(8)]


def test_cupy_arrays_on_a_cupy_stream(context):
    cupy = pytest.importorskip("cupy")
    with cupy.cuda.Stream() as stream:
        x, y = cupy.arange(8, dtype="f4"), cupy.ones(8, "f4")
        kernel("saxpy")(1, 32, np.float32(2), x, y, 8, stream=stream)
        assert y.tolist() == [2 * each + 1 for each in range(8)]


def test_a_jax_array_as_input(torch, monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    x = pytest.importorskip("jax.numpy").arange(8, dtype="float32").block_until_ready()
    device.make_current()
    y = torch.ones(8, device="cuda")
    kernel("saxpy")(1, 32, 2.0, x, y, 8)
    assert y.tolist() == [2 * each + 1 for each in range(8)]


def test_a_half(torch):
    out = torch.zeros(1, dtype=torch.float16, device="cuda")
    kernel("copy_half")(1, 1, 1.5, out)
    assert out.item() == 1.5


def test_a_tensor_map(torch):
    copy_map, out = kernel("copy_map"), torch.zeros(128, dtype=torch.uint8, device="cuda")
    tensor_map = tma.tiled(torch.zeros(64, 64, device="cuda"), (8, 8))
    copy_map(1, 128, tensor_map, out)
    assert bytes(out.tolist()) == ctypes.string_at(tensor_map.getPtr(), 128)


def test_a_cluster(torch):
    out = torch.zeros(8, dtype=torch.int32, device="cuda")
    kernel("ranks")(8, 1, out, cluster=4)
    assert out.tolist() == [0, 1, 2, 3] * 2


def test_a_captured_graph(torch):
    saxpy, graph = kernel("saxpy"), torch.cuda.CUDAGraph()
    x, y = torch.ones(8, device="cuda"), torch.zeros(8, device="cuda")
    with torch.cuda.graph(graph):
        saxpy(1, 32, 2.0, x, y, 8)
    for _ in range(3):
        graph.replay()
    assert y.tolist() == [6] * 8


def test_wrong_launches_are_refused(torch):
    saxpy, x = kernel("saxpy"), torch.ones(8, device="cuda")
    assert saxpy.parameter_sizes == (4, 8, 8, 8)
    with pytest.raises(TypeError, match=r"argument 3 \(unsigned long\) is missing"):
        saxpy(1, 32, 2.0, x, x)
    with pytest.raises(TypeError, match="of float32, got one of float64"):
        saxpy(1, 32, 2, x.double(), x, 8)
    with pytest.raises(CudaError, match=r"cuLaunchKernel.*CUDA_ERROR_INVALID_VALUE"):
        saxpy(1, 4096, 2.0, x, x, 8)


def test_a_copy_stays_within_a_tensor(torch):
    x = torch.zeros(8, dtype=torch.uint8, device="cuda")
    driver.cuMemcpyHtoD(x, bytes(range(9)), 8)
    assert x.tolist() == list(range(8))
    with pytest.raises(SizeError):
        driver.cuMemcpyHtoD(x, bytes(9), 9)


def test_a_host_node_runs_a_callable_at_each_launch(context):
    graph, seen = driver.cuGraphCreate(0), []
    driver.cuGraphAddHostNode(
        graph, [], driver.CUDA_HOST_NODE_PARAMS(fn=seen.append, userData="ran")
    )
    executable = driver.cuGraphInstantiate(graph, 0)
    for _ in range(2):
        driver.cuGraphLaunch(executable, 0)
    driver.cuCtxSynchronize()
    assert seen == ["ran"] * 2
