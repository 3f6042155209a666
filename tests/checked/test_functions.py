"""What the checked modules do beyond making the call."""

import pickle

import numpy
import pytest
from cuda.bindings import checked
from cuda.bindings import driver as plain
from cuda.bindings import runtime as plain_runtime
from cuda.bindings.checked import CudaError, SizeError, driver, nvrtc, runtime

from tma.producers import CPU, DLPACK_PRODUCERS, ArrayInterface, Versioned

NOT_READY = plain.CUresult.CUDA_ERROR_NOT_READY
WARP_SIZE = plain.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_WARP_SIZE


def test_names_classes_and_enums_are_the_plain_modules():
    assert set(driver.__all__) == set(plain.__all__)
    assert (driver.CUstream, driver.CUresult) == (plain.CUstream, plain.CUresult)
    assert runtime.cudaDeviceProp is plain_runtime.cudaDeviceProp
    assert driver.cuInit is not plain.cuInit
    assert pickle.loads(pickle.dumps(driver.cuInit)) is driver.cuInit
    assert checked.nvrtc is nvrtc


def test_a_failure_says_what_failed_and_pickles(fake_driver):
    fake_driver.on("cuMemAlloc", returns=2)
    fake_driver.on("cuGetErrorString", pStr=fake_driver.allocate(b"out of memory"))
    with pytest.raises(RuntimeError) as caught:
        driver.cuMemAlloc(1)
    for error in (caught.value, pickle.loads(pickle.dumps(caught.value))):
        assert type(error) is CudaError
        assert error.status is plain.CUresult.CUDA_ERROR_OUT_OF_MEMORY
        assert str(error) == "cuMemAlloc failed with CUDA_ERROR_OUT_OF_MEMORY (2): out of memory"


def test_a_result_that_says_why_is_on_the_exception(fake_driver):
    fake_driver.on("cuGraphExecUpdate", resultInfo={"errorNode": 7}, returns=910)
    with pytest.raises(CudaError, match="errorNode") as caught:
        driver.cuGraphExecUpdate(1, 2)
    assert int(caught.value.results["resultInfo"].errorNode) == 7
    assert "errorNode" in pickle.loads(pickle.dumps(caught.value)).results["resultInfo"]


def test_a_failed_compile_has_its_log():
    program = nvrtc.nvrtcCreateProgram("__global__ void k() { missing(); }", "k.cu")
    with pytest.raises(CudaError, match=r"NVRTC_ERROR_COMPILATION \(6\)\n.*missing") as caught:
        nvrtc.nvrtcCompileProgram(program)
    assert caught.value.log == nvrtc.nvrtcGetProgramLog(program)
    nvrtc.nvrtcDestroyProgram(int(program))


def test_a_compile_returns_its_data():
    program = nvrtc.nvrtcCreateProgram(
        '#include "h.h"\ntemplate <int> __global__ void k() {}', "k.cu", ["// Empty."], ["h.h"]
    )
    nvrtc.nvrtcAddNameExpression(program, "k<1>")
    nvrtc.nvrtcCompileProgram(program, ["-arch=sm_80"])
    cubin = nvrtc.nvrtcGetCUBIN(program)
    assert (cubin[:4], len(cubin)) == (b"\x7fELF", nvrtc.nvrtcGetCUBINSize(program))
    assert nvrtc.nvrtcGetLoweredName(program, "k<1>").encode() in nvrtc.nvrtcGetPTX(program)
    assert nvrtc.nvrtcGetProgramLog(program) == ""
    nvrtc.nvrtcDestroyProgram(program)
    assert int(program) == 0


def test_a_query_answers_with_a_bool(fake_driver):
    assert driver.cuStreamQuery(1) is True
    fake_driver.on("cuEventQuery", returns=NOT_READY)
    assert driver.cuEventQuery(1) is False
    fake_driver.on("cuEventQuery", returns=400)
    with pytest.raises(CudaError, match="INVALID_HANDLE"):
        driver.cuEventQuery(1)


def test_lists_that_share_a_count_are_equally_long(fake_driver):
    for targets in ([3], [3, 4, 5]):
        with pytest.raises(SizeError, match=r"'to': expected 2 items \(len\(from_\)\)"):
            driver.cuGraphAddDependencies(1, [1, 2], targets, None)
    assert fake_driver.calls == []
    driver.cuGraphAddEmptyNode(1)
    assert (fake_driver.calls[0]["dependencies"], fake_driver.calls[0]["numDependencies"]) == (0, 0)


@pytest.mark.parametrize(
    "call",
    [
        lambda: driver.cuStreamSynchronize(plain.CUevent(1)),
        lambda: driver.cuStreamSynchronize(plain_runtime.cudaEvent_t(1)),
        lambda: driver.cuStreamSynchronize(NOT_READY),
        lambda: driver.cuStreamSynchronize(1.0),
        lambda: driver.cuMemFree(plain.CUstream(1)),
        lambda: driver.cuDeviceGetAttribute(NOT_READY, 0),
        lambda: driver.cuDeviceGetAttribute(plain.CUdevice(0), WARP_SIZE),
        lambda: driver.cuDeviceGetAttribute(plain_runtime.cudaDeviceAttr.cudaDevAttrWarpSize, 0),
        lambda: driver.cuGraphAddEmptyNode(1, [plain.CUgraph(1)]),
        lambda: driver.cuGraphAddEmptyNode(1, plain.CUgraph(1)),
        lambda: driver.cuThreadExchangeStreamCaptureMode(NOT_READY),
        lambda: driver.cuModuleLoadDataEx(b"", [NOT_READY], [1]),
        lambda: nvrtc.nvrtcDestroyProgram(plain.CUstream(1)),
    ],
)
def test_the_wrong_class_is_refused(fake_driver, call):
    with pytest.raises(
        TypeError, match=r"argument '\w+': (item 0: )?expected a \w+.* or an int, got"
    ):
        call()
    assert fake_driver.calls == []


