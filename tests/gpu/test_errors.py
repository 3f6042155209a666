"""Errors give their cause, and the trace finds the call or the kernel that is to blame."""

import ctypes
import re
import threading

import pytest
from cuda.bindings import driver as plain
from cuda.bindings.checked import CudaError, Kernel, driver, nvrtc, runtime
from cuda.bindings.trace import Trace

from gpu import device
from support import run_python

pytestmark = pytest.mark.gpu

SOURCE = """
extern "C" __global__ void __launch_bounds__(256) last(int* out, unsigned count) {
  extern __shared__ int values[];
  if (count) values[count - 1] = 7;
  *out = count ? values[count - 1] : 1;
}
"""
BAD_PTX = b".version 8.0\n.target sm_80\n.address_size 64\n.visible .entry k() { oops; ret; }\n\0"


@pytest.fixture
def last(context):
    return Kernel.compile(SOURCE, "last")


def cubin(architecture):
    program = nvrtc.nvrtcCreateProgram(SOURCE, "last.cu")
    nvrtc.nvrtcCompileProgram(program, [f"-arch=sm_{architecture}"])
    return nvrtc.nvrtcGetCUBIN(program)


def whole_log(position):
    text, size = ctypes.create_string_buffer(25600), ctypes.c_size_t(25600)
    ctypes.CDLL("libcuda.so.1").cuLogsDumpToMemory(
        ctypes.byref(position), text, ctypes.byref(size), 0
    )
    return text.raw[: size.value].rstrip(b"\0").decode()


def test_most_of_fourteen_failures_give_their_cause(last, values):
    module = driver.cuModuleLoadData(cubin(device.architecture()))
    unrecorded = driver.cuEventCreate(0)
    failures = {
        "shared memory": (lambda: last(1, 1, values, 0, shared=1 << 20), "1048576.*shared"),
        "grid": (lambda: last((1, 70000), 1, values, 0), "70000.*65535"),
        "block": (lambda: last(1, 2048, values, 0), "2048.*1024"),
        "launch bounds": (lambda: last(1, 512, values, 0), "512.*256"),
        "cluster": (lambda: last(3, 1, values, 0, cluster=2), "cluster"),
        "cooperative": (lambda: last(10**6, 256, values, 0, cooperative=1), "blocks|grid"),
        "misaligned": (lambda: driver.cuMemsetD32(int(values) + 1, 0, 1), "align"),
        "bad PTX": (lambda: driver.cuModuleLoadData(BAD_PTX), "oops"),
        "new PTX": (lambda: driver.cuModuleLoadData(BAD_PTX.replace(b"8.0", b"99.0")), "99.0"),
        "architecture": (lambda: driver.cuModuleLoadData(cubin(75)), "sm_|arch|binary"),
        "name": (lambda: driver.cuModuleGetFunction(module, "missing"), "missing.*last"),
        "zero bytes": (lambda: driver.cuMemAlloc(0), "0 byte"),
        "bad free": (lambda: runtime.cudaFree(int(values) + 8), "pointer|address|alloc"),
        "unrecorded": (lambda: driver.cuEventElapsedTime(unrecorded, unrecorded), "record"),
    }
    explained = []
    for name, (fail, cause) in failures.items():
        with pytest.raises(CudaError) as caught:
            fail()
        print(f"{name}: {caught.value.log!r}")
        assert caught.value.log in str(caught.value)
        explained += [name] * bool(re.search(cause, caught.value.log, re.I | re.S))
    print(len(explained), "explained, and not", failures.keys() - explained)
    assert len(explained) >= 11


def test_an_error_has_no_older_line_and_no_other_thread_s(context, values):
    def misalign():
        device.make_current()
        ctypes.CDLL("libcuda.so.1").cuMemsetD32_v2(
            ctypes.c_uint64(int(values) + 1), 0, ctypes.c_size_t(1)
        )

    with pytest.raises(CudaError) as alone:
        driver.cuDeviceGet(99)
    misalign()
    thread = threading.Thread(target=lambda: [misalign() for _ in range(2000)])
    thread.start()
    for _ in range(500):
        with pytest.raises(CudaError) as beside:
            driver.cuDeviceGet(99)
        assert beside.value.log == alone.value.log
    thread.join()


