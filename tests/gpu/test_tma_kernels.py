"""Kernels copy tiles through our maps, and the result equals the framework's own slicing."""

import ctypes
import functools
import gc
import itertools
import math
import runpy
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from cuda.bindings import driver, nvrtc, tma

from tma.options import NAN, options

pytestmark = pytest.mark.gpu

SOURCE = r"""
struct __align__(64) Map { unsigned char bytes[128]; };
struct Start { int at[5]; short offsets[2]; };
#define OPERANDS "r"(shared), "l"(&map), "r"(barrier), "r"(s.at[0]), "r"(s.at[1]), "r"(s.at[2]), \
    "r"(s.at[3]), "r"(s.at[4]), "h"(s.offsets[0]), "h"(s.offsets[1]) : "memory"
#define SHARED __shared__ __align__(1024) char tile[32768]; __shared__ long long state; \
    unsigned shared = __cvta_generic_to_shared(tile), barrier = __cvta_generic_to_shared(&state);

extern "C" __global__ void load(const __grid_constant__ Map map, Start s, char* out, int size) {
  SHARED
  asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async;" :: "r"(barrier) : "memory");
  asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" :: "r"(barrier), "r"(size));
  asm volatile("cp.async.bulk.tensor." RANK ".shared::cluster.global" MODE
               ".mbarrier::complete_tx::bytes [%0], [%1, " START "], [%2]" OFFSETS ";" :: OPERANDS);
  int done = 0;  // A wrong size must fail the test, and not hang it.
  for (int tries = 0; tries < 1000000 && !done; ++tries) {
    asm volatile("{ .reg .pred p; mbarrier.test_wait.parity.shared.b64 p, [%1], 0;"
                 "selp.s32 %0, 1, 0, p; }" : "=r"(done) : "r"(barrier) : "memory");
  }
  for (int i = 0; i < size && done; ++i) out[i] = tile[i];
}

extern "C" __global__ void store(const __grid_constant__ Map map, Start s, char* in, int size) {
  SHARED
  for (int i = 0; i < size; ++i) tile[i] = in[i];
  asm volatile("fence.proxy.async;"
               "cp.async.bulk.tensor." RANK ".global.shared::cta.bulk_group [%1, " START "], [%0];"
               "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" :: OPERANDS);
}
"""


class Start(ctypes.Structure):
    _fields_ = (("at", ctypes.c_int * 5), ("offsets", ctypes.c_short * 2))


def ok(result):
    assert result[0] == 0, result
    return result[-1]


def compile_kernels(rank, is_im2col, architecture):
    macros = {
        "RANK": f"{rank}d",
        "START": "{" + ", ".join(f"%{3 + axis}" for axis in range(rank)) + "}",
        "MODE": ".im2col" if is_im2col else "",
        "OFFSETS": ", {%8, %9}" if is_im2col else "",
    }
    source = "".join(f'#define {name} "{text}"\n' for name, text in macros.items()) + SOURCE
    program = ok(nvrtc.nvrtcCreateProgram(source, "tiles.cu", 0, [], []))
    (status,) = nvrtc.nvrtcCompileProgram(program, 1, [f"-arch=sm_{architecture}"])
    log = bytearray(ok(nvrtc.nvrtcGetProgramLogSize(program)))
    nvrtc.nvrtcGetProgramLog(program, log)
    assert status == 0, log.decode()
    cubin = bytearray(ok(nvrtc.nvrtcGetCUBINSize(program)))
    ok(nvrtc.nvrtcGetCUBIN(program, cubin))
    return cubin


@functools.cache
def architecture():
    ok(driver.cuInit(0))
    major, minor = (
        ok(driver.cuDeviceGetAttribute(getattr(driver.CUdevice_attribute, name), 0))
        for name in (f"CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_{end}" for end in ("MAJOR", "MINOR"))
    )
    return major * 10 + minor


@functools.cache
def kernels(rank, is_im2col):
    return ok(driver.cuModuleLoadData(compile_kernels(rank, is_im2col, architecture())))


@pytest.fixture(autouse=True)
def _context():
    if architecture() < 90:
        pytest.skip("tensor maps need compute capability 9.0")
    ok(driver.cuCtxSetCurrent(ok(driver.cuDevicePrimaryCtxRetain(0))))


def run(name, tensor_map, start, tile, offsets=()):
    """Sends `tile` to the kernel, and returns what that leaves in it."""
    kernel = ok(driver.cuModuleGetFunction(kernels(len(start), bool(offsets)), name.encode()))
    memory = ok(driver.cuMemAlloc(tile.nbytes))
    ok(driver.cuMemcpyHtoD(memory, tile, tile.nbytes))
    values = (tensor_map, Start(start[::-1], offsets[::-1]), memory, tile.nbytes)
    arguments = values, (None, None, None, ctypes.c_int)
    ok(driver.cuCtxSynchronize())
    ok(driver.cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, 0, arguments, 0))
    ok(driver.cuMemcpyDtoH(tile, memory, tile.nbytes))
    ok(driver.cuMemFree(memory))
    return tile


