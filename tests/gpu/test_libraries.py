"""The shipped libraries on real tensors. Each needs a wheel that was built with `--add` for it."""

import os
import sys
import weakref

import numpy
import pytest
from cuda.bindings.checked import SizeError

from support.cache import ROOT
from support.interpreters import run

pytestmark = pytest.mark.gpu

EXAMPLES = {
    "cublas": "multiply",
    "cublasLt": "linear_layer",
    "cufft": "transform",
    "curand": "draw",
    "cusolverDn": "factorize",
    "cusparse": "sparse_product",
    "nccl": "reduce",
    "nvtx": "annotate",
}
N, T, C, LEFT, LOWER = 0, 1, 2, 0, 0
R_32F, R_64F, R_16F, C_32F, COMPUTE_32F = 0, 1, 2, 4, 68
BUSY_CYCLES = 200_000_000


def library(name):
    return pytest.importorskip(f"cuda.bindings.checked.{name}", reason=f"build with --add {name}")


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture
def cupy(context):
    return pytest.importorskip("cupy")


@pytest.fixture
def blas(context):
    cublas = library("cublas")
    yield cublas, (handle := cublas.cublasCreate())
    cublas.cublasDestroy(handle)


def close(actual, expected, tolerance=1e-4):
    on_host = actual.get() if hasattr(actual, "get") else actual
    numpy.testing.assert_allclose(on_host, expected, atol=tolerance)


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_example_agrees_with_numpy_or_scipy(name):
    library(name)
    program = ROOT / "examples" / "libraries" / f"{EXAMPLES[name]}.py"
    environment = {"NCCL_SOCKET_IFNAME": "lo", **os.environ}
    assert "agrees with" in run(sys.executable, program, env=environment, timeout=100)


def test_wrong_tensors_raise(blas, torch):
    cublas, handle = blas
    good = torch.ones(4, 4, device="cuda")
    for bad, error in (good.double(), TypeError), (good[:3], SizeError), (good.cpu(), ValueError):
        with pytest.raises(error, match="'A'"):
            cublas.cublasSgemm(handle, N, N, 4, 4, 4, 1.0, bad, 4, good, 4, 0.0, good, 4)


def test_the_least_tensors_of_each_shape_suffice(blas, cupy):
    cublas, handle = blas
    random = numpy.random.default_rng(0)
    a, x, y = random.random((5, 3)), random.random(3), random.random(5)

    def columns(array):
        return cupy.array(array, order="F")

    cublas.cublasDgemv(handle, N, 5, 3, 2, columns(a), 5, columns(x), 1, 0, out := columns(y), 1)
    close(out, 2 * a @ x)
    cublas.cublasDgemv(handle, T, 5, 3, 1, columns(a), 5, columns(y), 1, 0, out := columns(x), 1)
    close(out, a.T @ y)
    cublas.cublasDger(handle, 5, 3, 1, columns(y), 1, columns(x), 1, out := columns(a), 5)
    close(out, a + numpy.outer(y, x))
    cublas.cublasDsyrk(handle, LOWER, T, 3, 5, 1, columns(a), 5, 0, out := cupy.zeros((3, 3)), 3)
    close(out.T, numpy.tril(a.T @ a))
    lower = numpy.tril(random.random((5, 5))) + numpy.eye(5)
    cublas.cublasDtrsm(handle, LEFT, LOWER, N, 0, 5, 3, 1, columns(lower), 5, out := columns(a), 5)
    close(out, numpy.linalg.solve(lower, a))
    left, right, out = random.random((2, 5, 3)), random.random((2, 3, 4)), cupy.empty((2, 5, 4))
    operands = cupy.asarray(right), 4, 12, cupy.asarray(left), 3, 15, 0, out, 4, 20, 2
    cublas.cublasDgemmStridedBatched(handle, N, N, 4, 5, 3, 1, *operands)
    close(out, left @ right)
    close(cublas.cublasDdot(handle, 5, cupy.asarray(a)[:, 1], 3, columns(y), 1), a[:, 1] @ y)
    assert cublas.cublasIdamax(handle, 5, columns(y), 1) == y.argmax() + 1