def test_what_stands_for_the_same_thing_passes(fake_driver):
    class Lane(plain.CUstream):
        pass

    for stream in (plain_runtime.cudaStream_t(5), Lane(5), 5, numpy.int64(5)):
        driver.cuStreamSynchronize(stream)
    driver.cuMemFree(plain.CUdeviceptr_v2(5))
    driver.cuLaunchKernel(plain.CUkernel(5), 1, 1, 1, 1, 1, 1, 0, None, None, None)
    assert [next(iter(call.values())) for call in fake_driver.calls] == [5] * 6
    assert plain.cuStreamSynchronize(plain.CUevent(5)) == (0,)


class ByProtocol:
    def __cuda_stream__(self):
        return 0, 9


class LikeTorch:
    cuda_stream = property(lambda _: 9)


class LikeCuPy:
    ptr, launch_host_func = 9, print


@pytest.mark.parametrize("stream", [ByProtocol, LikeTorch, LikeCuPy])
def test_the_streams_of_other_libraries(fake_driver, stream):
    driver.cuEventRecord(1, stream())
    assert fake_driver.calls[0]["hStream"] == 9
    with pytest.raises(TypeError, match="hEvent"):
        driver.cuEventRecord(stream(), 1)


@pytest.mark.parametrize("producer", [*DLPACK_PRODUCERS, ArrayInterface])
def test_a_copy_or_a_fill_must_fit_its_tensor(fake_driver, producer):
    tensor, host = producer((4, 8), address=0x7000), bytearray(200)
    fitting = {
        lambda size: driver.cuMemcpyHtoD(tensor, host, size): 128,
        lambda size: driver.cuMemcpyDtoH(host, tensor, size): 128,
        lambda size: driver.cuMemcpyDtoD(1, tensor, size): 128,
        lambda count: driver.cuMemsetD32(tensor, 0, count): 32,
        lambda rows: driver.cuMemsetD2D16(tensor, 32, 0, 16, rows): 4,
    }
    for call, most in fitting.items():
        call(most)
        assert 0x7000 in [each for each in fake_driver.calls if "cuMem" in each.name][-1].values()
        with pytest.raises(SizeError, match=r"expected at least 1\d\d bytes .*, got 128"):
            call(most + 1)
    driver.cuCtxSynchronize()
    assert sorted(tensor.released) == sorted(tensor.exported)


def test_only_a_pitched_fill_takes_a_tensor_with_gaps(fake_driver):
    tensor = Versioned((4, 8), strides=(16, 1))
    driver.cuMemsetD2D32(tensor, 64, 0, 8, 4)
    with pytest.raises(ValueError, match="expected a contiguous tensor"):
        driver.cuMemsetD32(tensor, 0, 32)
    assert [call.name for call in fake_driver.calls if "cuMem" in call.name] == ["cuMemsetD2D32"]


def test_pageable_memory_is_no_device_memory(fake_driver):
    fake_driver.on("cuPointerGetAttribute", returns=1)
    with pytest.raises(ValueError, match="pageable host memory"):
        driver.cuMemsetD8(numpy.zeros(4), 0, 1)
    driver.cuMemcpyHtoD(1, Versioned((4,), device=CPU, address=0x7000), 16)
    assert fake_driver.calls[-1]["srcHost"] == 0x7000


@pytest.mark.skipif(plain.CUDA_VERSION < 13000, reason="earlier batch copies have other arguments")
def test_each_copy_of_a_batch_must_fit(fake_driver):
    attributes = [driver.CUmemcpyAttributes()]
    driver.cuMemcpyBatchAsync([1, Versioned((4,))], [2, 3], [99, 16], attributes, [0], 1)
    with pytest.raises(SizeError, match="'dsts': item 1: expected at least 17 bytes, got 16"):
        driver.cuMemcpyBatchAsync([1, Versioned((4,))], [2, 3], [99, 17], attributes, [0], 1)


@pytest.mark.parametrize(
    "call",
    [
        lambda: driver.cuMemcpyDtoDAsync(1, 2, driver.CUstream(9), 16),
        lambda: driver.cuMemcpyHtoD(1, driver.CUstream(5), 4),
        lambda: driver.cuMemsetD32(1, 1.0, 4),
    ],
)
def test_a_handle_or_a_float_is_no_integer_and_no_memory(fake_driver, call):
    with pytest.raises(TypeError, match=r"expected (an int|memory), got"):
        call()
    assert fake_driver.calls == []


@pytest.mark.parametrize("pitch", [0, 16, 1000])
def test_a_row_must_fit_whatever_the_pitch(fake_driver, pitch):
    with pytest.raises(SizeError, match="at least 1000 bytes"):
        driver.cuMemsetD2D8(Versioned((4,)), pitch, 0, 1000, 1)
