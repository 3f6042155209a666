"""What a Trace records."""

import ctypes
import io
import json
import sys
import threading

import pytest
from cuda.bindings import checked, driver, nvml, nvrtc
from cuda.bindings._internal.driver import _inspect_function_pointer
from cuda.bindings.trace import Trace


def line_here():
    return sys._getframe(1).f_lineno


def test_a_call_has_its_arguments_results_and_line(fake_driver):
    fake_driver.on("cuMemAllocAsync", dptr=0x7F00)
    with Trace() as trace:
        answer, line = driver.cuMemAllocAsync(4096, 0), line_here()
    driver.cuInit(0)
    (call,) = trace.calls
    assert int(answer[1]) == 0x7F00
    assert (call.library, call.function, call.failed) == ("driver", "cuMemAllocAsync", False)
    assert (call.arguments, call.results) == ({"bytesize": 4096, "hStream": 0}, {"dptr": 0x7F00})
    assert (call.file, call.line, call.thread) == (__file__, line, threading.get_native_id())
    assert (call.status, call.status.name) == (0, "CUDA_SUCCESS")
    assert str(call).startswith(
        f"test_trace.py:{line}  cuMemAllocAsync(bytesize=4096, hStream=0x0) -> CUDA_SUCCESS, "
        "dptr=0x7f00  "
    )


def traced(function, *arguments):
    with Trace(only=function.__name__) as trace:
        function(*arguments)
    (call,) = trace.calls
    return call


def test_enums_structs_lists_and_text_are_decoded(fake_driver):
    fake_driver.on("cuDeviceGetAttribute", pi=-3)
    call = traced(driver.cuDeviceGetAttribute, driver.CUdevice_attribute(10), 0)
    assert "(attrib=CU_DEVICE_ATTRIBUTE_WARP_SIZE, dev=0) -> CUDA_SUCCESS, pi=-3" in str(call)

    access = [
        driver.CUmemAccessDesc(location=driver.CUmemLocation(type=1, id=n)) for n in range(20)
    ]
    listed = traced(driver.cuMemSetAccess, 0x1000, 64, access, 20).arguments["desc"]
    assert str(listed[2]).startswith("{'location': {'type': CU_MEM_LOCATION_TYPE_DEVICE, 'id': 2")
    assert listed[8:] == [...]

    sizes = [4, 8], [16], [4, 4], [1, 1]
    call = traced(driver.cuTensorMapEncodeTiled, 0, 2, 0x100, *sizes, 0, 0, 0, 0)
    assert "globalDim=[4, 8], globalStrides=[16], " in str(call)

    assert traced(driver.cuModuleGetFunction, 5, "k" * 500).arguments["name"] == "k" * 120 + "..."
    program = nvrtc.nvrtcCreateProgram("", "a.cu", 0, [], [])[1]
    call = traced(nvrtc.nvrtcCompileProgram, program, 2, ["-DA", "-DB"])
    assert call.arguments["options"] == ["-DA", "-DB"]


def test_nvml_s_calls_have_their_c_names(fake_nvml):
    fake_nvml.on("nvmlDeviceGetPowerUsage", power=70000)
    with Trace(only="nvml*") as trace:
        assert nvml.device_get_power_usage(5) == 70000
    assert [(c.function, c.results) for c in trace.calls] == [
        ("nvmlDeviceGetPowerUsage", {"power": 70000})
    ]


@pytest.mark.parametrize("name", ['a"\\b', "two\nlines\r", "\x1b[2J", "é漢\u2028", b"\xff\xc3"])
def test_text_stays_text_in_every_output(fake_driver, tmp_path, name):
    with Trace(file=tmp_path / "log") as trace:
        driver.cuModuleGetFunction(5, name)
    (line,) = (tmp_path / "log").read_text("utf-8").splitlines()
    assert line == str(trace.calls[0]) and line.isprintable()
    assert trace.calls[0].arguments["name"] == ("\\xff\\xc3" if isinstance(name, bytes) else name)
    trace.save_timeline(tmp_path / "timeline.json")
    (event,) = json.loads((tmp_path / "timeline.json").read_text())["traceEvents"]
    assert (event["name"], event["ph"], event["args"]["call"]) == ("cuModuleGetFunction", "X", line)


def test_a_failure_has_its_reason_and_no_results(fake_driver, driver_log):
    fake_driver.on("cuMemAlloc", lambda _: driver_log("too much") or 2, dptr=9)
    fake_driver.on("cuStreamQuery", returns=600)
    with Trace(failures=True) as trace:
        driver.cuInit(0), driver.cuStreamQuery(0), driver.cuMemAlloc(1)
        nvrtc.nvrtcCompileProgram(nvrtc.nvrtcCreateProgram("oops", "a.cu", 0, [], [])[1], 0, [])
    allocation, compilation = trace.calls
    assert allocation.results == {} and str(allocation).endswith("# too much")
    assert "a.cu(1): error" in compilation.reason


