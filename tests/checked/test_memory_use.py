"""Which memory a call takes: its layout, its place, its size, and the right to write to it."""

import ctypes
import mmap

import numpy
import pytest
from cuda.bindings import driver as plain
from cuda.bindings.checked import SizeError, driver, runtime

from tma.producers import CPU, CUDA_MANAGED, ArrayInterface, Exchanged, Versioned


def frozen():
    array = numpy.zeros(8, "u1")
    array.flags.writeable = False
    return array


def into_struct(module, target):
    copy = driver.CUDA_MEMCPY2D(dstMemoryType=1, dstHost=target, WidthInBytes=8, Height=1)
    return module.cuMemcpy2D(copy)


WRITERS = [
    lambda module, target: module.cuMemcpyDtoH(target, 0x1000, 8),
    lambda module, target: module.cuMemcpyDtoHAsync(target, 0x1000, 8, 0),
    into_struct,
]


@pytest.mark.parametrize("write", WRITERS)
def test_only_the_plain_modules_fill_what_is_read_only(fake_driver, write):
    for target in (bytes(8), frozen()):
        with pytest.raises(ValueError, match="read-only"):
            write(driver, target)
        assert write(plain, target) == (0,)


@pytest.mark.parametrize("module", [plain, driver])
@pytest.mark.parametrize("write", WRITERS)
def test_no_module_writes_where_that_would_crash(fake_driver, module, write):
    mapping = mmap.mmap(-1, 8, access=mmap.ACCESS_READ)
    for target in (numpy.array([None]), numpy.zeros(1, "i8,O"), mapping):
        with pytest.raises((TypeError, ValueError), match=r"Python objects|read-only"):
            write(module, target)
    assert fake_driver.calls == []
    write(module, numpy.zeros(1, [("O", "i8")]))


@pytest.mark.parametrize("view", [bytes, memoryview, lambda data: numpy.frombuffer(data, "u1")])
def test_a_byte_that_python_shares_is_no_target(fake_driver, view):
    with pytest.raises(ValueError, match="Python shares"):
        plain.cuMemcpyDtoH(view(b"x"), 0x1000, 1)
    assert plain.cuMemcpyDtoH(memoryview(bytes(2))[:1], 0x1000, 1) == (0,)


@pytest.mark.skipif(not hasattr(mmap, "PROT_READ"), reason="Windows' mmap has no `prot`")
def test_a_byte_that_cannot_be_read_is_no_target(fake_driver):
    with pytest.raises(ValueError, match="read-only mmap"):
        plain.cuMemcpyDtoH(mmap.mmap(-1, 1, prot=0), 0x1000, 1)


def test_only_the_plain_modules_write_a_log_into_bytes(fake_driver):
    option = driver.CUjit_option
    options = [option.CU_JIT_ERROR_LOG_BUFFER, option.CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES]
    with pytest.raises(ValueError, match="read-only bytes"):
        driver.cuModuleLoadDataEx(b"ptx", options, [bytes(8), 8])
    assert plain.cuModuleLoadDataEx(b"ptx", 2, options, [bytes(8), 8])[0] == 0


def test_a_read_only_tensor_is_only_a_source(fake_driver):
    described = ArrayInterface((2,), entries={"data": (0x1000, True)})
    for tensor in (Versioned((2,), flags=1), Exchanged((2,), flags=1), described):
        driver.cuMemcpyDtoD(0x2000, tensor, 8)
        with pytest.raises(ValueError, match="read-only"):
            driver.cuMemsetD8(tensor, 0, 8)
        with pytest.raises(ValueError, match="read-only"):
            driver.cuMemcpyDtoD(tensor, 0x2000, 8)


def test_a_transposed_array_is_refused_on_either_side(fake_driver):
    with pytest.raises(ValueError, match="row-major"):
        driver.cuMemcpyHtoD(0x1000, numpy.zeros((2, 3), "f").T, 24)
    with pytest.raises(ValueError, match="row-major"):
        driver.cuMemcpyDtoH(bytearray(24), Versioned((3, 2), (1, 3)), 24)
    assert fake_driver.calls_to("cuMemcpyHtoD") == fake_driver.calls_to("cuMemcpyDtoH") == []
    driver.cuMemcpyDtoH(bytearray(12), Versioned((1, 3), (77, 1)), 12)


