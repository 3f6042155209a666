"""What a Kernel hands the driver, and what it refuses."""

import array
import ctypes
import random
import re
import struct

import numpy
import pytest
from cuda.bindings import tma
from cuda.bindings._internal import _headers, _search
from cuda.bindings.checked import CudaError, Kernel, driver, nvrtc
from cuda.bindings.testing import FakeGPU

from fakes.build import build_driver, environment
from support import run_python
from tma.producers import DLPACK_PRODUCERS, ArrayInterface, Exchanged, Versioned

pytestmark = pytest.mark.skipif(driver.CUDA_VERSION < 12040, reason="nothing tells the sizes")
LONG = ctypes.sizeof(ctypes.c_long)


@pytest.fixture
def make(fake_driver):
    """Makes a kernel with these sizes, and a list of the bytes of each launch's arguments."""

    def make(*sizes, cls=driver.CUfunction, symbol="k", **options):
        def tell(call):
            if call["paramIndex"] == len(sizes):
                return 1
            call["paramSize"][0] = sizes[call["paramIndex"]]
            return 0

        def launch(call):
            pointers = call["kernelParams"][: len(sizes)]
            launches.append([each.read(size) for each, size in zip(pointers, sizes, strict=True)])

        launches, prefix = [], "cuKernel" if cls is driver.CUkernel else "cuFunc"
        fake_driver.on(f"{prefix}GetParamInfo", tell)
        fake_driver.on(f"{prefix}GetName", name=fake_driver.allocate(symbol.encode()))
        fake_driver.on("cuLaunchKernel", launch)
        kernel = Kernel(cls(77), **options)
        fake_driver.calls.clear()
        return kernel, launches

    return make


class Pair(ctypes.Structure):
    _fields_ = (("first", ctypes.c_int), ("second", ctypes.c_int))


def tensor(dtype="float32", shape=(2, 16), **details):
    return Exchanged(shape, dtype=dtype, **{"address": 0x7000, **details})


VALUES = [
    ("unsigned char", 7, "B", [7]),
    ("char", 200, "B", [200]),
    ("int n", -7, "i", [-7]),
    ("std::size_t", 2**64 - 1, "Q", [2**64 - 1]),
    ("long long int", numpy.int16(-3), "q", [-3]),
    ("unsigned", ctypes.c_short(3), "I", [3]),
    ("int", driver.CUresult(2), "i", [2]),
    ("cudaTextureObject_t", driver.CUtexObject(9), "Q", [9]),
    ("bool", True, "?", [True]),
    ("const bool flag", numpy.True_, "?", [True]),
    ("float", 2, "f", [2]),
    ("float", numpy.float64(1.5), "f", [1.5]),
    ("float", float("inf"), "f", [float("inf")]),
    ("double", numpy.float16(1.5), "d", [1.5]),
    ("__half", 1.5, "e", [1.5]),
    ("__nv_bfloat16", numpy.float16(1.5), "H", [0x3FC0]),
    ("cuda::std::complex<double> z", 1 + 2j, "dd", [1, 2]),
    ("float2", 1 + 2j, "ff", [1, 2]),
    ("short3", (1, 2, 3), "hhh", [1, 2, 3]),
    ("struct Pair p", Pair(1, 2), "ii", [1, 2]),
    ("Pair<int, int>", numpy.array([(1, 2)], "i4,i4"), "ii", [1, 2]),
    ("Pair", numpy.array([(1, 2)], "i4,i4")[0], "ii", [1, 2]),
    ("const __grid_constant__ CUtensorMap m", driver.CUtensorMap(opaque=[5] * 16), "16Q", [5] * 16),
    ("float*", None, "Q", [0]),
    ("float*", 9, "Q", [9]),
    ("float x[]", ctypes.c_void_p(9), "Q", [9]),
    ("float*", driver.CUdeviceptr(9), "Q", [9]),
    ("void*", tensor("bfloat16"), "Q", [0x7000]),
    ("Particle*", tensor("uint8"), "Q", [0x7000]),
    ("float4*", tensor(), "Q", [0x7000]),
    ("float2*", tensor("complex64"), "Q", [0x7000]),
    ("float (*)[16]", tensor(), "Q", [0x7000]),
    ("float x[2][16] /* rows, columns */", tensor(), "Q", [0x7000]),
    ("const Outer<float>::Inner& x", tensor(), "Q", [0x7000]),
    ("unsigned __int128", bytes(16), "QQ", [0, 0]),
    ("float2", numpy.complex64(1 + 2j), "ff", [1, 2]),
    ("float2", array.array("i", [1, 2]), "ff", [1, 2]),
    ("float**", tensor("int64"), "Q", [0x7000]),
    ("__nv_fp8_e4m3*", tensor("float8_10"), "Q", [0x7000]),
    ("const float* __restrict__ x", tensor(flags=1), "Q", [0x7000]),
    *(
        ("float* const", cls((2, 0x10), address=0x7000), "Q", [0x7000])
        for cls in (*DLPACK_PRODUCERS, ArrayInterface)
    ),
]