def load(tensor_map, start, box, dtype="float32", offsets=()):
    return run("load", tensor_map, start, np.full(box, 77, dtype), offsets)


def numbered(*shape, dtype="float32"):
    return np.arange(1, math.prod(shape) + 1).reshape(shape).astype(dtype)


def window(start, box):
    return tuple(slice(first, first + size) for first, size in zip(start, box, strict=True))


class Torch:
    def __init__(self):
        self.torch = pytest.importorskip("torch")

    def upload(self, array):
        return self.torch.from_numpy(array).cuda()

    def download(self, tensor):
        return tensor.cpu().numpy()

    def strided(self, tensor, shape, strides):
        return tensor.as_strided(shape, strides)


class CuPy:
    def __init__(self):
        self.cupy = pytest.importorskip("cupy")
        self.upload, self.download = self.cupy.asarray, self.cupy.asnumpy

    def strided(self, tensor, shape, strides):
        strides = [stride * tensor.itemsize for stride in strides]
        return self.cupy.lib.stride_tricks.as_strided(tensor, shape, strides)


@pytest.fixture(params=[Torch, CuPy])
def framework(request):
    return request.param()


# How to view a tensor of 4 x 6 x 8 x 10 x 32, then a tile's start and its shape.
VIEWS = {
    "rank 1": (lambda f, t: t.reshape(-1), (40,), (64,)),
    "rank 2": (lambda f, t: t.reshape(-1, 64), (5, 8), (7, 32)),
    "rank 3": (lambda f, t: t[1, 2], (1, 2, 4), (3, 5, 16)),
    "rank 4": (lambda f, t: t[3], (2, 1, 2, 4), (2, 3, 5, 16)),
    "rank 5": (lambda f, t: t, (1, 2, 1, 2, 4), (3, 2, 4, 5, 8)),
    "slice": (lambda f, t: t[1, 1:, ::2, 3, 4:], (1, 1, 4), (3, 2, 16)),
    "padded rows": (lambda f, t: t.reshape(-1, 32)[:, :27], (3, 4), (9, 20)),
    "permuted": (lambda f, t: t[0].swapaxes(0, 2), (3, 1, 2, 0), (5, 3, 2, 8)),
    "size 1": (lambda f, t: f.strided(t, (9, 1, 32), (64, 1, 1)), (2, 0, 8), (4, 1, 16)),
    "column": (lambda f, t: f.strided(t, (9, 1), (64, 5)), (2, 0), (4, 4)),
    "broadcast": (lambda f, t: f.strided(t, (5, 6, 32), (32, 0, 1)), (1, 2, 4), (3, 4, 8)),
    "overlapping": (lambda f, t: f.strided(t, (50, 32), (4, 1)), (7, 4), (20, 24)),
}


@pytest.mark.parametrize("name", VIEWS)
def test_load(framework, name):
    make_view, start, box = VIEWS[name]
    view = make_view(framework, framework.upload(numbered(4, 6, 8, 10, 32)))
    inside = framework.download(view[window(start, box)])
    expected = np.zeros(box, "float32")
    expected[tuple(map(slice, inside.shape))] = inside
    np.testing.assert_array_equal(load(tma.tiled(view, box), start, box), expected)


# A store to the last two would write some elements twice, and the first has no whole 16 bytes.
@pytest.mark.parametrize("name", sorted(VIEWS.keys() - {"column", "broadcast", "overlapping"}))
def test_store(framework, name):
    make_view, start, box = VIEWS[name]
    actual, expected = (framework.upload(numbered(4, 6, 8, 10, 32)) for _ in range(2))
    run("store", tma.tiled(make_view(framework, actual), box), start, -numbered(*box))
    make_view(framework, expected)[window(start, box)] = framework.upload(-numbered(*box))
    np.testing.assert_array_equal(framework.download(actual), framework.download(expected))


@pytest.mark.parametrize("dtype", ["bool", "int8", "int16", "int32", "int64", "float16", "float64"])
def test_data_types(framework, dtype):
    tensor = framework.upload(numbered(16, 64, dtype=dtype))
    actual = load(tma.tiled(tensor, (4, 32)), (3, 16), (4, 32), dtype)
    np.testing.assert_array_equal(actual, framework.download(tensor[3:7, 16:48]))


@pytest.mark.parametrize("dtype", ["bfloat16", "float8_e4m3fn", "float8_e5m2"])
def test_types_that_numpy_lacks(dtype):
    torch = pytest.importorskip("torch")
    tensor = torch.randn(16, 64, device="cuda").to(getattr(torch, dtype))
    expected = tensor[3:7, 16:48].view(torch.uint8).cpu().numpy()
    actual = load(tma.tiled(tensor, (4, 32)), (3, 16), expected.shape, "uint8")
    np.testing.assert_array_equal(actual, expected)