def test_scalars_are_typed_by_the_other_arguments(blas, cupy):
    cublas, handle = blas
    for dtype, kind, alpha in ("f2", R_16F, 0.5), ("c8", C_32F, 1 - 2j):
        a, c = cupy.ones((8, 8), dtype), cupy.zeros((8, 8), dtype)
        operands = alpha, a, kind, 8, a, kind, 8, 0, c, kind, 8
        cublas.cublasGemmEx(handle, N, N, 8, 8, 8, *operands, COMPUTE_32F, -1)
        close(c, numpy.full((8, 8), 8 * alpha))


def test_the_device_s_pointer_mode_takes_no_number(blas, cupy):
    cublas, handle = blas
    x, norm = cupy.array([3, 4], "f4"), cupy.zeros(1, "f4")
    cublas.cublasSetPointerMode(handle, cublas.cublasPointerMode_t.CUBLAS_POINTER_MODE_DEVICE)
    with pytest.raises(TypeError, match="pointer mode"):
        cublas.cublasSscal(handle, 2, 2.0, x, 1)
    cublas.cublasSscal(handle, 2, cublas.cublasSnrm2(handle, 2, x, 1, norm), x, 1)
    close(x, [15, 20])


def test_a_handle_on_another_stream_is_ordered_with_torch_s(blas, torch):
    cublas, handle = blas
    cublas.cublasSetStream(handle, own := torch.cuda.Stream())
    x = torch.zeros(1024, device="cuda")
    cublas.cublasSscal(handle, len(x), 2, x, 1)  # The first call loads code, which synchronises.
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(BUSY_CYCLES)
        x.fill_(3)
        with torch.cuda.stream(own):
            torch.cuda._sleep(BUSY_CYCLES // 4)
        cublas.cublasSscal(handle, len(x), 2, x, 1)
        assert x.sum().item() == 6 * len(x)


def test_a_call_is_captured_into_torch_s_graph(blas, torch):
    cublas, handle = blas
    x, graph = torch.ones(8, device="cuda"), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        cublas.cublasSetStream(handle, torch.cuda.current_stream())
        cublas.cublasSscal(handle, len(x), 2, x, 1)
    for _ in range(3):
        graph.replay()
    assert x.tolist() == [8] * 8


def test_a_handle_outside_the_capture_is_refused(blas, torch):
    cublas, handle = blas
    x = torch.ones(8, device="cuda")
    with torch.cuda.graph(torch.cuda.CUDAGraph()):
        x += 1
        with pytest.raises(ValueError, match="being captured"):
            cublas.cublasSscal(handle, len(x), 2, x, 1)


def test_a_descriptor_holds_its_tensor_until_it_is_destroyed(context, torch):
    cusparse = library("cusparse")
    values = torch.ones(6, device="cuda")
    vector, alive = cusparse.cusparseCreateDnVec(6, values, R_32F), weakref.ref(values)
    assert cusparse.cusparseDnVecGet(vector) == (6, values.data_ptr(), R_32F)
    with pytest.raises(SizeError):
        cusparse.cusparseDnVecSetValues(vector, values[:5])
    del values
    assert alive() is not None
    cusparse.cusparseDestroyDnVec(vector)
    assert alive() is None


def test_the_solver_s_generic_functions_take_typed_tensors(cupy):
    solver = library("cusolverDn")
    matrix = numpy.random.default_rng(0).random((6, 4))
    handle, options = solver.cusolverDnCreate(), solver.cusolverDnCreateParams()
    a, s, u, vt = cupy.array(matrix, order="F"), cupy.empty(4), cupy.empty(24), cupy.empty(16)
    problem = handle, options, *b"SS", 6, 4, R_64F, a, 6, R_64F, s, R_64F, u, 6, R_64F, vt, 4, R_64F
    on_device, on_host = solver.cusolverDnXgesvd_bufferSize(*problem)
    rooms = cupy.empty(on_device, "u1"), on_device, bytearray(on_host), on_host
    solver.cusolverDnXgesvd(*problem, *rooms, cupy.empty(1, "i4"))
    close(s, numpy.linalg.svd(matrix, compute_uv=False))
    solver.cusolverDnDestroyParams(options)
    solver.cusolverDnDestroy(handle)