def test_a_wrong_pointer_that_the_library_refuses_is_shown_as_an_address(fake_driver):
    fake_driver.on("cuMemcpy2D", returns=1)
    with Trace() as trace:
        fake_driver.call_from_thread(_inspect_function_pointer("__cuMemcpy2D_v2"), 0x7000)
    assert [call.arguments for call in trace.calls] == [{"pCopy": 0x7000}]


def test_the_driver_s_own_lookup_gives_a_traced_function(fake_driver):
    with Trace(only="cuInit") as trace:
        address = driver.cuGetProcAddress("cuInit", 12000, 0)[1]
        initialise = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_uint)(address)
        initialise(3)
    initialise(4)
    assert [call.arguments for call in trace.calls] == [{"Flags": 3}]
    assert [call["Flags"] for call in fake_driver.calls_to("cuInit")] == [3, 4]


@pytest.mark.skipif(driver.CUDA_VERSION < 12040, reason="nothing tells a kernel's name")
def test_sync_blames_the_kernel_and_leaves_the_result(fake_driver):
    fake_driver.on("cuFuncGetName", name=fake_driver.allocate(b"_Z3badv"))
    fake_driver.on("cuFuncGetParamInfo", returns=1)
    fake_driver.on("cuGetErrorName", pStr=fake_driver.allocate(b"CUDA_ERROR_ILLEGAL_ADDRESS"))
    fake_driver.on("cuStreamSynchronize", returns=700)
    with Trace(sync=True) as trace:
        checked.Kernel(driver.CUfunction(77))(1, 1, stream=5)
    (launch,) = trace.calls  # What Kernel asks of its own accord is left out.
    assert launch.arguments["f"].name == "bad()"
    assert launch.failed and launch.reason == "The kernel failed with CUDA_ERROR_ILLEGAL_ADDRESS"
    assert fake_driver.calls_to("cuStreamSynchronize")[0]["hStream"] == 5

    fake_driver.on("cuStreamIsCapturing", captureStatus=1)
    with Trace(sync=True, failures=True) as trace:
        driver.cuLaunchKernel(77, 1, 1, 1, 1, 1, 1, 0, 5, None, None)
    assert trace.calls == []


def test_leaks_are_what_was_made_and_never_destroyed(fake_driver):
    handles = iter(range(1 << 40, 1 << 41, 256))
    fake_driver.on("cuMemAlloc", lambda call: call["dptr"].write(next(handles)))
    fake_driver.on("cuStreamCreate", lambda call: call["phStream"].write(next(handles)))
    fake_driver.on("cuStreamDestroy", returns=400)
    with Trace(failures=True) as trace:
        freed, (_, kept), line = driver.cuMemAlloc(1), driver.cuMemAlloc(2), line_here()
        driver.cuStreamDestroy(driver.cuStreamCreate(0)[1])
        driver.cuMemFreeAsync(freed[1], 0)
        driver.cuCtxGetCurrent()
    memory, stream = trace.leaks()
    assert (memory.results["dptr"], memory.line) == (int(kept), line)
    assert stream.function == "cuStreamCreate"


def test_traces_nest_and_see_all_threads(fake_driver):
    def work():
        for _ in range(200):
            driver.cuInit(0)

    threads = [threading.Thread(target=work) for _ in range(4)]
    with Trace() as outer:
        for thread in threads:
            thread.start()
        for _ in range(50):
            with Trace(only=["cuCtx*", "cuDevice*"]) as inner:
                driver.cuCtxSynchronize()
            assert len(inner.calls) == 1
        for thread in threads:
            thread.join()
    assert len(outer.calls) == 850
    assert {call.thread for call in outer.calls} >= {thread.native_id for thread in threads}


def test_a_thread_that_python_has_never_seen(fake_driver):
    with Trace() as trace:
        fake_driver.call_from_thread(_inspect_function_pointer("__cuInit"), 7)
    (call,) = trace.calls
    assert (call.arguments, call.file) == ({"Flags": 7}, "")
    assert str(call).startswith(f"[thread {call.thread}] cuInit(")


def test_wrong_options_are_refused(tmp_path):
    with pytest.raises(TypeError, match="patterns"):
        Trace(only=[driver.cuInit])
    with pytest.raises(TypeError, match="StringIO"):
        Trace(file=io.StringIO()).__enter__()
    with pytest.raises(FileNotFoundError):
        Trace(file=tmp_path / "no" / "log").__enter__()
    with Trace() as trace, pytest.raises(RuntimeError, match="one `with` block"):
        trace.__enter__()
