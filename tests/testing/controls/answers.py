"""Failures, handlers, calls and leaks."""

import pytest
from cuda.bindings import driver as plain
from cuda.bindings import nvjitlink, nvml
from cuda.bindings.checked import CudaError, driver, nvrtc, runtime
from cuda.bindings.testing import FakeGPU, NotModelledError, Refusal

OUT_OF_MEMORY = plain.CUresult.CUDA_ERROR_OUT_OF_MEMORY


@pytest.fixture
def gpu(fake_gpu):
    runtime.cudaSetDevice(0)
    return fake_gpu


def test_a_function_fails_until_it_is_restored(gpu):
    gpu.fail("cuMemAlloc", OUT_OF_MEMORY, reason="planted")
    for _ in range(2):
        with pytest.raises(CudaError, match=r"(?s)OUT_OF_MEMORY.*planted"):
            driver.cuMemAlloc(1)
    gpu.restore("cuMemAlloc")
    assert int(driver.cuMemAlloc(1)) != 0


def test_a_function_fails_at_its_nth_calls(gpu):
    driver.cuMemAlloc(1)
    gpu.fail("cuMemAlloc", OUT_OF_MEMORY, at=2)
    gpu.fail("cuMemAlloc", 1, at=4)
    assert [plain.cuMemAlloc(1)[0] for _ in range(5)] == [0, 2, 0, 1, 0]


def test_any_library_fails(gpu):
    gpu.fail("init_v2", nvml.Return.ERROR_NO_PERMISSION)
    gpu.fail("nvrtcVersion", nvrtc.nvrtcResult.NVRTC_ERROR_INTERNAL_ERROR)
    with pytest.raises(nvml.NoPermissionError):
        nvml.init_v2()
    with pytest.raises(CudaError, match="INTERNAL_ERROR"):
        nvrtc.nvrtcVersion()
    assert nvjitlink.version()[0] >= 12


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("cuMemAloc", 2), "Did you mean cuMemAlloc"),
        (("device_get_count", 3), "cudlaDeviceGetCount or nvmlDeviceGetCount"),
        (("compile_program", 1), "nvrtcCompileProgram or nvvmCompileProgram"),
        (("cuMemAlloc", 0), "no failure"),
        (("cuMemAlloc", 123456), "none that cuMemAlloc returns"),
        (("cuMemAlloc", runtime.cudaError_t.cudaErrorMemoryAllocation), "none that"),
        (("cudaGetErrorName", 1), "returns no status"),
    ],
)
def test_a_failure_that_cannot_be_is_refused(gpu, arguments, words):
    with pytest.raises(ValueError, match=words):
        gpu.fail(*arguments)


def test_a_function_with_no_model_tells_its_handler(gpu):
    with pytest.raises(NotModelledError) as caught:
        plain.cuGraphCreate(0)
    assert 'gpu.on("cuGraphCreate", lambda flags: phGraph)' in str(caught.value)


def test_a_function_with_no_status_raises_too(gpu):
    gpu.on("make_cudaPos", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        runtime.make_cudaPos(1, 2, 3)


def test_a_handler_takes_and_gives_structs_lists_and_text(gpu):
    gpu.on("cuArrayCreate", lambda described: described.Width)
    gpu.on("cuArrayGetDescriptor", lambda array: {"Height": array})
    gpu.on("cuGraphGetNodes", lambda *_: [5, 6])
    gpu.on("cuDeviceGetName", lambda device: "Tøy" if device else NotImplemented)
    described = driver.CUDA_ARRAY_DESCRIPTOR()
    described.Width = 77
    assert driver.cuArrayGetDescriptor(driver.cuArrayCreate(described)).Height == 77
    assert list(map(int, driver.cuGraphGetNodes(1))) == [5, 6]
    assert [driver.cuDeviceGetName(1), driver.cuDeviceGetName(0)[:6]] == ["Tøy", "NVIDIA"]


@pytest.mark.parametrize("returned", [None, OUT_OF_MEMORY, "text", (1, 2), 1.5, 1 << 64])
def test_a_handler_with_a_wrong_result_is_named(gpu, returned):
    gpu.on("cuGraphCreate", lambda _: returned)
    with pytest.raises((TypeError, OverflowError), match="cuGraphCreate"):
        plain.cuGraphCreate(0)


def test_a_handler_s_error_reaches_the_test(gpu):
    gpu.on("cuInit", lambda _: 1 / 0)
    for initialise in (plain.cuInit, driver.cuInit):
        with pytest.raises(ZeroDivisionError):
            initialise(0)


def test_a_refusal_is_a_failure_and_a_handler_is_not_async(gpu):
    def succeed(_):
        raise Refusal(0)

    async def later(_):
        pass

    gpu.on("cuInit", succeed)
    with pytest.raises(ValueError, match="no failure"):
        plain.cuInit(0)
    assert "no failure" in gpu.calls[-1].reason
    with pytest.raises(TypeError, match="async"):
        gpu.on("cuInit", later)


def test_a_failure_that_never_came_is_reported():
    with pytest.warns(UserWarning, match="cuMemAlloc"), FakeGPU() as gpu:
        gpu.fail("cuMemAlloc", OUT_OF_MEMORY)
        runtime.cudaMalloc(1)


@pytest.mark.filterwarnings("error")
def test_a_failure_that_was_withdrawn_is_not_reported():
    with FakeGPU() as gpu:
        gpu.fail("cuMemAlloc", OUT_OF_MEMORY)
        gpu.restore("cuMemAlloc")
        runtime.cudaSetDevice(0)
        assert plain.cuMemAlloc(1)[0] == 0


def test_a_handler_refuses(gpu):
    def allocate(size):
        if size > 8:
            raise Refusal(OUT_OF_MEMORY)
        return NotImplemented

    gpu.on("cuMemAlloc", allocate)
    assert [plain.cuMemAlloc(size)[0] for size in (8, 9)] == [0, 2]


def test_calls_are_the_program_s_own(gpu):
    stream = driver.cuStreamCreate(0)
    driver.cuMemcpyHtoDAsync(driver.cuMemAlloc(2), b"ab", 2, stream)
    made = ["cudaSetDevice", "cuStreamCreate", "cuMemAlloc", "cuMemcpyHtoDAsync"]
    assert [call.function for call in gpu.calls] == made


def test_leaks_name_their_line(gpu):
    runtime.cudaFree(driver.cuMemAlloc(1))
    driver.cuEventCreate(0)
    (leak,) = gpu.leaks()
    assert (leak.function, leak.file) == ("cuEventCreate", __file__)


def test_memory_in_a_struct_can_leak(gpu):
    box = runtime.cudaMalloc3D(runtime.make_cudaExtent(4, 4, 4))
    assert [call.function for call in gpu.leaks()] == ["cudaMalloc3D"]
    runtime.cudaFree(box.ptr)
    assert gpu.leaks() == []


def test_what_ends_with_its_context_is_no_leak(gpu):
    runtime.cudaMalloc(1), runtime.cudaStreamCreate()
    runtime.cudaDeviceReset()
    assert gpu.leaks() == []
