"""What a Kernel hands the driver, and what it refuses."""

import ctypes
import struct

import numpy
import pytest
from cuda.bindings.checked import CudaError, Kernel, driver

from fakes.build import build_driver, environment
from support import run_python
from tma.producers import DLPACK_PRODUCERS, ArrayInterface, Versioned

pytestmark = pytest.mark.skipif(driver.CUDA_VERSION < 12040, reason="nothing tells the sizes")


@pytest.fixture
def make(fake_driver):
    """Makes a kernel with these sizes, and a list of the bytes of each launch's arguments."""

    def make(*sizes, cls=driver.CUfunction):
        def tell(call):
            if call["paramIndex"] == len(sizes):
                return 1
            call["paramSize"][0] = sizes[call["paramIndex"]]
            return 0

        def launch(call):
            pointers = call["kernelParams"][: len(sizes)]
            launches.append([each.read(size) for each, size in zip(pointers, sizes, strict=True)])

        launches = []
        fake_driver.on(
            "cuKernelGetParamInfo" if cls is driver.CUkernel else "cuFuncGetParamInfo", tell
        )
        fake_driver.on("cuLaunchKernel", launch)
        kernel = Kernel(cls(77))
        fake_driver.calls.clear()
        return kernel, launches

    return make


class Pair(ctypes.Structure):
    _fields_ = (("first", ctypes.c_int), ("second", ctypes.c_int))


VALUES = [
    (7, "B", [7]),
    (-7, "i", [-7]),
    (2**64 - 1, "Q", [2**64 - 1]),
    (True, "?", [True]),
    (1.5, "f", [1.5]),
    (1.5, "d", [1.5]),
    (1 + 2j, "ff", [1, 2]),
    (None, "Q", [0]),
    (numpy.float16(1.5), "e", [1.5]),
    (numpy.float64(1.5), "d", [1.5]),
    (numpy.int16(-3), "h", [-3]),
    (numpy.array([(1, 2)], "i4,i4")[0], "ii", [1, 2]),
    (ctypes.c_void_p(9), "Q", [9]),
    (Pair(1, 2), "ii", [1, 2]),
    ((ctypes.c_short * 3)(1, 2, 3), "hhh", [1, 2, 3]),
    (driver.CUdeviceptr(9), "Q", [9]),
    (driver.CUresult(2), "i", [2]),
    (driver.CUtensorMap(opaque=list(range(16))), "16Q", range(16)),
    *(
        (cls((2, 0x10), address=0x7000), "Q", [0x7000])
        for cls in (*DLPACK_PRODUCERS, ArrayInterface)
    ),
]


def test_each_kind_of_argument_arrives(make):
    kernel, launches = make(*(struct.calcsize(form) for _, form, _ in VALUES))
    kernel(1, 1, *(value for value, _, _ in VALUES))
    assert launches == [[struct.pack(form, *parts) for _, form, parts in VALUES]]


@pytest.mark.parametrize("cls", [driver.CUfunction, driver.CUkernel])
def test_a_launch_is_one_call(make, fake_driver, cls):
    kernel, _ = make(4, cls=cls)
    kernel((2, 3), [4, 5, 6], 1, stream=driver.CUstream(8), shared=7)
    (call,) = fake_driver.calls
    assert list(call.values())[:9] == [77, 2, 3, 1, 4, 5, 6, 7, 8]
    assert (kernel.function, kernel.parameter_sizes) == (cls(77), (4,))


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ((1,), TypeError, "takes 2 arguments, got 1: kernel argument 1 is missing"),
        ((1, 2, 3), TypeError, "kernel argument 2 is one too many"),
        (
            (1, numpy.int32(2)),
            TypeError,
            "argument 1: the parameter has 2 bytes, but this numpy.int32 has 4",
        ),
        ((numpy.float64(1), 2), TypeError, "argument 0: the parameter has 4 bytes"),
        ((Versioned((4,)), 2), TypeError, "argument 0: .* is passed as a pointer"),
        ((driver.CUdeviceptr(1), 2), TypeError, "argument 0: .*CUdeviceptr has 8"),
        ((1, 2.0), TypeError, "argument 1: .*numpy.float16"),
        ((1, 2**16), OverflowError, "argument 1: expected an int from -32768 to 65535"),
        (("text", 2), TypeError, "argument 0: expected a tensor, a number"),
        (([1], 2), TypeError, "argument 0: expected a tensor, a number"),
    ],
)
def test_a_wrong_argument_is_named(make, arguments, error, message):
    kernel, launches = make(4, 2)
    with pytest.raises(error, match=message):
        kernel(1, 1, *arguments)
    assert launches == []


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
        "b'\\x01\\x00'\nNone Kernel launch: kernel argument 1: expected a value that has"
    )


def test_a_float_that_does_not_fit_is_refused(make):
    kernel, launches = make(4)
    with pytest.raises(OverflowError, match="kernel argument 0"):
        kernel(1, 1, 1e300)
    kernel(1, 1, float("inf"))
    assert launches == [[struct.pack("f", float("inf"))]]
