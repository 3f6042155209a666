"""What each kind of parameter accepts and passes to C, and what comes back."""

import ctypes
import struct
from pathlib import Path

import numpy as np
import pytest
from cuda.bindings import driver
from cuda.bindings.checked import SizeError

SUCCESS = driver.CUresult.CUDA_SUCCESS


def watch(fake, name, look):
    """A list that gains look(call) at each call, while the call's pointers are valid."""
    seen = []
    fake.on(name, lambda call: seen.append(look(call)))
    return seen


def test_results_follow_the_status_and_are_none_on_failure(fake_driver):
    fake_driver.on("cuMemAllocPitch", dptr=0x1000, pPitch=512)
    assert driver.cuMemAllocPitch(1, 2, ElementSizeBytes=4) == (0, driver.CUdeviceptr(0x1000), 512)
    fake_driver.on("cuMemAllocPitch", dptr=0x1000, returns=2)
    assert driver.cuMemAllocPitch(1, 2, 4) == (2, None, None)
    assert driver.cuInit(0)[0] is SUCCESS


def test_a_diagnostic_survives_a_failure(fake_driver):
    fake_driver.on("cuGraphExecUpdate", resultInfo={"result": 2, "errorNode": 9}, returns=910)
    status, info = driver.cuGraphExecUpdate(1, 2)
    assert (status, info.result, int(info.errorNode)) == (910, 2, 9)


def test_text_results(fake_driver):
    fake_driver.on("cuDeviceGetName", name=b"GPU\0")
    assert driver.cuDeviceGetName(8, 0) == (0, b"GPU\0    ")
    assert driver.cuGetErrorName(1) == (0, None)


@pytest.mark.parametrize(
    ("name", "arguments", "error", "message"),
    [
        ("cuMemAlloc", (), TypeError, "missing argument 'bytesize'"),
        ("cuMemAlloc", (1, 2), TypeError, "takes 1 argument, got 2"),
        ("cuMemAlloc", (None,), TypeError, "'bytesize': expected an int, got None"),
        ("cuMemAlloc", (-1,), OverflowError, f"'bytesize': .* 0 to {2**64 - 1}, got -1"),
        ("cuMemAlloc", (float("inf"),), OverflowError, "'bytesize': .*infinity"),
        ("cuMemFree", (ctypes.c_void_p(1),), TypeError, "'dptr': .*got c_void_p"),
        ("cuMemFreeHost", (1.0,), TypeError, "'p': .*got float"),
        ("cuModuleLoad", (b"a\0b",), ValueError, "'fname': the NUL at byte 1"),
        ("cuModuleLoad", ("\ud800",), ValueError, "'fname': .*surrogate"),
        ("cuMemcpy2D", (driver.CUDA_MEMCPY2D_st(),), TypeError, "'pCopy'"),
        (
            "cuMemcpyHtoD",
            (0, bytes(4), 5),
            SizeError,
            r"'srcHost': .* 5 bytes \(ByteCount\), got 4",
        ),
        ("cuMemcpyDtoH", (b"x", 0, 1), ValueError, "'dstHost': Python shares"),
        ("cuDeviceGetName", (-1, 0), SizeError, "length must not be negative"),
        ("cuGraphGetNodes", (0, 2**60), SizeError, f"numNodes is {2**60}"),
        ("cuGraphAddEmptyNode", (0, [1], 2), SizeError, "'dependencies': .*2 items"),
        ("cuGraphAddEmptyNode", (0, [1, "2"], 2), TypeError, "'dependencies': item 1: .*got str"),
        ("cuPointerGetAttribute", (999, 0), TypeError, "'attribute': .*999 is unknown"),
        ("cuLaunchHostFunc", (0, 1, "text"), TypeError, "'userData': .*got str"),
    ],
)
def test_a_mistake_is_named_and_never_reaches_c(fake_driver, name, arguments, error, message):
    with pytest.raises(error, match=rf"^{name}\(\).*{message}"):
        getattr(driver, name)(*arguments)
    assert fake_driver.calls == []


def test_an_exception_of_the_users_own_passes_unchanged(fake_driver):
    mine = ValueError("mine")

    class Broken:
        def __index__(self):
            raise mine

    with pytest.raises(ValueError, match=r"^mine$") as caught:
        driver.cuMemAlloc(Broken())
    assert caught.value is mine


def test_forms_of_text(fake_driver):
    seen = watch(fake_driver, "cuModuleLoad", lambda call: call["fname"].string())
    for text in (b"a.ptx", bytearray(b"a.ptx"), "a.ptx", Path("a.ptx"), b"a.ptx\0  "):
        driver.cuModuleLoad(text)
    assert seen == [b"a.ptx"] * 5


def test_forms_of_an_address(fake_driver):
    array = np.asfortranarray(np.zeros((2, 2)))
    for address in (None, 8, np.int64(16), driver.CUdeviceptr(24), array):
        driver.cuMemFreeHost(address)
    assert [call["p"] for call in fake_driver.calls] == [0, 8, 16, 24, array.ctypes.data]


def test_a_numpy_float_is_a_buffer_as_an_array_is(fake_driver):
    seen = watch(fake_driver, "cuMemcpyHtoD", lambda call: call["srcHost"].read(call["ByteCount"]))
    sources = [np.float32(1.5), np.float64(1.5), np.array(7)]
    for source in sources:
        driver.cuMemcpyHtoD(0, source, source.nbytes)
    assert seen == [source.tobytes() for source in sources]


