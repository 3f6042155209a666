"""NVRTC, nvJitLink and libnvvm, on the real libraries, and the helpers in `utils`."""

import sys
import threading

import pytest
from cuda.bindings import driver, nvjitlink, nvrtc, nvvm, runtime, utils
from cuda.bindings.checked import SizeError

IR = """target triple = "nvptx64-unknown-cuda"
target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
define void @marker() {{ ret void }}
!nvvm.annotations = !{{!0}}
!0 = !{{void ()* @marker, !"kernel", i32 1}}
!nvvmir.version = !{{!1}}
!1 = !{{i32 {}, i32 {}}}
"""


@pytest.fixture(scope="module")
def program():
    source = '#include "name.h"\nextern "C" __global__ void NAME() {}'
    _, program = nvrtc.nvrtcCreateProgram(source, "a.cu", 1, ["#define NAME marker"], [b"name.h"])
    assert nvrtc.nvrtcCompileProgram(program, 1, ["-arch=compute_80", "--beyond-count"]) == (0,)
    yield program
    assert nvrtc.nvrtcDestroyProgram(program) == (0,)
    assert int(program) == 0


@pytest.fixture
def ptx(program):
    text = bytearray(nvrtc.nvrtcGetPTXSize(program)[1])
    nvrtc.nvrtcGetPTX(program, text)
    assert b".entry marker" in text
    return text


def test_a_name_may_be_none(ptx):
    _, program = nvrtc.nvrtcCreateProgram("wrong", None, 0, [], [])
    nvrtc.nvrtcCompileProgram(program, 0, [])
    log = bytearray(nvrtc.nvrtcGetProgramLogSize(program)[1])
    nvrtc.nvrtcGetProgramLog(program, log)
    nvrtc.nvrtcDestroyProgram(program)
    assert b"default_program" in log
    with pytest.raises(TypeError, match="'src'"):
        nvrtc.nvrtcCreateProgram(None, "a.cu", 0, [], [])

    linker = nvjitlink.create(1, ["-arch=sm_80"])
    nvjitlink.add_data(linker, nvjitlink.InputType.PTX, ptx, len(ptx), None)
    nvjitlink.complete(linker)
    assert nvjitlink.get_linked_cubin_size(linker) > 0
    nvjitlink.destroy(linker)

    for add in (nvvm.add_module_to_program, nvvm.lazy_add_module_to_program):
        unit, text = nvvm.create_program(), IR.format(*nvvm.ir_version()).encode()
        add(unit, text, len(text), None)
        nvvm.destroy_program(unit)


def test_nvrtc_fills_every_usual_buffer(program, ptx):
    size = len(ptx)
    for buffer in (
        b" " * size,
        b" " * (size - 1),
        bytearray(size + 9),
        memoryview(bytearray(size)),
    ):
        assert nvrtc.nvrtcGetPTX(program, buffer) == (0,)
        assert buffer[: size - 1] == ptx[:-1]


def test_nvrtc_leaves_a_short_buffer_and_its_neighbours_alone(program, ptx):
    arena = bytearray(len(ptx))
    with pytest.raises(SizeError, match=f"'ptx': .*at least {len(ptx)} bytes, got 8"):
        nvrtc.nvrtcGetPTX(program, memoryview(arena)[:8])
    assert not any(arena)


def test_an_empty_log_does_not_alter_pythons_shared_bytes(program):
    _, size = nvrtc.nvrtcGetProgramLogSize(program)
    log = b" " * size
    assert nvrtc.nvrtcGetProgramLog(program, log) == (0,)
    assert list(log) == [32]


def test_nvrtc_results():
    assert 80 in nvrtc.nvrtcGetSupportedArchs()[1]
    assert nvrtc.nvrtcGetErrorString(6) == (0, b"NVRTC_ERROR_COMPILATION")