def test_each_kind_of_argument_arrives(make):
    signature = ", ".join(declared for declared, *_ in VALUES)
    kernel, launches = make(*(struct.calcsize(each[2]) for each in VALUES), signature=signature)
    kernel(1, 1, *(each[1] for each in VALUES))
    assert launches == [[struct.pack(form, *parts) for _, _, form, parts in VALUES]]


def test_a_half_is_rounded_as_by_numpy(make):
    kernel, launches = make(2, signature="half")
    rng = random.Random(3)
    values = [rng.uniform(-1, 1) * 2.0 ** rng.randint(-26, 15) for _ in range(300)]
    values += [0.0, -0.0, 2.0**-25, 3 * 2.0**-25, 2049.0, 2051.0, 65519.0, float("-inf")]
    for value in values:
        kernel(1, 1, value)
    assert launches == [[numpy.float16(value).tobytes()] for value in values]


@pytest.mark.parametrize("symbol", ["_Z5saxpyfPKfPfy", "_ZN2ns5saxpyIfEEvT_PKS1_PS1_y"])
@pytest.mark.parametrize("cls", [driver.CUfunction, driver.CUkernel])
def test_a_mangled_name_tells_the_types(make, symbol, cls):
    kernel, launches = make(4, 8, 8, 8, symbol=symbol, cls=cls)
    kernel(1, 1, 2, tensor(flags=1), tensor(), 5)
    assert b"".join(launches[0]) == struct.pack("=fQQQ", 2, 0x7000, 0x7000, 5)
    message = r"saxpy.*: argument 2 \(float\*\): expected a tensor of float32, got one of float64"
    with pytest.raises(TypeError, match=message):
        kernel(1, 1, 2, tensor(), tensor("float64"), 5)


@pytest.mark.parametrize("symbol", ["k", "_Z1kIfEvN6traitsIT_E4typeE"])
def test_an_unknown_type_takes_only_a_value_that_states_its_own(make, symbol):
    kernel, launches = make(8, symbol=symbol)
    for value in (2, 2.0, True, tensor(), numpy.zeros(1)):
        with pytest.raises(TypeError, match="signature="):
            kernel(1, 1, value)
    with pytest.raises(TypeError, match=r"has 8 bytes, but this numpy.int32 has 4"):
        kernel(1, 1, numpy.int32(2))
    for value in (numpy.int64(2), ctypes.c_int64(2), driver.CUdeviceptr(2)):
        kernel(1, 1, value)
    assert launches == [[struct.pack("q", 2)]] * 3


@pytest.mark.parametrize(
    ("signature", "message"),
    [
        ("float a", "has 1 parameters, but the kernel has 2"),
        ("double a, float* x", r"8 bytes to argument 0 \(double a\), but the kernel takes 4"),
        ("float a, float x = 1", "no type that a kernel can take"),
        ("float a,", "no type that a kernel can take"),
        ("Pair<int, float* x", "lacks a '>'"),
    ],
)
def test_a_wrong_signature_is_refused(make, signature, message):
    with pytest.raises(ValueError, match=message):
        make(4, 8, signature=signature)


@pytest.mark.parametrize("cls", [driver.CUfunction, driver.CUkernel])
def test_a_launch_is_one_call(make, fake_driver, cls):
    kernel, _ = make(4, cls=cls, signature="int")
    kernel(1, 1, 1, shared=7)  # The first with shared memory asks how much there is.
    fake_driver.calls.clear()
    kernel((2, 3), [4, 5, 6], 1, stream=driver.CUstream(8), shared=7)
    (call,) = fake_driver.calls
    assert list(call.values())[:9] == [77, 2, 3, 1, 4, 5, 6, 7, 8]
    assert (kernel.function, kernel.parameter_sizes) == (cls(77), (4,))


