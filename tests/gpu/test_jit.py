"""The driver's JIT compiler and linker: options, logs, and the values that it writes back."""

import ctypes
import gc

import pytest
from cuda.bindings import driver

from gpu.device import (
    COUNT,
    KERNELS,
    arguments,
    check,
    compile_ptx,
    in_a_process,
    launch,
    make_current,
    read,
)

pytestmark = pytest.mark.gpu
Option = driver.CUjit_option
PTX = driver.CUjitInputType.CU_JIT_INPUT_PTX
CALLER = """
extern __device__ int triple(int);
extern "C" __global__ void apply(int* values, int x) { values[threadIdx.x] = triple(x); }
"""
CALLEE = "__device__ int triple(int x) { return 3 * x; }"


class Logged:
    """Options that ask for both logs and the time."""

    def __init__(self):
        self.info, self.errors = bytearray(8192), bytearray(8192)
        settings = {
            Option.CU_JIT_INFO_LOG_BUFFER: self.info,
            Option.CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES: len(self.info),
            Option.CU_JIT_ERROR_LOG_BUFFER: self.errors,
            Option.CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES: len(self.errors),
            Option.CU_JIT_WALL_TIME: 0,
            Option.CU_JIT_LOG_VERBOSE: 1,
        }
        self.options, self.values = list(settings), list(settings.values())
        self.arguments = len(settings), self.options, self.values

    def __getitem__(self, option):
        return self.values[self.options.index(option)]


def link(logged, *sources):
    state = check(driver.cuLinkCreate(*logged.arguments))
    gc.collect()
    for source in sources:
        ptx = compile_ptx(source, "-rdc=true")
        check(driver.cuLinkAddData(state, PTX, ptx, len(ptx), "part.ptx", 0, None, None))
    return state, driver.cuLinkComplete(state)


def test_a_link_runs_and_reports_its_log_and_time(values):
    logged = Logged()
    state, completed = link(logged, CALLER, CALLEE)
    cubin, size = check(completed)
    module = check(driver.cuModuleLoadData(ctypes.string_at(cubin, size)))
    launch(check(driver.cuModuleGetFunction(module, "apply")), arguments(values, 5))
    assert read(values) == [15] * COUNT

    assert b"apply" in logged.info
    length = logged.info.index(0)
    assert logged[Option.CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES] in (length, length + 1)
    assert isinstance(logged[Option.CU_JIT_WALL_TIME], float)
    assert 0 < logged[Option.CU_JIT_WALL_TIME] < 60_000
    check(driver.cuLinkDestroy(state))


def link_without_the_callee():
    make_current()
    logged = Logged()
    state, (status, cubin, size) = link(logged, CALLER)
    assert status != 0
    assert (cubin, size) == (None, None)
    assert b"triple" in logged.errors
    length = logged.errors.index(0)
    assert logged[Option.CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES] in (length, length + 1)
    check(driver.cuLinkDestroy(state))


def test_a_failed_link_names_the_missing_symbol(context):
    """Once PTX has failed to load in a process, driver 580 can let such a link succeed."""
    in_a_process("from gpu import test_jit; test_jit.link_without_the_callee()")


def test_options_still_offer_the_whole_log_when_passed_again(context):
    logged = Logged()
    check(driver.cuModuleLoadDataEx(compile_ptx(KERNELS), *logged.arguments))
    assert logged[Option.CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES] <= 1
    broken = compile_ptx(KERNELS).replace(b"ret;", b"nonsense;")
    status, _ = driver.cuModuleLoadDataEx(broken, *logged.arguments)
    assert status == driver.CUresult.CUDA_ERROR_INVALID_PTX
    assert b"nonsense" in logged.errors


def test_a_library_loads_with_both_kinds_of_options(values):
    jit = [Option.CU_JIT_OPTIMIZATION_LEVEL], [2], 1
    preserved = [driver.CUlibraryOption.CU_LIBRARY_BINARY_IS_PRESERVED], [1], 1
    library = check(driver.cuLibraryLoadData(compile_ptx(KERNELS), *jit, *preserved))
    kernels = check(driver.cuLibraryEnumerateKernels(2, library))
    by_name = {check(driver.cuKernelGetName(each)): each for each in kernels}
    assert set(by_name) == {b"add", b"multiply"}
    launch(by_name[b"add"], arguments(values, 8))
    assert read(values) == [8] * COUNT
    check(driver.cuLibraryUnload(library))