@pytest.mark.parametrize(
    ("function", "arguments", "count"),
    [
        (nvrtc.nvrtcCreateProgram, (b"", b"a.cu", 2, [b"", b""], [b"a.h"]), "numHeaders"),
        (nvrtc.nvrtcCreateProgram, (b"", b"a.cu", -1, None, None), "numHeaders"),
        (nvrtc.nvrtcCompileProgram, (0, 1, None), "numOptions"),
        (nvjitlink.create, (2, ["-arch=sm_80"]), "num_options"),
        (nvvm.add_module_to_program, (0, b"; short", 2**26, "a.ll"), "size"),
    ],
)
def test_a_count_beyond_what_was_passed(function, arguments, count):
    with pytest.raises(SizeError, match=count):
        function(*arguments)


def test_other_threads_run_during_a_compilation_and_a_callback_can_cancel_it():
    _, program = nvrtc.nvrtcCreateProgram(b"__global__ void k() {}", b"k.cu", 0, [], [])
    statuses, interval = [], sys.getswitchinterval()
    worker = threading.Thread(
        target=lambda: statuses.extend(nvrtc.nvrtcCompileProgram(program, 0, []))
    )
    sys.setswitchinterval(100)  # Only the call itself can now give this thread its turn.
    try:
        worker.start()
        assert statuses == []
    finally:
        sys.setswitchinterval(interval)
    worker.join()
    assert statuses == [0]
    _, program = nvrtc.nvrtcCreateProgram(b"__global__ void c() {}", b"c.cu", 0, [], [])
    nvrtc.nvrtcSetFlowCallback(program, lambda answer, _: answer, 1)
    assert nvrtc.nvrtcCompileProgram(program, 0, [])[0].name == "NVRTC_ERROR_CANCELLED"


def test_nvjitlink(ptx):
    link = nvjitlink.create(2, ["-arch=sm_80", b"-lineinfo"])
    nvjitlink.add_data(link, nvjitlink.InputType.PTX, ptx, len(ptx), "a.ptx")
    assert nvjitlink.complete(link) is None
    cubin = bytearray(nvjitlink.get_linked_cubin_size(link))
    with pytest.raises(SizeError):
        nvjitlink.get_linked_cubin(link, memoryview(cubin)[:32])
    with pytest.raises(ValueError, match="read-only bytes"):
        nvjitlink.get_linked_cubin(link, bytes(cubin))
    assert not any(cubin)
    nvjitlink.get_linked_cubin(link, cubin)
    assert cubin.startswith(b"\x7fELF") and b"marker" in cubin
    nvjitlink.destroy(link)
    with pytest.raises(nvjitlink.nvJitLinkError, match=r"^ERROR_UNRECOGNIZED_OPTION \(1\)$"):
        nvjitlink.create(1, ["-no-such-option"])


def test_nvvm():
    program, source = nvvm.create_program(), IR.format(*nvvm.ir_version()).encode()
    nvvm.add_module_to_program(program, source, len(source), "a.ll")
    nvvm.compile_program(program, 0, [])
    ptx = bytearray(nvvm.get_compiled_result_size(program))
    nvvm.get_compiled_result(program, ptx)
    nvvm.destroy_program(program)
    assert b".entry marker" in ptx
    assert nvvm.get_error_string(0) == "NVVM_SUCCESS"


def test_utils():
    assert utils.get_ptx_ver("// text\n.version 8.8\n") == "8.8"
    assert utils.get_minimal_required_cuda_ver_from_ptx_ver("8.8") == 12090
    for function in (utils.get_ptx_ver, utils.get_minimal_required_cuda_ver_from_ptx_ver):
        with pytest.raises(ValueError, match="PTX"):
            function("0.1")
    assert utils.get_cuda_native_handle(runtime.cudaStream_t(3)) == 3
    for other in (3, driver.CUdeviceptr(3), driver.CUhostFn(3), nvrtc.nvrtcProgram(3)):
        with pytest.raises(TypeError, match=type(other).__name__):
            utils.get_cuda_native_handle(other)
    assert utils.check_nvvm_compiler_options(["-opt=0"])
    assert not utils.check_nvvm_compiler_options(["-no-such-option"])