def test_host_and_device_memory_are_told_apart(fake_driver):
    with pytest.raises(ValueError, match="expected host memory"):
        driver.cuMemcpyHtoD(0x1000, Versioned((2,)), 8)
    with pytest.raises(TypeError, match="no tensor"):
        driver.cuModuleLoadData(Versioned((2,), device=CPU))
    fake_driver.on("cuPointerGetAttribute", returns=1)
    with pytest.raises(ValueError, match="pageable host memory"):
        runtime.cudaMemset(bytearray(8), 0, 8)
    driver.cuMemcpyHtoD(0x1000, Versioned((2,), device=CUDA_MANAGED), 8)
    host = numpy.zeros(8, "u1")
    driver.cuMemcpy(host, bytes(8), 8)
    assert fake_driver.calls_to("cuMemcpy")[0]["dst"] == host.ctypes.data


def test_a_numpy_integer_is_no_address(fake_driver):
    for arguments in ((0x1000, numpy.int32(70_000), 8), (numpy.uint64(0x1000), bytes(8), 8)):
        with pytest.raises(TypeError, match="plain int"):
            driver.cuMemcpyHtoD(*arguments)
    driver.cuMemcpyHtoD(0x1000, numpy.int32(70_000), 4)
    assert len(fake_driver.calls) == 1


@pytest.mark.parametrize(("typestr", "size"), [("<M8[ns]", 8), ("<U4", 16)])
def test_a_typestr_is_numpy_s(fake_driver, typestr, size):
    tensor = ArrayInterface((4,), entries={"typestr": typestr})
    driver.cuMemsetD8(tensor, 0, 4 * size)
    with pytest.raises(SizeError):
        driver.cuMemsetD8(tensor, 0, 4 * size + 1)


def test_an_export_lasts_through_the_call(fake_driver):
    tensor, released = Versioned((2,), device=CPU), []
    fake_driver.on("cuMemcpyHtoD", lambda _: released.extend(tensor.released))
    driver.cuMemcpyHtoD(0x1000, tensor, 8)
    assert (released, tensor.released) == ([], tensor.exported)


def test_the_stream_protocol_comes_first(fake_driver):
    class Queue:
        cuda_stream = 5

        def __cuda_stream__(self):
            return 0, 77

    driver.cuStreamSynchronize(Queue())
    assert fake_driver.calls[0]["hStream"] == 77


def test_code_with_no_size_gets_a_nul(fake_driver):
    seen = []
    fake_driver.on("cuModuleLoadData", lambda call: seen.append(ctypes.string_at(call["image"])))
    plain.cuModuleLoadData(memoryview(b"text and more")[:4])
    assert seen == [b"text"]


def test_sizes_in_other_arguments_are_checked(fake_driver):
    pitched = runtime.make_cudaPitchedPtr(bytearray(63), 8, 8, 4)
    with pytest.raises(SizeError, match="at least 64 bytes"):
        runtime.cudaMemset3D(pitched, 0, runtime.make_cudaExtent(8, 4, 2))
    with pytest.raises(SizeError, match="at least 64 bytes"):
        plain.cuMemImportFromShareableHandle(bytes(8), 8)


def test_a_width_in_an_array_s_elements_is_checked(fake_driver):
    def describe(call):
        call["pArrayDescriptor"][0].Format = driver.CUarray_format.CU_AD_FORMAT_FLOAT
        call["pArrayDescriptor"][0].NumChannels = 2

    fake_driver.on("cuArray3DGetDescriptor", describe)
    copy = runtime.cudaMemcpy3DParms(dstArray=5, extent=runtime.make_cudaExtent(4, 1, 1))
    copy.srcPtr = runtime.make_cudaPitchedPtr(bytes(31), 0, 4, 1)
    with pytest.raises(SizeError, match="reaches 32 bytes"):
        runtime.cudaMemcpy3D(copy)


def test_cufile_s_sizes_behind_pointers_are_checked(fake_cufile):
    from cuda.bindings import cufile

    size, zero = ctypes.c_long(5), ctypes.c_long(0)
    for function in (cufile.read_async, cufile.write_async):
        with pytest.raises(SizeError):
            function(1, bytearray(4), ctypes.addressof(size), zero, zero, zero, 0)
    with pytest.raises(SizeError):
        cufile.batch_io_get_status(1, 1, ctypes.c_uint(3), cufile.IOEvents(2), None)
    with pytest.raises(ValueError, match="read-only"):
        cufile.read(1, bytes(8), 8, 0, 0)
    assert fake_cufile.calls == []