@pytest.mark.parametrize("span", [32, 64, 128])
def test_swizzle(framework, span):
    tensor, box = framework.upload(numbered(64, 64)), (16, span // 4)
    tensor_map = tma.tiled(tensor, box, **options(swizzle=f"{span}B"))
    tile = load(tensor_map, (8, 16), box)
    chunks = np.arange(tile.nbytes // 16)
    plain = tile.reshape(-1, 4)[chunks ^ (chunks // 8 % (span // 16))].reshape(box)
    np.testing.assert_array_equal(plain, framework.download(tensor[window((8, 16), box)]))
    run("store", tensor_map, (40, 0), tile)
    np.testing.assert_array_equal(plain, framework.download(tensor[window((40, 0), box)]))


@pytest.mark.parametrize(("fill", "value"), [("NONE", 0), (NAN, np.nan)])
def test_out_of_bounds_fill(framework, fill, value):
    tensor = framework.upload(numbered(5, 8))
    actual = load(tma.tiled(tensor, (8, 16), **options(oob_fill=fill)), (-2, -4), (8, 16))
    expected = np.pad(framework.download(tensor), ((2, 1), (4, 4)), constant_values=value)
    np.testing.assert_array_equal(actual, expected)


def test_element_strides(framework):
    tensor = framework.upload(numbered(12, 12, 8))
    actual = load(tma.tiled(tensor, (8, 6, 8), element_strides=(3, 2, 1)), (1, 2, 0), (3, 3, 8))
    np.testing.assert_array_equal(actual, framework.download(tensor[1:9:3, 2:8:2]))


@pytest.mark.parametrize("tap", list(itertools.product(range(3), range(5)))[::4])
def test_im2col_gathers_one_tap_of_a_3_by_5_filter(framework, tap):
    images = framework.upload(numbered(2, 6, 7, 8))
    tensor_map = tma.im2col(images, (-1, -2), (-1, -2), 8, 2 * 6 * 7)
    actual = load(tensor_map, (0, -1, -2, 0), (2, 6, 7, 8), offsets=tap)
    padded = np.pad(framework.download(images), ((0, 0), (1, 1), (2, 2), (0, 0)))
    np.testing.assert_array_equal(actual, padded[window((0, *tap), (2, 6, 7))])


def test_map_keeps_its_tensor_and_then_the_replacement(framework):
    def check(expected):
        gc.collect()
        framework.upload(np.zeros((8, 16), "float32"))  # It would reuse freed memory.
        np.testing.assert_array_equal(load(tensor_map, (0, 0), (8, 16)), expected)

    tensor_map = tma.tiled(framework.upload(numbered(8, 16)), (8, 16))
    check(numbered(8, 16))
    tma.replace_address(tensor_map, framework.upload(-numbered(8, 16)))
    check(-numbered(8, 16))


def test_array_interface(framework):
    class OnlyInterface:
        tensor = framework.upload(numbered(8, 32))[2:, 4:]
        __cuda_array_interface__ = tensor.__cuda_array_interface__

    actual = load(tma.tiled(OnlyInterface(), (4, 8)), (1, 4), (4, 8))
    np.testing.assert_array_equal(actual, numbered(8, 32)[3:7, 8:16])


def test_host_memory_must_be_pinned():
    torch = pytest.importorskip("torch")
    tensor = torch.from_numpy(numbered(8, 16))
    for pageable in (tensor, tensor.numpy()):
        with pytest.raises(ValueError, match="pageable host memory"):
            tma.tiled(pageable, (8, 16))
    actual = load(tma.tiled(tensor.pin_memory(), (8, 16)), (0, 0), (8, 16))
    np.testing.assert_array_equal(actual, tensor.numpy())


def test_does_not_wait_for_the_stream():
    torch = pytest.importorskip("torch")
    tensor = torch.zeros(8, 16, device="cuda", requires_grad=True)
    tma.tiled(tensor, (8, 16))
    torch.cuda._sleep(1_000_000_000)
    tma.tiled(tensor, (8, 16))
    assert not torch.cuda.current_stream().query()
    torch.cuda.synchronize()


def test_thread_without_a_context():
    tensor = Torch().upload(numbered(8, 16))
    with ThreadPoolExecutor() as pool, pytest.raises(RuntimeError, match="no current CUDA context"):
        pool.submit(tma.tiled, tensor, (8, 16)).result()


def test_example(monkeypatch, pytestconfig):
    pytest.importorskip("torch")
    monkeypatch.syspath_prepend(pytestconfig.rootpath / "examples")
    runpy.run_path(str(pytestconfig.rootpath / "examples/tma_tile.py"))


def test_jax(monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax = pytest.importorskip("jax")
    tensor = jax.device_put(numbered(8, 32), jax.devices("gpu")[0]).block_until_ready()
    ok(driver.cuCtxSetCurrent(ok(driver.cuDevicePrimaryCtxRetain(0))))
    actual = load(tma.tiled(tensor, (4, 8)), (1, 4), (4, 8))
    np.testing.assert_array_equal(actual, tensor[1:5, 4:12])