def test_an_empty_grid_does_nothing(make, fake_driver):
    kernel, _ = make(8, signature="float*")
    kernel((4, 0), 32, tensor(shape=(0,)))
    assert fake_driver.calls == []


class Lazy(Exchanged):
    def is_conj(self):
        return True

    def is_neg(self):
        return self.dtype != "complex64"


@pytest.mark.parametrize(
    ("declared", "size", "value", "error", "message"),
    [
        ("int", 4, 2.0, TypeError, "expected an integer, got float"),
        ("int", 4, numpy.float32(2), TypeError, "expected an integer"),
        ("long", LONG, tensor(), TypeError, "expected an integer"),
        ("long", LONG, driver.CUstream(1), TypeError, "expected an integer"),
        ("int", 4, 2**31, OverflowError, "from -2147483648 to 2147483647"),
        ("size_t", 8, -1, OverflowError, "from 0 to"),
        ("bool", 1, 2, OverflowError, "0 or 1"),
        ("float", 4, numpy.ones(1), TypeError, "expected a real number"),
        ("float", 4, numpy.complex64(1j), TypeError, "expected a real number"),
        ("float", 4, "1", TypeError, "expected a real number"),
        ("float", 4, 1e300, OverflowError, "too large for float"),
        ("half", 2, 65520, OverflowError, "too large for half"),
        ("__nv_bfloat16", 2, 1e39, OverflowError, "too large"),
        ("int2", 8, (1, 2, 3), ValueError, "expected 2 numbers"),
        ("float2", 8, numpy.float64(1.5), TypeError, "a tuple of 2 numbers"),
        ("uint*", 8, tensor(), TypeError, "of uint32, got one of float32"),
        ("Mode", 4, 1, TypeError, "For an enum"),
        (
            "Pair",
            8,
            numpy.zeros(2, "i4,i4"),
            TypeError,
            "has 8 bytes, but this numpy.ndarray has 16",
        ),
        ("float*", 8, 1.0, TypeError, "expected a tensor"),
        ("float*", 8, True, TypeError, "expected a tensor"),
        ("float*", 8, numpy.uint64(9), TypeError, "expected a tensor"),
        ("float*", 8, driver.CUstream(1), TypeError, "expected a tensor"),
        ("int*", 8, tensor("uint32"), TypeError, "of int32, got one of uint32"),
        ("half*", 8, tensor("bfloat16"), TypeError, "of float16, got one of bfloat16"),
        ("float*", 8, tensor(flags=1), ValueError, "read-only"),
        ("float*", 8, tensor(strides=(1, 2)), ValueError, "row-major"),
        ("float4*", 8, tensor(address=0x7004), ValueError, "no multiple of 16"),
        ("void*", 8, Lazy((4,)), ValueError, "resolve_neg"),
        ("void*", 8, Lazy((4,), dtype="complex64"), ValueError, "resolve_conj"),
    ],
)
def test_a_wrong_argument_is_named(make, declared, size, value, error, message):
    kernel, launches = make(size, signature=f"{declared} x")
    place = re.escape(f"Launch of k: argument 0 ({declared} x): ")
    with pytest.raises(error, match=f"{place}.*{message}"):
        kernel(1, 1, value)
    assert launches == []


def test_a_wrong_number_of_arguments_is_refused(make):
    kernel, _ = make(4, 4, signature="int a, int b")
    with pytest.raises(
        TypeError, match=r"takes 2 arguments, got 1: argument 1 \(int b\) is missing"
    ):
        kernel(1, 1, 1)
    with pytest.raises(TypeError, match="argument 2 is one too many"):
        kernel(1, 1, 1, 2, 3)


@pytest.mark.parametrize("strided", [["y"], [1]])
def test_a_kernel_may_know_strides(make, strided):
    kernel, launches = make(8, 8, signature="float* x, float* y", strided=strided)
    transposed = tensor(strides=(1, 2))
    kernel(1, 1, tensor(), transposed)
    with pytest.raises(ValueError, match="argument 0"):
        kernel(1, 1, transposed, tensor())
    assert len(launches) == 1
    with pytest.raises(ValueError, match="'z' is no pointer parameter"):
        make(8, signature="float* x", strided=["z"])