def test_forms_of_a_list(fake_driver):
    seen = watch(fake_driver, "cuGraphAddEmptyNode", lambda call: call["dependencies"][:2])
    for nodes in ([driver.CUgraphNode(1), 2], (1, 2, 3), range(1, 200), np.array([1, 2])):
        driver.cuGraphAddEmptyNode(0, nodes, 2)
    assert seen == [[1, 2]] * 4


def test_what_the_library_writes_to_a_list_of_structs_reaches_them(fake_driver):
    def fill_in(call):
        call["paramArray"][1].operation = 5

    fake_driver.on("cuStreamBatchMemOp", fill_in)
    operations = [driver.CUstreamBatchMemOpParams(operation=1) for _ in range(2)]
    driver.cuStreamBatchMemOp(0, 2, operations, 0)
    assert [each.operation for each in operations] == [1, 5]


def test_a_list_that_shrinks_while_it_is_converted_raises(fake_driver):
    class Shrinks:
        def __index__(self):
            nodes.clear()
            return 1

    nodes = [Shrinks(), 2, 3]
    with pytest.raises(IndexError, match="'dependencies'"):
        driver.cuGraphAddEmptyNode(0, nodes, 3)


def test_a_call_that_fails_halfway_lets_go_of_its_buffers(fake_driver):
    data = bytearray(8)
    with pytest.raises(TypeError, match="'hStream'"):
        driver.cuMemcpyHtoDAsync(0, data, 8, "stream")
    data.clear()  # A BufferError while anything holds it.


def test_two_call_arrays(fake_driver):
    def answer(call):
        if call["nodes"]:
            call["nodes"].write([5, 6])

    fake_driver.on("cuGraphGetNodes", answer, numNodes=2)
    assert driver.cuGraphGetNodes(1) == (0, [], 2)
    assert driver.cuGraphGetNodes(1, 3) == (0, [driver.CUgraphNode(n) for n in (5, 6, 0)], 2)


def test_an_array_of_the_librarys_own_is_copied(fake_driver):
    lent = (ctypes.c_void_p * 2)(5, 6)
    outputs = {"dependencies_out": ctypes.addressof(lent), "numDependencies_out": 2}
    fake_driver.on("cuStreamGetCaptureInfo", **outputs)
    nodes = driver.cuStreamGetCaptureInfo(0)[4]
    lent[0] = 0
    assert list(map(int, nodes)) == [5, 6]


def test_an_argument_that_is_also_a_result(fake_driver):
    def exchange(call):
        call["mode"][0] += 1

    fake_driver.on("cuThreadExchangeStreamCaptureMode", exchange)
    assert driver.cuThreadExchangeStreamCaptureMode(1)[1] is driver.CUstreamCaptureMode(2)


def launch(arguments):
    return driver.cuLaunchKernel(0, 1, 1, 1, 1, 1, 1, 0, 0, arguments, 0)


@pytest.mark.parametrize(
    ("value", "ctype", "received"),
    [
        (-2, ctypes.c_uint, struct.pack("i", -2)),
        (255, ctypes.c_byte, b"\xff"),
        (np.float32(1.5), ctypes.c_double, struct.pack("d", 1.5)),
        (ctypes.c_short(3), ctypes.c_short, struct.pack("h", 3)),
        (None, ctypes.c_void_p, bytes(8)),
        (driver.CUdeviceptr(9), None, struct.pack("Q", 9)),
        (driver.CUmemLocation(type=1, id=2), None, struct.pack("ii", 1, 2)),
        (driver.CUresult(600), None, struct.pack("i", 600)),
    ],
)
def test_what_a_kernel_receives(fake_driver, value, ctype, received):
    seen = watch(fake_driver, "cuLaunchKernel", lambda c: c["kernelParams"][99].read(len(received)))
    launch(([value] * 100, (ctype,) * 100))
    assert seen == [received]


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        (((256,), (ctypes.c_byte,)), OverflowError),
        (((1,), (None,)), TypeError),
        (((1,), (int,)), TypeError),
        (((1, 2), (ctypes.c_int,)), TypeError),
    ],
)
def test_wrong_kernel_arguments(fake_driver, arguments, error):
    with pytest.raises(error, match="'kernelParams'"):
        launch(arguments)


def test_tensor_maps(fake_driver):
    def encode(rank, strides):
        return driver.cuTensorMapEncodeTiled(
            7, rank, 256, [64, 32], strides, [8, 4], [1, 1], 0, 0, 0, 0
        )

    def look(call):
        call["tensorMap"].write(b"\x2a")
        return call["globalDim"][:2], call["boxDim"][:2], bool(call["globalStrides"])

    seen = watch(fake_driver, "cuTensorMapEncodeTiled", look)
    maps = [encode(2, [driver.cuuint64_t(256)])[1], encode(1, None)[1]]
    assert seen == [([64, 32], [8, 4], True)] * 2
    assert int(maps[0].opaque[0]) == 42
    with pytest.raises(SizeError, match=r"'globalStrides'.*\(tensorRank - 1\), got 0"):
        encode(2, [])
    driver.cuTensorMapReplaceAddress(maps[0], 512)
    assert fake_driver.calls[-1]["tensorMap"] == maps[0].getPtr()
    maps += [cls() for cls in (driver.CUtensorMap, type("Mine", (driver.CUtensorMap,), {})) * 20]
    assert {each.getPtr() % (128 if driver.CUDA_VERSION >= 13000 else 64) for each in maps} == {0}
