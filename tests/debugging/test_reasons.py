"""A raised error says why the call failed."""

import threading

import pytest
from cuda.bindings import nvjitlink, nvvm
from cuda.bindings._internal.utils import FunctionNotFoundError
from cuda.bindings.checked import CudaError, Kernel, driver, nvrtc

from fakes.build import build_driver, environment
from support import run_python

LIMITS = {
    "MAX_THREADS_PER_BLOCK": 1024,
    "MAX_SHARED_MEMORY_PER_BLOCK_OPTIN": 232448,
    **{f"MAX_BLOCK_DIM_{axis}": most for axis, most in zip("XYZ", (1024, 1024, 64), strict=True)},
    **{f"MAX_GRID_DIM_{axis}": 65535 for axis in "XYZ"},
}


def failure(function, *arguments, **keywords):
    with pytest.raises(CudaError) as caught:
        function(*arguments, **keywords)
    assert caught.value.log in str(caught.value)
    return caught.value


def test_the_log_is_that_of_this_call_and_thread(fake_driver, driver_log):
    def refuse(call):
        other = threading.Thread(target=driver_log, args=["another thread's"])
        other.start()
        other.join()
        driver_log(f"{call['bytesize']} is too much\n")
        driver_log("Returning 1 (CUDA_ERROR_INVALID_VALUE) from cuMemAlloc")
        return 1

    driver_log("an older line")
    fake_driver.on("cuMemAlloc", refuse)
    fake_driver.on("cuInit", returns=1)
    assert failure(driver.cuMemAlloc, 7).log == "7 is too much"
    assert failure(driver.cuInit, 0).log == ""
    assert [call.name for call in fake_driver.calls if "Logs" in call.name] == []


def test_a_log_that_is_no_text_is_still_shown(fake_driver, driver_log):
    fake_driver.on("cuInit", lambda _: driver_log(b"bad \xff byte" + b"x" * 5000) or 1)
    assert failure(driver.cuInit, 0).log.startswith("bad ")


def test_code_that_does_not_load_has_the_jit_s_log(fake_driver):
    def load(call):
        call["optionValues"][0].write(b"line 4; error: oops\0")
        return 218

    fake_driver.on("cuModuleLoadData", returns=218)
    fake_driver.on("cuModuleLoadDataEx", load)
    assert failure(driver.cuModuleLoadData, b".version 8.0\0").log == "line 4; error: oops"


def test_only_the_driver_s_repeated_lines_are_dropped(fake_driver, driver_log):
    compiled = "error: oops\n  ^\n\nerror: oops\n  ^"

    def refuse(_):
        for line in ("no load", "error: oops", "no load"):
            driver_log(line)
        return 218

    def load(call):
        call["optionValues"][0].write(compiled.encode() + b"\0")
        return 218

    fake_driver.on("cuModuleLoadData", refuse)
    fake_driver.on("cuModuleLoadDataEx", load)
    assert failure(driver.cuModuleLoadData, b".version 8.0\0").log == f"no load\n{compiled}"


def test_a_sticky_error_points_at_an_earlier_launch(fake_driver):
    fake_driver.on("cuCtxSynchronize", returns=700)
    assert "CUDA_BINDINGS_TRACE=sync" in failure(driver.cuCtxSynchronize).log


def test_an_old_driver_is_told_with_both_versions(fake_driver, toolkit):
    ours = f"CUDA {driver.CUDA_VERSION // 1000}.{driver.CUDA_VERSION % 1000 // 10}"
    fake_driver.on("cuDriverGetVersion", driverVersion=11040)
    fake_driver.on("cuInit", returns=36)
    log = failure(driver.cuInit, 0).log
    assert "CUDA 11.4" in log and ours in log

    library = build_driver(toolkit, without=["cuMemAlloc"])
    code = """
        from cuda.bindings import driver
        from fakes import Fake
        with Fake("libcuda.so.1") as fake:
            fake.on("cuDriverGetVersion", driverVersion=11040)
            try:
                driver.cuMemAlloc(1)
            except RuntimeError as error:
                print(type(error).__name__, error)
    """
    message = run_python(code, env=environment(library))
    assert FunctionNotFoundError.__name__ in message and "CUDA 11.4" in message and ours in message