def test_a_launch_goes_to_the_stream_of_its_tensors(make, fake_driver, monkeypatch):
    kernel, _ = make(8, 8, 8, signature="float*, float*, float*")
    monkeypatch.setattr(Exchanged, "current_stream", 0x50)
    fake_driver.on("cuEventCreate", phEvent=0x70)
    silent, other = Versioned((4,)), ArrayInterface((4,), entries={"stream": 0x60})
    kernel(1, 1, silent, tensor(), other)
    names = ("cuEventRecord", "cuStreamWaitEvent", "cuLaunchKernel")
    assert [(call.name, call["hStream"]) for call in fake_driver.calls if call.name in names] == [
        *zip(names, (0x60, 0x50, 0x50), strict=True),
        *zip(names[:2], (0x50, 0x60), strict=True),
        ("cuEventRecord", 0x50),  # It holds the tensor that shows no stream.
    ]
    assert [each["stream"] for each in silent.requests] == [0x50]


def test_a_tensor_map_s_tensor_is_told_the_launch_s_stream(make, monkeypatch):
    kernel, _ = make(128, 8, signature="CUtensorMap, float*")
    monkeypatch.setattr(Exchanged, "current_stream", 0x50)
    silent = Versioned((16, 16))
    kernel(1, 1, tma.tiled(silent, (8, 8)), tensor())
    assert [each["stream"] for each in silent.requests] == [-1, 0x50]


def test_a_thread_with_no_context_gets_that_of_its_tensors(make, fake_driver):
    kernel, _ = make(8, signature="float*")
    fake_driver.on("cuPointerGetAttribute", lambda call: ctypes.memset(call["data"], 0, 4) and 0)
    fake_driver.on("cuDevicePrimaryCtxRetain", pctx=0x40)
    kernel(1, 1, tensor())
    assert [call["ctx"] for call in fake_driver.calls_to("cuCtxSetCurrent")] == [0x40]


def test_an_answer_in_an_attribute_reaches_the_caller(make, fake_driver):
    attribute = driver.CUlaunchAttribute()
    offset = attribute.value.getPtr() - attribute.getPtr()
    fake_driver.on(
        "cuLaunchKernelEx", lambda call: ctypes.memset(call["config"][0].attrs + offset, 7, 1) and 0
    )
    make()[0](1, 1, attributes=[attribute])
    assert attribute.value.priority == 7


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ('extern "C" __global__ void k(half a, const float* x) {}', "k"),
        (
            "template <int N> struct A { using type = float; };"
            "template <int N> __global__ void k(half, typename A<(1 << N)>::type const*) {}",
            "&k<2>",
        ),
        ("template <class T> __global__ void k(half, typename T::type const*) {}", "k<Float>"),
    ],
)
def test_a_compiled_kernel_knows_its_types(make, fake_driver, source, name):
    _, launches = make(2, 8, cls=driver.CUkernel)
    fake_driver.on("cuDeviceGetAttribute", pi=8)  # As both parts of the compute capability.
    fake_driver.on("cuLibraryLoadData", library=0x20)
    fake_driver.on("cuLibraryGetKernel", pKernel=77)
    start = "#include <cuda_fp16.h>\nstruct Float { using type = float; };\n"
    kernel = Kernel.compile(start + source, name)
    kernel(1, 1, 2, tensor(flags=1))
    assert launches == [[struct.pack("e", 2), struct.pack("Q", 0x7000)]]
    fake_driver.calls.clear()
    kernel = Kernel(kernel.function, signature="half, void*")
    fake_driver.on("cuLibraryLoadData", library=0x21)
    other = Kernel.compile(start + source, name, signature="short, void*")
    assert 0x20 not in [call["library"] for call in fake_driver.calls_to("cuLibraryUnload")]
    del kernel
    Kernel.compile(start + source, name)
    assert fake_driver.calls_to("cuLibraryUnload")[-1]["library"] == 0x20
    other(1, 1, 2, None)
    assert launches[-1][0] == struct.pack("h", 2)