def test_making_and_launching_a_kernel_logs_nothing(context, values, stream):
    position = ctypes.c_uint()
    ctypes.CDLL("libcuda.so.1").cuLogsCurrent(ctypes.byref(position), 0)
    with Trace(sync=True):
        kernel = Kernel.compile(SOURCE, "last")
        for _ in range(40):
            kernel(1, 1, values, 0, stream=stream, shared=100_000)
            driver.cuMemcpyHtoDAsync(values, bytes(4), 4, stream)
    assert whole_log(position) == ""
    plain.cuMemAlloc(0)
    assert whole_log(position) != ""


@pytest.mark.parametrize("as_function", [False, True])
def test_a_launch_gets_much_shared_memory_unasked(last, values, as_function):
    if as_function:
        module = driver.cuModuleLoadData(cubin(device.architecture()))
        last = Kernel(driver.cuModuleGetFunction(module, "last"), signature="int*, unsigned")
    for size in (49152, 49156, device.attribute("MAX_SHARED_MEMORY_PER_BLOCK_OPTIN")):
        driver.cuMemsetD32(values, 0, 1)
        last(1, 1, values, size // 4, shared=size)
        assert device.read(values)[0] == 7


FAULT = """
    from cuda.bindings.checked import CudaError, Kernel, driver

    source = "__global__ void good(int* x) { *x = 1; }"
    source += "__global__ void bad(int* x) { x[1L << 40] = 1; }"
    good, bad = Kernel.compile(source, "good"), Kernel.compile(source, "bad")
    memory = driver.cuMemAlloc(4)
    try:
        good(1, 1, memory)
        bad(1, 1, memory)
        good(1, 1, memory)
        driver.cuCtxSynchronize()
    except CudaError as error:
        print(error)
"""


def traced(code, tmp_path, setting):
    file = tmp_path / "trace.log"
    output = run_python(
        code, env={"CUDA_BINDINGS_TRACE": setting, "CUDA_BINDINGS_TRACE_FILE": str(file)}
    )
    return output, file.read_text().splitlines()


def test_a_fault_leads_to_its_kernel(tmp_path):
    assert re.search("earlier launch.*TRACE=sync,failures", run_python(FAULT))
    _, lines = traced(FAULT, tmp_path, "sync,failures")
    assert re.match(r"<string>:10  cuLaunchKernel\(f=bad\(int\*\).*ILLEGAL_ADDRESS", lines[0]), (
        lines
    )


@pytest.mark.parametrize(
    ("package", "program", "function"),
    [
        (
            "cuda.core",
            "d = client.Device(); d.set_current(); d.allocate(1 << 45, stream=d.default_stream)",
            "cuMemAllocFromPoolAsync",
        ),
        ("numba.cuda", "client.device_array(1 << 45, 'u1')", "cuMemAlloc"),
    ],
)
def test_the_trace_names_the_failing_call_in_a_client(tmp_path, package, program, function):
    pytest.importorskip(package)
    code = f"import {package} as client\ntry:\n    {program}\nexcept Exception: print('failed')"
    output, lines = traced(code, tmp_path, "failures")
    assert output == "failed\n"
    assert re.match(rf"<string>:3  {function}\(.*35184372088832.*OUT_OF_MEMORY", lines[-1]), lines


def test_a_function_from_the_driver_s_own_lookup_is_traced(context):
    with Trace(only="cuDeviceGetCount") as trace:
        address = driver.cuGetProcAddress("cuDeviceGetCount", 12000, 0)[0]
        ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p)(address)(ctypes.byref(ctypes.c_int()))
    assert [call.results for call in trace.calls] == [{"count": driver.cuDeviceGetCount()}]
