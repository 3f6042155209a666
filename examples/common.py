"""What the examples share: checking a status, opening the GPU and compiling a kernel."""

from enum import IntEnum
from typing import TypeVar, overload

from cuda.bindings import driver, nvrtc

T = TypeVar("T")


@overload
def check(result: tuple[IntEnum]) -> None: ...
@overload
def check(result: tuple[IntEnum, T]) -> T: ...
def check(result: tuple[IntEnum] | tuple[IntEnum, T]) -> T | None:
    """Returns a call's output, or raises if its status is not zero."""
    if result[0]:
        raise RuntimeError(result[0].name)
    return result[1] if len(result) == 2 else None


def open_gpu() -> int:
    """Makes the first GPU current. Returns its architecture, such as 90 for Hopper."""
    check(driver.cuInit(0))
    device = check(driver.cuDeviceGet(0))
    check(driver.cuCtxSetCurrent(check(driver.cuDevicePrimaryCtxRetain(device))))
    attribute = driver.CUdevice_attribute
    major = attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR
    minor = attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR
    return 10 * check(driver.cuDeviceGetAttribute(major, device)) + check(
        driver.cuDeviceGetAttribute(minor, device)
    )


def compile_program(source: str, *options: str) -> nvrtc.nvrtcProgram:
    """Compiles CUDA C++, or raises with the compiler's log. The caller destroys the program."""
    program = check(nvrtc.nvrtcCreateProgram(source, "example.cu", 0, [], []))
    (status,) = nvrtc.nvrtcCompileProgram(program, len(options), options)
    if status:
        log = bytearray(check(nvrtc.nvrtcGetProgramLogSize(program)))
        check(nvrtc.nvrtcGetProgramLog(program, log))
        check(nvrtc.nvrtcDestroyProgram(program))
        raise RuntimeError(log.rstrip(b"\0").decode())
    return program


def compile_cubin(source: str, architecture: int) -> bytearray:
    program = compile_program(source, f"--gpu-architecture=sm_{architecture}")
    cubin = bytearray(check(nvrtc.nvrtcGetCUBINSize(program)))
    check(nvrtc.nvrtcGetCUBIN(program, cubin))
    check(nvrtc.nvrtcDestroyProgram(program))
    return cubin