@pytest.mark.parametrize("folder", ["a b", "José", "名前"])
def test_an_include_folder_may_have_any_letters(folder, tmp_path):
    (tmp_path / folder).mkdir()
    (tmp_path / folder / "own.h").write_text("__global__ void k(long, size_t) {}")
    with FakeGPU() as gpu:
        gpu.record_only()
        Kernel.compile('#include "own.h"', "k", options=[f"-I{tmp_path / folder}"])(1, 1, -7, 2**40)
    assert gpu.launches[0].arguments == (-7, 2**40)


def test_a_missing_header_is_located():
    with pytest.raises(CudaError, match=r"The toolkit has cuda_fp16.h.*'-I.*include"):
        nvrtc.nvrtcCompileProgram(nvrtc.nvrtcCreateProgram("#include <cuda_fp16.h>", "k.cu"))


def test_cccl_may_come_from_another_installation(monkeypatch, tmp_path):
    for header in ("wheel/include/cuda_fp16.h", "toolkit/include/cccl/cuda/std/version"):
        (tmp_path / header).parent.mkdir(parents=True)
        (tmp_path / header).touch()
    monkeypatch.setattr(_search, "wheel_prefixes", lambda: [tmp_path / "wheel"])
    monkeypatch.setattr(_search, "conda_prefixes", lambda: [tmp_path / "toolkit"])
    expected = ["wheel/include", "toolkit/include", "toolkit/include/cccl"]
    assert _headers.folders() == [tmp_path / each for each in expected]


def test_wrong_dimensions_and_keywords_are_named(make):
    kernel, launches = make()
    for grid in ((), (1, 1, 1, 1), 1.5, -1, (1, None), None):
        with pytest.raises((TypeError, ValueError, OverflowError), match="argument 'grid'"):
            kernel(grid, 1)
    for keywords in ({"stream": driver.CUevent(1)}, {"attributes": [1]}, {"steam": 1}):
        with pytest.raises(TypeError, match=f"'{next(iter(keywords))}'"):
            kernel(1, 1, **keywords)
    for function in (driver.CUmodule(1), "name", 0):
        with pytest.raises((TypeError, ValueError), match=r"Kernel\(\)"):
            Kernel(function)
    assert launches == []


def test_attributes_have_keywords(make, fake_driver):
    def note(call):
        config = call["config"][0]
        seen.update({each.id: bytes(each.value)[:12] for each in config.attrs[: config.numAttrs]})

    kernel, seen, ids = make()[0], {}, driver.CUlaunchAttributeID
    fake_driver.on("cuLaunchKernelEx", note)
    other = driver.CUlaunchAttribute(id=ids.CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY)
    kernel(4, 1, cluster=(2, 1), cooperative=True, priority=-1, attributes=[other])
    assert seen == {
        ids.CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION: struct.pack("3i", 2, 1, 1),
        ids.CU_LAUNCH_ATTRIBUTE_COOPERATIVE: struct.pack("3i", 1, 0, 0),
        ids.CU_LAUNCH_ATTRIBUTE_PRIORITY: struct.pack("3i", -1, 0, 0),
        other.id: bytes(12),
    }


def test_a_failure_raises(make, fake_driver):
    kernel, _ = make()
    fake_driver.on("cuLaunchKernel", returns=1)
    with pytest.raises(CudaError, match="cuLaunchKernel failed with CUDA_ERROR_INVALID_VALUE"):
        kernel(1, 1)
    fake_driver.on("cuFuncGetParamInfo", returns=400)
    with pytest.raises(CudaError, match="cuFuncGetParamInfo failed"):
        Kernel(1)


def test_an_old_driver_needs_values_with_a_size(toolkit):
    code = """
        import ctypes
        from cuda.bindings.checked import Kernel
        from fakes import Fake

        with Fake("libcuda.so.1") as fake:
            fake.on("cuLaunchKernel", lambda call: print(call["kernelParams"][0].read(2)))
            kernel = Kernel(1)
            kernel(1, 1, ctypes.c_short(1))
            try:
                kernel(1, 1, None, 5)
            except TypeError as error:
                print(kernel.parameter_sizes, error)
    """
    output = run_python(code, env=environment(build_driver(toolkit, ["cuFuncGetParamInfo"])))
    assert output.startswith(
        "b'\\x01\\x00'\nNone Launch of the kernel: argument 1: its type is not known"
    )