@pytest.fixture
def kernel(fake_driver):
    """One with 100 bytes of static shared memory, that may have 256 threads."""
    if driver.CUDA_VERSION < 12040:
        pytest.skip("nothing tells a kernel's name and sizes")
    of_device = {
        driver.CUdevice_attribute[f"CU_DEVICE_ATTRIBUTE_{k}"]: v for k, v in LIMITS.items()
    }
    own = {0: 256, 1: 100, 8: 49052}
    fake_driver.on("cuDeviceGetAttribute", lambda call: call["pi"].write(of_device[call["attrib"]]))
    fake_driver.on("cuFuncGetAttribute", lambda call: call["pi"].write(own[call["attrib"]]))
    fake_driver.on("cuFuncGetName", name=fake_driver.allocate(b"_Z4fillv"))
    fake_driver.on("cuFuncGetParamInfo", returns=1)
    return Kernel(driver.CUfunction(77))


@pytest.mark.parametrize(
    ("grid", "block", "options", "limit"),
    [
        ((1, 70000), 1, {}, "its grid has 70000 in y, and the device allows 1 to 65535"),
        (1, (1, 1, 65), {}, "its block has 65 in z, and the device allows 1 to 64"),
        (1, (64, 32), {}, "its block has 2048 threads, and the device allows 1024"),
        (1, 512, {}, "512 threads, and its registers and launch bounds allow 256"),
        (1, 1, {"shared": 232400}, "beside 100 of its own, and the device allows 232448"),
        (3, 1, {"cluster": 2}, "its grid has 3 in x, which is no multiple of its cluster's 2"),
    ],
)
def test_a_refused_launch_names_the_kernel_and_the_limit(
    fake_driver, kernel, grid, block, options, limit
):
    fake_driver.on("cuLaunchKernel", returns=1)
    fake_driver.on("cuLaunchKernelEx", returns=1)
    log = failure(kernel, grid, block, **options).log
    assert "fill" in log and log.endswith(f"{limit}.")


def test_a_plain_launch_is_told_to_raise_the_attribute(fake_driver, kernel):
    fake_driver.on("cuLaunchKernel", returns=1)
    error = failure(driver.cuLaunchKernel, kernel.function, 1, 1, 1, 1, 1, 1, 60000, 0, None, None)
    assert "may have 49052 until its CU_FUNC_ATTRIBUTE_MAX_DYNAMIC" in error.log


@pytest.mark.parametrize(("shared", "allowed"), [(49052, []), (49053, [232348])])
def test_much_shared_memory_is_opted_into(fake_driver, kernel, shared, allowed):
    kernel(1, 1, shared=shared)
    assert [call["value"] for call in fake_driver.calls_to("cuFuncSetAttribute")] == allowed
    assert fake_driver.calls[-1]["sharedMemBytes"] == shared


def test_no_cubin_without_an_architecture():
    program = nvrtc.nvrtcCreateProgram("__global__ void k() {}", "k.cu")
    nvrtc.nvrtcCompileProgram(program, ["-arch=compute_80"])
    with pytest.raises(ValueError, match="sm_"):
        nvrtc.nvrtcGetCUBIN(program)


def test_the_linker_s_error_has_its_log():
    program = nvrtc.nvrtcCreateProgram(
        "__device__ void gone(); __global__ void k() { gone(); }", "a"
    )
    nvrtc.nvrtcCompileProgram(program, ["-arch=sm_80", "-rdc=true"])
    cubin, linker = nvrtc.nvrtcGetCUBIN(program), nvjitlink.create(1, ["-arch=sm_80"])
    nvjitlink.add_data(linker, nvjitlink.InputType.CUBIN, cubin, len(cubin), "a")
    with pytest.raises(nvjitlink.nvJitLinkError, match="gone") as caught:
        nvjitlink.complete(linker)
    assert "gone" in caught.value.log


def test_libnvvm_s_error_has_its_log():
    program, text = nvvm.create_program(), b"this is no IR"
    nvvm.add_module_to_program(program, text, len(text), "broken.ll")
    with pytest.raises(nvvm.nvvmError, match=r"broken\.ll"):
        nvvm.compile_program(program, 0, [])
